package stats

import (
	"context"
	"fmt"
	"io"

	"github.com/dustin/go-humanize/english"

	"github.com/skillmend/skillmend/pipeline/warehouse"
)

// InterruptionAnalysis is the result of sbs_interruption_analysis.
type InterruptionAnalysis struct {
	Events                    []Interruption `json:"events"`
	TotalSessionsAnalyzed     int            `json:"total_sessions_analyzed"`
	SessionsWithInterruptions int            `json:"sessions_with_interruptions"`
	Verdict
}

// Interruption is one sign that a session did not go as planned.
type Interruption struct {
	EntryID   string  `json:"entry_id"`
	Skill     string  `json:"skill"`
	EventType string  `json:"event_type"`
	FromPhase *string `json:"from_phase"`
	ToPhase   *string `json:"to_phase"`
	Context   string  `json:"context"`
}

// Interruptions is sbs_interruption_analysis.
func Interruptions(ctx context.Context, db *warehouse.DB, asFindings bool) (InterruptionAnalysis, error) {
	rows, err := selectFile[InterruptionAnalysis](ctx, db, "sbs_interruption_analysis")
	if err != nil {
		return InterruptionAnalysis{}, err
	}
	result, summary := rows[0], noSessions
	if result.TotalSessionsAnalyzed > 0 {
		summary = fmt.Sprintf("%d of %s show signs of interruption.", result.SessionsWithInterruptions, english.Plural(result.TotalSessionsAnalyzed, "session", ""))
	}
	var findings []Finding
	if share(result.SessionsWithInterruptions, result.TotalSessionsAnalyzed) > 0.3 {
		f := Finding{
			Pillar: "user_effectiveness", Category: "interruption", Severity: "medium", Description: summary,
			Recommendation: "Look for what the corrections have in common, and settle that before work starts.",
		}
		for _, event := range result.Events {
			f.Evidence = append(f.Evidence, event.EntryID)
		}
		findings = append(findings, f)
	}
	result.Verdict = verdict(summary, findings, asFindings)
	return result, nil
}

func (r InterruptionAnalysis) table(out io.Writer) {
	line(out, "ENTRY", "SKILL", "EVENT", "CONTEXT")
	for _, e := range r.Events {
		line(out, e.EntryID, e.Skill, e.EventType, e.Context)
	}
}
