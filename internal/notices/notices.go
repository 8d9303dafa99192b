// Package notices keeps the parts of a run's summary that still hold after the run: why a skill got no edit,
// what was held back or is stale, and since when each concern has been raised. The review page reads them.
package notices

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/google/renameio/v2"

	"github.com/skillmend/skillmend/internal/concerns"
	"github.com/skillmend/skillmend/pipeline/finding"
	"github.com/skillmend/skillmend/pipeline/lake"
	"github.com/skillmend/skillmend/pipeline/proposal"
	"github.com/skillmend/skillmend/pipeline/redact"
	"github.com/skillmend/skillmend/pipeline/runner"
)

// The kinds of runner.Event that every delivery repeats for as long as they hold.
const (
	HeldBack     = "held_back"
	StaleOverlay = "stale_overlay"
	Untracked    = "untracked"
)

// week is how long a concern counts as new, and how long it must be absent to count as new again.
const week = 7 * 24 * time.Hour

// Notices is the content of notices.json. Its times are by the runs' clocks.
type Notices struct {
	Skips  []Skip  `json:"skips"`
	Events []Event `json:"events"`
	// Delivered tells that some run has recorded its events. Until then they are not known.
	Delivered bool `json:"delivered"`
	// Concerns are keyed by concerns.Key.
	Concerns map[string]Seen `json:"concerns"`
}

// Skip is why the run at a time made no proposal for a skill.
type Skip struct {
	runner.Skip
	At time.Time `json:"at"`
}

// Event is what the run at a time said of a proposal.
type Event struct {
	runner.Event
	At time.Time `json:"at"`
	// DecisionCount is the length of the proposal's history then. A later decision outdates the event.
	DecisionCount int `json:"decision_count"`
}

// Seen holds the first and the last analysis that raised a concern.
type Seen struct {
	FirstAt time.Time `json:"first_at"`
	LastAt  time.Time `json:"last_at"`
}

func path(data lake.Dir) string { return filepath.Join(data.Path, "notices.json") }

// Read returns none where there is no file, and with an error.
func Read(data lake.Dir) (Notices, error) {
	var n Notices
	text, err := os.ReadFile(path(data))
	if errors.Is(err, fs.ErrNotExist) {
		return n, nil
	} else if err == nil {
		err = json.Unmarshal(text, &n)
	}
	if err != nil {
		return Notices{}, fmt.Errorf("%s cannot be read, so held-back actions and stale overlays are not known until a run has delivered again: %w", path(data), err)
	}
	return n, nil
}

// Save replaces the file in one step. Only the holder of the write lock may call it.
func (n Notices) Save(data lake.Dir) error {
	text, err := json.Marshal(n)
	if err != nil {
		return err
	}
	return renameio.WriteFile(path(data), text, lake.FileMode)
}

// SetConcerns records the concerns of an analysis.
func (n *Notices) SetConcerns(raised []finding.Concern, at time.Time) {
	if n.Concerns == nil {
		n.Concerns = map[string]Seen{}
	}
	keys := map[string]bool{}
	for _, c := range raised {
		key := concerns.Key(c)
		seen, known := n.Concerns[key]
		if !known || seen.FirstAt.After(at) {
			seen.FirstAt = at
		}
		n.Concerns[key], keys[key] = Seen{FirstAt: seen.FirstAt, LastAt: at}, true
	}
	maps.DeleteFunc(n.Concerns, func(key string, seen Seen) bool { return !keys[key] && at.Sub(seen.LastAt) >= week })
}

// RaisedAt returns when a concern of the analysis at now was first raised, and whether that makes it new. One without a record is new.
func (n Notices) RaisedAt(c finding.Concern, now time.Time) (at time.Time, isNew bool) {
	seen, known := n.Concerns[concerns.Key(c)]
	if !known {
		return now, true
	}
	return seen.FirstAt, now.Sub(seen.FirstAt) < week
}

// SetSkips records the skips of a run that asked for edits.
func (n *Notices) SetSkips(run *runner.Run) {
	var fresh []Skip
	for _, skip := range run.Summary.Skipped {
		fresh = append(fresh, Skip{skip, run.AsOf})
	}
	n.Skips = renew(run, n.Skips, fresh, func(s Skip) topic { return topic{contextID: s.ContextID, name: s.SkillName} })
}

// SetEvents records the events of a run that delivered. proposals are those of the store after it.
func (n *Notices) SetEvents(run *runner.Run, proposals []*proposal.Proposal) {
	counts := map[string]int{}
	for _, p := range proposals {
		counts[p.ID] = len(p.Decisions)
	}
	var fresh []Event
	for _, e := range run.Summary.Events {
		if e.Kind == HeldBack || e.Kind == StaleOverlay || e.Kind == Untracked {
			e.Message = redact.Text(e.Message)
			fresh = append(fresh, Event{e, run.AsOf, counts[e.ProposalID]})
		}
	}
	n.Delivered = true
	n.Events = renew(run, n.Events, fresh, func(e Event) topic { return topic{e.ContextID, e.ProposalID, e.Kind} })
}

// topic is what a notice is about. A newer notice on the same topic replaces the older.
type topic struct{ contextID, name, kind string }

// renew returns the fresh notices plus the old ones that still apply: those of contexts that the run did not cover.
// A failed run may have stopped early, so then every old notice that it did not repeat is kept.
func renew[T any](run *runner.Run, old, fresh []T, topicOf func(T) topic) []T {
	repeated := map[topic]bool{}
	for _, notice := range fresh {
		repeated[topicOf(notice)] = true
	}
	return append(fresh, slices.DeleteFunc(old, func(notice T) bool {
		t := topicOf(notice)
		return repeated[t] || !run.Summary.Failed() && run.Scopes().Include(t.contextID)
	})...)
}
