//go:build integration

package integration

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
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

// workflows returns the repository's workflows and the documented ones, by file name.
func workflows(t *testing.T) map[string]string {
	found := map[string]string{}
	for _, name := range []string{"ci.yml", "release.yml"} {
		found[name] = checkoutFile(t, ".github/workflows/"+name)
	}
	for _, page := range []string{"set-up", "scale-out"} {
		for _, block := range regexp.MustCompile("(?s)```yaml\n(.*?)```").FindAllStringSubmatch(checkoutFile(t, "docs/"+page+".md"), -1) {
			if strings.Contains(block[1], "\njobs:\n") {
				found[page+".yml"] = block[1]
			}
		}
		if found[page+".yml"] == "" {
			t.Fatalf("docs/%s.md has no workflow", page)
		}
	}
	return found
}

type actionStep struct {
	ID, Run, Uses string
	Env, With     map[string]string
}

type actionFile struct {
	Inputs map[string]struct{ Default string }
	Runs   struct{ Steps []actionStep }
}

func readAction(t *testing.T) (action actionFile) {
	if err := yaml.Unmarshal([]byte(checkoutFile(t, "action.yml")), &action); err != nil {
		t.Fatal(err)
	}
	return action
}

// The documented workflow is pointed at the action's own file, so that actionlint checks its inputs too.
func TestWorkflowsPassActionlint(t *testing.T) {
	t.Parallel()
	p := testkit.NewProject(t)
	p.Git("init")
	p.Write("action.yml", checkoutFile(t, "action.yml"))
	for name, text := range workflows(t) {
		p.Write(".github/workflows/"+name, strings.Replace(text, "skillmend/skillmend@main", "./", 1))
	}
	// actionlint reads no action's steps, so they are given to it as a workflow too.
	inputs, steps, _ := strings.Cut(checkoutFile(t, "action.yml"), "  steps:\n")
	if !strings.Contains(inputs, "using: composite") {
		t.Fatal("the action has no steps")
	}
	head := "on:\n  workflow_call:\n    inputs:\n"
	for name := range readAction(t).Inputs {
		head += "      " + name + ": {type: string}\n"
	}
	p.Write(".github/workflows/action-steps.yml", head+"jobs:\n  action:\n    runs-on: ubuntu-24.04\n    steps:\n"+steps)
	p.Exec(testkit.Tool(t, "actionlint"))
}

func TestWorkflowsKeepNoTokenInTheCheckoutAndUseNothingDeprecated(t *testing.T) {
	t.Parallel()
	deprecated := regexp.MustCompile(`actions/(checkout|cache(/\w+)?|\w+-artifact)@v[1-4]\b|setup-go@v[1-5]\b|ubuntu-2[02]\.04`)
	if found := deprecated.FindString(checkoutFile(t, "action.yml")); found != "" {
		t.Errorf("action.yml uses %s", found)
	}
	for name, text := range workflows(t) {
		if found := deprecated.FindString(text); found != "" {
			t.Errorf("%s uses %s", name, found)
		}
		var workflow struct {
			Jobs map[string]struct{ Steps []actionStep }
		}
		if err := yaml.Unmarshal([]byte(text), &workflow); err != nil {
			t.Fatal(err)
		}
		for id, job := range workflow.Jobs {
			for _, step := range job.Steps {
				if strings.HasPrefix(step.Uses, "actions/checkout@") && step.With["persist-credentials"] != "false" {
					t.Errorf("the job %s of %s leaves the token in the checkout", id, name)
				}
			}
		}
	}
}

func TestActionWarnsOfATokenInTheCheckout(t *testing.T) {
	t.Parallel()
	steps := readAction(t).Runs.Steps
	script := steps[slices.IndexFunc(steps, func(step actionStep) bool { return step.ID == "credentials" })].Run
	p := testkit.NewProject(t)
	p.Git("init")
	if said := p.Exec("bash", "-eo", "pipefail", "-c", script); said != "" {
		t.Errorf("with no token it said %q", said)
	}
	// actions/checkout writes the header to a file that the repository's settings include.
	p.Write("credentials", "[http \"https://forge.invalid/\"]\nextraheader = AUTHORIZATION: basic left-behind\n")
	p.Git("config", "include.path", p.Path("credentials"))
	if said := p.Exec("bash", "-eo", "pipefail", "-c", script); !strings.HasPrefix(said, "::warning::") || strings.Contains(said, "left-behind") {
		t.Errorf("with a token it said %q", said)
	}
}

func TestActionWritesOutputsAndSummaryAlsoWhenItsCheckFails(t *testing.T) {
	t.Parallel()
	action := readAction(t)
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
