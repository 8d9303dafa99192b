package cli_test

import (
	"database/sql"
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/skillmend/skillmend/pipeline/finding"
	"github.com/skillmend/skillmend/pipeline/internal/testkit"
	"github.com/skillmend/skillmend/pipeline/warehouse"
	views "github.com/skillmend/skillmend/sql"
)

const (
	reuseAsOf    = "--as-of=2026-03-04T00:00:00Z"
	manifestPath = "skillmend-data/results/latest/.manifest.json"
)

// analysedRefunds has three failed runs on February 27, and three passed ones on March 3.
func analysedRefunds(t *testing.T) *testkit.Project {
	p := refundProject(t, "", nil)
	var lines string
	for i := range 3 {
		lines += refundRun{id: fmt.Sprint("early-", i), reason: "wrong sum", request: "Refund it.", result: "no such order", toolFails: true}.line()
		lines += fmt.Sprintf(`{"id": "late-%d", "skill": "refund", "time": "2026-03-03T10:00:00Z", "passed": true, "messages": [{"role": "user", "content": "Hi"}]}`+"\n", i)
	}
	p.Write("runs.jsonl", lines)
	p.Exec("skillmend", "ingest")
	p.Exec("skillmend", "analyze", reuseAsOf)
	return p
}

// blankFiles fills files of the lake with zeros, and keeps their size and time. A command that then works has not read them.
func blankFiles(p *testkit.Project, pattern string) {
	paths, _ := filepath.Glob(p.Path("skillmend-data/lake/" + pattern + "/*.parquet"))
	if len(paths) == 0 {
		p.T.Fatalf("no file matches %s", pattern)
	}
	for _, path := range paths {
		info, err := os.Stat(path)
		if err == nil {
			err = os.WriteFile(path, make([]byte, info.Size()), 0o600)
		}
		if err != nil || os.Chtimes(path, time.Time{}, info.ModTime()) != nil {
			p.T.Fatalf("blank %s: %v", path, err)
		}
	}
}

func TestTheLastAnalysisGivesTheSameAnswersWithoutTheLake(t *testing.T) {
	p := analysedRefunds(t)
	answers := func() (all string) {
		tools := connectToMCP(t, p, reuseAsOf)
		for _, tool := range []string{"concerns", "failure_rates", "failure_clusters", "faults", "runs_list"} {
			all += tools.call(tool, `{}`) + "\n"
		}
		return all + tools.call("runs_show", `{"run_id": "early-1"}`) + p.Exec("skillmend", "runs", "show", "early-1")
	}
	manifest := p.Read(manifestPath)
	p.Write(manifestPath, "damaged")
	computed := answers()
	requireShown(t, "the answers from the lake", computed, "wrong sum", "no such order", "late-2", `"kind":"failing"`)

	p.Write(manifestPath, manifest)
	blankFiles(p, "*/date=2026-03-03")
	if reused := answers(); reused != computed {
		t.Errorf("from the results:\n%s\nfrom the lake:\n%s", reused, computed)
	}
}

func TestAChangeSinceTheLastAnalysisIsSeen(t *testing.T) {
	for name, c := range map[string]struct {
		change    func(*testkit.Project)
		asOf      string
		arguments string
		want      string
	}{
		"a new run": {
			change: func(p *testkit.Project) {
				p.Write("runs.jsonl", p.Read("runs.jsonl")+refundRun{id: "new", passed: true}.line())
				p.Exec("skillmend", "ingest")
			},
			want: "3 of 7, flagged true",
		},
		"a label":       {change: func(p *testkit.Project) { p.Exec("skillmend", "runs", "label", "late-0", "fail") }, want: "4 of 6, flagged true"},
		"a setting":     {change: func(p *testkit.Project) { p.Write("skillmend.yaml", "analyze: {min_runs: 7}\n") }, want: "3 of 6, flagged false"},
		"a later end":   {asOf: "--as-of=2026-03-06T12:00:00Z", want: "0 of 3, flagged false"},
		"a shorter one": {arguments: `, "days": 2`, want: "0 of 3, flagged false"},
	} {
		t.Run(name, func(t *testing.T) {
			p := analysedRefunds(t)
			if c.change != nil {
				c.change(p)
			}
			if c.asOf == "" {
				c.asOf = reuseAsOf
			}
			answer := connectToMCP(t, p, c.asOf).call("failure_rates", `{"pooled": true`+c.arguments+`}`)
			rate := decodeAnswer[struct{ Rates []finding.Rate }](t, answer).Rates[0]
			if got := fmt.Sprintf("%d of %d, flagged %t", rate.AbortCount, rate.TotalCount, rate.Flagged); got != c.want {
				t.Errorf("got %s, want %s", got, c.want)
			}
		})
	}
}

