//go:build integration

package integration

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/skillmend/skillmend/pipeline/internal/synth"
	"github.com/skillmend/skillmend/pipeline/internal/testkit"
)

var analysisEnd = time.Date(2026, 3, 1, 0, 0, 0, 0, time.UTC)

const analysisAsOf = "--as-of=2026-03-01T00:00:00Z"

// analysisLog returns a log of ten days with an outage, half of it with debug events, and an archive.
func analysisLog(t *testing.T, size int64) (spans, archive string) {
	t.Helper()
	plan := synth.Sized(1, size, analysisEnd, 10)
	plan.DebugShare = 0.5
	plan.Outage = synth.Outage{Start: analysisEnd.Add(-50 * time.Hour), End: analysisEnd.Add(-40 * time.Hour), Reason: "The pool is draining"}
	var log, entries strings.Builder
	if _, err := plan.Write(&log); err != nil {
		t.Fatal(err)
	}
	sessions := synth.Archive{Seed: 1, Skill: "task", Phases: []string{"alignment", "planning", "execution", "finalization"}, Start: plan.Start, End: plan.End, Entries: 200}
	if err := sessions.Write(&entries); err != nil {
		t.Fatal(err)
	}
	return log.String(), entries.String()
}

// codeBlocks returns the fenced blocks of one language on the analysts' page.
func codeBlocks(t *testing.T, language string) []string {
	t.Helper()
	page := (&testkit.Project{T: t, Dir: testkit.Root()}).Read("docs/analysts.md")
	var blocks []string
	for _, rest := range strings.Split(page, "```"+language+"\n")[1:] {
		block, _, _ := strings.Cut(rest, "```")
		blocks = append(blocks, block)
	}
	if len(blocks) == 0 {
		t.Fatalf("docs/analysts.md has no block of %s", language)
	}
	return blocks
}

func TestOtherProgramsReadTheData(t *testing.T) {
	duckdb, python := testkit.Tool(t, "duckdb"), testkit.Tool(t, "python")
	p := testkit.NewProject(t)
	spans, archive := analysisLog(t, 5e6)
	p.Write("spans.jsonl", spans+"{\"name\": \"without a time\"}\nno JSON\n")
	p.Write("archive.json", archive)
	p.Exec("skillmend", "ingest", "--spans", "spans.jsonl", "--archive", "archive.json")
	p.Exec("skillmend", "analyze", analysisAsOf)

	type count struct{ N int }
	for view, place := range map[string]string{
		"spans": "lake/spans", "span_events": "lake/span_events", "archive_entries": "lake/archive_entries", "rejects": "lake/rejects",
		"window_runs": "results/latest/skill_runs.parquet", "failure_clusters": "results/latest/failure_clusters.parquet",
	} {
		want := testkit.Query[count](p, "select count(*) as n from "+view, analysisAsOf)[0].N
		glob := "skillmend-data/" + place
		if strings.HasPrefix(place, "lake") {
			glob += "/**/*.parquet"
		}
		got := p.Exec(duckdb, "-csv", "-noheader", "-c", fmt.Sprintf("select count(distinct t) from '%s' as t", glob)) +
			p.Exec(python, "-c", "import sys, pyarrow.parquet as pq; t = pq.read_table(sys.argv[1]); t.validate(full=True); print(t.num_rows)", "skillmend-data/"+place)
		if want == 0 || got != fmt.Sprintf("%d\n%d\n", want, want) {
			t.Errorf("%s has %d rows; DuckDB and pyarrow read %q", view, want, got)
		}
	}

	t.Run("every result", func(t *testing.T) {
		got := p.Exec(python, "-c", `import glob, pyarrow as pa, pyarrow.parquet as pq
tables = [pq.read_table(f) for f in glob.glob("skillmend-data/results/latest/*.parquet")]
print(len(tables) > 12, {str(f.type) for t in tables for f in t.schema if pa.types.is_timestamp(f.type)})`)
		if want := "True {'timestamp[us, tz=UTC]'}\n"; got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	})

	t.Run("arrow equals parquet", func(t *testing.T) {
		p := &testkit.Project{T: t, Dir: p.Dir, Env: p.Env}
		for _, query := range []string{
			"from failure_clusters order by all", "from proposals", "from skill_sessions order by all",
			"select range, 1.25 as d, date '2026-03-01' as day, '(null)' as text, 'ab'::blob as blob, [{'a': null::int}, null] as l from range(20000)",
		} {
			for _, format := range []string{"arrow", "parquet"} {
				p.Write("out."+format, p.Exec("skillmend", "query", query, "--format", format, analysisAsOf))
			}
			p.Exec(python, "-c", `import pyarrow as pa, pyarrow.parquet as pq
a, b = pa.ipc.open_stream(open("out.arrow", "rb")).read_all(), pq.read_table("out.parquet")
assert a.equals(b), (a, b)`)
		}
	})

	t.Run("the page's examples", func(t *testing.T) {
		outputs := []string{p.Exec("sh", "-ec", strings.NewReplacer("duckdb ", duckdb+" ", "python ", python+" ", "skillmend query", "skillmend query "+analysisAsOf).
			Replace(strings.Join(codeBlocks(t, "sh"), "\n")))}
		for _, block := range codeBlocks(t, "python") {
			if !strings.Contains(block, "pyspark") {
				outputs = append(outputs, p.Exec(python, "-c", block))
			}
		}
		for _, output := range outputs {
			if !strings.Contains(output, "skill-") {
				t.Errorf("an example names no skill:\n%s", output)
			}
		}
	})
}
