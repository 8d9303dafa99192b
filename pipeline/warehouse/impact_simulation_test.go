package warehouse_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/skillmend/skillmend/pipeline/finding"
	"github.com/skillmend/skillmend/pipeline/warehouse"
)

// scenario is a group of skills that run from day -7 to day 30. Those that are flagged on day 0 get an edit.
type scenario struct {
	name   string
	skills int
	// These are expressions of the skill's number s, the conversation's number i, its day, and live, which tells that the edit is.
	// rate may also use the columns, a list. Attempts of one conversation end alike.
	daily, columns, rate, attempts string
	// want is the verdict that the edits deserve, or empty where they do nothing.
	want finding.Verdict
}

// liveDay has every third edit go live four days late, as a pull request would.
const liveDay = "if(s % 3 = 0, 4, 0)"

func (c scenario) runs() string {
	return fmt.Sprintf(`
		select * exclude (s, i, live, daily), unnest(range(%[6]s)) as attempt
		from (
			select *, draw(skill_name, i) < %[5]s as failed
			from (
				select *, i::varchar as conversation_id, (i + 0.5) / daily - 7 as day, day > %[7]s as live, %[4]s
				from (select s, '%[1]s/' || s as skill_name, %[3]s as daily, unnest(range(37 * daily)) as i from range(%[2]d) as skills (s))
			)
		)`, c.name, c.skills, c.daily, c.columns, c.rate, c.attempts, liveDay)
}

// simulateEdits reads the verdicts on each of 30 nights. With -v, it prints the figures of docs/measure-impact.md.
func simulateEdits(t *testing.T, overlayDir, flagged string, scenarios []scenario) {
	t.Helper()
	var runs []string
	for _, c := range scenarios {
		runs = append(runs, c.runs())
	}
	lab := newImpactLab(t, union(runs...), "select * exclude (s), "+liveDay+" as live_day from (select *, split_part(skill_name, '/', 2)::int as s from ("+flagged+"))")
	lab.options.Config.Publish.OverlayDir = overlayDir
	ever := map[string]map[finding.Verdict]bool{}
	for day := 1; day <= 30; day++ {
		db := lab.night(day)
		impacts, err := db.Impacts(t.Context())
		must(t, err)
		for _, impact := range impacts {
			if ever[impact.ID] == nil {
				ever[impact.ID] = map[finding.Verdict]bool{}
			}
			ever[impact.ID][impact.Verdict] = true
		}
		// The fixture would keep all sessions' tables until the test ends.
		must(t, db.Query(t.Context(), "drop table compared_runs; select 1", func(warehouse.Rows) error { return nil }))
	}
	for _, c := range scenarios {
		ids := slices.DeleteFunc(slices.Collect(maps.Keys(ever)), func(id string) bool { return !strings.HasPrefix(id, c.name+"/") })
		share := func(verdict finding.Verdict) float64 {
			return float64(len(slices.DeleteFunc(slices.Clone(ids), func(id string) bool { return !ever[id][verdict] }))) / float64(len(ids))
		}
		t.Logf("%s: of %d edits, %.1f%% were ever called improved and %.1f%% regressed", c.name, len(ids), 100*share(finding.Improved), 100*share(finding.Regressed))
		for _, verdict := range []finding.Verdict{finding.Improved, finding.Regressed} {
			if got := share(verdict); len(ids) < 50 || verdict == c.want && got < 0.9 || verdict != c.want && got > 0.03 {
				t.Errorf("%s: %s is out of bounds", c.name, verdict)
			}
		}
	}
}

const (
	// One failed conversation in ten is tried 20 times.
	bursts = "if(failed and draw(skill_name, i, 1) < 0.1, 20, 1)"
	// The share of hard contexts, and that of hard tasks, drifts between 15% and 85%: up for half of the skills, and down for the others.
	hardShare = "0.5 + if(s % 2 = 0, 0.7, -0.7) * (least(day, 14) - 3.5) / 21"
	// The model changes on one of the first days, and moves the rate up or down by 10 or 25 points.
	newModel   = "day > s % 5"
	modelShift = "if(" + newModel + ", [0.1, -0.1, 0.25, -0.25][1 + s % 4], 0)"
)

func TestSimulatedMergedEdits(t *testing.T) {
	t.Parallel()
	simulateEdits(t, "", "select skill_name from pooled_failure_rates where flagged", []scenario{
		{"nothing, at low rates", 1000, "[1, 2, 4, 8][1 + s % 4]", "", "[0.1, 0.2, 0.3, 0.4, 0.5][1 + s % 5]", "1", ""},
		{"nothing, with retries", 300, "15", "", "[0.3, 0.4, 0.5, 0.5][1 + s % 4]", bursts, ""},
		{
			"nothing, with a drifting mix", 300, "15",
			"if(draw(skill_name, i, 2) < " + hardShare + ", 'hard', 'easy') as context_id, " +
				"if(draw(skill_name, i, 3) < " + hardShare + ", 'hard', 'easy') || floor(10 * draw(skill_name, i, 4)) as task_id",
			"0.25 + 0.25 * (context_id = 'hard')::int + 0.3 * starts_with(task_id, 'hard')::int", "1", "",
		},
		{"nothing, with a new model", 300, "15", "if(" + newModel + ", 'new', 'old') as model", "0.45 + " + modelShift, "1", ""},
		{"better", 100, "15", "", "if(live, 0.2, 0.5)", bursts, finding.Improved},
		{"worse", 120, "15", "", "if(live, 0.65, 0.35)", bursts, finding.Regressed},
	})
}

// Half of each skill's conversations are those of a context that gets no overlay.
func TestSimulatedOverlays(t *testing.T) {
	t.Parallel()
	const contexts, own = "if(i % 2 = 0, 'own', 'other') as context_id", "if(context_id = 'own', "
	simulateEdits(t, "overlays", "select skill_name, context_id from failure_rates where flagged and context_id = 'own'", []scenario{
		{"nothing, with a new model that is not logged", 300, "30", contexts, own + "0.45, 0.27) + " + modelShift, "1", ""},
		{"better", 100, "30", contexts, own + "if(live, 0.2, 0.5), 0.15)", "1", finding.Improved},
		{"worse", 120, "30", contexts, own + "if(live, 0.65, 0.35), 0.15)", "1", finding.Regressed},
	})
}
