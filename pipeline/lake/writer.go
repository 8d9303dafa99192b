package lake

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"

	"github.com/gofrs/flock"

	"github.com/skillmend/skillmend/pipeline/internal/disk"
)

// ErrLocked means that another process is writing to the data directory.
var ErrLocked = errors.New("another skillmend is writing to it")

// Writer is the one holder of a data directory's write lock.
type Writer struct {
	Dir
	lock *flock.Flock
}

// OpenWriter creates the data directory if need be, and takes its lock without waiting.
// It finishes a commit that was cut short, and discards whatever else was staged.
func OpenWriter(path string) (*Writer, error) {
	dir, err := Open(path)
	if err != nil {
		return nil, err
	}
	if err := dir.create(); err != nil {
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
	w := &Writer{Dir: dir, lock: lock}
	for _, prepare := range []func() error{w.finishCommit, w.writeMarkerFiles, w.checkInventory} {
		if err := prepare(); err != nil {
			return nil, errors.Join(fmt.Errorf("open %s: %w", path, err), w.Close())
		}
	}
	return w, nil
}

// Close releases the lock.
func (w *Writer) Close() error {
	return w.lock.Close()
}

func (d Dir) create() error {
	if exists(d.formatFile()) {
		return nil
	}
	if exists(filepath.Join(d.Path, ".git")) {
		return fmt.Errorf("%s is the top of a git repository, which a data directory would hide from git; name a folder of its own", d.Path)
	}
	if err := os.MkdirAll(d.Path, DirMode); err != nil {
		return fmt.Errorf("create the data directory: %w", err)
	}
	names, err := os.ReadDir(d.Path)
	if info, statErr := os.Stat(d.Path); err == nil && statErr == nil && len(names) == 0 {
		// A mounted volume may belong to someone else. What we create inside it is closed to others all the same.
		_ = os.Chmod(d.Path, info.Mode()&^0o007)
	}
	return err
}

// writeMarkerFiles writes the directory's .gitignore and its format file. It raises an older format, since an older skillmend
// would add spans without their derived rows.
func (w *Writer) writeMarkerFiles() error {
	if ignore := filepath.Join(w.Path, ".gitignore"); !exists(ignore) {
		if err := w.save(ignore, []byte("*\n")); err != nil {
			return err
		}
	}
	format := strconv.Itoa(Format) + "\n"
	if saved, _ := os.ReadFile(w.formatFile()); string(saved) != format {
		if err := w.save(w.formatFile(), []byte(format)); err != nil {
			return err
		}
	}
	return os.MkdirAll(w.Lake(), DirMode)
}

// save replaces a small file durably and in one step.
func (w *Writer) save(path string, content []byte) error {
	draft := filepath.Join(w.staging(), "draft")
	if err := os.WriteFile(draft, content, FileMode); err != nil {
		return err
	}
	if err := disk.Sync(draft); err != nil {
		return err
	}
	if err := disk.Rename(draft, path); err != nil {
		return err
	}
	return disk.Sync(filepath.Dir(path))
}

// exists is also true where that cannot be told, so that the next operation on path reports why.
func exists(path string) bool {
	_, err := os.Lstat(path)
	return !errors.Is(err, fs.ErrNotExist)
}
