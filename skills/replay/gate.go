package replay

import (
	"context"
	"errors"
	"fmt"

	"golang.org/x/sync/errgroup"

	"github.com/skillmend/skillmend/pipeline/config"
	"github.com/skillmend/skillmend/pipeline/llm"
	"github.com/skillmend/skillmend/pipeline/proposal"
	"github.com/skillmend/skillmend/skills"
	"github.com/skillmend/skillmend/skills/agent"
)

// Gate runs cases.
type Gate struct {
	Model    agent.Model
	Settings config.Replay
	// MaxTurns holds for skills that set none.
	MaxTurns int
	// ListedToolsOnly keeps a skill that lists no tools from getting those of its cases file. Set it for a model that cannot call any.
	ListedToolsOnly bool
}

// Score is how one text of a skill fared on one case.
type Score struct {
	Case   string `json:"case"`
	Passed int    `json:"passed"`
	Trials int    `json:"trials"`
	// Failures say why each other trial failed. They may quote the model.
	Failures []string `json:"failures"`
}

// Run scores a skill on each case of f that is no draft. A model that fails is an error, never a score.
func (g Gate) Run(ctx context.Context, s *skills.Skill, f *File) ([]Score, error) {
	cases, trials := f.ready(), g.Settings.Trials
	// Recorded tools take no time, so the skill's limit would measure only the server's speed and retries.
	untimed := *s
	untimed.TimeoutSeconds = 0
	if !g.ListedToolsOnly {
		untimed.Tools = f.toolsFor(s)
	}
	unmet := make([]string, len(cases)*trials)
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(max(g.Settings.Parallel, 1))
	for i := range unmet {
		group.Go(func() error {
			c := cases[i/trials]
			request, tools := []llm.Message{{Role: llm.User, Content: c.Message}}, recorded{f.tools, c.Results, map[int]bool{}}
			attempt := agent.Continue(ctx, limitsAsErrors{g.Model}, tools, &untimed, request, c.Then, g.MaxTurns)
			if attempt.Err != nil {
				return fmt.Errorf("replay the case %q of %s: %w", c.Name, s.Name, attempt.Err)
			}
			unmet[i] = c.Expect.unmet(attempt)
			return nil
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	var scores []Score
	for i, c := range cases {
		score := Score{Case: c.Name, Trials: trials, Failures: []string{}}
		for _, failure := range unmet[i*trials:][:trials] {
			if failure != "" {
				score.Failures = append(score.Failures, failure)
			}
		}
		score.Passed = trials - len(score.Failures)
		scores = append(scores, score)
	}
	return scores, nil
}

// limitsAsErrors is a model that returns an error for a prompt that is too long, and for
// a reply whose reasoning used all its tokens.
// Both are limits of the model's settings, which the runtime would hold against the skill.
type limitsAsErrors struct {
	model agent.Model
}

func (u limitsAsErrors) Chat(ctx context.Context, request llm.Request) (llm.Reply, error) {
	reply, err := u.model.Chat(ctx, request)
	if errors.Is(err, llm.ErrTooLong) {
		err = errors.New(err.Error())
	}
	if err == nil && reply.CutOff && reply.Text() == "" && len(reply.ToolCalls) == 0 {
		err = errors.New("the reply was cut off before its answer began; raise llm.max_reply_tokens, or replay.max_reply_tokens where that is set, or lower llm.reasoning_effort")
	}
	return reply, err
}

// Evaluate scores the old and the edited skill on the cases beside the old one. It returns nil where there are none.
func (g Gate) Evaluate(ctx context.Context, old, edited *skills.Skill) ([]proposal.Evaluation, error) {
	f, err := Read(old.CasesPath())
	if err != nil {
		return nil, err
	}
	before, err := g.Run(ctx, old, f)
	if err != nil {
		return nil, err
	}
	// An edit that takes the last tool off the list has none.
	if len(old.Tools) > 0 {
		g.ListedToolsOnly = true
	}
	after, err := g.Run(ctx, edited, f)
	if err != nil {
		return nil, err
	}
	var evaluations []proposal.Evaluation
	for i, score := range before {
		evaluations = append(evaluations, proposal.Evaluation{
			Kind: "replay", Name: score.Case, OldScore: float64(score.Passed), NewScore: float64(after[i].Passed), Trials: score.Trials,
		})
	}
	return evaluations, nil
}
