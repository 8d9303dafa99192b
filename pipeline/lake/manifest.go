package lake

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/skillmend/skillmend/pipeline/internal/disk"
)

const (
	opPublish  = "publish"
	opRemove   = "remove"
	opExchange = "exchange"
)

// readerGrace is how long a directory that left the lake keeps its files. A reader that has opened the directory
// and has yet to list it must not find it empty.
const readerGrace = 250 * time.Millisecond

// step is one line of a manifest. It is idempotent.
type step struct {
	Op string `json:"op"`
	// Path starts at the data directory, and Staged is a name in the staging directory.
	Path   string `json:"path"`
	Staged string `json:"staged"`
	// Marker is a file that only the new directory of an exchange holds.
	Marker string `json:"marker,omitempty"`
}

func (s step) takesFromLake() bool {
	return s.Op != opPublish && strings.HasPrefix(s.Path, "lake/")
}

func (w *Writer) manifestFile() string { return filepath.Join(w.staging(), "manifest.json") }

// finishCommit applies a manifest that an interrupted commit left, and empties the staging directory.
func (w *Writer) finishCommit() error {
	text, err := os.ReadFile(w.manifestFile())
	if errors.Is(err, fs.ErrNotExist) {
		return w.clearStaging()
	}
	if err != nil {
		return err
	}
	var steps []step
	if err := json.Unmarshal(text, &steps); err != nil {
		return fmt.Errorf("%s is damaged (%w); delete it and %s, and ingest again", w.manifestFile(), err, w.State())
	}
	if err := w.apply(steps); err != nil {
		return fmt.Errorf("finish the last commit: %w", err)
	}
	return w.clearStaging()
}

// apply carries out a committed manifest, and deletes it once the result is durable.
func (w *Writer) apply(steps []step) error {
	changed := map[string]bool{}
	for _, s := range steps {
		if !filepath.IsLocal(s.Path) || !filepath.IsLocal(s.Staged) {
			return fmt.Errorf("%s names a path outside the data directory", w.manifestFile())
		}
		if err := w.applyStep(s); err != nil {
			return err
		}
		for dir := s.Path; dir != "."; {
			dir = filepath.Dir(dir)
			changed[filepath.Join(w.Path, dir)] = true
		}
	}
	if err := syncAll(slices.Sorted(maps.Keys(changed))); err != nil {
		return err
	}
	if err := w.saveInventory(); err != nil {
		return err
	}
	if slices.ContainsFunc(steps, step.takesFromLake) {
		time.Sleep(readerGrace)
	}
	return disk.Remove(w.manifestFile())
}

func (w *Writer) applyStep(s step) error {
	path, staged := filepath.Join(w.Path, s.Path), filepath.Join(w.staging(), s.Staged)
	if err := errors.Join(os.MkdirAll(w.Lake(), DirMode), os.MkdirAll(filepath.Dir(path), DirMode)); err != nil {
		return err
	}
	switch {
	case s.Op == opPublish && exists(staged):
		return disk.Rename(staged, path)
	case s.Op == opRemove && exists(path):
		return disk.Rename(path, staged)
	case s.Op == opExchange && exists(filepath.Join(staged, s.Marker)):
		return disk.Exchange(staged, path)
	}
	return nil
}

func (w *Writer) clearStaging() error {
	if err := os.MkdirAll(w.staging(), DirMode); err != nil {
		return err
	}
	left, err := os.ReadDir(w.staging())
	for _, entry := range left {
		err = errors.Join(err, disk.Remove(filepath.Join(w.staging(), entry.Name())))
	}
	return err
}
