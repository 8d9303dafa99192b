package cases

import (
	"slices"

	"github.com/skillmend/skillmend/pipeline/finding"
)

// maxShortSteps is the most steps of a run that is replayed from its request. A longer run, or one of several requests, is replayed from a later point.
const maxShortSteps = 10

// plan chooses the case's check and its point, and tells whether it has them. Positions in this file count from 0.
func (c *Case) plan(options Options) bool {
	run := c.Run
	c.Failed = isFailure(run)
	if at := firstError(run, options.FrictionTool); options.FrictionTool != "" && at >= 0 {
		c.Failed = true
		return c.planErrorGone(at)
	}
	switch {
	case !c.Failed:
		return c.planUnchanged(options.Graded)
	case options.Graded:
		c.Check = Check{Kind: ByGrader}
		return c.startBefore(c.wrongStep(turnStart(run.Steps, len(run.Steps))))
	}
	return c.planExpected() || c.planLikePassed() || c.planErrorGone(c.failedCall())
}

// wrongStep is the position that a diagnosis names, or else fallback.
func (c *Case) wrongStep(fallback int) int {
	if at := slices.IndexFunc(c.Run.Steps, func(s finding.Step) bool { return s.Index == c.Run.WrongStep }); at >= 0 {
		return at
	}
	return fallback
}

func isUser(s finding.Step) bool { return s.Kind == finding.UserStep }

// turnStart is the position after the last user message before end.
func turnStart(steps []finding.Step, end int) int {
	for end > 0 && !isUser(steps[end-1]) {
		end--
	}
	return end
}

// turnFrom returns the steps from a position to the next user message.
func turnFrom(steps []finding.Step, start int) []finding.Step {
	if length := slices.IndexFunc(steps[start:], isUser); length >= 0 {
		return steps[start : start+length]
	}
	return steps[start:]
}

func isShort(steps []finding.Step) bool {
	return len(steps) <= maxShortSteps && slices.IndexFunc(steps, isUser)+1 == turnStart(steps, len(steps))
}

// startBefore sets the history so that the agent takes the step at a position again, and tells whether the request of that turn was logged.
func (c *Case) startBefore(at int) bool {
	steps := c.Run.Steps
	if isShort(steps) {
		at = turnStart(steps, len(steps))
	}
	for at < len(steps) && isUser(steps[at]) {
		at++
	}
	for at > 0 && steps[at-1].Kind == finding.AssistantStep {
		at--
	}
	c.History = steps[:at]
	start := turnStart(steps, at)
	return start > 0 && steps[start-1].Content != ""
}

// recorded is what the run itself did in the turn that the case replays.
func (c *Case) recorded() Turn { return turnOf(turnFrom(c.Run.Steps, len(c.History))) }

// planUnchanged replays a passed run's last turn with a call, or else its last turn with a reply.
func (c *Case) planUnchanged(graded bool) bool {
	steps, last := c.Run.Steps, -1
	for i, step := range steps {
		if step.Kind == finding.ToolStep || step.Kind == finding.AssistantStep && (last < 0 || steps[last].Kind != finding.ToolStep) {
			last = i
		}
	}
	if last < 0 || !c.startBefore(turnStart(steps, last)) {
		return false
	}
	turn := c.recorded()
	c.Check = Check{Kind: Unchanged, answers: []string{turn.Answer}, calls: succeeded(turn.Calls), graded: graded}
	if turnStart(steps, len(steps)) == len(c.History) {
		c.Check.answers = append(c.Check.answers, c.Run.Expected)
	}
	return turn.Answer != "" || len(c.Check.calls) > 0
}

// planExpected replays the turn with the last reply, since the expected answer is that one's.
func (c *Case) planExpected() bool {
	steps, end := c.Run.Steps, len(c.Run.Steps)
	for end > 1 && isUser(steps[end-1]) {
		end--
	}
	start := turnStart(steps, end)
	c.Check = Check{Kind: ByExpected, answers: []string{c.Run.Expected}}
	return c.Run.Expected != "" && c.startBefore(min(max(start, c.wrongStep(start)), end-1)) && c.failsAsRecorded()
}

// planLikePassed has the agent do what a passed run of the task did. Of a long run, only the next call is asked for.
func (c *Case) planLikePassed() bool {
	if c.sibling == nil {
		return false
	}
	steps, passed := c.Run.Steps, turnOf(c.sibling.Steps)
	wanted := succeeded(passed.Calls)
	differs := slices.IndexFunc(steps, func(s finding.Step) bool { return s.Kind == finding.ToolStep && !has(passed.Calls, callOf(s)) })
	if differs < 0 {
		differs = turnStart(steps, len(steps)-1)
	}
	if !c.startBefore(c.wrongStep(differs)) {
		return false
	}
	before := turnOf(c.History).Calls
	wanted = slices.DeleteFunc(wanted, func(call Call) bool { return has(before, call) })
	avoided := slices.DeleteFunc(c.recorded().Calls, func(call Call) bool { return has(passed.Calls, call) })
	c.Check = Check{Kind: LikePassedRun, calls: wanted, avoided: avoided}
	if !isShort(steps) {
		c.Check.calls = wanted[:min(len(wanted), 1)]
	}
	switch {
	case c.failsAsRecorded():
	case !isShort(steps):
		// The runs may differ in the order of their calls.
		c.Check.calls = slices.DeleteFunc(wanted, func(call Call) bool { return !has(c.recorded().Calls, call) })
	case isShort(c.sibling.Steps):
		c.Check.answers = []string{passed.Answer} // The runs differ in their answers alone.
	}
	return c.failsAsRecorded()
}

// failedCall is the position of the error that the diagnosis names, or else of the first from which its tool did not recover, or -1.
func (c *Case) failedCall() int {
	steps := c.Run.Steps
	if at := c.wrongStep(-1); at >= 0 && steps[at].IsError {
		return at
	}
	for at, step := range steps {
		if step.IsError && !slices.ContainsFunc(steps[at:], func(s finding.Step) bool { return s.ToolName == step.ToolName && !s.IsError }) {
			return at
		}
	}
	return -1
}

func firstError(run finding.CaseRun, tool string) int {
	return slices.IndexFunc(run.Steps, func(s finding.Step) bool { return s.IsError && s.ToolName == tool })
}

// planErrorGone needs the failed call's arguments, without which no call could be told to be the same.
func (c *Case) planErrorGone(at int) bool {
	if at < 0 || c.Run.Steps[at].Arguments == "" {
		return false
	}
	c.Check = Check{Kind: ErrorGone, avoided: []Call{callOf(c.Run.Steps[at])}}
	return c.startBefore(at)
}

// failsAsRecorded tells whether the check would have failed the run itself.
// A check that the failed run passes cannot detect that failure.
func (c *Case) failsAsRecorded() bool { return c.Check.unmet(c.recorded()) != "" }
