package proposal

import (
	"cmp"
	"slices"
	"time"
)

// Status is where a proposal stands.
type Status string

// The statuses. Every proposal starts as a Draft.
const (
	Draft      Status = "draft"
	Refused    Status = "refused"
	Declined   Status = "declined"
	Superseded Status = "superseded"
	Applied    Status = "applied"
	Proposed   Status = "proposed"
	Promoted   Status = "promoted"
	Merged     Status = "merged"
	Reverted   Status = "reverted"
)

var successors = map[Status][]Status{
	Draft:    {Refused, Declined, Superseded, Applied, Proposed},
	Applied:  {Reverted, Promoted, Superseded},
	Promoted: {Merged, Applied},
	Proposed: {Merged, Declined},
	Merged:   {Reverted},
}

// CanBecome tells whether a proposal may go from s to next.
func (s Status) CanBecome(next Status) bool {
	return slices.Contains(successors[s], next)
}

// Decision is one line of a proposal's record. One without a Status adds facts and moves nothing.
type Decision struct {
	Status Status    `json:"status,omitempty"`
	By     string    `json:"by"`
	At     time.Time `json:"at"`
	// Reason says why, such as the guard that refused the edit or a reviewer's comments.
	Reason       string        `json:"reason,omitempty"`
	Branch       string        `json:"branch,omitempty"`
	PRURL        string        `json:"pr_url,omitempty"`
	Verification *Verification `json:"verification,omitempty"`
}

// Verification is what the verify stage checked. A draft without one is never delivered.
type Verification struct {
	// Guards names the checks by code that passed.
	Guards []string `json:"guards"`
	// Evaluations is empty when the edit was not evaluated.
	Evaluations []Evaluation `json:"evaluations"`
}

// Evaluation compares the old and the new skill by outcomes. Higher is better.
type Evaluation struct {
	// Kind is "command" or "replay".
	Kind string `json:"kind"`
	// Name is the command or the case.
	Name     string  `json:"name"`
	OldScore float64 `json:"old_score"`
	NewScore float64 `json:"new_score"`
	// Trials is the number of attempts that the scores count passes of, or 0 for a plain score.
	Trials int `json:"trials"`
}

// State is what a proposal's decisions add up to.
type State struct {
	Status     Status     `json:"status"`
	Reason     string     `json:"reason"`
	ReviewedBy string     `json:"reviewed_by"`
	ReviewedAt *time.Time `json:"reviewed_at"`
	// LiveAt is when the edit first reached agents: when it was applied, else merged.
	LiveAt *time.Time `json:"live_at"`
	// EndedAt is when a live edit was reverted or superseded.
	EndedAt      *time.Time    `json:"ended_at"`
	Branch       string        `json:"branch"`
	PRURL        string        `json:"pr_url"`
	Verification *Verification `json:"verification"`
	Decisions    []Decision    `json:"decisions"`
}

func (s *State) add(d Decision) {
	s.Decisions = append(s.Decisions, d)
	s.Branch = cmp.Or(d.Branch, s.Branch)
	s.PRURL = cmp.Or(d.PRURL, s.PRURL)
	s.Verification = cmp.Or(d.Verification, s.Verification)
	if d.Status == "" {
		return
	}
	s.Status, s.Reason, s.ReviewedBy, s.ReviewedAt = d.Status, d.Reason, d.By, &d.At
	switch {
	case s.LiveAt == nil && (d.Status == Applied || d.Status == Merged):
		s.LiveAt = &d.At
	case s.LiveAt != nil && (d.Status == Reverted || d.Status == Superseded):
		s.EndedAt = &d.At
	}
}
