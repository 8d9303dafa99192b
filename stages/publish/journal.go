package publish

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/google/renameio/v2"

	"github.com/skillmend/skillmend/internal/overlays"
	"github.com/skillmend/skillmend/pipeline/lake"
	"github.com/skillmend/skillmend/pipeline/proposal"
)

// overlayChange is a write-ahead journal entry: a change to an overlay file, with the decision that records it.
// The entry is written first, then the file, then the decision.
// After a crash the file's content tells whether the change happened, so recovery never overwrites a person's later edit.
type overlayChange struct {
	ID string `json:"id"`
	// File is relative to the overlay directory.
	File string `json:"file"`
	// Before and After are empty for no file.
	Before   []byte            `json:"before"`
	After    []byte            `json:"after"`
	Decision proposal.Decision `json:"decision"`
	// Supersedes are the proposals that the file held until now.
	Supersedes []string `json:"supersedes"`
}

func (j *job) journalPath() string {
	return filepath.Join(j.data.Proposals(), ".overlay.pending")
}

// withOverlays runs do under the overlay lock, after recovering any change that a crash interrupted.
func (j *job) withOverlays(ctx context.Context, do func() error) error {
	return j.locked(ctx, overlayLock, func() error {
		note, err := os.ReadFile(j.journalPath())
		if errors.Is(err, fs.ErrNotExist) {
			return do()
		} else if err != nil {
			return err
		}
		if err := j.recoverJournal(note); err != nil && !errors.Is(err, proposal.ErrTransition) {
			return err
		}
		return do()
	})
}

// recoverJournal finishes the change in a journal entry, or quarantines the entry where it or its proposal is damaged.
func (j *job) recoverJournal(note []byte) error {
	var c overlayChange
	if err := json.Unmarshal(note, &c); err != nil {
		return j.quarantineJournal(err)
	}
	if _, err := j.store.Get(c.ID); isLost(err) {
		return j.quarantineJournal(fmt.Errorf("%s: %w", c.File, err))
	}
	j.Log.Infof("Settling an interrupted change to the overlay %s.", c.File)
	j.removeTempFiles(c.File)
	return j.finish(c)
}

// isLost tells whether an error says that a proposal's record is gone or damaged.
func isLost(err error) bool {
	_, isDamaged := errors.AsType[*proposal.DamageError](err)
	return isDamaged || errors.Is(err, proposal.ErrNotFound)
}

// removeTempFiles removes the temporary files that renameio left for a file: a dot, its name and a number. One that stays is harmless.
func (j *job) removeTempFiles(file string) {
	dir, name := filepath.Split(filepath.Join(j.Config.Publish.OverlayDir, filepath.FromSlash(file)))
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if entry.Name() != "."+name && strings.TrimRight(entry.Name(), "0123456789") == "."+name {
			_ = os.Remove(filepath.Join(dir, entry.Name()))
		}
	}
}

// change must be called within withOverlays.
func (j *job) change(c overlayChange) error {
	note, err := json.Marshal(c)
	if err != nil {
		return err
	}
	if err := renameio.WriteFile(j.journalPath(), note, lake.FileMode); err != nil {
		return err
	}
	if err := j.writeOverlay(c.File, c.After); err != nil {
		return errors.Join(err, os.Remove(j.journalPath()))
	}
	return j.finish(c)
}

// finish records a change if its file was written, and restores the file if the proposal's status has changed meanwhile.
func (j *job) finish(c overlayChange) error {
	text, err := j.readOverlay(c.File)
	if err != nil {
		return err
	}
	p, err := j.store.Get(c.ID)
	if err != nil {
		return err
	}
	if p.Status != c.Decision.Status {
		if text != string(c.After) {
			return os.Remove(j.journalPath())
		}
		if _, err := j.store.Decide(c.ID, c.Decision); errors.Is(err, proposal.ErrTransition) {
			if undoErr := errors.Join(j.writeOverlay(c.File, c.Before), os.Remove(j.journalPath())); undoErr != nil {
				return undoErr
			}
			return err
		} else if err != nil {
			return err
		}
	}
	for _, id := range c.Supersedes {
		d := proposal.Decision{Status: proposal.Superseded, By: c.Decision.By, At: c.Decision.At, Reason: appliedOver(c.ID)}
		if _, err := j.store.Decide(id, d); err != nil && !isLost(err) && !errors.Is(err, proposal.ErrTransition) {
			return err
		}
	}
	return os.Remove(j.journalPath())
}

var errNoOverlayDir = errors.New("it belongs to a context, and publish.overlay_dir is not set")

func (j *job) overlayPath(file string) (string, error) {
	if !j.scopes.ByContext {
		return "", errNoOverlayDir
	}
	return filepath.Join(j.Config.Publish.OverlayDir, filepath.FromSlash(file)), nil
}

// readOverlay returns "" for no file.
func (j *job) readOverlay(file string) (string, error) {
	path, err := j.overlayPath(file)
	if err != nil {
		return "", err
	}
	text, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return "", j.checkMounted()
	}
	return string(text), err
}

// checkMounted fails where the overlay directory is missing or empty though an edit is live in it, as on a volume that is not mounted.
// A missing file then says nothing of what the agents read.
func (j *job) checkMounted() error {
	dir := j.Config.Publish.OverlayDir
	if folder, err := os.Open(dir); err == nil {
		defer folder.Close()
		if _, err := folder.Readdirnames(1); err == nil {
			return nil
		}
	}
	all, err := j.store.List()
	if slices.ContainsFunc(all, overlays.Live) {
		// This reaches every waiting context's report, so it names none.
		return hold("publish.overlay_dir, %s, is missing or empty though edits are live in it; mount it, or if they were deleted on purpose, create any folder in it", dir)
	}
	return err
}

// writeOverlay replaces a file in one step, or removes it for no text. Agents that run as other users can read it.
func (j *job) writeOverlay(file string, text []byte) error {
	path, err := j.overlayPath(file)
	if err != nil {
		return err
	}
	dir := filepath.Dir(path)
	if len(text) > 0 {
		if err := os.MkdirAll(dir, 0o755); err != nil {
			return err
		}
		return renameio.WriteFile(path, text, 0o644, renameio.WithTempDir(dir))
	}
	if err := os.Remove(path); err != nil {
		return err
	}
	// A skill's own folder goes with it, unless it holds more.
	if filepath.Base(path) == "SKILL.md" {
		_ = os.Remove(dir)
	}
	return nil
}
