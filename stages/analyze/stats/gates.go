package stats

import (
	"context"
	"fmt"
	"io"

	"github.com/dustin/go-humanize/english"

	"github.com/skillmend/skillmend/pipeline/warehouse"
)

// GateFailures is the result of sbs_gate_failures.
type GateFailures struct {
	TotalGateChecks int           `json:"total_gate_checks"`
	TotalFailures   int           `json:"total_failures"`
	FailureRate     float64       `json:"failure_rate"`
	Failures        []GateFailure `json:"failures"`
	OverrideCount   int           `json:"override_count"`
	CommonFindings  []string      `json:"common_findings"`
	Verdict
}

// GateFailure is one failed check. Continued tells that its session went on to a later phase.
type GateFailure struct {
	EntryID      string   `json:"entry_id"`
	Skill        *string  `json:"skill"`
	Substate     *string  `json:"substate"`
	GateFindings []string `json:"gate_findings"`
	Continued    bool     `json:"continued"`
}

// Gates is sbs_gate_failures.
func Gates(ctx context.Context, db *warehouse.DB, asFindings bool) (GateFailures, error) {
	rows, err := selectFile[GateFailures](ctx, db, "sbs_gate_failures")
	if err != nil {
		return GateFailures{}, err
	}
	result, summary := rows[0], "No gate checks: the lake holds no archive entry with one."
	if result.TotalGateChecks > 0 {
		summary = fmt.Sprintf("%d of %s failed.", result.TotalFailures, english.Plural(result.TotalGateChecks, "gate check", ""))
	}
	var failed, overridden []string
	for _, failure := range result.Failures {
		failed = append(failed, failure.EntryID)
		if failure.Continued {
			overridden = append(overridden, failure.EntryID)
		}
	}
	var findings []Finding
	if result.FailureRate > 0.3 {
		findings = append(findings, Finding{
			Pillar: "claude_execution", Category: "gate_validation", Severity: "high", Description: summary, Evidence: failed,
			Recommendation: "Have the skill check for the most common findings before it reaches the gate.",
		})
	}
	if len(overridden) > 0 {
		findings = append(findings, Finding{
			Pillar: "alignment_patterns", Category: "gate_override", Severity: "medium", Evidence: overridden,
			Description:    fmt.Sprintf("Work went on to a later phase after %s.", english.Plural(len(overridden), "failed gate", "")),
			Recommendation: "Make a failed gate stop the session, or drop the checks that nobody heeds.",
		})
	}
	result.FailureRate = round(result.FailureRate, 3)
	result.Verdict = verdict(summary, findings, asFindings)
	return result, nil
}

func (r GateFailures) table(out io.Writer) {
	line(out, "ENTRY", "SKILL", "PHASE", "CONTINUED", "FINDINGS")
	for _, f := range r.Failures {
		line(out, f.EntryID, orDash(f.Skill), orDash(f.Substate), f.Continued, list(f.GateFindings))
	}
}
