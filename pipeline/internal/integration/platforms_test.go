//go:build integration && platforms

package integration

import (
	"net"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/skillmend/skillmend/pipeline/internal/testkit"
)

func TestTracePlatformPhoenixEndsInABranch(t *testing.T) {
	python := testkit.Tool(t, "phoenix-python")
	offline := []string{"PHOENIX_TELEMETRY_ENABLED=false", "PHOENIX_ALLOW_EXTERNAL_RESOURCES=false", "PHOENIX_DISABLE_AGENT_ASSISTANT=true"}
	address := serveOnLoopback(t, "/healthz", offline, python, script("phoenix_server.py"), "serve", "--no-internet")
	p := exportEndsInABranch(t, "Phoenix", python, append(offline, "PHOENIX_COLLECTOR_ENDPOINT="+address, "PHOENIX_PROJECT_NAME=shop"))

	// The data frames hold the same spans, and the annotations of spans but not those of traces.
	p.Exec(python, script("phoenix_frames.py"))
	data := []string{"--data", t.TempDir()}
	p.Exec("skillmend", append(data, "ingest", "--spans", "frames")...)
	wantRuns(p, "2 refund ABORT score m1 3 2, 2 refund ABORT status m1 3 2, 2 refund SUCCESS score m1 3 2, 4 refund SUCCESS status m1 3 2", data...)
}

func TestTracePlatformMLflowEndsInABranch(t *testing.T) {
	python := testkit.Tool(t, "mlflow-python")
	offline := []string{"MLFLOW_DISABLE_TELEMETRY=true", "DO_NOT_TRACK=true", "MLFLOW_MODEL_CATALOG_URI=", "MLFLOW_SERVER_ENABLE_JOB_EXECUTION=false"}
	address := serveOnLoopback(t, "/health", offline, python, "-m", "mlflow", "server", "--workers", "1", "--backend-store-uri", "sqlite:///mlflow.db")
	exportEndsInABranch(t, "MLflow", python, append(offline, "MLFLOW_TRACKING_URI="+address, "MLFLOW_EXPERIMENT_NAME=shop"))
}

func script(name string) string {
	return filepath.Join(testkit.Root(), "pipeline", "internal", "integration", "testdata", name)
}

// documentedExport returns the first shell commands under a platform's heading in the manual.
func documentedExport(t *testing.T, platform string) string {
	page, err := os.ReadFile(filepath.Join(testkit.Root(), "docs", "load-platforms.md"))
	found := regexp.MustCompile("(?s)\n## " + platform + "\n.*?```sh\n(.*?)```").FindSubmatch(page)
	if found == nil {
		t.Fatalf("the manual has no command for %s (%v)", platform, err)
	}
	return string(found[1])
}

// exportEndsInABranch has an agent send its traces, exports them, and takes the setting that doctor suggests.
func exportEndsInABranch(t *testing.T, platform, python string, env []string) *testkit.Project {
	p := testkit.NewProject(t)
	for _, name := range []string{"refund", "greet"} {
		p.Write("skills/"+name+"/SKILL.md", "---\nname: "+name+"\ndescription: Serves a customer.\n---\nDo what the customer asks.\n")
	}
	p.Git("init")
	p.Git("add", ".")
	p.Git("commit", "-m", "Add skills")
	p.Env = append(append(p.Env, env...), "PATH="+filepath.Dir(python)+string(os.PathListSeparator)+os.Getenv("PATH"))
	p.Exec(python, script(strings.ToLower(platform)+"_agent.py"))
	p.Exec("sh", "-ec", documentedExport(t, platform))

	p.Write("skillmend.yaml", "spans: [traces]\n")
	advice, _ := p.Exit(3, "skillmend", "doctor", "--offline")
	_, lines, _ := strings.Cut(advice, "\n---\n")
	if !strings.Contains(lines, "skill_names:\n    RefundAgent: refund\n") {
		t.Fatalf("doctor does not pair the agent with its skill:\n%s", advice)
	}
	p.Write("skillmend.yaml", "spans: [traces]\n---\n"+lines)
	p.Exec("skillmend", "run")

	wantRuns(p, "2 refund ABORT status m1 3 2, 4 refund ABORT score m1 3 2, 4 refund SUCCESS score m1 3 2")
	branch := p.Git("branch", "--list", "skillmend/*", "--format=%(refname:short)")
	if !strings.HasPrefix(branch, "skillmend/refund-") || strings.Contains(branch, "\n") {
		t.Fatalf("branches: %q, want one for refund", branch)
	}
	if diff := p.Git("diff", "main", branch); !strings.Contains(diff, "without looking up the order") {
		t.Errorf("the edit does not name the failure:\n%s", diff)
	}
	return p
}

// wantRuns takes, for each kind of run: how many, the skill, the outcome and its source, the model, the steps, and the tool errors of all runs.
func wantRuns(p *testkit.Project, want string, flags ...string) {
	const runs = `
		select string_agg(line, ', ' order by line) as summary from (
			select concat_ws(' ', count(*), skill_name, outcome, outcome_source, model, step_count, (select count(*) from run_steps where is_error)) as line
			from skill_runs group by skill_name, outcome, outcome_source, model, step_count
		)`
	if got := testkit.Query[struct{ Summary string }](p, runs, flags...)[0].Summary; got != want {
		p.T.Errorf("the runs are %q, want %q", got, want)
	}
}

// serveOnLoopback runs a server that takes --host and --port.
func serveOnLoopback(t *testing.T, healthPath string, env []string, program string, args ...string) string {
	address := freeAddress(t)
	host, port, _ := net.SplitHostPort(address)
	return serveAt(t, address, healthPath, env, program, append(args, "--host", host, "--port", port)...)
}
