package policy

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/skillmend/skillmend/internal/concerns"
	"github.com/skillmend/skillmend/pipeline/finding"
	"github.com/skillmend/skillmend/pipeline/redact"
	"github.com/skillmend/skillmend/pipeline/runner"
)

// ConcernFindings are Findings that also report concerns. With plain Findings, only flagged skills get an edit.
type ConcernFindings interface {
	Findings
	// Concerns returns those of the whole window, the most urgent first.
	Concerns(context.Context) ([]finding.Concern, error)
	// Recount returns the suspected, costly and friction concerns that the subject's runs raise.
	Recount(context.Context, finding.Subject) ([]finding.Concern, error)
}

// ChosenKinds returns the kinds of concern that get an edit under a value of improve.concerns.
func ChosenKinds(setting []string) []string {
	if setting == nil {
		setting = []string{finding.Failing}
	}
	return withSuspected(setting)
}

// chosenSkills returns, by scope, the skills that have a concern of a kind in improve.concerns.
func (p *pass) chosenSkills(ctx context.Context) (map[finding.Scope][]*dueSkill, error) {
	scopes, kinds := p.run.Scopes(), ChosenKinds(p.run.Config.Improve.Concerns)
	flagged, err := p.Findings.Flagged(ctx, scopes.ByContext)
	if err != nil {
		return nil, err
	}
	var all []finding.Concern
	if findings, ok := p.Findings.(ConcernFindings); ok {
		if all, err = findings.Concerns(ctx); err != nil {
			return nil, err
		}
	}
	chosen, bySkill := map[finding.Scope][]*dueSkill{}, map[finding.Subject]*dueSkill{}
	choose := func(c finding.Concern, rate finding.Rate) {
		subject := finding.Subject{Scope: scopes.Of(c.ContextID), SkillName: c.SkillName}
		if !slices.Contains(kinds, c.Kind) || !scopes.Include(c.ContextID) {
			return
		}
		if bySkill[subject] == nil {
			bySkill[subject] = &dueSkill{Target: Target{Scope: subject.Scope, Concern: c}, rate: rate}
			chosen[subject.Scope] = append(chosen[subject.Scope], bySkill[subject])
		}
		bySkill[subject].concerns = append(bySkill[subject].concerns, c)
	}
	// Flags come from the rates, which results of every version have.
	for _, rate := range flagged {
		choose(withCounts(finding.Concern{Kind: finding.Failing, ContextID: rate.ContextID, SkillName: rate.SkillName, ThresholdRate: rate.ThresholdRate}, rate), rate)
	}
	rises := map[finding.Subject]finding.Concern{}
	for _, c := range concerns.Unflagged(all) {
		if c.Kind == finding.Rising {
			rises[finding.Subject{Scope: finding.Scope{Pooled: c.Pooled, ContextID: c.ContextID}, SkillName: c.SkillName}] = c
		}
		if c.Pooled != scopes.ByContext {
			choose(c, finding.Rate{ContextID: c.ContextID, SkillName: c.SkillName})
		}
	}
	isChosen := map[string]bool{}
	for subject, due := range bySkill {
		// A context may have too few runs to show a rise that all share.
		due.Rise = cmp.Or(rises[subject], rises[finding.Subject{Scope: finding.Scope{Pooled: true}, SkillName: subject.SkillName}])
		isChosen[subject.SkillName] = true
	}
	for _, c := range all {
		if c.Kind == finding.Rising && c.Pooled && scopes.ByContext && scopes.OnlyContextID == "" && slices.Contains(kinds, c.Kind) && !isChosen[c.SkillName] {
			p.skip(finding.Rate{SkillName: c.SkillName}, "it is rising over all contexts together and in no single one, and contexts are mended apart (publish.overlay_dir)")
		}
	}
	return chosen, nil
}

// withSuspected lets a skill that a judge suspects of failing get an edit wherever a failing one does.
func withSuspected(kinds []string) []string {
	if slices.Contains(kinds, finding.Failing) {
		return append(slices.Clip(kinds), finding.Suspected)
	}
	return kinds
}

// StillOfConcern names the skills whose earlier drafts may be delivered: the flagged ones, and those with a concern in improve.concerns.
func StillOfConcern(ctx context.Context, findings ConcernFindings, run *runner.Run) ([]finding.Rate, error) {
	byContext := run.Scopes().ByContext
	skills, err := findings.Flagged(ctx, byContext)
	if err != nil {
		return nil, err
	}
	all, err := findings.Concerns(ctx)
	for _, c := range all {
		if c.Pooled != byContext && slices.Contains(withSuspected(run.Config.Improve.Concerns), c.Kind) {
			skills = append(skills, finding.Rate{ContextID: c.ContextID, SkillName: c.SkillName})
		}
	}
	return skills, err
}

