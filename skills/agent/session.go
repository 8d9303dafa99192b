package agent

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/skillmend/skillmend/pipeline/llm"
	"github.com/skillmend/skillmend/skills"
)

// maxSwitches bounds how often one message is handed from role to role.
const maxSwitches = 4

// Session is one conversation with one agent. It is not safe for concurrent use.
type Session struct {
	runtime       *Runtime
	agent         *skills.Agent
	id, contextID string
	history       history
	// loaded is the skill's name, and empty in router mode. arguments is the first message that it worked on.
	loaded, arguments string
}

// Result is what became of one message or event.
type Result struct {
	AgentID string `json:"agent"`
	// SkillName, Outcome, Reason and Answer are those of the last attempt.
	SkillName string    `json:"skill_name"`
	Outcome   Outcome   `json:"outcome"`
	Reason    string    `json:"reason"`
	Answer    string    `json:"answer"`
	TraceID   string    `json:"trace_id"`
	Attempts  []Attempt `json:"attempts"`
}

// NewSession starts a conversation in router mode. The context may be empty.
func (rt *Runtime) NewSession(a *skills.Agent, contextID string) *Session {
	return &Session{runtime: rt, agent: a, id: newID(16), contextID: contextID}
}

// Send answers a person's message and logs its attempts. A skill's failure is in the result. The error is
// for what is not the skill's fault: the model, a tool's server, the log, or an interrupt.
func (s *Session) Send(ctx context.Context, message string) (Result, error) {
	available, err := s.available()
	if err != nil {
		return Result{}, err
	}
	if order, rest := cutDirective(message, false); order.given && rest == "" {
		return s.applyDirective(order, available), nil
	}
	// A follow-up stays with the loaded skill, unless its words call for other skills only.
	current := findSkill(available, s.loaded)
	if match := Route(available, message); match.Skill != nil && (current == nil || Route([]*skills.Skill{current}, message).Skill == nil) {
		s.load(match.Skill.Name)
	}
	start := time.Now()
	return s.finish(start, "chat.message", message, s.work(ctx, s.runtime.NewModel(), available, message))
}

func (s *Session) available() ([]*skills.Skill, error) {
	view, err := s.runtime.view(s.contextID)
	if err != nil {
		return nil, err
	}
	return view.Available(s.agent), nil
}

func findSkill(available []*skills.Skill, name string) *skills.Skill {
	if i := slices.IndexFunc(available, func(s *skills.Skill) bool { return strings.EqualFold(s.Name, name) }); i >= 0 {
		return available[i]
	}
	return nil
}

func (s *Session) load(name string) { s.loaded, s.arguments = name, "" }

// applyDirective applies a directive that the person typed. That needs no model, and is no attempt.
func (s *Session) applyDirective(order directive, available []*skills.Skill) Result {
	result := Result{AgentID: s.agent.ID, Outcome: Unknown, Attempts: []Attempt{}}
	switch skill := findSkill(available, order.load); {
	case order.load == "":
		s.load("")
		result.Answer = "No skill is loaded now."
	case skill == nil:
		result.Answer = fmt.Sprintf("There is no skill %s among mine.", order.load)
	default:
		s.load(skill.Name)
		result.Answer = fmt.Sprintf("Loaded %s.", skill.Name)
	}
	result.SkillName = s.loaded
	return result
}

// work passes a message from role to role until one ends it. It returns at least one attempt.
func (s *Session) work(ctx context.Context, model Model, available []*skills.Skill, message string) []Attempt {
	ctx, cancel := timeout{"agent", s.agent.TimeoutSeconds}.bound(ctx)
	defer cancel()
	rt := s.runtime
	w := worker{
		model: model, toolbox: rt.Tools, maxTurns: rt.MaxTurns, history: &s.history, turnsUsed: map[string]int{},
		agent: s.agent, permissions: rt.ToolPermissions,
	}
	s.history.open(message)
	var attempts []Attempt
	note := ""
	for {
		r := s.role(available, message)
		r.prompt += note
		a := w.attempt(ctx, r)
		if a.next.given {
			note = s.follow(a.next, available)
		}
		if a.handsOver() && (len(attempts) == maxSwitches || !w.turnsLeft(s.role(available, message))) {
			a.Outcome, a.Reason, a.Answer, a.next = Abort, "Kept switching skills without an answer", "", directive{}
		}
		attempts = append(attempts, a)
		if !a.handsOver() {
			s.history.add(llm.Message{Role: llm.Assistant, Content: cmp.Or(a.Answer, "I could not finish that."), Attached: a.attached})
			return attempts
		}
	}
}

func (s *Session) role(available []*skills.Skill, message string) role {
	skill := findSkill(available, s.loaded)
	if skill == nil {
		return role{prompt: routerPrompt(s.agent, available), tools: s.agent.Tools}
	}
	s.arguments = cmp.Or(s.arguments, message)
	r := skillRole(skill, s.arguments)
	r.prompt = strings.TrimRight(r.prompt, "\n") + "\n\n" + switchingNote
	return r
}

// follow switches as the model asked, and returns what the next role must be told of that.
func (s *Session) follow(order directive, available []*skills.Skill) (note string) {
	from := s.loaded
	switch skill := findSkill(available, order.load); {
	case skill != nil && skill.Name == from:
		return "\n\nThis skill is loaded already. Go on with the request."
	case skill != nil:
		s.load(skill.Name)
		return ""
	case order.load != "":
		s.load("")
		return fmt.Sprintf("\n\nThere is no skill %s. Load one from the list, or answer yourself.", order.load)
	case from == "":
		return "\n\nNo skill is loaded."
	}
	s.load("")
	return fmt.Sprintf("\n\nThe skill %s has handed this request back. Do not load it again.", from)
}

// finish logs the attempts as one trace.
func (s *Session) finish(start time.Time, label, message string, attempts []Attempt) (Result, error) {
	last := attempts[len(attempts)-1]
	result := Result{
		AgentID: s.agent.ID, SkillName: last.SkillName, Outcome: last.Outcome, Reason: last.Reason, Answer: last.Answer,
		TraceID: newID(16), Attempts: attempts,
	}
	end := time.Now()
	t := trace{id: result.TraceID, label: label, message: message, shift: s.runtime.Now().Sub(end)}
	t.addRequest(s, period{start, end}, attempts)
	return result, cmp.Or(s.runtime.Log.append(t.spans), last.Err)
}
