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
	Merged:   {Reverted, Superseded},
}

// Statuses lists every status, in the order of a proposal's life.
func Statuses() []Status {
	return []Status{Draft, Refused, Declined, Superseded, Applied, Proposed, Promoted, Merged, Reverted}
}

// CanBecome tells whether any proposal may go from s to next. Store.Decide also allows two moves out of a final status.
func (s Status) CanBecome(next Status) bool {
	return slices.Contains(successors[s], next)
}

// Decision is one line of a proposal's record. One without a Status adds facts and leaves the status as it is.
type Decision struct {
	Status Status    `json:"status,omitempty"`
	By     string    `json:"by"`
	At     time.Time `json:"at"`
	// Reason says why, such as the guard that refused the edit or a reviewer's comments.
	Reason       string        `json:"reason,omitempty"`
	Branch       string        `json:"branch,omitempty"`
	PRURL        string        `json:"pr_url,omitempty"`
	PRNumber     int           `json:"pr_number,omitempty"`
	Patch        string        `json:"patch,omitempty"`
	Overlay      *Overlay      `json:"overlay,omitempty"`
	Revert       *Revert       `json:"revert,omitempty"`
	Verification *Verification `json:"verification,omitempty"`
	// Commit is the commit of the base branch that brought the edit or took it out, where the decision rests on one.
	Commit string `json:"commit,omitempty"`
	// Base is the ref into which a local branch was merged.
	Base string `json:"base,omitempty"`
	// Ended tells that the edit stopped being live though its status stays, as when the overlay of a waiting promotion is deleted.
	Ended bool `json:"ended,omitempty"`
}

// Overlay is the file that an applied edit was written to.
type Overlay struct {
	// File has slashes, and is relative to the overlay directory.
	File string `json:"file"`
	// GlobalSum identifies the text of the global skill that the overlay grew from.
	GlobalSum string `json:"global_sum"`
	// Custom tells that the file also holds text of a person's, which no promotion carries.
	Custom bool `json:"custom"`
}

// Revert is the offer to undo a merged edit: a pull request, a branch or a patch file.
type Revert struct {
	Branch   string `json:"branch,omitempty"`
	PRURL    string `json:"pr_url,omitempty"`
	PRNumber int    `json:"pr_number,omitempty"`
	Patch    string `json:"patch,omitempty"`
	// Open is false once the offer was taken or turned down.
	Open bool `json:"open"`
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
	// EndedAt is when a live edit was reverted, superseded or taken out of its overlay. It is nil again once the edit is restored.
	EndedAt  *time.Time `json:"ended_at"`
	Branch   string     `json:"branch"`
	PRURL    string     `json:"pr_url"`
	PRNumber int        `json:"pr_number"`
	// Patch is the patch file, with slashes, relative to the data directory. It stands in for a branch outside a repository.
	Patch        string        `json:"patch"`
	Overlay      *Overlay      `json:"overlay"`
	Revert       *Revert       `json:"revert"`
	Verification *Verification `json:"verification"`
	Decisions    []Decision    `json:"decisions"`
}

// Was tells whether any decision gave the proposal that status.
func (s *State) Was(status Status) bool {
	return slices.ContainsFunc(s.Decisions, func(d Decision) bool { return d.Status == status })
}

// allows is CanBecome plus two moves out of a final status: an overlay's edit is applied
// again once the edit on top of it is reverted,
// and an offer that was turned down can be merged all the same.
func (s *State) allows(next Status) bool {
	switch {
	case s.Status == Superseded && next == Applied:
		return s.Overlay != nil && !s.Was(Merged)
	case (s.Status == Declined || s.Status == Reverted) && next == Merged:
		return (s.Was(Proposed) || s.Was(Promoted)) && !s.Was(Merged)
	}
	return s.Status.CanBecome(next)
}

func (s *State) add(d Decision) {
	s.Decisions = append(s.Decisions, d)
	if d.Branch != "" || d.PRURL != "" || d.Patch != "" {
		s.Branch, s.PRURL, s.PRNumber, s.Patch = d.Branch, d.PRURL, d.PRNumber, d.Patch
	}
	s.Overlay = cmp.Or(d.Overlay, s.Overlay)
	s.Revert = cmp.Or(d.Revert, s.Revert)
	s.Verification = cmp.Or(d.Verification, s.Verification)
	if s.LiveAt != nil && s.EndedAt == nil && (d.Ended || d.Status == Reverted || d.Status == Superseded) {
		s.EndedAt = &d.At
	}
	if d.Status == "" {
		return
	}
	if s.Status == Superseded && d.Status == Applied {
		s.EndedAt = nil
	}
	s.Status, s.Reason, s.ReviewedBy, s.ReviewedAt = d.Status, d.Reason, d.By, &d.At
	if s.LiveAt == nil && (d.Status == Applied || d.Status == Merged) {
		s.LiveAt = &d.At
	}
}
