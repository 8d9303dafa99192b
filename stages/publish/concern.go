package publish

import (
	"fmt"

	"github.com/skillmend/skillmend/pipeline/finding"
	"github.com/skillmend/skillmend/pipeline/proposal"
)

// titleReason says in a relative clause which concern an edit answers.
func titleReason(e proposal.Evidence) string {
	switch e.Concern {
	case finding.Rising:
		return fmt.Sprintf("whose failures rose from %.0f%% to %.0f%%", percent(e.Rise.BeforeFailureCount, e.Rise.BeforeTotalCount), 100*e.FailureRate)
	case finding.Suspected:
		return fmt.Sprintf("which a judge failed in %d of %d sampled runs", e.JudgedFailures, e.JudgedRuns)
	case finding.Friction:
		return fmt.Sprintf("which met the same tool error in %d of %d runs", e.FrictionRuns, e.FrictionTotalRuns)
	}
	return fmt.Sprintf("which failed %d of %d runs", e.FailedExecutions, e.TotalExecutions)
}

// concernEnded completes a sentence that starts with "the skill".
func concernEnded(e proposal.Evidence) string {
	if e.Concern == "" || e.Concern == finding.Failing {
		return "is no longer flagged"
	}
	return "no longer has the concern " + e.Concern
}

func percent(count, total int) float64 { return 100 * float64(count) / float64(max(total, 1)) }

// concernCounts returns the text that follows the skill's name. quoted makes telemetry inert.
func concernCounts(e proposal.Evidence, quoted func(string, int) string) string {
	text := fmt.Sprintf("failed %d of %d runs (%.0f%%, with a 95%% interval of %.0f%% to %.0f%%) from %s to %s.",
		e.FailedExecutions, e.TotalExecutions, 100*e.FailureRate, 100*e.RateLow, 100*e.RateHigh, day(e.WindowStart), day(e.WindowEnd))
	switch e.Concern {
	case finding.Suspected:
		text = fmt.Sprintf("failed %d of a random sample of %d runs (%.0f%%) from %s to %s, which nothing else had judged.",
			e.JudgedFailures, e.JudgedRuns, percent(e.JudgedFailures, e.JudgedRuns), day(e.WindowStart), day(e.WindowEnd))
	case finding.Costly:
		text += " It is not flagged, but so many failures are costly."
	case finding.Friction:
		text = fmt.Sprintf("met the same tool error in %d of %d runs (%.0f%%) from %s to %s, whether or not they finished.",
			e.FrictionRuns, e.FrictionTotalRuns, percent(e.FrictionRuns, e.FrictionTotalRuns), day(e.WindowStart), day(e.WindowEnd))
		if e.FrictionPattern != "" {
			text += fmt.Sprintf(" The tool is %s, and the error: %s.", quoted(e.FrictionTool, nameLimit), quoted(e.FrictionPattern, reasonLimit))
		}
		text += " The edit is measured by that error's rate."
	}
	if rise := e.Rise; !rise.SinceAt.IsZero() {
		text += fmt.Sprintf(" Its failures rose on %s, from %d of %d runs (%.0f%%) before",
			day(rise.SinceAt), rise.BeforeFailureCount, rise.BeforeTotalCount, percent(rise.BeforeFailureCount, rise.BeforeTotalCount))
		if rise.Detail != "" {
			text += ": " + quoted(rise.Detail, reasonLimit)
		}
		text += "."
	}
	if e.EnvironmentFailures > 0 {
		text += fmt.Sprintf(" Failures put down to the environment are left out: %d.", e.EnvironmentFailures)
	}
	if e.Inferred {
		text += " Some outcomes are inferred from transcripts, which hold no verdict."
	}
	if e.Judged {
		text += " Outcomes here include a judge's verdicts, which are a model's opinion."
	}
	return text
}

// faultSentence is empty for an edit that answers no fault. plain makes a model's text inert.
func faultSentence(f proposal.Fault, plain func(string, int) string) string {
	if f.FaultID == "" {
		return ""
	}
	return fmt.Sprintf("A model read its failed runs. In the opinion of %s, %s %s.", plain(f.Model, nameLimit), f.Counts(), plain(f.Title, reasonLimit))
}

// countsOnly drops the words that a concern has from one context's runs, which a promotion must not show to all.
func countsOnly(e proposal.Evidence) proposal.Evidence {
	e.FrictionTool, e.FrictionPattern, e.Rise.Detail, e.Fault.Title = "", "", "", ""
	return e
}
