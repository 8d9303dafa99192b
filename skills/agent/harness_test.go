package agent

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/skillmend/skillmend/pipeline/llm"
	"github.com/skillmend/skillmend/skills"
)

func check[T any](t *testing.T, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("-want +got:\n%s", diff)
	}
}

type modelFunc func(context.Context, llm.Request) (llm.Reply, error)

func (f modelFunc) Chat(ctx context.Context, r llm.Request) (llm.Reply, error) { return f(ctx, r) }

// lab has a monitor with two skills, and tools that record their calls.
type lab struct {
	*Runtime
	dir    string
	agents []*skills.Agent

	mu       sync.Mutex
	executed []string
	requests []llm.Request
}

var labFiles = map[string]string{
	"skills/repair.md": "---\ndescription: Mends a device\ntools: [look, restart, wipe, absent]\ntriggers: [crash]\nmax_turns: 4\ntimeout_seconds: 60\n---\nRepair: $ARGUMENTS\n",
	"skills/survey.md": "---\ndescription: Counts devices\ntools: [lab.count]\ntriggers: [health]\n---\nSurvey.\n",
	"skills/secret.md": "Secret.\n",
	"agents/a.yaml": `
metadata: {id: monitor}
triggers: [{type: alert.crash, priority: critical}, {type: 'alert.*', priority: high}, schedule.health]
event_pools: [shared.alerts]
available_skills: [repair, survey]
tools: [look]
permissions: {devices: [write]}
config: {auto_retry: true, timeout_seconds: 90}`,
	"agents/b.yaml":                   "metadata: {id: off}\ntriggers: ['*']\nconfig: {enabled: false}",
	"agents/c.yaml":                   "metadata: {id: wide}\ntriggers: [job]\nconfig: {max_parallel_tasks: 3}",
	"overlays/team/skills/renamed.md": "---\nname: repair\ntriggers: [crash]\n---\nThe team's way.\n",
}

func newLab(t *testing.T, model modelFunc) *lab {
	t.Helper()
	l := &lab{dir: t.TempDir()}
	for name, content := range labFiles {
		path := filepath.Join(l.dir, name)
		must(t, errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(content), 0o644)))
	}
	registry, err := skills.Load([]string{l.dir + "/skills"})
	must(t, err)
	roster, err := registry.LoadAgents([]string{l.dir + "/agents"})
	must(t, err)
	log, err := OpenSpanLog(l.dir + "/spans.jsonl")
	must(t, err)
	recording := modelFunc(func(ctx context.Context, r llm.Request) (llm.Reply, error) {
		l.mu.Lock()
		l.requests = append(l.requests, r)
		l.mu.Unlock()
		return model(ctx, r)
	})
	l.agents, l.Runtime = roster.Agents, &Runtime{
		NewModel: func() Model { return recording }, Tools: l, Skills: registry, OverlayDir: l.dir + "/overlays", MaxTurns: 15, Log: log,
		Now:             func() time.Time { return time.Date(2026, 3, 1, 10, 0, 0, 0, time.UTC) },
		ToolPermissions: map[string]string{"restart": "devices.write.power", "wipe": "devices.wipe"},
	}
	return l
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func (l *lab) Describe(name string) (llm.Tool, bool) { return llm.Tool{Name: name}, name != "absent" }

func (l *lab) Call(_ context.Context, name string, arguments json.RawMessage) (ToolResult, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.executed = append(l.executed, name)
	switch {
	case strings.Contains(string(arguments), "down"):
		return ToolResult{}, errors.New("server gone")
	case strings.Contains(string(arguments), "bad"):
		return ToolResult{"no such device", true}, nil
	}
	return ToolResult{Text: "fine"}, nil
}

// script gives the replies in order and then repeats the last. One that starts with ! calls a tool: "!name arguments".
func script(replies ...string) modelFunc {
	next := 0
	return func(context.Context, llm.Request) (llm.Reply, error) {
		next++
		reply := replies[min(next, len(replies))-1]
		call, isCall := strings.CutPrefix(reply, "!")
		if !isCall {
			return llm.Reply{Content: reply}, nil
		}
		name, arguments, _ := strings.Cut(call, " ")
		return llm.Reply{ToolCalls: []llm.ToolCall{{ID: fmt.Sprint(next), Name: name, Arguments: arguments}}}, nil
	}
}

func (l *lab) spans(t *testing.T) []span {
	t.Helper()
	content, err := os.ReadFile(l.dir + "/spans.jsonl")
	must(t, err)
	var spans []span
	for line := range strings.Lines(string(content)) {
		var s span
		must(t, json.Unmarshal([]byte(line), &s))
		spans = append(spans, s)
	}
	return spans
}

// verdicts are the logged runs, as "skill outcome".
func (l *lab) verdicts(t *testing.T) []string {
	t.Helper()
	var verdicts []string
	for _, s := range l.spans(t) {
		if s.Name == "supervisor.step_review" {
			verdicts = append(verdicts, s.Attributes.StepTool+" "+string(s.Attributes.Outcome))
		}
	}
	return verdicts
}

func toolNames(r llm.Request) []string {
	var names []string
	for _, tool := range r.Tools {
		names = append(names, tool.Name)
	}
	return names
}
