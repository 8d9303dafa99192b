package publish

import (
	"fmt"
	"slices"
	"strings"

	"github.com/skillmend/skillmend/internal/runtext"
	"github.com/skillmend/skillmend/pipeline/finding"
	"github.com/skillmend/skillmend/pipeline/inert"
	"github.com/skillmend/skillmend/pipeline/proposal"
	"github.com/skillmend/skillmend/pipeline/redact"
)

const (
	// maxBody is GitHub's limit. It counts characters, so counting bytes is safe.
	maxBody = 65_536
	// maxDiff keeps the body quick to read. The pull request's own diff is whole.
	maxDiff = 6000
)

func code(s string, limit int) string  { return inert.MarkdownCode(quote(s, limit)) }
func prose(s string, limit int) string { return inert.Markdown(quote(s, limit)) }

// body is the pull request's text, with the marker as its last line.
// A promotion shows counts and the edit alone: the model's words may quote the context's failures.
func (o *offer) body(marker string) string {
	p := o.p
	blocks := []string{o.lead("**"+code(p.SkillName, nameLimit)+"**", code)}
	section := func(title string, parts ...string) {
		if parts = slices.DeleteFunc(parts, func(s string) bool { return s == "" }); len(parts) > 0 {
			blocks = append(blocks, "### "+title)
			blocks = append(blocks, parts...)
		}
	}
	switch o.kind {
	case mend:
		public := o.public()
		var withheld string
		if public.reasonsWithheld {
			withheld = fmt.Sprintf("The reasons may quote users, so they are left out. `skillmend proposals show %s` has them.", p.ID)
		}
		diff := o.diffBlock()
		if public.reasonsWithheld && p.Author == proposal.RulesAuthor {
			diff = "" // The built-in editor's notes are those reasons.
		}
		var broken []string
		for _, command := range o.brokenCommands() {
			broken = append(broken, "- "+inert.MarkdownCode(command))
		}
		section("Cases that it broke", strings.Join(broken, "\n"))
		section("What fails", faultSentence(public.fault, prose), patternList(public.patterns), withheld, toolErrorList(p.ToolErrors), signalList(public.signals))
		section("Why", prose(public.diagnosis, proseLimit))
		section("Runs that the edit rests on", citationList(p.Citations))
		section("What changed", prose(public.summary, proseLimit), diff)
	case promote:
		section("Before and after", o.impactTable())
		section("What changed", o.diffBlock())
	case revert:
		var original string
		if p.PRNumber != 0 {
			original = fmt.Sprintf("The edit came with #%d.", p.PRNumber)
		}
		section("Before and after", o.impactTable())
		section("What changed", original, o.diffBlock())
	}
	if o.kind != revert {
		section("What was checked", o.authorship(inert.MarkdownCode)+" "+o.checks(inert.Markdown), evaluationTable(o.evaluations()))
	}
	return shorten(blocks, fmt.Sprintf("\n\n---\nProposal `%s`, by skillmend. %s\n\n%s\n", p.ID, footers[o.kind], marker))
}

var footers = map[kind]string{
	mend:    "Merge it, and later runs will show whether it helped. Or close it: this edit will not return, and the next one will heed your comments.",
	promote: "Merge it, and every context gets the edit. Or close it: the edit stays in that context alone.",
	revert:  "Merge it to undo the edit. Or close it: the edit stays, and skillmend will not ask again.",
}

// shorten drops the longest blocks until the body fits.
// It drops them whole, since a code span that is cut would let its text be read as Markdown.
func shorten(blocks []string, end string) string {
	for {
		body := strings.Join(blocks, "\n\n") + end
		longest := slices.Index(blocks, slices.MaxFunc(blocks, func(a, b string) int { return len(a) - len(b) }))
		const note = "_Left out for length._"
		if len(body) <= maxBody || len(blocks[longest]) <= len(note) {
			return body
		}
		blocks[longest] = note
	}
}

func patternList(patterns []proposal.Pattern) string {
	var lines []string
	for _, pattern := range first(patterns, maxPatterns) {
		lines = append(lines, fmt.Sprintf("- **%d ×** %s", pattern.FailureCount, code(pattern.Pattern, reasonLimit)))
	}
	return strings.Join(lines, "\n")
}

func toolErrorList(kinds []finding.ToolError) string {
	if len(kinds) == 0 {
		return ""
	}
	lines := []string{"Tool errors:", ""}
	for _, kind := range first(kinds, maxPatterns) {
		lines = append(lines, fmt.Sprintf("- %s %s: %s", code(kind.ToolName, nameLimit), runtext.ToolErrorCounts(kind), code(kind.Pattern, reasonLimit)))
	}
	return strings.Join(lines, "\n")
}

func citationList(citations []proposal.Citation) string {
	var lines []string
	for _, c := range first(citations, maxCitations) {
		lines = append(lines, fmt.Sprintf("- %s, %s: %s", prose(c.Outcome, nameLimit), runtext.Steps(c.Steps), inert.MarkdownCode(runtext.ShowCommand(c.RunID))))
	}
	return strings.Join(lines, "\n")
}

func signalList(signals []proposal.Signal) string {
	if len(signals) == 0 {
		return ""
	}
	lines := []string{"<details><summary>Some of the failed runs</summary>", ""}
	for _, s := range first(signals, maxSignals) {
		line := fmt.Sprintf("- %s, %s %s", prose(s.Outcome, nameLimit), source(s), code(s.TraceID, nameLimit))
		if s.StepLabel != "" {
			line += ", at " + code(s.StepLabel, nameLimit)
		}
		if s.Reason != "" {
			line += ": " + code(s.Reason, reasonLimit)
		}
		if s.RunID != "" {
			line += " (" + inert.MarkdownCode(runtext.ShowCommand(s.RunID)) + ")"
		}
		lines = append(lines, line)
	}
	return strings.Join(append(lines, "", "</details>"), "\n")
}

func (o *offer) diffBlock() string {
	_, hunks, _ := strings.Cut(readableDiff("a", "b", o.before, o.after), "+++ b\n")
	return "In " + code(o.name, reasonLimit) + ":\n\n" + inert.MarkdownBlock("diff", redact.Cut(hunks, maxDiff))
}

func evaluationTable(evaluations []proposal.Evaluation) string {
	if len(evaluations) == 0 {
		return ""
	}
	lines := []string{"| Evaluation | Kind | Old | New |", "|---|---|--:|--:|"}
	for _, e := range first(evaluations, maxEvaluations) {
		lines = append(lines, fmt.Sprintf("| %s | %s | %s | %s |", prose(e.Name, nameLimit), prose(e.Kind, nameLimit), score(e.OldScore, e.Trials), score(e.NewScore, e.Trials)))
	}
	if more := len(evaluations) - maxEvaluations; more > 0 {
		lines = append(lines, fmt.Sprintf("| and %d more | | | |", more))
	}
	return strings.Join(lines, "\n")
}

func (o *offer) impactTable() string {
	i := o.impact
	if i == nil {
		return ""
	}
	const row = "\n| %s | %d | %d | %.0f%% | %.0f%% to %.0f%% |"
	return "| | Runs | Failures | Rate | 95% interval |\n|---|--:|--:|--:|--:|" +
		fmt.Sprintf(row, "Before", i.BeforeTotalCount, i.BeforeFailureCount, 100*i.BeforeRate, 100*i.BeforeRateLow, 100*i.BeforeRateHigh) +
		fmt.Sprintf(row, "After", i.AfterTotalCount, i.AfterFailureCount, 100*i.AfterRate, 100*i.AfterRateLow, 100*i.AfterRateHigh)
}
