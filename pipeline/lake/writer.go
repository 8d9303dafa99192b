package lake

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"
)

// ErrLocked means that another process is writing to the data directory.
var ErrLocked = errors.New("another skillmend is writing to it")

// Writer is the one holder of a data directory's write lock.
type Writer struct {
	Dir
	lock *flock.Flock
}

// OpenWriter creates the data directory if need be and takes its lock without waiting.
func OpenWriter(path string) (*Writer, error) {
	if err := os.MkdirAll(path, DirMode); err != nil {
		return nil, err
	}
	lock := flock.New(filepath.Join(path, "writer.lock"), flock.SetPermissions(FileMode))
	held, err := lock.TryLock()
	if err != nil {
		return nil, err
	}
	if !held {
		return nil, fmt.Errorf("open %s: %w; wait for that run to finish", path, ErrLocked)
	}
	return &Writer{Dir: Dir{Path: path}, lock: lock}, nil
}

// Close releases the lock.
func (w *Writer) Close() error {
	return w.lock.Close()
}
