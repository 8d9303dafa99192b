package agent

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/skillmend/skillmend/pipeline/llm"
	"github.com/skillmend/skillmend/skills"
)

// unavailable starts the reasons that the analysis holds against the environment, not the skill.
const unavailable = "Supervisor unavailable: "

// role is what the model is told and may do: a skill's, or the router's.
type role struct {
	skillName, version, prompt string
	tools                      []string
	maxTurns, timeoutSeconds   int
}

func skillRole(s *skills.Skill, arguments string) role {
	return role{s.Name, s.Version, skillPrompt(s, arguments), s.Tools, s.MaxTurns, s.TimeoutSeconds}
}

// worker makes the attempts on one message.
type worker struct {
	model    Model
	toolbox  Toolbox
	maxTurns int
	history  *history
	// turnsUsed is by skill, so that loading one again gives it no new turns.
	turnsUsed map[string]int
	// agent is nil where a skill runs alone. Then no permission is needed, and no skill can be switched to.
	agent       *skills.Agent
	permissions map[string]string
}

// timeout is the cause of a context that ran out of its timeout_seconds.
type timeout struct {
	whose   string
	seconds int
}

func (t timeout) Error() string {
	return fmt.Sprintf("Stopped at the %s's limit of %d seconds without an answer", t.whose, t.seconds)
}

func (t timeout) bound(ctx context.Context) (context.Context, context.CancelFunc) {
	if t.seconds == 0 {
		return context.WithCancel(ctx)
	}
	return context.WithTimeoutCause(ctx, time.Duration(t.seconds)*time.Second, t)
}

// attempt lets the model work in one role until it answers, switches or meets a limit.
func (w *worker) attempt(ctx context.Context, r role) (a Attempt) {
	a = Attempt{SkillName: r.skillName, Calls: []Call{}, skillVersion: r.version, period: period{start: time.Now()}}
	defer func() { a.end = time.Now() }()
	ctx, cancel := timeout{"skill", r.timeoutSeconds}.bound(ctx)
	defer cancel()
	tools := w.grant(r.tools)
	for w.turnsLeft(r) {
		w.turnsUsed[r.skillName]++
		start := time.Now()
		said, err := w.turn(ctx, r, tools, &a)
		a.turns = append(a.turns, turn{period{start, time.Now()}, said})
		if err != nil {
			a.stop(ctx, err)
		}
		if a.Outcome != "" {
			return a
		}
	}
	a.Outcome, a.Reason = Abort, fmt.Sprintf("Stopped after %d turns without an answer", w.turnsUsed[r.skillName])
	if failure := a.unresolvedFailure(); failure != "" {
		a.Reason += ". " + failure
	}
	return a
}

func (w *worker) turnsLeft(r role) bool {
	return w.turnsUsed[r.skillName] < cmp.Or(r.maxTurns, w.maxTurns)
}

// turn asks the model once and makes its calls. It sets the outcome when the attempt is over.
func (w *worker) turn(ctx context.Context, r role, tools grant, a *Attempt) (said string, err error) {
	reply, err := w.history.ask(ctx, w.model, r.prompt, tools.listed)
	switch {
	case err != nil:
		return "", err
	case reply.CutOff:
		a.Outcome, a.Reason = Abort, "The reply was cut off at its limit of tokens"
		return reply.Text(), nil
	case reply.Refusal != "":
		a.Outcome, a.Reason = Abort, "The model would not answer: "+reply.Refusal
		return reply.Refusal, nil
	}
	a.Answer, a.attached = reply.Text(), reply.Attached
	if w.agent != nil {
		a.next, a.Answer = cutDirective(a.Answer, r.skillName == "")
	}
	// Calls that come with a switch were chosen without the new skill's instructions, and are dropped.
	if len(reply.ToolCalls) == 0 || a.next.given {
		a.setOutcome()
		return a.Answer, nil
	}
	said, a.Answer = a.Answer, ""
	return said, w.callAll(ctx, reply.Message(), tools, a)
}

// stop records an error of the model or a server, or the end of ctx.
func (a *Attempt) stop(ctx context.Context, err error) {
	_, timedOut := errors.AsType[timeout](context.Cause(ctx))
	switch {
	case timedOut:
		a.Outcome, a.Reason = Abort, context.Cause(ctx).Error()
	case ctx.Err() != nil:
		a.Outcome, a.Reason, a.Err = Unknown, "Interrupted", context.Cause(ctx)
	case errors.Is(err, llm.ErrTooLong):
		a.Outcome, a.Reason = Abort, "The instructions and the tools' results outgrew the model's context"
	default:
		a.Outcome, a.Reason, a.Err = Abort, unavailable+err.Error(), err
	}
}

// setOutcome sets the outcome of an attempt that the model ended. It goes by what the tools said, never by the answer's wording.
func (a *Attempt) setOutcome() {
	firstFailed := slices.IndexFunc(a.Calls, func(c Call) bool { return c.Failed })
	switch failure := a.unresolvedFailure(); {
	case failure != "":
		a.Outcome, a.Reason = Replan, failure
	case a.Answer == "" && !a.next.given:
		a.Outcome, a.Reason = Abort, "The reply was empty"
	case firstFailed >= 0:
		a.Outcome, a.Reason = Retry, a.Calls[firstFailed].failure()
	case a.handsOver() && len(a.Calls) == 0:
		a.Outcome, a.Reason = Unknown, "Handed the request over"
	default:
		a.Outcome = Success
	}
}

// handsOver tells that the message still needs an answer from another role.
func (a *Attempt) handsOver() bool {
	return a.next.load != "" || a.next.given && a.Answer == ""
}

// unresolvedFailure describes the first failed call whose tool did not succeed later.
func (a *Attempt) unresolvedFailure() string {
	failure, succeeded := "", map[string]bool{}
	for _, c := range slices.Backward(a.Calls) {
		if !c.Failed {
			succeeded[c.Tool] = true
		} else if !succeeded[c.Tool] {
			failure = c.failure()
		}
	}
	return failure
}

func (c Call) failure() string {
	if c.Refused {
		return c.Output
	}
	return fmt.Sprintf("Tool %s failed: %s", c.Tool, strings.TrimSpace(c.Output))
}
