package cases

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"os/exec"
	"slices"
	"strconv"
	"time"

	"github.com/skillmend/skillmend/pipeline/finding"
	"github.com/skillmend/skillmend/pipeline/program"
	"github.com/skillmend/skillmend/skills"
)

// Grader is verify.grader. docs/prove-edits.md has its protocol.
type Grader struct {
	Program program.Command
	Timeout time.Duration
}

// graderInput is what the grader reads.
type graderInput struct {
	Skill    string `json:"skill"`
	RunID    string `json:"run_id"`
	Context  string `json:"context"`
	Task     string `json:"task"`
	Expected string `json:"expected"`
	// Reason is why the logged run failed.
	Reason string `json:"reason"`
	// Steps are the logged ones before FirstReplayedStep, and then the replayed ones.
	Steps             []finding.Step `json:"steps"`
	FirstReplayedStep int            `json:"first_replayed_step"`
	Answer            string         `json:"answer"`
}

// Steps returns the turn as steps that follow a history.
func (t Turn) Steps(history []finding.Step) (steps []finding.Step) {
	for _, call := range t.Calls {
		steps = append(steps, finding.Step{Kind: finding.ToolStep, ToolName: call.Tool, Arguments: call.Arguments, Result: call.Result, IsError: call.IsError})
	}
	if t.Answer != "" {
		steps = append(steps, finding.Step{Kind: finding.AssistantStep, Content: t.Answer})
	}
	steps = slices.Concat(history, steps)
	for i := range steps {
		steps[i].Index = i + 1
	}
	return steps
}

const passingScore = 0.5

// grade says why the grader fails a turn, or nothing.
func (g *Grader) grade(ctx context.Context, s *skills.Skill, c *Case, turn Turn) (string, error) {
	input, err := json.Marshal(graderInput{
		Skill: s.Name, RunID: c.Run.RunID, Context: c.Run.ContextID, Task: c.Run.TaskID, Expected: c.Run.Expected, Reason: c.Run.Reason,
		Steps: turn.Steps(c.History), FirstReplayedStep: len(c.History) + 1, Answer: turn.Answer,
	})
	if err != nil {
		return "", err
	}
	ctx, cancel := context.WithTimeoutCause(ctx, g.Timeout, fmt.Errorf("still running after verify.timeout of %s", g.Timeout))
	defer cancel()
	out, said, err := g.Program.Output(ctx, string(input)+"\n")
	last := program.LastLine(out)
	score, notNumber := strconv.ParseFloat(last, 64)
	exit, exited := errors.AsType[*exec.ExitError](err)
	switch {
	// A script that crashes exits with 1 too, but prints only to stderr.
	case err != nil && (!exited || exit.ExitCode() != 1 || last == "" && said != ""):
		return "", fmt.Errorf("verify.grader: %w: %s", err, program.LastLine(said))
	case math.IsNaN(score):
		return "", errors.New("verify.grader: its score is NaN")
	case err == nil && (notNumber != nil || score >= passingScore):
		return "", nil
	}
	return "the grader failed it: " + last, nil
}
