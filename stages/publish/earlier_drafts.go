package publish

import (
	"context"

	"github.com/skillmend/skillmend/internal/policy"
	"github.com/skillmend/skillmend/pipeline/finding"
	"github.com/skillmend/skillmend/pipeline/proposal"
)

// recheckDraft looks at what has changed since a draft was made, as by a dry run or by a run that held it back.
// It holds or supersedes a draft that this run's selection would not have led to, and tells whether the draft is still due.
func (j *job) recheckDraft(ctx context.Context, p *proposal.Proposal) (due bool, err error) {
	if excluded, err := j.excluded(p); err != nil {
		return false, err
	} else if excluded {
		return false, hold("the skill is excluded by improve.exclude")
	}
	// Without an analysis in this run, a person has asked for the drafts as they are.
	if j.Flagged == nil && j.run.Summary.Analyzed == nil || !p.CreatedAt.Before(j.run.AsOf) {
		return true, nil
	}
	if flagged, err := j.stillFlagged(ctx, p); err != nil {
		return false, err
	} else if !flagged {
		return false, hold("the skill %s; `skillmend proposals apply %s` delivers it all the same", concernEnded(p.Evidence), p.ID)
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

func (j *job) excluded(p *proposal.Proposal) (bool, error) {
	if len(j.Config.Improve.Exclude) == 0 {
		return false, nil
	}
	registry, err := j.registry()
	if err != nil {
		return false, err
	}
	skill, _ := registry.Find(p.SkillName)
	return policy.Excluded(j.Config.Improve.Exclude, registry, p.SkillName, skill), nil
}

func (j *job) stillFlagged(ctx context.Context, p *proposal.Proposal) (bool, error) {
	if j.flagged == nil {
		rates, err := j.flaggedRates(ctx)
		if err != nil {
			return false, err
		}
		j.flagged = map[[2]string]bool{}
		for _, rate := range rates {
			j.flagged[[2]string{rate.ContextID, rate.SkillName}] = true
		}
	}
	return j.flagged[[2]string{p.ContextID, p.SkillName}], nil
}

// flaggedRates falls back on the run's summary for a caller that sets no Flagged.
func (j *job) flaggedRates(ctx context.Context) (rates []finding.Rate, err error) {
	if j.Flagged != nil {
		return j.Flagged(ctx)
	}
	for _, skip := range j.run.Summary.Skipped {
		rates = append(rates, finding.Rate{ContextID: skip.ContextID, SkillName: skip.SkillName})
	}
	for _, made := range j.run.Summary.Proposals {
		rates = append(rates, finding.Rate{ContextID: made.ContextID, SkillName: made.SkillName})
	}
	return rates, nil
}
