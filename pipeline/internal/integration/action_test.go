//go:build integration

package integration

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"gopkg.in/yaml.v3"

	"github.com/skillmend/skillmend/pipeline/internal/synth"
	"github.com/skillmend/skillmend/pipeline/internal/testkit"
)

func checkoutFile(t *testing.T, name string) string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(testkit.Root(), name))
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

// The documented workflow is pointed at the action's own file, so that actionlint checks its inputs too.
func TestWorkflowsPassActionlint(t *testing.T) {
	t.Parallel()
	p := testkit.NewProject(t)
	p.Git("init")
	p.Write("action.yml", checkoutFile(t, "action.yml"))
	documented := regexp.MustCompile("(?s)```yaml\n(.*?)```").FindStringSubmatch(checkoutFile(t, "docs/nightly.md"))[1]
	p.Write(".github/workflows/nightly.yml", strings.Replace(documented, "skillmend/skillmend@main", "./", 1))
	for _, name := range []string{".github/workflows/ci.yml", ".github/workflows/release.yml"} {
		p.Write(name, checkoutFile(t, name))
	}
	p.Exec(testkit.Tool(t, "actionlint"))
}

func TestActionWritesOutputsAndSummaryAlsoWhenItsCheckFails(t *testing.T) {
	t.Parallel()
	var action struct {
		Inputs map[string]struct{ Default string }
		Runs   struct {
			Steps []struct {
				ID, Run string
				Env     map[string]string
			}
		}
	}
	if err := yaml.Unmarshal([]byte(checkoutFile(t, "action.yml")), &action); err != nil {
		t.Fatal(err)
	}
	jq := filepath.Dir(testkit.Tool(t, "jq"))
	runStep := func(p *testkit.Project, status int, inputs map[string]string) {
		p.Env = append(p.Env, "PATH="+os.Getenv("PATH")+":"+jq, "RUNNER_TEMP="+t.TempDir(),
			"GITHUB_OUTPUT="+p.Path("outputs"), "GITHUB_STEP_SUMMARY="+p.Path("job.md"))
		for _, step := range action.Runs.Steps {
			if step.ID != "run" {
				continue
			}
			for name, expression := range step.Env {
				input := strings.TrimSuffix(strings.TrimPrefix(expression, "${{ inputs."), " }}")
				value, given := inputs[input]
				if !given {
					value = action.Inputs[input].Default
				}
				p.Env = append(p.Env, name+"="+value)
			}
			p.Exit(status, "bash", "-eo", "pipefail", "-c", step.Run)
		}
	}

	p := testkit.NewProject(t)
	var log strings.Builder
	series := synth.Series{Skill: "triage", Reason: "Ticket {n} was left open", Start: time.Now().AddDate(0, 0, -2), End: time.Now(), Runs: 20, Failures: 12}
	if err := series.Write(&log); err != nil {
		t.Fatal(err)
	}
	p.Write("my logs/$(spans).jsonl", log.String())
	p.Write("skills/triage.md", "---\nname: triage\ndescription: Sorts tickets\n---\nSort the tickets by urgency.\n")
	runStep(p, 3, map[string]string{"spans": "my logs/$(spans).jsonl\n", "fail-on-flagged": "true"})
	for _, want := range []string{"status=ok\n", "flagged=1\n", "proposals=1\n", "pull-requests=[]\n", "report/index.html\n"} {
		if outputs := p.Read("outputs"); !strings.Contains(outputs, want) {
			t.Errorf("the outputs lack %q:\n%s", want, outputs)
		}
	}
	if summary := p.Read("job.md"); !strings.Contains(summary, "triage") {
		t.Errorf("the job summary does not name the flagged skill:\n%s", summary)
	}

	p = testkit.NewProject(t)
	runStep(p, 2, map[string]string{"config": "absent.yaml"})
	if outputs := p.Read("outputs"); !strings.Contains(outputs, "status=failed\n") {
		t.Errorf("outputs of a run that never started:\n%s", outputs)
	}
}