// withCounts gives a concern about failures the counts of a rate.
func withCounts(c finding.Concern, rate finding.Rate) finding.Concern {
	c.RunCount, c.TotalCount, c.Rate = rate.OwnFailures(), rate.OwnTotal(), rate.OwnFailureRate
	return c
}

// loadEvidence gets a skill's evidence for the first of its concerns that the runs of its present text still raise, and tells whether there is one.
// The evidence starts no earlier than a rise. The days before would make a harmless edit look like the cause of the failures.
func (p *pass) loadEvidence(ctx context.Context, d *dueSkill) bool {
	subject, when := finding.Subject{Scope: d.Scope, SkillName: d.rate.SkillName}, "since its text last changed"
	if changed := p.lastChange(ctx, d.Skill.Path); changed.After(d.Rise.SinceAt) {
		subject.Since, when = changed, "since a person changed it on "+changed.UTC().Format(time.DateOnly)
	} else if !d.Rise.SinceAt.IsZero() {
		subject.Since, when = d.Rise.SinceAt, "since its failures rose on "+d.Rise.SinceAt.UTC().Format(time.DateOnly)
		if d.Rise.Pooled && !d.Scope.Pooled {
			when += " over all contexts"
		}
	}
	var reason string
	for _, c := range d.concerns {
		subject.FrictionTool, subject.FrictionPattern = c.ToolName, c.Pattern
		evidence, err := p.Findings.Evidence(ctx, subject)
		raised := false
		if err == nil {
			evidence.Rate.ContextID, evidence.Rate.SkillName = d.rate.ContextID, d.rate.SkillName
			c, raised, err = p.recount(ctx, c, subject, evidence)
		}
		switch {
		case err != nil:
			p.fail(ctx, d.rate, err)
			return false
		case !raised:
			reason = cmp.Or(reason, notRaised(c, when, evidence.Rate))
		case redact.Text(c.ToolName) != c.ToolName:
			// A proposal would have to keep the name as it is, to be measured by that tool's errors.
			reason = cmp.Or(reason, "the name of the tool that fails looks like a secret")
		default:
			d.Concern, d.Evidence, d.rate, d.subject, d.hasEvidence = c, evidence, evidence.Rate, subject, true
			return true
		}
	}
	p.skip(d.rate, reason)
	return false
}

// recount returns a concern with the counts of the evidence, and tells whether those raise it.
func (p *pass) recount(ctx context.Context, c finding.Concern, subject finding.Subject, evidence finding.Evidence) (_ finding.Concern, raised bool, _ error) {
	rate := evidence.Rate
	switch {
	case c.Kind == finding.Failing:
		c = withCounts(c, rate)
		c.ThresholdRate = min(max(c.ThresholdRate, rate.ThresholdRate), c.Rate)
		return c, rate.Flagged, nil
	case c.Kind == finding.Rising && evidence.Window.Start.After(c.SinceAt):
		// The evidence starts after the rise did, so its runs alone must show that the skill has not recovered.
		c = withCounts(c, rate)
		return c, c.RunCount >= p.run.Config.Analyze.MinRuns && c.Rate >= c.ThresholdRate && rate.RateLow > c.BeforeRate(), nil
	case c.Kind == finding.Rising || subject.Since.Before(evidence.Window.Start):
		return c, true, nil
	}
	subject.FrictionTool, subject.FrictionPattern = "", ""
	again, err := p.Findings.(ConcernFindings).Recount(ctx, subject)
	for _, found := range again {
		if found.Kind == c.Kind && found.ToolName == c.ToolName && found.Pattern == c.Pattern {
			return found, true, nil
		}
	}
	return c, false, err
}

func notRaised(c finding.Concern, when string, rate finding.Rate) string {
	state := c.Kind
	switch c.Kind {
	case finding.Friction:
		return fmt.Sprintf("no friction %s: too few conversations met the error of %s", when, redact.Line(c.ToolName, 80))
	case finding.Failing:
		state = "flagged"
	}
	return fmt.Sprintf("not %s %s: %d of %d runs failed", state, when, rate.OwnFailures(), rate.OwnTotal())
}
