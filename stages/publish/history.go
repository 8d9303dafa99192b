package publish

import (
	"context"
	"errors"
	"fmt"

	"github.com/skillmend/skillmend/internal/history"
	"github.com/skillmend/skillmend/pipeline/proposal"
	"github.com/skillmend/skillmend/pipeline/redact"
	"github.com/skillmend/skillmend/pipeline/runner"
	"github.com/skillmend/skillmend/skills"
	"github.com/skillmend/skillmend/stages/publish/internal/git"
	"github.com/skillmend/skillmend/stages/publish/internal/timeline"
)

// History returns the texts that each of the skills has had on its base branch. It uses no network and writes nothing.
func (pub *Publisher) History(ctx context.Context, list []*skills.Skill) ([]history.Skill, error) {
	ctx, cancel := pub.withTimeout(ctx)
	defer cancel()
	j := pub.start(&runner.Run{}, systemActor)
	all, err := j.store.List()
	if err != nil {
		return nil, err
	}
	merged := map[string][]*proposal.Proposal{}
	for _, p := range all {
		if p.Was(proposal.Merged) {
			merged[p.SkillName] = append(merged[p.SkillName], p)
		}
	}
	paths := make([]string, len(list))
	for i, skill := range list {
		paths[i] = skill.Path
	}
	files := j.timeline().Read(ctx, paths)
	found := make([]history.Skill, len(list))
	for i, skill := range list {
		file := files[skill.Path]
		found[i] = history.Skill{Name: skill.Name, Texts: textsOf(skill, file.Versions, merged[skill.Name]), Shallow: file.Shallow, Missing: file.Missing}
		if errors.Is(file.Missing, git.ErrNoRepository) || errors.Is(file.Missing, timeline.ErrUncommitted) {
			found[i].Missing = fmt.Errorf("%w: %w", history.ErrUntracked, file.Missing)
		}
	}
	return found, nil
}

// textsOf names the proposal behind each version, and leaves out the deletions.
func textsOf(skill *skills.Skill, versions []timeline.Version, merged []*proposal.Proposal) []history.Text {
	texts := make([]history.Text, len(versions))
	for i, v := range versions {
		texts[i] = history.Text{
			SkillName: skill.Name, Version: parseOrEmpty(v.Name, v.Text).Version, Commit: v.ID, LiveAt: v.LiveAt,
			Author: redact.Line(v.Author, nameLimit), Subject: redact.Line(v.Subject, subjectLimit),
		}
		if id := trailerLine.FindStringSubmatch(v.Message); id != nil && !undoes(v) {
			texts[i].ProposalID = id[1]
		}
	}
	for _, p := range merged {
		a, found := newMatcher(p, skill.Path).findArrival(versions, nil)
		mergedAt := lastDecision(p, proposal.Merged).At
		for i := a.first; found && i <= a.last; i++ {
			texts[i].ProposalID = p.ID
			// A fast-forward keeps the dates of its commits, so the record knows better when they went live.
			if versions[a.first].Email == git.Email && (a.last+1 == len(versions) || !mergedAt.After(versions[a.last+1].LiveAt)) {
				texts[i].LiveAt = later(texts[i].LiveAt, mergedAt)
			}
		}
	}
	kept := texts[:0]
	for i, text := range texts {
		if versions[i].Text != "" {
			kept = append(kept, text)
		}
	}
	return kept
}

// subjectLimit is how many characters of a commit's subject are kept.
const subjectLimit = 200
