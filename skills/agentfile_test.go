package skills

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
)

func mustRoster(t *testing.T, r *Registry, roots ...string) *Roster {
	t.Helper()
	roster, err := r.LoadAgents(roots)
	if err != nil {
		t.Fatal(err)
	}
	return roster
}

const monitor = `# A comment.
---
metadata: {id: monitor, nickname: Guardian, selectable: no}
triggers:
  - {type: alert.anr, priority: Critical}
  - schedule.round
event_pools: shared.alerts
available_skills: [a, b]
skills: [look]
permissions:
  database: [read, write.incidents]
config: {max_parallel_tasks: 3, auto_retry: true}
`

func TestAgentFilesLoadHoweverTheyAreSaved(t *testing.T) {
	want := &Agent{
		ID: "monitor", Name: "monitor", Nickname: "Guardian", Path: "m.yaml", Triggers: []Trigger{{"alert.anr", Critical}, {"schedule.round", Normal}},
		EventPools: []string{"shared.alerts"}, Skills: []string{"a", "b"}, Tools: []string{"look"},
		Permissions: []string{"database.read", "database.write.incidents"}, Enabled: true, AutoRetry: true, MaxParallelTasks: 3, TimeoutSeconds: 1800,
	}
	for saved, save := range savedAs {
		got, err := parseAgent("m.yaml", save(monitor))
		if diff := cmp.Diff(want, got, cmpopts.IgnoreUnexported(Agent{})); err != nil || diff != "" {
			t.Errorf("%s: %v\n%s", saved, err, diff)
		}
	}
	for permission, may := range map[string]bool{"database.read": true, "database.read.x": true, "database.write": false, "database.reader": false} {
		check(t, want.May(permission), may)
	}
}

func TestLintAcrossFiles(t *testing.T) {
	dir := tree(t, map[string]string{
		"skills/a.md":      "---\ntriggers: [Go]\ntools:\n  - look\n  - gone\n---\nGo.",
		"skills/b.md":      "---\ntriggers: [go, going]\nallowed-tools: Read\n---\nGo.",
		"skills/copy.md":   named("b"),
		"agents/1.yaml":    "metadata: {id: one, default: true}\navailable_skills:\n  - a\n  - b\n  - c\ntools: [absent]\n",
		"agents/2.yaml":    "metadata:\n  id: one\n  default: true\ntriggers:\n  - {type: x, priority: urgent}\n  - {priority: low}\nconfig: {enabled: maybe}\n",
		"agents/3.yaml":    "available_skills: [b]\nconfig: {enabled: false\n",
		"agents/notes.yml": "todo: 1",
	})
	r := mustLoad(t, dir+"/skills")
	roster := mustRoster(t, r, dir+"/agents")
	check(t, brief(r.Lint(roster, func(tool string) bool { return tool == "look" })), []string{
		"1.yaml:4 warning trigger-collision", "1.yaml:5 error missing-skill", "1.yaml:6 error unknown-tool",
		"2.yaml:2 error duplicate-name", "2.yaml:3 error duplicate-default", "2.yaml:5 error trigger", "2.yaml:6 error trigger", "2.yaml:7 error type",
		"3.yaml:1 error agent-id", "3.yaml:2 error syntax", "3.yaml:2 error type", "notes.yml:1 warning not-loaded",
		"a.md:5 error unknown-tool", "b.md:3 warning unknown-tool", "copy.md:2 error duplicate-name",
	})
	// An agent whose switch cannot be read stays off.
	check(t, roster.Agents[1].Enabled || roster.Agents[2].Enabled, false)
}

func TestLintOnRealRepositories(t *testing.T) {
	for version, want := range map[string][]string{
		"v1": nil,
		"v2": {"monitor.yaml:33 error missing-skill", "manage-requirements.yaml:1 error duplicate-name"},
	} {
		r := mustLoad(t, shared(t, "yaml-skills/"+version))
		roster := mustRoster(t, r)
		check(t, len(roster.Agents), 3)
		check(t, brief(r.Lint(roster, nil)), want)
	}
	r := mustLoad(t, shared(t, "agent-skills"))
	var rules []string
	for _, problem := range r.Lint(&Roster{}, nil) {
		rules = append(rules, problem.Rule)
	}
	check(t, strings.Join(rules, " "), "duplicate-name syntax description frontmatter name-folder syntax name")
}

func FuzzParseAgent(f *testing.F) {
	f.Add(monitor)
	f.Fuzz(func(t *testing.T, content string) {
		a, err := parseAgent("a.yaml", content)
		if err != nil {
			return
		}
		(&Registry{}).Lint(&Roster{Agents: []*Agent{a}}, func(string) bool { return false })
		for _, trigger := range a.Triggers {
			check(t, trigger.Priority.Rank() >= 0, true)
		}
		check(t, a.MaxParallelTasks > 0 && a.TimeoutSeconds > 0, true)
	})
}
