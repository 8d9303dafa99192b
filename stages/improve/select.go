package improve

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/skillmend/skillmend/pipeline/finding"
	"github.com/skillmend/skillmend/skills"
)

// candidate is a flagged skill that nothing bars from an edit.
type candidate struct {
	rate finding.Rate
	// skill is the text that the scope's agents run.
	skill   *skills.Skill
	history history
	// evidence is nil until it is gathered.
	evidence *finding.Evidence
}

func mostFailuresFirst(a, b *candidate) int {
	return cmp.Or(
		cmp.Compare(b.rate.OwnFailures(), a.rate.OwnFailures()),
		cmp.Compare(b.rate.OwnFailureRate, a.rate.OwnFailureRate),
		cmp.Compare(a.rate.SkillName, b.rate.SkillName))
}

// candidates returns the flagged skills of a scope that are due, in order, and skips the others.
func (n *night) candidates(contextID string, flagged []finding.Rate) []*candidate {
	registry, err := n.Skills.ForContext(n.run.Config.Publish.OverlayDir, contextID)
	if err != nil {
		for _, rate := range flagged {
			n.skip(rate, err.Error())
		}
		// A context's id is telemetry, so a bad one is no failure of the run.
		if !errors.Is(err, skills.ErrUnsafePath) {
			n.faults = append(n.faults, err)
		}
		return nil
	}
	var due []*candidate
	for _, rate := range flagged {
		skill, _ := registry.Find(rate.SkillName)
		if reason := n.untouchable(rate.SkillName, skill); reason != "" {
			n.skip(rate, reason)
			continue
		}
		due = append(due, &candidate{rate: rate, skill: skill, history: n.records.of(contextID, skill.Name)})
	}
	slices.SortFunc(due, mostFailuresFirst)
	// The analysis may not know that two logged names are one file, as with a skill that only an overlay has.
	taken := map[string]string{}
	return slices.DeleteFunc(due, func(c *candidate) bool {
		reason := cmp.Or(taken[c.skill.Name], c.history.wait(n.run.Config, n.run.AsOf))
		if reason != "" {
			n.skip(c.rate, reason)
		}
		taken[c.skill.Name] = "the same file as " + c.rate.SkillName
		return reason != ""
	})
}

// installed matches the folders in which an installer's next update would overwrite an edit.
var installed = regexp.MustCompile(`/(?:\.(?:claude|codex|copilot)/plugins|\.gemini/extensions|node_modules|site-packages)/`)

// untouchable says why a skill is never edited, or nothing. The skill is nil where no file has the logged name.
func (n *night) untouchable(logged string, skill *skills.Skill) string {
	excludes := func(pattern string) bool {
		named, found := n.Skills.Find(pattern)
		return doublestar.MatchUnvalidated(pattern, logged) || found && skill != nil && named.Name == skill.Name
	}
	switch {
	case slices.ContainsFunc(n.run.Config.Improve.Exclude, excludes):
		return "excluded by improve.exclude"
	case strings.Contains(logged, ":") && (skill == nil || skill.Name != logged):
		return "a plugin's skill, which is not yours to edit"
	case skill == nil:
		return "no skill file has this name; check the skills setting"
	}
	// A project may itself lie in such a folder.
	target, _ := filepath.EvalSymlinks(skill.Path)
	project, _ := filepath.EvalSymlinks(n.run.Config.Dir)
	if installed.MatchString(strings.TrimPrefix(target, project)) {
		return "installed by a plugin or a package, so not yours to edit"
	}
	return ""
}

// gather gets a candidate's evidence, and tells whether it is still flagged by the runs of its present text.
func (n *night) gather(ctx context.Context, c *candidate) bool {
	subject := finding.Subject{
		Scope:     finding.Scope{Pooled: n.run.Config.Publish.OverlayDir == "", ContextID: c.rate.ContextID},
		SkillName: c.rate.SkillName,
		Since:     n.lastChange(ctx, c.skill.Path),
	}
	evidence, err := n.Findings.Evidence(ctx, subject)
	if err != nil {
		n.fail(ctx, c.rate, err)
		return false
	}
	evidence.Rate.ContextID, evidence.Rate.SkillName = c.rate.ContextID, c.rate.SkillName
	c.evidence, c.rate = &evidence, evidence.Rate
	if !c.rate.Flagged {
		when := "since its text last changed"
		if !subject.Since.IsZero() {
			when = "since a person changed it on " + subject.Since.UTC().Format(time.DateOnly)
		}
		n.skip(c.rate, fmt.Sprintf("not flagged %s: %d of %d runs failed", when, c.rate.OwnFailures(), c.rate.OwnTotal()))
	}
	return c.rate.Flagged
}

func (n *night) lastChange(ctx context.Context, path string) time.Time {
	at, known := n.changes[path]
	if known || n.LastChange == nil {
		return at
	}
	at, err := n.LastChange(ctx, path)
	if err != nil {
		n.run.Log.Warnf("all failures count against %s, since its last change is unknown: %v", path, err)
	}
	// A replayed night knows nothing of later changes.
	if err != nil || at.After(n.run.AsOf) {
		at = time.Time{}
	}
	n.changes[path] = at
	return at
}
