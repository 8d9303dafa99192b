package lake

import (
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/skillmend/skillmend/pipeline/internal/disk"
)

// Tx is a set of changes to the data directory, of which all happen or none. It is safe for concurrent use.
// A Writer has one Tx at a time.
type Tx struct {
	w        *Writer
	mu       sync.Mutex
	steps    []step
	unsynced []string // Paths to sync before the manifest is written.
}

// Begin starts a transaction, and discards an earlier one that was not committed.
func (w *Writer) Begin() (*Tx, error) {
	return &Tx{w: w}, w.finishCommit()
}

// Stage returns a new path outside the lake, at which the caller may make a file or a directory.
func (t *Tx) Stage() string {
	return filepath.Join(t.w.staging(), strings.ToLower(rand.Text()))
}

// Publish makes the commit move a staged file to path, in place of any file there.
func (t *Tx) Publish(staged, path string) {
	t.add(step{Op: opPublish, Staged: filepath.Base(staged)}, path, staged)
}

// Remove makes the commit take away a file or a directory. No later step may put anything there.
func (t *Tx) Remove(path string) {
	t.add(step{Op: opRemove, Staged: filepath.Base(t.Stage())}, path)
}

// Exchange makes the commit swap a staged directory for the one at path, in one step.
// The staged one must hold a file at least, and no name that the other holds.
func (t *Tx) Exchange(staged, path string) error {
	files, err := os.ReadDir(staged)
	if err != nil {
		return err
	}
	// A manifest that this file system cannot carry out would block every later run, so try an exchange first.
	a, b := t.Stage(), t.Stage()
	if err := errors.Join(os.Mkdir(a, DirMode), os.Mkdir(b, DirMode)); err != nil {
		return err
	}
	if err := disk.Exchange(a, b); err != nil {
		return fmt.Errorf("the file system must be able to swap two directories in one step: %w", err)
	}
	unsynced := []string{staged}
	for _, file := range files {
		unsynced = append(unsynced, filepath.Join(staged, file.Name()))
	}
	t.add(step{Op: opExchange, Staged: filepath.Base(staged), Marker: files[0].Name()}, path, unsynced...)
	return nil
}

func (t *Tx) add(s step, path string, unsynced ...string) {
	var err error
	if s.Path, err = filepath.Rel(t.w.Path, path); err != nil || !filepath.IsLocal(s.Path) {
		panic("lake: " + path + " is outside the data directory")
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	t.steps = append(t.steps, s)
	t.unsynced = append(t.unsynced, unsynced...)
}

// Commit makes the changes. After an error or a crash, either none was made, or the next writer makes the rest.
func (t *Tx) Commit() error {
	if len(t.steps) == 0 {
		return t.w.clearStaging()
	}
	if err := syncAll(append(t.unsynced, t.w.staging())); err != nil {
		return err
	}
	manifest, err := json.Marshal(t.steps)
	if err != nil {
		return err
	}
	if err := t.w.save(t.w.manifestFile(), manifest); err != nil {
		return err
	}
	if err := t.w.apply(t.steps); err != nil {
		return err
	}
	return t.w.clearStaging()
}

// Discard gives back the space of what was staged, unless it is committed. It may follow Commit.
func (t *Tx) Discard() {
	if !exists(t.w.manifestFile()) {
		// What stays is cleared by the next writer.
		_ = t.w.clearStaging()
	}
}

// syncAll syncs many paths at a time, which lets the file system join their journal writes.
func syncAll(paths []string) error {
	var group errgroup.Group
	group.SetLimit(16)
	for _, path := range paths {
		group.Go(func() error { return disk.Sync(path) })
	}
	return group.Wait()
}
