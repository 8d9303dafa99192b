package publish

import (
	"context"
	"slices"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/skillmend/skillmend/pipeline/proposal"
	"github.com/skillmend/skillmend/pipeline/runner"
)

// reconsider looks at what has changed since a draft was made, as by a dry run or on a night that held it back.
// It holds or supersedes a draft that tonight's selection would not have led to, and tells whether the draft is still due.
func (j *job) reconsider(ctx context.Context, p *proposal.Proposal) (due bool, err error) {
	if excluded, err := j.excluded(p); err != nil {
		return false, err
	} else if excluded {
		return false, hold("the skill is excluded by improve.exclude")
	}
	// Without an analysis in this run, a person has asked for the drafts as they are.
	if j.run.Summary.Analyzed == nil || !p.CreatedAt.Before(j.run.AsOf) {
		return true, nil
	}
	if !flagged(&j.run.Summary, p) {
		return false, hold("the skill is no longer flagged; `skillmend proposals apply %s` delivers it all the same", p.ID)
	}
	// An overlay is never written over any change, so it needs no history.
	if p.ContextID != "" {
		return true, nil
	}
	path, err := j.globalPath(p)
	if err != nil {
		return false, err
	}
	changed, err := j.lastChange(ctx, path)
	if err != nil || !changed.After(p.CreatedAt) {
		return err == nil, err
	}
	_, err = j.store.Decide(p.ID, j.decision(proposal.Superseded, "a person changed the skill on "+day(changed)+", after the edit was drafted"))
	return false, err
}

// excluded takes an entry of improve.exclude as a pattern, and as any name by which the skill is known.
func (j *job) excluded(p *proposal.Proposal) (bool, error) {
	for _, pattern := range j.Config.Improve.Exclude {
		registry, err := j.registry()
		if err != nil {
			return false, err
		}
		if named, found := registry.Find(pattern); found && named.Name == p.SkillName || doublestar.MatchUnvalidated(pattern, p.SkillName) {
			return true, nil
		}
	}
	return false, nil
}

// flagged relies on the improve stage, which gives each flagged skill a proposal or an entry among the skipped.
func flagged(tonight *runner.Summary, p *proposal.Proposal) bool {
	is := func(contextID, skillName string) bool { return contextID == p.ContextID && skillName == p.SkillName }
	return slices.ContainsFunc(tonight.Skipped, func(s runner.Skip) bool { return is(s.ContextID, s.SkillName) }) ||
		slices.ContainsFunc(tonight.Proposals, func(made *proposal.Proposal) bool { return is(made.ContextID, made.SkillName) })
}
