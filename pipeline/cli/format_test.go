package cli_test

import (
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/skillmend/skillmend/pipeline/internal/modeltest"
	"github.com/skillmend/skillmend/pipeline/internal/testkit"
	"github.com/skillmend/skillmend/pipeline/proposal"
	"github.com/skillmend/skillmend/pipeline/runner"
)

// Each testdata/format* is a project as a release left it. None is ever written anew: every later release must pass with it as it is.
func releasedProject(t *testing.T, name string) *testkit.Project {
	t.Parallel()
	p := testkit.NewProject(t)
	if err := os.CopyFS(p.Dir, os.DirFS("testdata/"+name)); err != nil {
		t.Fatal(err)
	}
	return p
}

func TestADataDirectoryOfFormat1OpensWhole(t *testing.T) {
	p := releasedProject(t, "format1")
	const asOf = "--as-of=2026-03-01T00:00:00Z"
	type contents struct {
		Spans, Events, Entries, Rejects int
		Runs                            string
	}
	checkLake := func(when string) {
		got := testkit.Query[contents](p, `select
			(select count(*) from spans) as spans, (select count(*) from span_events) as events,
			(select count(*) from archive_entries) as entries, (select count(*) from rejects) as rejects,
			(select string_agg(concat_ws(' ', skill_name, outcome, n), ', ' order by skill_name, outcome)
				from (select skill_name, outcome, count(*) as n from skill_runs group by all)) as runs`, asOf)
		want := []contents{{13, 12, 3, 1, "notes SUCCESS 1, task SUCCESS 1, triage REPLAN 8, triage SUCCESS 4"}}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("%s: %s", when, diff)
		}
	}
	checkLake("as it was left")
	if got := testkit.Query[struct{ Status string }](p, "select status from pipeline_runs"); len(got) != 1 || got[0].Status != "ok" {
		t.Errorf("recorded runs: %+v", got)
	}
	p.Exec("skillmend", "report")
	if !strings.Contains(p.Read("skillmend-data/report/summary.md"), "triage") {
		t.Error("the report on the kept results does not name the flagged skill")
	}

	night := testkit.JSON[runner.Summary](p, "run", "--json", asOf)
	if night.Ingested.Loaded != 0 || len(night.Proposals) != 0 {
		t.Errorf("the next night loaded %d records again and made %d proposals", night.Ingested.Loaded, len(night.Proposals))
	}
	checkLake("after another night")

	kept := testkit.JSON[[]proposal.Proposal](p, "proposals", "list", "--json")
	if len(kept) != 1 || kept[0].Status != proposal.Applied || kept[0].ReviewedBy != "maintainer" || kept[0].FailedExecutions != 8 {
		t.Fatalf("proposals: %+v", kept)
	}
	p.Exec("skillmend", "proposals", "revert", kept[0].ID)
	if _, err := os.Stat(p.Path("contexts/acme/skills/triage.md")); !os.IsNotExist(err) {
		t.Errorf("the reverted overlay is still there: %v", err)
	}
}

func TestImproveReadsResultsThatWereSavedWithoutSteps(t *testing.T) {
	p := releasedProject(t, "format1")
	p.Write("skillmend.yaml", p.Read("skillmend.yaml")+"llm: {command: [sh, -c, 'cat >prompt; cat reply']}\n")
	p.Write("reply", `{"edits": [{"old": "", "new": "Check first."}]}`)
	// By then the kept proposal is no longer being measured.
	made := testkit.JSON[runner.Summary](p, "improve", "--json", "--as-of=2027-06-01T00:00:00Z").Proposals
	if len(made) != 1 || made[0].FailedExecutions != 8 || !strings.Contains(p.Read("prompt"), "8 of 12 runs failed") {
		t.Errorf("%+v", made)
	}
}

