//go:build integration

package integration

import (
	"fmt"
	"path/filepath"
	"testing"

	"github.com/skillmend/skillmend/pipeline/internal/labtest"
	"github.com/skillmend/skillmend/pipeline/internal/modeltest"
	"github.com/skillmend/skillmend/pipeline/internal/testkit"
)

func TestAgentCallsThePythonSDKsServer(t *testing.T) {
	python := testkit.Tool(t, "python")
	script, _ := filepath.Abs(filepath.Join("testdata", "tool_server.py"))
	p := testkit.NewProject(t)
	web := p.Command(python, script, "http")
	out, err := web.StdoutPipe()
	if err != nil {
		t.Fatal(err)
	}
	if err := web.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = web.Wait() })
	var port int
	if _, err := fmt.Fscan(out, &port); err != nil {
		t.Fatal(err)
	}
	model := modeltest.Start(t, func(r modeltest.Request) modeltest.Response {
		switch len(r.Messages) {
		case 2:
			return modeltest.Call("mcp__local__look", `{"device": "tv"}`)
		case 4:
			return modeltest.Call("mcp__remote__look", `{"device": "tv"}`)
		case 6:
			return modeltest.Call("mcp__remote__look", `{"device": "radio"}`)
		}
		return modeltest.Say(r.Messages[3].Content + ", " + r.Messages[5].Content)
	})
	p.Write("skillmend.yaml", fmt.Sprintf(`agents: [agents]
llm: {base_url: %q}
agent:
  mcp_servers:
    local: {command: [%q, %q]}
    remote: {url: "http://127.0.0.1:%d/mcp"}
`, model.URL, python, script, port))
	p.Write("agents/a.yaml", "metadata: {id: a}\navailable_skills: [watch]")
	p.Write("skills/watch.md", "---\ntriggers: [show]\ntools: [mcp__local__look, mcp__remote__look]\n---\nLook.")

	task := testkit.JSON[labtest.Task](p, "agent", "chat", "What does it show?", "--json")
	if task.Answer != "the home screen, the home screen" || task.Outcome != "replan" {
		t.Errorf("got %+v, want both screens and the third call's failure", task)
	}
}
