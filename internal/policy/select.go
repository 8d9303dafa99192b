package policy

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/skillmend/skillmend/internal/concerns"
	"github.com/skillmend/skillmend/pipeline/finding"
	"github.com/skillmend/skillmend/pipeline/proposal"
	"github.com/skillmend/skillmend/skills"
)

// dueSkill is a skill with a concern that gets an edit, unless something bars it.
type dueSkill struct {
	Target
	// concerns are those of the chosen kinds, the most urgent first.
	concerns []finding.Concern
	// rate names the skill and its context. Once the evidence is loaded, it is the evidence's.
	rate        finding.Rate
	hasEvidence bool
	// subject picks the runs of that evidence.
	subject finding.Subject
	// unsearched, unless nil, says what kept a search from being made.
	unsearched *proposal.Replay
}

func mostUrgentFirst(a, b *dueSkill) int {
	return cmp.Or(
		cmp.Compare(slices.Index(concerns.Kinds, a.Concern.Kind), slices.Index(concerns.Kinds, b.Concern.Kind)),
		cmp.Compare(b.Concern.RunCount, a.Concern.RunCount),
		cmp.Compare(b.Concern.Rate, a.Concern.Rate),
		cmp.Compare(a.rate.SkillName, b.rate.SkillName))
}

// dueSkills returns the chosen skills of a scope that are due, in order, and skips the others.
func (p *pass) dueSkills(ctx context.Context, scope finding.Scope, chosen []*dueSkill) []*dueSkill {
	registry, err := p.Skills.ForContext(p.run.Config.Publish.OverlayDir, scope.ContextID)
	if err != nil {
		for _, d := range chosen {
			p.skip(d.rate, err.Error())
		}
		// A context's id is telemetry, so a bad one is no failure of the run.
		if !errors.Is(err, skills.ErrUnsafePath) {
			p.errs = append(p.errs, err)
		}
		return nil
	}
	var due []*dueSkill
	for _, d := range chosen {
		d.Skill, _ = registry.Find(d.rate.SkillName)
		if p.skipNeverEdited(ctx, d) {
			continue
		}
		d.History = p.histories.of(scope.ContextID, d.Skill.Name)
		due = append(due, d)
	}
	slices.SortFunc(due, mostUrgentFirst)
	// The analysis may not know that two logged names are one file, as with a skill that only an overlay has.
	taken := map[string]string{}
	return slices.DeleteFunc(due, func(d *dueSkill) bool {
		reason := cmp.Or(taken[d.Skill.Name], d.History.wait(p.run.Config, p.run.AsOf), d.History.waitForExamples(d.Skill.Content))
		if reason != "" {
			p.skip(d.rate, reason)
		}
		taken[d.Skill.Name] = "the same file as " + d.rate.SkillName
		return reason != ""
	})
}

// skipNeverEdited skips a skill that is excluded, is someone else's or has no file, and tells whether it did.
func (p *pass) skipNeverEdited(ctx context.Context, d *dueSkill) bool {
	switch upstream, err := upstreamOf(p.run.Config.Dir, d.rate.SkillName, d.Skill); {
	case Excluded(p.run.Config.Improve.Exclude, p.Skills, d.rate.SkillName, d.Skill):
		p.skip(d.rate, "excluded by improve.exclude")
	case err != nil:
		p.fail(ctx, d.rate, err)
	case upstream != "" && p.planning:
	case upstream != "":
		p.skipWithNote(ctx, d, upstream)
	case d.Skill == nil:
		p.skip(d.rate, "no skill file has this name; check the skills setting")
	default:
		return false
	}
	return true
}

// Excluded tells whether an entry of improve.exclude matches a name as a pattern, or is any name of the skill, which may be nil.
func Excluded(exclude []string, global *skills.Registry, name string, skill *skills.Skill) bool {
	return slices.ContainsFunc(exclude, func(entry string) bool {
		named, found := global.Find(entry)
		return doublestar.MatchUnvalidated(entry, name) || found && skill != nil && named.Name == skill.Name
	})
}

func (p *pass) lastChange(ctx context.Context, path string) time.Time {
	at, known := p.changes[path]
	if known || p.LastChange == nil {
		return at
	}
	at, err := p.LastChange(ctx, path)
	if err != nil {
		p.run.Log.Warnf("all failures count against %s, since its last change is unknown: %v", path, err)
	}
	// A run with an earlier --as-of knows nothing of later changes.
	if err != nil || at.After(p.run.AsOf) {
		at = time.Time{}
	}
	p.changes[path] = at
	return at
}
