package cli_test

import (
	"encoding/json"
	"errors"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/skillmend/skillmend/pipeline/internal/synth"
	"github.com/skillmend/skillmend/pipeline/internal/testkit"
)

func TestStatsEqualTheReference(t *testing.T) {
	prose := cmpopts.IgnoreMapEntries(func(key string, value any) bool {
		_, isText := value.(string)
		return isText && (key == "summary" || key == "context" || key == "description" || key == "recommendation")
	})
	for name, zone := range map[string]string{"archive_index": "America/New_York", "edge_cases": "Asia/Kathmandu", "random": "Pacific/Kiritimati"} {
		t.Run(name, func(t *testing.T) {
			text, err := os.ReadFile(testkit.Shared(t, "data/archive/"+name+".expected.json"))
			var expected map[string]any
			if err != nil || json.Unmarshal(text, &expected) != nil || len(expected) != 5 {
				t.Fatalf("read the five expected results: %v", err)
			}
			p := testkit.NewProject(t)
			p.Env = append(p.Env, "TZ="+zone)
			p.Exec("skillmend", "ingest", "--archive", testkit.Shared(t, "data/archive/"+name+".json"))
			for tool, want := range expected {
				if diff := cmp.Diff(want, testkit.JSON[any](p, "stats", tool, "--as-findings", "--json"), prose); diff != "" {
					t.Errorf("%s (-want +got):\n%s", tool, diff)
				}
			}
		})
	}
}

func TestRatesEqualTheGeneratorsTruth(t *testing.T) {
	generator := testkit.Shared(t, "tools/gen_spans.py")
	if _, err := exec.LookPath("python3"); err != nil {
		t.Skip("skipped: the reference generator needs python3")
	}
	for name, debugShare := range map[string]string{"debug on": "1", "debug off": "0", "mixed": "0.5"} {
		t.Run(name, func(t *testing.T) {
			p := testkit.NewProject(t)
			p.Exec("python3", generator, "spans.jsonl", "--traces", "500", "--debug-share", debugShare, "--truth", "truth.json")
			p.Exec("skillmend", "ingest", "--spans", "spans.jsonl")
			var want []map[string]any
			if err := json.Unmarshal([]byte(p.Read("truth.json")), &want); err != nil || len(want) == 0 {
				t.Fatalf("read the truth: %v", err)
			}
			got := testkit.Query[map[string]any](p, `select context_id, skill_name, total_count, success_count, retry_count, replan_count, abort_count,
				environment_count from failure_rates order by context_id, skill_name`, "--as-of", "2026-03-01T00:00:00Z")
			if diff := cmp.Diff(want, got); diff != "" {
				t.Errorf("failure_rates (-want +got):\n%s", diff)
			}
		})
	}
}

func TestTheAnalystsQueriesFindSomething(t *testing.T) {
	end := time.Date(2026, 3, 1, 0, 0, 0, 0, time.UTC)
	plan := synth.Sized(1, 6e6, end, 7)
	plan.Outage = synth.Outage{Start: end.Add(-30 * time.Hour), End: end.Add(-20 * time.Hour), Reason: "The pool is draining"}
	var spans, archive strings.Builder
	_, err := plan.Write(&spans)
	oddContext := synth.Series{Context: "odd", Skill: "skill-05", Reason: "Wrong language", Start: plan.Start, End: end, Runs: 12, Failures: 10}
	sessions := synth.Archive{Seed: 1, Skill: "task", Phases: []string{"alignment", "planning", "execution", "finalization"}, Start: plan.Start, End: end, Entries: 200}
	if err := errors.Join(err, oddContext.Write(&spans), sessions.Write(&archive)); err != nil {
		t.Fatal(err)
	}
	p := testkit.NewProject(t)
	p.Write("spans.jsonl", spans.String()+"no JSON\n")
	p.Write("archive.json", archive.String())
	p.Write("skills/skill-00.md", "---\nname: skill-00\ndescription: Always broken\n---\nDo the work, and say what came of it.\n")
	p.Exec("skillmend", "run", "--dry-run", "--spans", "spans.jsonl", "--archive", "archive.json", "--as-of", "2026-03-01T00:00:00Z")

	page := (&testkit.Project{T: t, Dir: testkit.Root()}).Read("docs/analysts.md")
	var counts []string
	for _, rest := range strings.Split(page, "```sql\n")[1:] {
		query, _, _ := strings.Cut(rest, "```")
		counts = append(counts, "(select count(q) from ("+query+") as q)")
	}
	found := testkit.Query[struct{ Rows []int }](p, "select ["+strings.Join(counts, ", ")+"] as rows", "--as-of", "2026-03-01T00:00:00Z")[0].Rows
	if len(found) != 10 || slices.Contains(found, 0) {
		t.Errorf("the queries give %v rows, want some from each of ten", found)
	}
}