// The log of format1-traces has a span of a day that compact has dropped, and a score as a log record, which format 1 passed over.
func TestADataDirectoryOfFormat1GainsStepsAndScores(t *testing.T) {
	p := releasedProject(t, "format1-traces")
	check := func(when, outcome string) {
		got := testkit.Query[struct{ Run string }](p, `
			select concat_ws(' ', run_id, outcome, model, list(concat_ws(' ', content, tool_name, arguments, result) order by step_index)) as run
			from skill_runs left join run_steps using (run_id) group by run_id, outcome, model`)
		if want := "aa:a1 " + outcome + " small [Refund order 7, At once, refund 7 No such order]"; len(got) != 1 || got[0].Run != want {
			t.Errorf("%s: got %v, want %s", when, got, want)
		}
	}
	log := p.Read("traces.jsonl")
	if err := os.Remove(p.Path("traces.jsonl")); err != nil {
		t.Fatal(err)
	}
	check("before any writer", "SUCCESS")
	if format := p.Read("skillmend-data/format"); format != "1\n" {
		t.Errorf("a reader changed the format to %s", format)
	}
	p.Exec("skillmend", "analyze")
	if _, stderr := p.Exit(0, "skillmend", "query", "from run_steps"); stderr != "" || p.Read("skillmend-data/format") != "2\n" {
		t.Errorf("analyze left the directory as it was: %s", stderr)
	}
	check("with its log gone", "SUCCESS")

	// An ingest of another file must not use up the second reading. It keeps only the checkpoints whose paths exist.
	const state = "skillmend-data/lake-state/ingest.json"
	p.Write(state, regexp.MustCompile(`"path":"[^"]*"`).ReplaceAllLiteralString(p.Read(state), `"path":"traces.jsonl"`))
	p.Write("other.jsonl", `{"name": "health", "span_id": "1"}`+"\n")
	p.Write("traces.jsonl", log)
	p.Exec("skillmend", "ingest", "--spans", "other.jsonl")
	for _, want := range []int64{1, 0} {
		if night := testkit.JSON[runner.Summary](p, "ingest", "--json"); night.Ingested.Read != want {
			t.Errorf("read %d records, want %d", night.Ingested.Read, want)
		}
	}
	check("with its log back", "ABORT")
	if out := p.Exec("skillmend", "rebuild"); out != "Derived 3 signals, 3 messages and 1 score from 4 spans and 1 log record.\n" {
		t.Errorf("rebuild said: %s", out)
	}
	check("after a rebuild", "ABORT")
}

func TestADataDirectoryOfFormat2OpensWhole(t *testing.T) {
	p := releasedProject(t, "format2")
	type run struct{ Text string }
	check := func(when string) {
		got := testkit.Query[run](p, `
			select concat_ws(' ', skill_name, outcome, reason, list(concat_ws(' ', content, tool_name, arguments, result) order by step_index)) as text
			from skill_runs join run_steps using (run_id) group by run_id, skill_name, outcome, reason order by text`)
		want := []run{
			{"notes SUCCESS [Write the notes, Done.]"},
			{"refund ABORT Paid out twice [Refund order 8, Refunded twice.]"},
			{"refund ABORT [Refund order 7, At once, refund 7 No such order]"},
		}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("%s: %s", when, diff)
		}
	}
	check("as it was left")
	if night := testkit.JSON[runner.Summary](p, "ingest", "--json"); night.Ingested.Loaded != 0 {
		t.Errorf("the next ingest loaded %d records again", night.Ingested.Loaded)
	}
	if err := os.RemoveAll(p.Path("logs")); err != nil {
		t.Fatal(err)
	}
	p.Exec("skillmend", "rebuild")
	check("after a rebuild with its logs gone")
}

