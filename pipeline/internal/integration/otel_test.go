//go:build integration

package integration

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/skillmend/skillmend/pipeline/internal/testkit"
)

func TestPythonSDKSpansEndInABranch(t *testing.T) {
	agent, err := filepath.Abs(filepath.Join("testdata", "otel_agent.py"))
	if err != nil {
		t.Fatal(err)
	}
	p := testkit.NewProject(t)
	for _, name := range []string{"refund", "greet"} {
		p.Write("skills/"+name+"/SKILL.md", "---\nname: "+name+"\ndescription: Serves a customer.\n---\nDo what the customer asks.\n")
	}
	p.Git("init")
	p.Git("add", ".")
	p.Git("commit", "-m", "Add skills")
	p.Exec(testkit.Tool(t, "python"), agent)

	// Each export holds the same 40 spans, so all must give the same runs, alone and together.
	const runs = `select string_agg(concat_ws(' ', skill_name, context_id, total_count, abort_count), ', ' order by skill_name) as summary from failure_rates`
	p.Write("skillmend.yaml", "spans: [traces]\notel:\n  context_attributes: [tenant.id]\n")
	for _, export := range []string{"console.json", "lines.jsonl", "otlp.jsonl.gz", ""} {
		data := []string{"--data", t.TempDir()}
		counts := testkit.JSON[struct {
			Ingested struct{ Loaded, Rejected int }
		}](p, append(data, "ingest", "--json", "--spans", "traces/"+export)...).Ingested
		if got := testkit.Query[struct{ Summary string }](p, runs, data...)[0].Summary; counts.Loaded != 40 || counts.Rejected > 0 || got != "greet north 10 0, refund north 10 6" {
			t.Errorf("traces/%s gave %+v and the runs %q", export, counts, got)
		}
	}

	p.Exec("skillmend", "run")
	branch := p.Git("branch", "--list", "skillmend/*", "--format=%(refname:short)")
	if !strings.HasPrefix(branch, "skillmend/refund-") || strings.Contains(branch, "\n") {
		t.Fatalf("branches: %q, want one for refund", branch)
	}
	if diff := p.Git("diff", "main", branch); !strings.Contains(diff, "without looking up the order") {
		t.Errorf("the edit does not name the exception:\n%s", diff)
	}
}
