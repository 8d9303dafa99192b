// Package verify scores each draft, by checks in code and by running the old and the new skill.
package verify

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/skillmend/skillmend/internal/policy"
	"github.com/skillmend/skillmend/pipeline/proposal"
	"github.com/skillmend/skillmend/pipeline/runner"
	"github.com/skillmend/skillmend/skills"
	"github.com/skillmend/skillmend/skills/guard"
)

// Evaluator runs a skill's cases on its old and its new text.
type Evaluator interface {
	// Evaluate returns one result for each case, and none for a skill without cases.
	Evaluate(ctx context.Context, before, after *skills.Skill) ([]proposal.Evaluation, error)
}

// Stage is the verify stage. One value serves one run.
type Stage struct {
	Store *proposal.Store
	// Replay may be nil.
	Replay Evaluator
	// Env is the environment of verify.command.
	Env []string

	// tried holds the drafts that this run has looked at, so that a broken evaluation runs once for each.
	tried []string
}

// Run verifies the drafts that still lack a verification. One draft's failure stops no other.
func (s *Stage) Run(ctx context.Context, run *runner.Run) error {
	all, err := s.Store.List()
	if err != nil {
		return err
	}
	var errs []error
	for _, p := range slices.Backward(all) {
		if p.Status != proposal.Draft || p.Verification != nil || !run.Scopes().Include(p.ContextID) || slices.Contains(s.tried, p.ID) {
			continue
		}
		if ctx.Err() != nil {
			return errors.Join(append(errs, context.Cause(ctx))...)
		}
		if _, err := s.Verify(ctx, run, p); err != nil {
			errs = append(errs, fmt.Errorf("%s: %w", p.SkillName, err))
		}
	}
	return errors.Join(errs...)
}

// Verify scores one draft and returns it, verified or refused. After an error it stays unverified, and is not delivered.
func (s *Stage) Verify(ctx context.Context, run *runner.Run, p *proposal.Proposal) (*proposal.Proposal, error) {
	s.tried = append(s.tried, p.ID)
	score, err := s.score(ctx, run, p)
	if err != nil {
		return nil, fmt.Errorf("draft %s stays unverified: %w", p.ID, err)
	}
	return policy.RecordScore(s.Store, run, p.ID, score)
}

// score runs the guards and the evaluations on a candidate, which need not be saved. It records nothing.
func (s *Stage) score(ctx context.Context, run *runner.Run, p *proposal.Proposal) (policy.Score, error) {
	// The global skill's path finds its cases and its other files. An overlay may have no such skill, or another format.
	path := filepath.Join(run.Config.Dir, p.SkillPath)
	if filepath.Ext(p.SkillPath) != filepath.Ext(p.SkillFileName) {
		path = filepath.Join(run.Config.Publish.OverlayDir, p.ContextID, "skills", p.SkillFileName)
	}
	before, err := skills.Parse(path, p.OriginalContent)
	if err != nil {
		return policy.Score{}, err
	}
	after, err := skills.Parse(path, p.ProposedContent)
	if err != nil {
		return policy.Score{Objection: "the edited skill does not load: " + err.Error()}, nil
	}
	if err := guard.Check(before, after, len(p.Edits), run.Config.Verify.Guards); err != nil {
		return policy.Score{Objection: err.Error()}, nil
	}
	checked := &proposal.Verification{Guards: guard.Names(), Evaluations: []proposal.Evaluation{}}
	if len(run.Config.Verify.Command) > 0 {
		run.Log.Infof("evaluating the edit to %s", p.SkillName)
		result, objection, err := evaluation{run.Config, s.Env, p, path}.compare(ctx)
		checked.Evaluations = append(checked.Evaluations, result)
		if objection != "" || err != nil {
			return policy.Score{Verification: checked, Objection: objection}, err
		}
	}
	if s.Replay == nil {
		return policy.Score{Verification: checked}, nil
	}
	cases, err := s.Replay.Evaluate(ctx, before, after)
	checked.Evaluations = append(checked.Evaluations, cases...)
	return policy.Score{Verification: checked, Objection: policy.WorseOnCases(cases)}, err
}
