package finding

import (
	"fmt"
	"math"
	"time"
)

// Verdict is what later runs say of a live edit.
type Verdict string

// The verdicts.
const (
	Improved  Verdict = "improved"
	Regressed Verdict = "regressed"
	Unchanged Verdict = "unchanged"
	TooEarly  Verdict = "too_early"
)

// Impact is a row of proposal_impact. Counts leave out the environment's failures, and intervals are 95% Wilson intervals, widened for related runs.
type Impact struct {
	ID      string    `json:"id"`
	Verdict Verdict   `json:"verdict"`
	LiveAt  time.Time `json:"live_at"`

	BeforeTotalCount   int     `json:"before_total_count"`
	BeforeFailureCount int     `json:"before_failure_count"`
	BeforeRate         float64 `json:"before_rate"`
	BeforeRateLow      float64 `json:"before_rate_low"`
	BeforeRateHigh     float64 `json:"before_rate_high"`

	AfterTotalCount   int     `json:"after_total_count"`
	AfterFailureCount int     `json:"after_failure_count"`
	AfterRate         float64 `json:"after_rate"`
	AfterRateLow      float64 `json:"after_rate_low"`
	AfterRateHigh     float64 `json:"after_rate_high"`

	// VerdictReason says why the runs before and after cannot be compared, or why their difference does not count.
	VerdictReason string `json:"verdict_reason,omitempty"`
	// Measure is what the counts are of: failure, or tool_error for an edit that answers friction.
	Measure string `json:"measure,omitempty"`
	// The compared rates are those that the verdict rests on: by conversation, and at one mix of contexts, models and tasks.
	ComparedBeforeRate *float64 `json:"compared_before_rate,omitempty"`
	ComparedAfterRate  *float64 `json:"compared_after_rate,omitempty"`
	// The control rates are those of the contexts without an overlay, on the same days.
	ControlBeforeRate *float64 `json:"control_before_rate,omitempty"`
	ControlAfterRate  *float64 `json:"control_after_rate,omitempty"`
	// RegressedCommit is set where the counts are not those of the proposal's scope, but of all runs around the merge of the edit.
	RegressedCommit string `json:"regressed_commit,omitempty"`
	// Fault is set where the edit answers a fault that a model found. It has no part in the verdict.
	Fault FaultImpact `json:"fault,omitzero"`
}

// Event says what the runs that are counted as failures did.
func (i Impact) Event() string {
	if i.Measure == "tool_error" {
		return "met the tool's error"
	}
	return "failed"
}

// Notes are the sentences that a reader of the counts needs to understand the verdict.
func (i Impact) Notes() (notes []string) {
	if i.RegressedCommit != "" {
		notes = append(notes, fmt.Sprintf("These are the runs of all contexts without an overlay, before and after commit %.7s merged the edit.", i.RegressedCommit))
	}
	const visible = 0.01
	if before, after := i.ComparedBeforeRate, i.ComparedAfterRate; before != nil && after != nil &&
		max(math.Abs(*before-i.BeforeRate), math.Abs(*after-i.AfterRate)) >= visible {
		notes = append(notes, fmt.Sprintf("Like for like, the rate went from %.0f%% to %.0f%%.", 100**before, 100**after))
	}
	if before, after := i.ControlBeforeRate, i.ControlAfterRate; before != nil && after != nil {
		notes = append(notes, fmt.Sprintf("Contexts without an overlay went from %.0f%% to %.0f%%.", 100**before, 100**after))
	}
	if i.VerdictReason != "" {
		notes = append(notes, "No effect is shown: "+i.VerdictReason+".")
	}
	if i.Fault.FaultID != "" {
		notes = append(notes, i.Fault.Note())
	}
	return notes
}