// In the night of format2-night, a model diagnosed the 20 failed runs of refund and judged two of notes, and a proven edit went to an overlay.
// Its cache and its report, which are made again, were left out.
func TestADataDirectoryOfFormat2OpensWholeAfterANight(t *testing.T) {
	p := releasedProject(t, "format2-night")
	const id, fault = "9ab55e5dde7f", "f-cd4a79c17aa4"
	model := modeltest.Start(t, readingModel)
	p.Write("skillmend.yaml", regexp.MustCompile(`http://\S+`).ReplaceAllLiteralString(p.Read("skillmend.yaml"), model.URL))
	check := func(more ...string) {
		t.Helper()
		wantRows(p, `
			select concat_ws(' ', run_id, outcome, outcome_source, reason) from skill_runs where skill_name = 'notes'
			union all select concat_ws(' ', count(*), outcome, sum(step_count), 'steps') from skill_runs where skill_name = 'refund' group by outcome
			union all select concat_ws(' ', count(*), fault_id, blame, step_index, quote) from run_diagnoses where skill_name = 'refund' group by fault_id, blame, step_index, quote
			union all select concat_ws(' ', id, fault_id, before_run_count, 'before', after_run_count, 'after') from fault_impact
			union all select concat_ws(' ', command, status, as_of::date, proposal_count) from pipeline_runs`,
			append(more, "n0 SUCCESS judge", "n1 ABORT judge It made the gift mistake.", "n2 ABORT person Noted it twice", "10 SUCCESS 20 steps",
				"ingest ok 2026-03-02 0", "run ok 2026-03-02 1")...)
		shown, warned := p.Exit(0, "skillmend", "proposals", "show", id)
		wantText(t, shown, "applied", "+Answer Declined for a gift.", "Proven in replay: 5 of 15 unseen cases passed before, 15 after.", "in 20 of 20 failed runs it made the gift mistake")
		_, reported := p.Exit(0, "skillmend", "report")
		if warned+reported != "" {
			t.Errorf("the results did not open without a word: %s%s", warned, reported)
		}
		wantText(t, p.Read(reportHTML), "it made the gift mistake", "Case by case", "judge's verdicts</span>")
	}
	check("20 ABORT 40 steps", "20 "+fault+" skill 2 mistake gift", id+" "+fault+" 20 before 0 after")

	p.Write("logs/runs.jsonl", p.Read("logs/runs.jsonl")+`{"id": "late", "skill": "refund", "context": "acme", "time": "2026-03-02T10:00:00Z", "passed": false, `+
		`"messages": [{"role": "user", "content": "Refund gift 30"}, {"role": "assistant", "content": "Here is mistake gift"}]}`+"\n")
	night := testkit.JSON[runner.Summary](p, "run", "--json", "--as-of="+formatsAsOf)
	// The model is asked only to diagnose the new run, and to find its fault among those that were kept.
	if asked := len(model.Requests()); night.Ingested.Loaded != 1 || len(night.Proposals) != 0 || asked != 2 {
		t.Errorf("the next night loaded %d records, made %d proposals and asked the model %d times", night.Ingested.Loaded, len(night.Proposals), asked)
	}
	check("21 ABORT 42 steps", "20 "+fault+" skill 2 mistake gift", "1 "+fault+" model 2 mistake gift",
		id+" "+fault+" 20 before 1 after", "run ok 2026-03-03 0")

	p.Exec("skillmend", "proposals", "revert", id)
	if _, err := os.Stat(p.Path("contexts/acme/skills/refund.md")); !os.IsNotExist(err) {
		t.Errorf("the reverted overlay is still there: %v", err)
	}
}

func TestANewerFormatIsRefusedByReadersAndWriters(t *testing.T) {
	p := releasedProject(t, "format1")
	p.Write("skillmend-data/format", "1000\n")
	for _, args := range [][]string{{"run"}, {"compact"}, {"rebuild"}, {"report"}, {"query", "from spans"}, {"proposals", "list"}} {
		if _, stderr := p.Exit(1, "skillmend", args...); !strings.Contains(stderr, "format 1000") {
			t.Errorf("%s: %s", args[0], stderr)
		}
	}
}
