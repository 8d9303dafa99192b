package runner

import (
	"strings"
	"time"

	"github.com/skillmend/skillmend/pipeline/proposal"
	"github.com/skillmend/skillmend/pipeline/redact"
)

// Summary is what a run did. It is the JSON that the pipeline's commands print.
type Summary struct {
	RunID string `json:"run_id"`
	// Status is "ok" or "failed".
	Status     string    `json:"status"`
	AsOf       time.Time `json:"as_of"`
	StartedAt  time.Time `json:"started_at"`
	DurationMS int64     `json:"duration_ms"`
	DryRun     bool      `json:"dry_run"`

	Ingested *Ingested `json:"ingested,omitempty"`
	Analyzed *Analyzed `json:"analyzed,omitempty"`
	// Judged has an entry for each scope and skill that had runs for the judge.
	Judged []Judged `json:"judged,omitempty"`
	// Diagnosed has an entry for each scope and skill whose failed runs a model was to read.
	Diagnosed []Diagnosed `json:"diagnosed,omitempty"`
	// Proposals are those that the run made, verified or delivered, as they stand now.
	Proposals []*proposal.Proposal `json:"proposals"`
	Skipped   []Skip               `json:"skipped"`
	Tokens    Tokens               `json:"tokens"`
	Events    []Event              `json:"events"`
	// ReportPath is the HTML report, where the run wrote one.
	ReportPath string   `json:"report_path,omitempty"`
	Errors     []string `json:"errors"`
}

// Skip is a skill that got no proposal, though it has a concern in improve.concerns.
type Skip struct {
	SkillName string `json:"skill_name"`
	ContextID string `json:"context_id"`
	Reason    string `json:"reason"`
	// ProposalID names an earlier proposal for the skill that is open or being measured, if there is one.
	ProposalID string `json:"proposal_id,omitempty"`
}

// SkipList is a list of skips under its heading.
type SkipList struct {
	Title string
	Skips []Skip
}

// SkipLists separates the skipped skills that have a pending proposal from those that have none. A list may be empty.
func (s *Summary) SkipLists() []SkipList {
	without, with := SkipList{Title: "No new proposal"}, SkipList{Title: "A proposal is under way"}
	for _, skip := range s.Skipped {
		if skip.ProposalID == "" {
			without.Skips = append(without.Skips, skip)
			continue
		}
		if !strings.Contains(skip.Reason, skip.ProposalID) {
			skip.Reason = "it has proposal " + skip.ProposalID + ", and got no other: " + skip.Reason
		}
		with.Skips = append(with.Skips, skip)
	}
	return []SkipList{with, without}
}

// Tokens is what the run spent on the model.
type Tokens struct {
	Prompt     int `json:"prompt"`
	Completion int `json:"completion"`
	Total      int `json:"total"`
	// CachedReplies counts the replies that cost nothing.
	CachedReplies int `json:"cached_replies"`
	// Needed is what the run would take with no limit on tokens or time and with no cache, by an estimate made beforehand.
	Needed NeededTokens `json:"needed,omitzero"`
}

// NeededTokens is an estimate of a run's tokens, by what they are for. The replays of cases files are not in it.
type NeededTokens struct {
	Judge     int `json:"judge"`
	Diagnosis int `json:"diagnosis"`
	Edits     int `json:"edits"`
	Replays   int `json:"replays"`
	// Limit is llm.max_run_tokens.
	Limit int `json:"limit"`
}

// Total is the sum of the parts.
func (n NeededTokens) Total() int { return n.Judge + n.Diagnosis + n.Edits + n.Replays }

// Event is news about a proposal other than its making, such as a merge, a revert or a delivery held back,
// or the verdict on a commit that no proposal made.
type Event struct {
	// Kind is the proposal's new status, or "revert_proposed", "revert_declined", "held_back", "stale_overlay", "overlay_removed",
	// "damaged" or "untracked". For a commit it is "improved" or "regressed".
	Kind       string `json:"kind"`
	ProposalID string `json:"proposal_id"`
	SkillName  string `json:"skill_name"`
	ContextID  string `json:"context_id"`
	// Message is one full sentence that needs no other field.
	Message string `json:"message"`
	URL     string `json:"url,omitempty"`
	// Commit is set, and ProposalID is empty, in the verdict on a commit.
	Commit string `json:"commit,omitempty"`
}

// Track lists p among the run's proposals, in place of an earlier state of it.
func (s *Summary) Track(p *proposal.Proposal) {
	for i, known := range s.Proposals {
		if known.ID == p.ID {
			s.Proposals[i] = p
			return
		}
	}
	s.Proposals = append(s.Proposals, p)
}

// Failed tells whether any step so far has failed.
func (s *Summary) Failed() bool {
	return len(s.Errors) > 0
}

// begin makes the lists empty, not null, for those who read the JSON.
func (s *Summary) begin(id string, asOf time.Time, dryRun bool) {
	*s = Summary{
		RunID: id, Status: "ok", AsOf: asOf, StartedAt: time.Now().UTC(), DryRun: dryRun,
		Proposals: []*proposal.Proposal{}, Skipped: []Skip{}, Events: []Event{}, Errors: []string{},
	}
}

func (s *Summary) fail(err error) {
	s.Status = "failed"
	s.Errors = append(s.Errors, redact.Text(err.Error()))
}