func TestTheWindowLagsOnlyWhereThatHidesNoRun(t *testing.T) {
	p := analysedRefunds(t)
	p.Write("runs.jsonl", fmt.Sprintf(`{"skill": "refund", "time": %q, "passed": true, "messages": []}`+"\n", time.Now().Add(-3*time.Hour).Format(time.RFC3339)))
	p.Exec("skillmend", "ingest")
	for age, isReused := range map[time.Duration]bool{2 * time.Hour: true, 4 * time.Hour: false} {
		asOf := time.Now().Add(-age).Truncate(time.Second)
		p.Exec("skillmend", "analyze", "--as-of", asOf.Format(time.RFC3339))
		got := decodeAnswer[struct {
			Window finding.Window
			Total  int
		}](t, connectToMCP(t, p).call("runs_list", `{}`))
		if got.Window.End.Equal(asOf) != isReused || got.Total != 1 {
			t.Errorf("after an analysis up to %s ago: %+v", age, got)
		}
	}
}

func TestAnAnalysisOfEarlierDaysShowsNoRun(t *testing.T) {
	p := analysedRefunds(t)
	p.Exec("skillmend", "analyze", "--as-of=2026-02-28T00:00:00Z")
	blankFiles(p, "*/date=2026-03-03")
	// The run may go on in the later days, so they are read.
	_, stderr := p.Exit(1, "skillmend", "runs", "show", "early-1")
	requireShown(t, "the error", stderr, "date=2026-03-03")
}

func TestARunWhoseIDDependsOnAnotherIsShownWhole(t *testing.T) {
	p := refundProject(t, "", []refundRun{{id: "same", request: "First"}, {id: "same", hour: 1, request: "Second"}})
	p.Exec("skillmend", "ingest")
	p.Exec("skillmend", "analyze", reuseAsOf)
	newest := testkit.JSON[[]finding.RunSummary](p, "runs", "list", "--json")[0]
	requireShown(t, newest.RunID, p.Exec("skillmend", "runs", "show", newest.RunID), "Second", "Refunded.")
}

func TestARunsOwnPartOfTheLakeGivesItsSteps(t *testing.T) {
	t.Parallel()
	db, data := openEveryView(t)
	dir := filepath.Join(data.Results(), warehouse.Latest)
	requireNoError(t, os.MkdirAll(dir, 0o700))
	requireNoError(t, db.WriteResults(t.Context(), dir, func() {}))
	runs, err := warehouse.Select[finding.RunSummary](t.Context(), db, `from skill_runs
		where step_count > 0 and run_id not like '%@%' qualify row_number() over (partition by source, rule order by -step_count, run_id) = 1`)
	if err != nil || len(runs) < 4 {
		t.Fatalf("%d kinds of run have steps: %v", len(runs), err)
	}
	steps := func(db *warehouse.DB, run finding.RunSummary) []finding.Step {
		found, err := warehouse.Select[finding.Step](t.Context(), db, views.Read("queries/show_steps.sql"), sql.Named("run_id", run.RunID))
		requireNoError(t, err)
		return found
	}
	for _, run := range runs {
		saved, err := db.OpenLastAnalysis(t.Context())
		if saved == nil {
			t.Fatalf("the analysis is not current: %v", err)
		}
		saved.LimitTo(run)
		if diff := cmp.Diff(steps(db, run), steps(saved, run)); diff != "" {
			t.Errorf("%s:\n%s", run.RunID, diff)
		}
		requireNoError(t, saved.Close())
	}
}
