// Package faults formats the faults that a model found, for every output. Titles are a model's text: the caller makes them inert.
package faults

import (
	"fmt"
	"slices"

	"github.com/dustin/go-humanize/english"

	"github.com/skillmend/skillmend/pipeline/finding"
)

// Shown is how many of a skill's faults an output lists.
const Shown = 3

// Sentence is a fault in a reviewer's terms, without a full stop.
func Sentence(f finding.Fault) string {
	notes := "blame: " + f.Blame
	if trend := f.Trend(); trend != "" {
		notes += "; " + trend
	}
	return fmt.Sprintf("%s %s (%s)", f.Counts(), f.Title, notes)
}

// Recurring returns the first few of one skill's faults that recur.
func Recurring(ofSkill []finding.Fault) []finding.Fault {
	recurring := slices.DeleteFunc(slices.Clone(ofSkill), func(f finding.Fault) bool { return !f.Recurs() })
	return recurring[:min(len(recurring), Shown)]
}

// NoneRecurs is what to say of a skill that has faults, of which none recurs.
func NoneRecurs(ofSkill []finding.Fault) string {
	return "no fault recurs in the " + english.Plural(ofSkill[0].DiagnosedCount, "failed run", "") + " that a model read"
}

// Lines sums up the faults of one skill, which come largest first.
func Lines(ofSkill []finding.Fault) (lines []string) {
	for _, f := range Recurring(ofSkill) {
		lines = append(lines, Sentence(f))
	}
	if len(lines) == 0 && len(ofSkill) > 0 {
		return []string{NoneRecurs(ofSkill)}
	}
	return lines
}
