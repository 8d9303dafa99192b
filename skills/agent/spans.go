package agent

import (
	"crypto/rand"
	"encoding/hex"
	"fmt"
	"time"

	"github.com/skillmend/skillmend/pipeline/redact"
)

// span is one line of the platform's log.
type span struct {
	Name    string `json:"name"`
	Context struct {
		TraceID  string  `json:"trace_id"`
		SpanID   string  `json:"span_id"`
		ParentID *string `json:"parent_id"`
	} `json:"context"`
	Kind       string     `json:"kind"`
	Attributes attributes `json:"attributes"`
	StartTime  string     `json:"start_time"`
	EndTime    string     `json:"end_time"`
	DurationMS float64    `json:"duration_ms"`
	Status     string     `json:"status"`
	Events     [0]string  `json:"events"`
}

type attributes struct {
	ContextID      string `json:"context_id,omitempty"`
	ConversationID string `json:"conversation_id,omitempty"`
	AgentID        string `json:"agent.id,omitempty"`
	Goal           string `json:"goal,omitempty"`
	SkillName      string `json:"skill.name,omitempty"`
	SkillVersion   string `json:"skill.version,omitempty"`
	Model          string `json:"model,omitempty"`
	Answer         string `json:"answer,omitempty"`

	ToolStatus    string `json:"tool.status,omitempty"`
	ToolArguments string `json:"tool.arguments,omitempty"`
	ToolOutput    string `json:"tool.output_preview,omitempty"`
	ToolError     string `json:"tool.error,omitempty"`

	StepTool  string  `json:"step_tool,omitempty"`
	StepLabel string  `json:"step_label,omitempty"`
	Outcome   Outcome `json:"outcome,omitempty"`
	Reason    string  `json:"reason,omitempty"`
}

// The platform writes UTC without an offset.
const timeLayout = "2006-01-02T15:04:05.000000"

// How many characters of free text a span keeps.
const (
	longText  = 4000
	shortText = 500
)

// trace collects the spans of one request, children before parents.
type trace struct {
	id, label, message string
	// shift is the offset from real time to the runtime's clock.
	shift time.Duration
	spans []span
}

func newID(bytes int) string {
	id := make([]byte, bytes)
	_, _ = rand.Read(id) // It never fails.
	return hex.EncodeToString(id)
}

func (t *trace) add(name, id, parent string, p period, values attributes) {
	s := span{
		Name: name, Kind: "INTERNAL", Status: "UNSET", Attributes: values, DurationMS: float64(p.end.Sub(p.start)) / float64(time.Millisecond),
		StartTime: p.start.Add(t.shift).UTC().Format(timeLayout), EndTime: p.end.Add(t.shift).UTC().Format(timeLayout),
	}
	s.Context.TraceID, s.Context.SpanID = t.id, id
	if parent != "" {
		s.Context.ParentID = &parent
	}
	t.spans = append(t.spans, s)
}

func (t *trace) addRequest(s *Session, p period, attempts []Attempt) {
	id := newID(8)
	for _, a := range attempts {
		t.addAttempt(a, id, s.runtime.ModelName)
	}
	t.add("agent.request", id, "", p, attributes{ContextID: s.contextID, ConversationID: s.id, AgentID: s.agent.ID})
}

// addAttempt writes a skill's attempt as an execution and its review, which together are one run.
// The router is no skill, and its spans have names that the analysis does not count.
func (t *trace) addAttempt(a Attempt, request, model string) {
	id, prefix := newID(8), "skill"
	if a.SkillName == "" {
		prefix = "router"
	}
	calls := a.Calls
	for i, turn := range a.turns {
		turnID := newID(8)
		for ; len(calls) > 0 && calls[0].turn == i; calls = calls[1:] {
			t.add(prefix+".tool."+redact.Cut(calls[0].Tool, shortText), newID(8), turnID, calls[0].period, toolAttributes(calls[0]))
		}
		// Steps are ordered by the log's microseconds, and the user's message must come first.
		if earliest := a.start.Add(time.Microsecond); turn.start.Before(earliest) && turn.end.After(earliest) {
			turn.start = earliest
		}
		t.add(fmt.Sprintf("%s.turn.%d", prefix, i+1), turnID, id, turn.period, attributes{SkillName: a.SkillName, Answer: redact.Cut(turn.said, longText)})
	}
	execution := attributes{Goal: redact.Cut(t.message, longText), Answer: redact.Cut(a.Answer, longText), Model: model, SkillVersion: a.skillVersion}
	reason := redact.Cut(a.Reason, shortText)
	if a.SkillName == "" {
		execution.Outcome, execution.Reason = a.Outcome, reason
		t.add("router.execution", id, request, a.period, execution)
		return
	}
	t.add("skill.execution."+a.SkillName, id, request, a.period, execution)
	t.add("supervisor.step_review", newID(8), request, period{a.end, a.end},
		attributes{StepTool: a.SkillName, StepLabel: redact.Cut(t.label, shortText), Outcome: a.Outcome, Reason: reason})
}

func toolAttributes(c Call) attributes {
	values := attributes{ToolStatus: "success", ToolArguments: redact.Cut(c.Arguments, longText), ToolOutput: redact.Cut(c.Output, longText)}
	if c.Failed {
		values.ToolStatus, values.ToolError = "error", redact.Cut(c.Output, shortText)
	}
	return values
}
