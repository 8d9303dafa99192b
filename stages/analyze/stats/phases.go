package stats

import (
	"context"
	"fmt"
	"io"
	"maps"
	"slices"

	"github.com/dustin/go-humanize/english"

	"github.com/skillmend/skillmend/pipeline/warehouse"
)

// PhaseHealth is the result of sbs_phase_transition_health.
type PhaseHealth struct {
	Reports []PhaseReport `json:"reports"`
	Verdict
}

// PhaseReport tells how the sessions of one skill move through its phases.
type PhaseReport struct {
	Skill               string   `json:"skill"`
	ExpectedSequence    []string `json:"expected_sequence"`
	TotalSessions       int      `json:"total_sessions"`
	BackwardTransitions int      `json:"backward_transitions"`
	// BackwardDetails are the first 20 backward steps.
	BackwardDetails []BackwardStep `json:"backward_details"`
	// SkippedPhases counts sessions by phase, and TimeInPhase holds mean seconds.
	SkippedPhases map[string]int     `json:"skipped_phases"`
	TimeInPhase   map[string]float64 `json:"time_in_phase"`
}

// BackwardStep is a move to an earlier phase.
type BackwardStep struct {
	EntryID string `json:"entry_id"`
	From    string `json:"from"`
	To      string `json:"to"`
}

// Phases is sbs_phase_transition_health.
func Phases(ctx context.Context, db *warehouse.DB, asFindings bool) (PhaseHealth, error) {
	reports, err := selectFile[PhaseReport](ctx, db, "sbs_phase_transition_health")
	var findings []Finding
	sessions, steps := 0, 0
	for _, r := range reports {
		sessions, steps = sessions+r.TotalSessions, steps+r.BackwardTransitions
		for phase, seconds := range r.TimeInPhase {
			r.TimeInPhase[phase] = round(seconds, 1)
		}
		if share(r.BackwardTransitions, r.TotalSessions) <= 0.3 {
			continue
		}
		f := Finding{
			Pillar: "alignment_patterns", Category: "phase_transition", Severity: "medium",
			Description: fmt.Sprintf("%s took %s in %s.", r.Skill,
				english.Plural(r.BackwardTransitions, "backward step", ""), english.Plural(r.TotalSessions, "session", "")),
			Recommendation: "Say what must be settled before the phases that it returns to may be left.",
		}
		for _, step := range r.BackwardDetails {
			f.Evidence = append(f.Evidence, step.EntryID)
		}
		findings = append(findings, f)
	}
	summary := noSessions
	if sessions > 0 {
		summary = fmt.Sprintf("%s in %s.", english.Plural(steps, "backward step", ""), english.Plural(sessions, "session", ""))
	}
	return PhaseHealth{reports, verdict(summary, findings, asFindings)}, err
}

func (r PhaseHealth) table(out io.Writer) {
	line(out, "SKILL", "SESSIONS", "BACKWARD STEPS", "SKIPPED", "MEAN SECONDS IN PHASE")
	for _, p := range r.Reports {
		line(out, p.Skill, p.TotalSessions, p.BackwardTransitions, pairs(p.SkippedPhases), pairs(p.TimeInPhase))
	}
}

func pairs[N int | float64](byPhase map[string]N) string {
	var items []string
	for _, phase := range slices.Sorted(maps.Keys(byPhase)) {
		items = append(items, fmt.Sprint(phase, " ", byPhase[phase]))
	}
	return list(items)
}
