// Package concerns formats the concerns of an analysis for every output, and remembers which of them were announced.
// Names and details are telemetry: the caller makes the text inert for where it goes.
package concerns

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"

	"github.com/skillmend/skillmend/internal/display"
	"github.com/skillmend/skillmend/pipeline/finding"
	"github.com/skillmend/skillmend/pipeline/redact"
)

// Kinds lists the kinds of concern, the most urgent first.
var Kinds = []string{finding.Failing, finding.Rising, finding.Suspected, finding.Costly, finding.Friction, finding.Missing}

const (
	maxName   = 80
	maxDetail = 240
)

// Redacted returns copies of the concerns that may leave the lake.
func Redacted(all []finding.Concern) []finding.Concern {
	clean := make([]finding.Concern, len(all))
	for i, c := range all {
		// The analysis has redacted the detail and the pattern.
		c.ContextID, c.SkillName, c.ToolName = redact.Text(c.ContextID), redact.Text(c.SkillName), redact.Text(c.ToolName)
		clean[i] = c
	}
	return clean
}

// Unflagged returns the concerns of every kind but failing, which outputs show as flagged rates.
func Unflagged(all []finding.Concern) []finding.Concern {
	return slices.DeleteFunc(slices.Clone(all), func(c finding.Concern) bool { return c.Kind == finding.Failing })
}

// Subject names the skill and its context.
func Subject(c finding.Concern) string {
	if c.ContextID == "" {
		return display.Name(c.SkillName, maxName)
	}
	return display.Name(c.SkillName, maxName) + " in " + display.Name(c.ContextID, maxName)
}

// Counts returns the text that follows the skill's name, such as "failed 3 of 10 runs (30%)", without a full stop.
// It quotes no reason and no error.
func Counts(c finding.Concern) string {
	runs := share(c.RunCount, c.TotalCount)
	// A costly skill is not flagged, so its rate must not be rounded up to the flag's.
	if c.Kind == finding.Costly {
		counts, _, _ := strings.Cut(runs, " (")
		runs = counts + " (" + display.Rate(float64(c.RunCount)/float64(max(c.TotalCount, 1)), c.MinFailureRate) + ")"
	}
	if c.Inferred {
		runs = strings.TrimSuffix(runs, ")") + ", inferred)"
	}
	if c.Judged && c.Kind != finding.Suspected {
		runs = strings.TrimSuffix(runs, ")") + ", with a judge's verdicts)"
	}
	switch c.Kind {
	case finding.Suspected:
		return "failed " + runs + " in a judge's random sample"
	case finding.Rising:
		return fmt.Sprintf("failed %s from %s on, up from %s before: %s",
			runs, c.SinceAt.UTC().Format(time.DateOnly), share(c.BeforeFailureCount, c.BeforeTotalCount), redact.Line(c.Detail, maxDetail))
	case finding.Friction:
		return fmt.Sprintf("met one error of %s in %s, in %s", redact.Line(c.ToolName, maxName), runs, english.Plural(c.ConversationCount, "conversation", ""))
	case finding.Missing:
		return fmt.Sprintf("did not load in %d of %s", c.RunCount, english.Plural(c.TotalCount, "request", ""))
	}
	return "failed " + runs
}

// Sentence is Counts with the reason or the error.
func Sentence(c finding.Concern) string {
	switch c.Kind {
	case finding.Rising:
		return Counts(c)
	case finding.Suspected:
		return Counts(c) + ". " + redact.Line(c.Detail, maxDetail)
	case finding.Friction:
		return Counts(c) + ": " + redact.Line(c.Pattern, maxDetail)
	case finding.Missing:
		return Counts(c) + ": " + redact.Line(c.Detail, maxDetail)
	}
	return Counts(c) + ", most often: " + redact.Line(c.Detail, maxDetail)
}

func share(count, total int) string {
	return fmt.Sprintf("%s of %s %s (%.0f%%)", humanize.Comma(int64(count)), humanize.Comma(int64(total)),
		english.PluralWord(total, "run", ""), 100*float64(count)/float64(max(total, 1)))
}

// Brief is a clause for a headline, or empty. It names the largest rise, and counts the other concerns of the skills that are not flagged.
func Brief(all []finding.Concern) string {
	skills := map[string]map[string]bool{}
	for _, kind := range Kinds {
		skills[kind] = map[string]bool{}
	}
	// Failing concerns come first.
	for _, c := range all {
		if c.Kind == finding.Rising || !skills[finding.Failing][c.SkillName] {
			skills[c.Kind][c.SkillName] = true
		}
	}
	var parts []string
	if at := slices.IndexFunc(all, func(c finding.Concern) bool { return c.Kind == finding.Rising }); at >= 0 {
		rise := all[at]
		text := fmt.Sprintf("the failures of %s are rising, from %.0f%% to %.0f%%", Subject(rise), 100*rise.BeforeRate(), 100*rise.Rate)
		if more := len(skills[finding.Rising]) - 1; more > 0 {
			text += ", as are those of " + english.Plural(more, "more skill", "")
		}
		parts = append(parts, text)
	}
	for _, wording := range []struct{ kind, one, many string }{
		{finding.Suspected, "skill often fails, by a judge's verdicts", "skills often fail, by a judge's verdicts"},
		{finding.Costly, "skill is costly", "skills are costly"},
		{finding.Friction, "skill keeps meeting a tool error", "skills keep meeting a tool error"},
		{finding.Missing, "skill did not load", "skills did not load"},
	} {
		if count := len(skills[wording.kind]); count > 0 {
			parts = append(parts, english.Plural(count, wording.one, wording.many))
		}
	}
	return strings.Join(parts, "; ")
}
