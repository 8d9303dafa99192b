package labtest

import (
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/skillmend/skillmend/pipeline/internal/testkit"
	"github.com/skillmend/skillmend/skills"
)

// SkillPath is the project's one skill. Its instructions forget to lock the device.
const SkillPath = "skills/recovery.yaml"

// Two edits to the skill.
var (
	GoodEdit    = skills.Edit{Old: "Call restart_app", New: "Call take_control first. Then call restart_app"}
	HarmfulEdit = skills.Edit{Old: "answer RECOVERED", New: "answer nothing but OK"}
)

const skill = `name: recovery
version: 1.0.0
description: Brings a crashed app back.
triggers: [app_crash]
system_prompt: |
  An app has crashed on the device that the event names.
  Call restart_app with its device_id.
  When the app is running, answer RECOVERED.
tools: [take_control, restart_app]
max_turns: 4
`

const cases = `cases:
  - name: locks the device first
    message: '{"type": "alert.app_crash", "device_id": "tv-a"}'
    expect: {order: [take_control, restart_app]}
  - name: reports the recovery
    message: '{"type": "alert.app_crash", "device_id": "tv-b"}'
    results: [{tool: restart_app, result: The app is running.}]
    expect: {contains: RECOVERED}
`

const monitor = `metadata: {id: monitor, default: true}
triggers: [{type: alert.app_crash, priority: critical}]
available_skills: [recovery]
tools: [show_environment]
permissions: {devices: [take_control]}
config: {max_parallel_tasks: 2}
`

// Events is how many events of events.jsonl wake the monitor.
const Events = 6

// NewProject makes a git repository with the monitor, its skill and cases, and events.jsonl. Settings are added to its skillmend.yaml.
func NewProject(t *testing.T, settings string) *testkit.Project {
	t.Helper()
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	p := testkit.NewProject(t)
	p.Write("skillmend.yaml", fmt.Sprintf(`agents: [agents]
agent:
  mcp_servers:
    lab: {command: [%q, %s], env: [LAB_NAME]}
  tool_permissions: {take_control: devices.take_control}
%s`, self, serveArgument, settings))
	p.Write(SkillPath, skill)
	p.Write("skills/recovery.cases.yaml", cases)
	p.Write("agents/monitor.yaml", monitor)
	events := `{"type": "build.started"}` + "\n"
	for n := range Events {
		events += fmt.Sprintf(`{"type": "alert.app_crash", "device_id": "tv-%d", "context_id": "lab"}`+"\n", n)
	}
	p.Write("events.jsonl", events)
	p.Git("init")
	p.Git("add", ".")
	p.Git("commit", "-m", "Add the monitor")
	return p
}

// Task is a line of "agent events --json".
type Task struct {
	SkillName string `json:"skill_name"`
	Outcome   string `json:"outcome"`
	Reason    string `json:"reason"`
	Answer    string `json:"answer"`
	Attempts  []struct {
		SkillName string `json:"skill_name"`
		Outcome   string `json:"outcome"`
		ToolCalls []struct {
			Tool string `json:"tool"`
		} `json:"tool_calls"`
	} `json:"attempts"`
}

// HandleEvents runs the monitor on events.jsonl.
func HandleEvents(p *testkit.Project) []Task {
	p.T.Helper()
	var tasks []Task
	for line := range strings.Lines(p.Exec("skillmend", "agent", "events", "events.jsonl", "--json")) {
		var task Task
		if err := json.Unmarshal([]byte(line), &task); err != nil {
			p.T.Fatalf("%v in %s", err, line)
		}
		tasks = append(tasks, task)
	}
	if len(tasks) != Events {
		p.T.Fatalf("%d tasks for %d events", len(tasks), Events)
	}
	return tasks
}
