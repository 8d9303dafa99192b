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
// Wrong advice is worse than none, so a wording belongs here only if it has one meaning.
var remedies = []struct {
	wording *regexp.Regexp
	advice  string
}{
	{wording(`still loading|still running|too early|not (?:yet )?ready|before .* (?:loaded|finished|ready)`), "wait until it is ready, and check that it is."},
	{wording(`without (?:first )?\w+ing|forgot to|was never called`), "do the omitted step, and confirm that it worked."},
	{wording(`(?:created|added|saved|sent) .*(?:twice|duplicates?)|already exist(?:s|ed)`), "look at what exists before you add anything."},
	{wording(`after \S+ turns|out of turns|max(?:imum)?[ _]turns|turn limit`), "plan your calls, and keep a turn for reading the result."},
	{wording(`(?:answer|reply|report|summary) (?:left out|omitted|never mentions)`), "compare your answer with each thing that was asked for."},
	{wording(`(?:invalid|malformed|not valid) (?:json|yaml|xml|csv|format)`), "check the required format before you send anything."},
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

// notes returns one list item for each kind of failure, most frequent first, from the best source that has any.
// They hold no counts, so that another night with the same failures writes the same section.
func notes(evidence finding.Evidence) []string {
	var phases, recurring, single, steps []string
	add := func(list *[]string, note string) {
		if note = "- " + note; !slices.Contains(*list, note) {
			*list = append(*list, note)
		}
	}
	for _, fault := range evidence.PhaseFaults {
		if format, known := phaseNotes[fault.Kind]; known && fault.Detail != "" {
			add(&phases, fmt.Sprintf(format, quote(fault.Detail)))
		}
	}
	for _, cluster := range evidence.Clusters {
		switch {
		case strings.TrimSpace(strings.Join(cluster.Examples, "")) == "":
			// Failures that give no reason form a cluster too.
		case cluster.InferredCount > 0:
			// This is a person's correction. Its details matter, and people seldom word one twice alike.
			add(&recurring, "A run was stopped with the words "+quote(cluster.Examples[0])+". Allow for that.")
		case cluster.FailureCount > 1:
			add(&recurring, quote(cluster.Pattern)+advice(cluster.Pattern))
		default:
			add(&single, quote(cluster.Pattern)+advice(cluster.Pattern))
		}
	}
	for _, run := range evidence.Failures {
		if run.StepLabel != "" {
			add(&steps, "The step "+quote(run.StepLabel)+" failed. Check its result before you go on.")
		}
	}
	for _, source := range [][]string{phases, recurring, single} {
		if len(source) > 0 {
			return source
		}
	}
	return steps
}

func quote(text string) string {
	return `"` + inert.Cut(guard.Defuse(text), maxQuote) + `"`
}

func advice(pattern string) string {
	for _, remedy := range remedies {
		if remedy.wording.MatchString(pattern) {
			return " **Instead:** " + remedy.advice
		}
	}
	return ""
}
