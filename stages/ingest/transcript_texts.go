package ingest

import (
	"cmp"
	"context"
	"errors"
	"io"
	"maps"
	"math"
	"os"
	"runtime"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/skillmend/skillmend/stages/ingest/internal/format"
	"github.com/skillmend/skillmend/stages/ingest/internal/frame"
	"github.com/skillmend/skillmend/stages/ingest/internal/logfile"
	"github.com/skillmend/skillmend/stages/ingest/internal/sources"
	"github.com/skillmend/skillmend/stages/ingest/internal/transcript"
)

// textsState lets a run pass over a transcript whose texts the lake has.
type textsState struct {
	Stamp    logfile.Stamp       `json:"stamp"`
	Sessions transcript.Sessions `json:"sessions"`
	Rules    int                 `json:"rules"`
}

// transcriptFile is a transcript, and what this run knows of it.
type transcriptFile struct {
	input
	textsState
	changed bool
	// length is how much of its text has been read, in bytes.
	length int64
}

// loadTexts keeps the words of skill runs. Whether a line is inside a run can depend on later lines and on other files,
// so a session is read whole whenever one of its files has changed. No word is held over from one ingest to the next.
func (j *job) loadTexts(ctx context.Context, inputs []input) error {
	if !j.config.Evidence.Transcripts || len(inputs) == 0 {
		return nil
	}
	groups := groupBySession(j.findAllSessions(ctx, inputs))
	// No two groups share a session, and so none shares a key, so their order does not change what is stored.
	l := &textLoader{job: j}
	readers, readCtx := errgroup.WithContext(ctx)
	readers.SetLimit(transcriptReaders())
	for _, group := range groups {
		readers.Go(func() error { return l.loadGroup(readCtx, group) })
	}
	if err := cmp.Or(readers.Wait(), ctx.Err()); err != nil {
		return cmp.Or(l.failed, err)
	}
	maps.DeleteFunc(j.store.Texts, func(path string, _ textsState) bool {
		_, err := os.Stat(path)
		return err != nil
	})
	return j.commit()
}

// transcriptReaders is how many transcripts are read at once. Each reader holds the timeline of a session, and a chunk or its longest record.
func transcriptReaders() int { return min(runtime.GOMAXPROCS(0)+1, 8) }

// textLoader lets several goroutines decode and redact, and one at a time use the store.
type textLoader struct {
	job *job
	mu  sync.Mutex
	// failed is the store's first error, after which it must not be used.
	failed error
}

func (l *textLoader) withStore(use func(*store) error) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.failed == nil {
		l.failed = use(l.job.store)
	}
	return l.failed
}

func (l *textLoader) loadGroup(ctx context.Context, group []*transcriptFile) error {
	if ctx.Err() != nil {
		return ctx.Err()
	}
	var changed, hasRuns bool
	for _, f := range group {
		changed = changed || f.changed
		for _, starts := range f.Sessions {
			hasRuns = hasRuns || starts
		}
	}
	if changed && hasRuns {
		if read, err := l.addTexts(ctx, group); !read || err != nil {
			return cmp.Or(err, ctx.Err())
		}
	}
	return l.withStore(func(s *store) error {
		for _, f := range group {
			s.Texts[f.Path] = f.textsState
		}
		return nil
	})
}

// addTexts reads files once for where their runs are, and then for the words. It tells whether all could be read.
func (l *textLoader) addTexts(ctx context.Context, group []*transcriptFile) (read bool, err error) {
	timeline := transcript.NewTimeline()
	for _, f := range group {
		if read, _ := f.decode(ctx, pass{visit: timeline.Add}); !read {
			return false, nil
		}
	}
	runs := timeline.Runs()
	var left bool
	err = l.withStore(func(s *store) (err error) {
		left, err = runs.KeepStored(s.keys.Has)
		return err
	})
	if !left || err != nil {
		return true, err
	}
	for _, f := range group {
		if f.length == 0 {
			continue
		}
		// Lines that were written since may lie past the end of a run.
		if read, err := f.decode(ctx, pass{limit: f.length, needs: runs.Needs, visit: runs.AddTexts, take: l.take}); !read || err != nil {
			return false, err
		}
	}
	return true, nil
}

func (l *textLoader) take(chunk frame.Chunk, batch *format.Batch) error {
	return l.withStore(func(s *store) error {
		for _, record := range batch.Records {
			if _, err := s.add(record); err != nil {
				return err
			}
		}
		if err := s.hold(chunk.Size); err != nil || !s.full() {
			return err
		}
		return l.job.commit()
	})
}

// pass is one reading of a transcript. Only visit must be set.
type pass struct {
	// limit is the most bytes of the text that are read, or 0 for all.
	limit int64
	// needs tells, by its line, whether a record must be decoded. An ordered format is given all records even so.
	needs func(line int64) bool
	// visit is given each line, and take each batch.
	visit func(*format.Batch, *transcript.Line)
	take  func(frame.Chunk, *format.Batch) error
}

// decode tells whether the file could be read. Its error is that of p.take.
func (f *transcriptFile) decode(ctx context.Context, p pass) (read bool, err error) {
	file, err := logfile.Open(ctx, f.Path)
	if err != nil {
		return false, nil
	}
	defer file.Close()
	if file.Start() != nil {
		return false, nil
	}
	formats := sources.Clients.Input(p.visit, sources.Transcripts.Hint).ForFile(f.Path, file.Head)
	chunks := frame.NewLog(io.LimitReader(file, cmp.Or(p.limit, math.MaxInt64)), file.Head, frame.Position{})
	for {
		chunk, stopped := chunks.Next()
		if stopped != nil {
			return errors.Is(stopped, io.EOF) || errors.Is(stopped, logfile.ErrDamaged), nil
		}
		f.length = chunk.End.Offset
		if p.needs != nil && !formats.Ordered {
			chunk.Records = slices.DeleteFunc(chunk.Records, func(r frame.Record) bool { return !p.needs(r.Line) })
		}
		if batch := format.Decode(chunk, formats); p.take != nil {
			if err := p.take(chunk, batch); err != nil {
				return false, err
			}
		}
	}
}
