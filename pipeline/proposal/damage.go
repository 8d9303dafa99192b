package proposal

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/skillmend/skillmend/internal/quarantine"
)

// DamageError means that a proposal's record cannot be read. It holds what is left of the record.
type DamageError struct {
	ID string
	// Dir is the folder in which the record is now.
	Dir string
	// Cause names the file and what is wrong with it.
	Cause string
	// SkillName and ContextID are empty where they are lost too.
	SkillName, ContextID string
	// State is what the readable decisions add up to. With DecisionsLost, later ones may have changed it.
	State         State
	DecisionsLost bool
}

func (e *DamageError) Error() string {
	return fmt.Sprintf("the record of proposal %s in %s is damaged (%s), so it is left out; restore that folder from a backup, or the next run sets it aside",
		e.ID, e.Dir, e.Cause)
}

// MayBeOffered tells whether a pull request, a branch or a patch of the proposal may be waiting for an answer.
func (e *DamageError) MayBeOffered() bool {
	s := e.State
	return e.DecisionsLost || s.Status == Proposed || s.Status == Promoted || s.Revert != nil && s.Revert.Open
}

// DamagedDir is the folder to which damaged records are moved.
func (s *Store) DamagedDir() string { return s.dir + "-damaged" }

// Quarantine moves the damaged records to DamagedDir, and returns them.
func (s *Store) Quarantine() (moved []*DamageError, err error) {
	_, err = s.locked(func() (*Proposal, error) {
		_, damaged, err := s.Scan()
		for _, d := range damaged {
			if d.Dir, err = quarantine.Move(d.Dir, filepath.Join(s.DamagedDir(), d.ID)); err != nil {
				break
			}
			moved = append(moved, d)
		}
		return nil, err
	})
	return moved, err
}

// Lost returns the records that were set aside, but for those that the store holds again.
func (s *Store) Lost() ([]*DamageError, error) {
	entries, err := os.ReadDir(s.DamagedDir())
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	var lost []*DamageError
	for _, entry := range entries {
		id, _, _ := strings.Cut(entry.Name(), ".")
		if _, err := s.Get(id); err == nil || !entry.IsDir() || !validID.MatchString(id) {
			continue
		}
		dir := filepath.Join(s.DamagedDir(), entry.Name())
		p, err := read(dir, id)
		if p != nil {
			err = &DamageError{ID: id, Dir: dir, Cause: "it is whole again, but was not moved back", SkillName: p.SkillName, ContextID: p.ContextID, State: p.State}
		}
		if d, ok := errors.AsType[*DamageError](err); ok {
			lost = append(lost, d)
		} else if !errors.Is(err, ErrNotFound) {
			return nil, err
		}
	}
	return lost, nil
}
