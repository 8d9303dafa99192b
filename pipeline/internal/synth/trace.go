package synth

import (
	"fmt"
	"time"
)

var defaultTools = []string{"take_control", "execute_testcase", "get_device_info", "list_hosts", "capture_screenshot"}

// begin starts a trace as the platform's exporter writes one: children before parents, debug events on the request's span.
func (g *generator) begin(at time.Time) {
	g.now = at.UTC().Truncate(time.Microsecond)
	g.began, g.events = g.now, nil
	g.trace, g.conversation, g.requestID, g.root = g.id()+g.id(), g.id()+g.id(), g.id(), g.id()
	g.event("request", eventData{Prompt: g.prose(35)})
	g.event("plan", eventData{Plan: g.prose(110)})
}

func (g *generator) attempt(skill Skill, outcome, reason string) {
	tools := skill.Tools
	if len(tools) == 0 {
		tools = defaultTools
	}
	execution, began, label := g.id(), g.now, "Use "+skill.Name
	for turn := range 1 + g.rng.IntN(2) {
		turnID, turnBegan := g.id(), g.now
		g.span("skill.tool."+pick(g.rng, tools), g.id(), turnID, g.wait(time.Second), attributes{ToolOutput: g.prose(60), ToolStatus: "success"})
		g.span(fmt.Sprint("skill.turn.", turn+1), turnID, execution, turnBegan, attributes{SkillName: skill.Name})
	}
	goal := g.prose(15)
	g.span("skill.execution."+skill.Name, execution, g.requestID, began, attributes{Goal: goal})
	g.event("tool_call", eventData{ToolName: skill.Name, Goal: goal, Result: g.prose(125)})

	// Some replans are decided by the platform's own check, and never reach the supervisor's review.
	automatic := outcome == "replan" && g.rng.IntN(4) == 0
	check := attributes{StepLabel: label, Triggered: &automatic}
	if automatic {
		check.Reason = reason
	}
	g.span("auto_replan.check", g.id(), g.requestID, g.wait(time.Millisecond), check)
	if !automatic {
		g.span("supervisor.step_review", g.id(), g.requestID, g.wait(time.Millisecond),
			attributes{StepLabel: label, StepTool: skill.Name, Outcome: outcome, Reason: reason})
	}
	g.event("supervisor", eventData{StepLabel: label, Outcome: outcome, Reason: reason, SkillName: skill.Name})
}

func (g *generator) end(context string, debug bool) {
	g.event("supervisor", eventData{StepLabel: "Reply", Outcome: "success", Reason: "Nothing is left to do"})
	g.event("completion_response", eventData{Response: g.prose(220)})
	request := g.newSpan("agent.request", g.requestID, g.root, g.began, attributes{ContextID: context, ConversationID: g.conversation})
	if debug {
		request.Events = g.events
		g.eventsWritten += len(g.events)
	}
	g.write(request)
	root := g.newSpan("POST /v1/agent", g.root, "", g.began, attributes{HTTPMethod: "POST", HTTPStatus: 200})
	root.Kind = "SERVER"
	g.write(root)
}

func (g *generator) event(kind string, data eventData) {
	g.events = append(g.events, event{
		Name: "debug." + kind, Timestamp: g.wait(2 * time.Millisecond).Format(timeLayout),
		Attributes: eventAttributes{TraceID: g.trace, Type: kind, ConversationID: g.conversation, Data: g.jsonText(data)},
	})
}

func (g *generator) span(name, id, parent string, start time.Time, attrs attributes) {
	g.write(g.newSpan(name, id, parent, start, attrs))
}

func (g *generator) newSpan(name, id, parent string, start time.Time, attrs attributes) span {
	end := g.wait(50 * time.Millisecond)
	s := span{
		Name: name, Context: spanContext{TraceID: g.trace, SpanID: id}, Kind: "INTERNAL", Attributes: attrs,
		StartTime: start.Format(timeLayout), EndTime: end.Format(timeLayout),
		DurationMS: float64(end.Sub(start).Microseconds()) / 1000, Status: "UNSET", Events: []event{},
	}
	if parent != "" {
		s.Context.ParentID = &parent
	}
	return s
}
