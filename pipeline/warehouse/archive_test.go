package warehouse_test

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/skillmend/skillmend/pipeline/finding"
	"github.com/skillmend/skillmend/pipeline/lake"
)

// archive adds entries written as "skill substate transition gate notes...", where "-" is nothing. Ids count from 10.
func (f *fixture) archive(name string, lines ...string) {
	var rows []lake.ArchiveEntry
	for i, line := range lines {
		words := strings.Fields(line + " - - -")
		for j, word := range words {
			words[j] = strings.TrimPrefix(word, "-")
		}
		row := lake.ArchiveEntry{
			Archive: name, EntryID: fmt.Sprint(10 + i), CreatedAt: ago(float64(100 - i)), Position: int64(i),
			Skill: words[0], Substate: words[1], StateTransition: words[2], Notes: strings.TrimSpace(strings.Join(words[4:], " ")),
		}
		if words[3] != "" {
			row.GateChecked, row.GateFailed, row.GateFindings = true, true, []string{words[3]}
		}
		rows = append(rows, row)
	}
	writeRows(f.t, filepath.Join(f.data().Lake(), lake.ArchiveEntriesTable, name+".parquet"), rows)
}

func TestSessionsAsRuns(t *testing.T) {
	f := newFixture(t)
	f.options.Config.Analyze.PhaseOrders = map[string][]string{"job": {"plan", "do", "check"}}
	f.archive("one",
		"job plan", "job do", "- - phase_fail", // 10: failed
		"job plan - - that was wrong", // 13: displaced early
		"free think",                  // 14: displaced, with no known order
		"job plan", "job check",       // 15: displaced in its last phase
		"free a", "free a", "free a", // 17: retried
		"job do handoff lint", "job check", "- - phase_end", // 20: a failed gate, which is not that of the session before
		"job do", "job plan", "job do", "free plan handoff", // 23: a backward step; the handoff's substate is none
		"job - phase_end",  // closes the session of 26
		"job - phase_fail", // 28: a session of one entry
		"job plan",         // 29: open
	)
	f.archive("two", "job plan", "job do", "- - phase_end")
	db := f.open()
	wantLines(t, db, "select run_id, skill_name, outcome, step_label, reason from skill_runs where source = 'archive' and context_id is null",
		"one:10|job|ABORT|do|Stalled in phase do: it failed at entry 12",
		"one:13|job|ABORT|plan|Stalled in phase plan: another skill took over after entry 13",
		"one:14|free|UNKNOWN|think|-",
		"one:15|job|SUCCESS|check|-",
		"one:17|free|RETRY|a|Phase a was logged 3 times from entry 17",
		"one:20|job|REPLAN|check|Failed a gate at entry 20: lint",
		"one:23|job|REPLAN|do|Went back from do to plan at entry 24",
		"one:26|free|SUCCESS|plan|-",
		"one:28|job|ABORT|-|Stalled in phase (no phase): it failed at entry 28",
		"one:29|job|UNKNOWN|plan|-",
		"two:10|job|SUCCESS|do|-",
	)
	wantLines(t, db, "select run_at from skill_runs where run_id = 'one:10'", "2026-02-24 22:00:00+00")
	wantLines(t, db, "select entry_id, continued from gate_checks", "20|true")
	wantLines(t, db, "select from_phase, to_phase, seconds_in_phase, is_backward from phase_transitions where entry_id between '24' and '26'",
		"do|plan|3600.0|true", "plan|do|3600.0|false", "do|-|3600.0|false")

	evidence, err := db.Evidence(t.Context(), finding.Subject{SkillName: "job"})
	must(t, err)
	fault := func(kind, detail, entry string) finding.PhaseFault {
		return finding.PhaseFault{Kind: kind, Detail: detail, Count: 1, EntryIDs: []string{entry}}
	}
	want := []finding.PhaseFault{
		fault("backward_step", "do to plan", "24"), fault("failed_gate", "lint", "20"), fault("skipped_phase", "do", "15"),
		fault("stalled", "(no phase)", "28"), fault("stalled", "do", "12"), fault("stalled", "plan", "13"), fault("correction", "that was wrong", "13"),
	}
	if diff := cmp.Diff(want, evidence.PhaseFaults); diff != "" {
		t.Errorf("phase faults (-want +got):\n%s", diff)
	}
}
