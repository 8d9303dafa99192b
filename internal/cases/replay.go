package cases

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/skillmend/skillmend/internal/prompt"
	"github.com/skillmend/skillmend/internal/runtext"
	"github.com/skillmend/skillmend/pipeline/finding"
	"github.com/skillmend/skillmend/pipeline/llm"
	"github.com/skillmend/skillmend/pipeline/proposal"
	"github.com/skillmend/skillmend/skills"
	"github.com/skillmend/skillmend/skills/agent"
	"github.com/skillmend/skillmend/skills/replay"
)

// Replayer replays cases on the model that the agents use.
type Replayer struct {
	Model agent.Model
	// Grader is nil without verify.grader.
	Grader *Grader
	// Parallel is how many trials run at once, and MaxTurns holds for skills that set none.
	Parallel, MaxTurns int
	// OldTools are those that the old text lists. A text that no longer lists one is not offered it, even if the runs called it.
	OldTools []string
}

// Trial is how one text of a skill fared on one case.
type Trial struct {
	Result proposal.TrialResult
	// Why says how a trial that did not pass fell short.
	Why string
	// Abstained tells that it passed only by leaving a call out, as an agent that gives up would too.
	Abstained bool
	// TooLong tells that it is unknown since the conversation did not fit the model.
	TooLong bool
	// Turn is the model's text, and is not redacted.
	Turn Turn
}

// Run gives each case one trial, in their order. A server or a grader that fails is an error, never a result.
func (r Replayer) Run(ctx context.Context, s *skills.Skill, all []Case) ([]Trial, error) {
	file, err := replay.Read(s.CasesPath())
	if err != nil {
		return nil, err
	}
	trials := make([]Trial, len(all))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(max(r.Parallel, 1))
	for i := range all {
		group.Go(func() (err error) {
			if trials[i], err = r.trial(ctx, s, &recordedTools{of: &all[i], specs: file.Tools()}); err != nil {
				return fmt.Errorf("replay the run %s: %w", runtext.ID(all[i].Run.RunID), err)
			}
			return nil
		})
	}
	return trials, group.Wait()
}

func (r Replayer) trial(ctx context.Context, s *skills.Skill, tools *recordedTools) (Trial, error) {
	c, offered := tools.of, *s
	unlisted := slices.DeleteFunc(c.records.tools(), func(name string) bool { return slices.Contains(r.OldTools, name) })
	// Recorded tools take no time, so the skill's limit would measure only the server's speed.
	offered.TimeoutSeconds, offered.Tools = 0, slices.Concat(s.Tools, unlisted)
	attempt := agent.Continue(ctx, trialModel{r.Model, tools}, tools, &offered, messagesOf(c.History), nil, r.MaxTurns)
	trial := Trial{Result: proposal.TrialUnknown, Turn: Turn{Calls: tools.calls, Answer: attempt.Answer}}
	switch err := attempt.Err; {
	case errors.Is(err, errTooLong):
		trial.Why, trial.TooLong = err.Error(), true
		return trial, nil
	case err != nil && !errors.Is(err, errSettled) && !errors.Is(err, errUnrecorded):
		return trial, err
	// A call of a tool that was not offered, or with arguments that are no JSON object, never reaches the records.
	case len(attempt.Calls) > len(tools.calls):
		trial.Why = "it made a call that no run has recorded"
		return trial, nil
	}
	trial.Why = c.Check.unmet(trial.Turn)
	if c.Check.Kind == ByGrader || c.Check.graded && trial.Why != "" {
		var err error
		if trial.Why, err = r.Grader.grade(ctx, s, c, trial.Turn); err != nil {
			return trial, err
		}
	}
	if trial.Result = proposal.TrialFailed; trial.Why == "" {
		trial.Result, trial.Abstained = proposal.TrialPassed, c.Check.metByAbstaining(trial.Turn)
	}
	return trial, nil
}

// These end a trial before the agent does.
var (
	errTooLong = errors.New("the conversation does not fit the model's context")
	errSettled = errors.New("the calls have decided the check")
)

// trialModel asks the model until the trial's calls have decided its check. Its cache lets a search that was stopped go on where it was.
// It keeps the limits of the model's settings from counting against the skill.
type trialModel struct {
	model agent.Model
	tools *recordedTools
}

func (m trialModel) Chat(ctx context.Context, request llm.Request) (llm.Reply, error) {
	if calls := m.tools.calls; len(calls) > 0 && m.tools.of.Check.settled(calls) {
		return llm.Reply{}, errSettled
	}
	// Cases that open alike each get a reply of their own, since the test counts them as independent trials.
	request.Cache, request.CacheCutOff, request.CacheKey = true, true, m.tools.of.Run.RunID
	reply, err := m.model.Chat(ctx, request)
	switch {
	case errors.Is(err, llm.ErrTooLong):
		return reply, errTooLong
	case err == nil && reply.CutOff && reply.Text() == "" && len(reply.ToolCalls) == 0:
		return reply, errors.New("the reply was cut off before its answer began; raise replay.max_reply_tokens")
	}
	return reply, err
}

// messagesOf writes steps as a conversation. A reply and the call that follows it are one message, as a model sends them.
// Some servers refuse a message with no text, and arguments that are no JSON object.
func messagesOf(steps []finding.Step) (messages []llm.Message) {
	for i, step := range steps {
		switch last := len(messages) - 1; step.Kind {
		case finding.UserStep:
			messages = append(messages, llm.Message{Role: llm.User, Content: cmp.Or(step.Content, "(no text)")})
		case finding.AssistantStep:
			messages = append(messages, llm.Message{Role: llm.Assistant, Content: cmp.Or(step.Content, "(no text)")})
		default:
			if last < 0 || messages[last].Role != llm.Assistant {
				messages, last = append(messages, llm.Message{Role: llm.Assistant}), last+1
			}
			// Nine letters and digits are an id that every server takes.
			call := llm.ToolCall{ID: fmt.Sprintf("call%05d", i), Name: cmp.Or(step.ToolName, "tool"), Arguments: step.Arguments}
			if !json.Valid([]byte(call.Arguments)) || !strings.HasPrefix(strings.TrimSpace(call.Arguments), "{") {
				call.Arguments = "{}"
			}
			messages[last].ToolCalls = []llm.ToolCall{call}
			messages = append(messages, llm.Message{Role: llm.ToolResult, ToolCallID: call.ID, Content: cmp.Or(step.Result, "(no output)")})
		}
	}
	return messages
}

// Tokens estimates one trial of each case: the requests that its recorded turn took, each with the skill and all that came before.
func Tokens(s *skills.Skill, all []Case) (sum int) {
	for _, c := range all {
		size := len(s.Instructions)
		for _, step := range c.History {
			size += len(step.Content) + len(step.Arguments) + len(step.Result)
		}
		turn := c.recorded()
		for _, call := range turn.Calls {
			sum += size
			size += len(call.Arguments) + len(call.Result)
		}
		sum += size + len(turn.Answer)
	}
	return sum / prompt.BytesPerToken
}
