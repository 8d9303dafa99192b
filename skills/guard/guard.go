// Package guard decides, by code alone, whether an edit to a skill may go on to evaluation and review.
package guard

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/skillmend/skillmend/pipeline/config"
	"github.com/skillmend/skillmend/pipeline/redact"
	"github.com/skillmend/skillmend/skills"
)

// change is what a guard looks at.
type change struct {
	before, after *skills.Skill
	edits         int
	limits        config.Guards
}

// guards are in the order of their checking. Each returns what is wrong, or nothing.
var guards = []struct {
	name  string
	check func(change) string
}{
	{"settings", change.changedSetting},
	{"frontmatter", change.newFrontmatter},
	{"change", change.nothingChanged},
	{"edit count", change.tooManyEdits},
	{"secrets", change.newPrivateText},
	{"invisible characters", change.newInvisible},
	{"commands", change.newCommand},
	{"URLs", change.newURL},
	{"placeholders", change.lostPlaceholder},
	{"size", change.exceedsSizeLimit},
	{"lint", change.newLintError},
}

// Names lists the guards that Check runs.
func Names() []string {
	var names []string
	for _, g := range guards {
		names = append(names, g.name)
	}
	return names
}

// Check returns the first guard's objection to turning before into after by so many edits, or nil.
// The error is redacted, and worded for both a reviewer and a model that tries again.
func Check(before, after *skills.Skill, edits int, limits config.Guards) error {
	for _, g := range guards {
		if objection := g.check(change{before, after, edits, limits}); objection != "" {
			return errors.New(objection)
		}
	}
	return nil
}

func (c change) changedSetting() string {
	if !c.before.SameSettings(c.after) {
		return "the edit changes the skill's name, tools or another setting"
	}
	return ""
}

func (c change) nothingChanged() string {
	if c.before.MaxTurns == c.after.MaxTurns && slices.Equal(strings.Fields(c.before.Instructions), strings.Fields(c.after.Instructions)) {
		return "the edit makes no change, white space aside"
	}
	return ""
}

func (c change) tooManyEdits() string {
	if c.edits > c.limits.MaxEdits {
		return fmt.Sprintf("too many edits: %d, where at most %d are allowed", c.edits, c.limits.MaxEdits)
	}
	return ""
}

func (c change) exceedsSizeLimit() string {
	size := utf8.RuneCountInString(c.before.Instructions)
	growth := utf8.RuneCountInString(c.after.Instructions) - size
	if most := MaxGrowth(c.before, c.limits); growth > most {
		return fmt.Sprintf("the instructions grow by %d characters, where at most %d are allowed", growth, most)
	}
	if most := int(c.limits.MaxShrink * float64(size)); -growth > most {
		return fmt.Sprintf("the instructions shrink by %d characters, where at most %d are allowed", -growth, most)
	}
	return ""
}

// MaxGrowth is how many characters one proposal may add to a skill.
func MaxGrowth(skill *skills.Skill, limits config.Guards) int {
	return max(limits.MaxGrowthChars, int(limits.MaxGrowth*float64(utf8.RuneCountInString(skill.Instructions))))
}

func (c change) newLintError() string {
	known := map[string]int{}
	for _, problem := range c.before.Lint() {
		if problem.Severity == skills.Error {
			known[problem.Rule]++
		}
	}
	for _, problem := range c.after.Lint() {
		if problem.Severity != skills.Error {
			continue
		}
		if known[problem.Rule]--; known[problem.Rule] < 0 {
			return "the edit adds a lint error: " + redact.Text(problem.Message)
		}
	}
	return ""
}

func quote(text string) string {
	return fmt.Sprintf("%q", redact.Cut(text, 80))
}
