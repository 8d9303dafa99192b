package mcp

import (
	"context"
	"sync"
	"time"

	"github.com/skillmend/skillmend/pipeline/warehouse"
)

// sessionLife bounds how long a session keeps the window that it opened with, and how long an idle server holds memory.
const sessionLife = 5 * time.Minute

// session keeps the views that one call computed for the calls that follow, while the lakes' files stay the same.
type session struct {
	open  func(ctx context.Context, days int) (*warehouse.DB, error)
	lakes []string

	mu     sync.Mutex
	db     *warehouse.DB
	days   int
	stamp  uint64
	opened time.Time
	expiry *time.Timer
}

// read calls do with the lakes as they are now, and a window of that many days.
func read[T any](ctx context.Context, s *session, days int, do func(*warehouse.DB) (T, error)) (result T, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	// The stamp is taken before anything is read, so a file that arrives in between makes the next call start anew.
	// The age is by the wall clock, since the timer stands still while the machine sleeps.
	if stamp := warehouse.FingerprintFiles(s.lakes); stamp != s.stamp || days != s.days || time.Since(s.opened) > sessionLife {
		s.drop()
		s.stamp, s.days = stamp, days
	}
	if s.db == nil {
		if s.db, err = s.open(ctx, days); err != nil {
			return result, err
		}
		s.opened, s.expiry = time.Now().Round(0), time.AfterFunc(sessionLife, s.close)
	}
	if result, err = do(s.db); err != nil {
		s.drop()
	}
	return result, err
}

func (s *session) close() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.drop()
}

func (s *session) drop() {
	if s.db != nil {
		s.expiry.Stop()
		_ = s.db.Close() // It wrote nothing that could be lost.
		s.db = nil
	}
}
