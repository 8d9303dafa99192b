package rules

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/skillmend/skillmend/pipeline/finding"
	"github.com/skillmend/skillmend/pipeline/inert"
	"github.com/skillmend/skillmend/skills/guard"
)

const maxQuote = 140

// remedies pair the wording of a failure with advice. The advice is fixed, so that no logged text becomes an order.
var remedies = []struct {
	wording *regexp.Regexp
	advice  string
}{
	{wording(`twice|duplicate\w*|already exists?`), "Look at what exists before you create anything."},
	{wording(`turns|loop\w*|repeated\w*|gave up`), "Do not repeat a call unchanged, and keep a turn for reading the result."},
	{wording(`before|too early|not ready|not loaded`), "Confirm that the earlier step has finished before you act on it."},
	{wording(`without|skipped|forgot|never`), "Do the missing step first, and confirm that it worked."},
	{wording(`left out|omitted|incomplete|missing`), "Compare your answer with each thing that was asked for."},
	{wording(`not found|no such|unknown|does not exist`), "Look names up first, and use them exactly."},
	{wording(`invalid|not valid|malformed|schema|pars(?:e|ed|ing)`), "Check the required format before you send anything."},
	{wording(`timed? ?out|too (?:long|large)`), "Work in smaller pieces."},
	{wording(`denied|forbidden|not allowed|rejected|interrupted`), "Stay within what was asked, and ask before you go further."},
}

func wording(words string) *regexp.Regexp {
	return regexp.MustCompile(`(?i)\b(?:` + words + `)\b`)
}

var phaseNotes = map[string]string{
	"stalled":       "Runs stalled at %s. Finish that phase and record it, or say what blocks it.",
	"backward_step": "Runs had to go back: %s. Confirm that a phase is complete before you leave it.",
	"skipped_phase": "Runs skipped %s. Take every phase in order.",
	"failed_gate":   "A gate failed with %s. Check for that before you reach the gate.",
	"correction":    "A person had to correct %s. Confirm the aim before you act.",
}

// notes returns one list item for each kind of failure, most frequent first. They hold no counts,
// so that another night with the same failures writes the same section.
func notes(evidence finding.Evidence) []string {
	var recurring, single []string
	add := func(count int, note string) {
		switch {
		case slices.Contains(recurring, note) || slices.Contains(single, note):
		case count > 1:
			recurring = append(recurring, note)
		default:
			single = append(single, note)
		}
	}
	for _, fault := range evidence.PhaseFaults {
		if format, known := phaseNotes[fault.Kind]; known && fault.Detail != "" {
			add(fault.Count, "- "+fmt.Sprintf(format, quote(fault.Detail)))
		}
	}
	// An archive's reasons only restate its phase faults.
	if len(recurring)+len(single) == 0 {
		for _, cluster := range evidence.Clusters {
			if guard.Defuse(cluster.Pattern) != "" {
				add(cluster.FailureCount, strings.TrimSpace("- "+quote(cluster.Pattern)+" "+advice(cluster.Pattern)))
			}
		}
	}
	if len(recurring)+len(single) == 0 {
		for _, run := range evidence.Failures {
			if run.StepLabel != "" {
				add(1, "- The step "+quote(run.StepLabel)+" failed. Check its result before you go on.")
			}
		}
	}
	if len(recurring) > 0 {
		return recurring
	}
	return single
}

func quote(text string) string {
	return `"` + inert.Cut(guard.Defuse(text), maxQuote) + `"`
}

func advice(pattern string) string {
	for _, remedy := range remedies {
		if remedy.wording.MatchString(pattern) {
			return remedy.advice
		}
	}
	return ""
}
