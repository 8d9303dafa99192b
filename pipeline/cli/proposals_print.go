package cli

import (
	"cmp"
	"fmt"
	"io"
	"path/filepath"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/aymanbagabas/go-udiff"

	"github.com/skillmend/skillmend/internal/display"
	"github.com/skillmend/skillmend/internal/runtext"
	"github.com/skillmend/skillmend/pipeline/config"
	"github.com/skillmend/skillmend/pipeline/finding"
	"github.com/skillmend/skillmend/pipeline/inert"
	"github.com/skillmend/skillmend/pipeline/proposal"
	"github.com/skillmend/skillmend/pipeline/redact"
	"github.com/skillmend/skillmend/skills"
)

// proposalPlace is where a person finds the edit or its revert, or "".
func proposalPlace(cfg *config.Config, p *proposal.Proposal) string {
	file := func(dir, name string) string {
		if name == "" {
			return ""
		}
		return relativePath(filepath.Join(dir, name))
	}
	switch {
	case p.Revert != nil && p.Revert.Open:
		return "(revert waiting in " + cmp.Or(p.Revert.PRURL, p.Revert.Branch, file(cfg.Data, p.Revert.Patch)) + ")"
	case p.Status == proposal.Applied && p.Overlay != nil:
		return file(cfg.Publish.OverlayDir, p.Overlay.File)
	}
	return cmp.Or(p.PRURL, p.Branch, file(cfg.Data, p.Patch))
}

func proposalHeadline(cfg *config.Config, p *proposal.Proposal) string {
	return redactedLine(fmt.Sprintf("%s %s: %s %s", p.ID, skillInScope(p.SkillName, p.ContextID), p.Status, proposalPlace(cfg, p)))
}

func printProposalTable(out io.Writer, cfg *config.Config, all []*proposal.Proposal) error {
	if len(all) == 0 {
		_, err := fmt.Fprintln(out, "No proposals.")
		return err
	}
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "ID\tCREATED\tSTATUS\tSKILL\tCONTEXT\tFAILED\tWHERE")
	for _, p := range all {
		failed := fmt.Sprintf("%d of %d", p.FailedExecutions, p.TotalExecutions)
		if p.Inferred {
			failed += " (inferred)"
		}
		if p.Judged {
			failed += " (judge)"
		}
		fmt.Fprintf(table, "%s\t%s\t%s\t%s\t%s\t%s\t%s\n", p.ID, p.CreatedAt.Format(time.DateOnly), p.Status, display.Name(p.SkillName, 64),
			display.Name(cmp.Or(p.ContextID, "-"), 64), failed, redactedLine(cmp.Or(proposalPlace(cfg, p), "-")))
	}
	return table.Flush()
}

// printProposal takes a nil impact for an edit that has not been measured.
func printProposal(out io.Writer, cfg *config.Config, p *proposal.Proposal, impact *finding.Impact) {
	fmt.Fprintln(out, proposalHeadline(cfg, p))
	fails := []string{fmt.Sprintf("%d of %d runs (%.0f%%) from %s to %s", p.FailedExecutions, p.TotalExecutions, 100*p.FailureRate,
		p.WindowStart.Format(time.DateOnly), p.WindowEnd.Format(time.DateOnly))}
	if p.Inferred {
		fails[0] += ", with outcomes inferred from transcripts"
	}
	if p.Judged {
		fails[0] += ", with a judge's verdicts"
	}
	if p.JudgedRuns > 0 {
		fails = append(fails, fmt.Sprintf("A judge failed %d of a random sample of %d runs", p.JudgedFailures, p.JudgedRuns))
	}
	if f := p.Fault; f.FaultID != "" {
		fails = append(fails, fmt.Sprintf("In the opinion of %s, %s %s", f.Model, f.Counts(), f.Title))
	}
	if p.Concern == finding.Friction {
		fails = append(fails, fmt.Sprintf("The edit answers friction: %d of %d runs met the same tool error", p.FrictionRuns, p.FrictionTotalRuns))
	} else if p.Concern != "" && p.Concern != finding.Failing {
		fails = append(fails, "The edit answers the concern "+p.Concern)
	}
	if rise := p.Rise; !rise.SinceAt.IsZero() {
		fails = append(fails, fmt.Sprintf("Failures rose on %s, from %d of %d runs: %s", rise.SinceAt.Format(time.DateOnly), rise.BeforeFailureCount, rise.BeforeTotalCount, rise.Detail))
	}
	for _, pattern := range p.FailurePatterns {
		fails = append(fails, fmt.Sprintf("%d x %s", pattern.FailureCount, pattern.Pattern))
	}
	printSection(out, "What fails", fails)
	var toolErrors, citations, signals []string
	for _, kind := range p.ToolErrors {
		toolErrors = append(toolErrors, fmt.Sprintf("%s %s: %s", kind.ToolName, runtext.ToolErrorCounts(kind), kind.Pattern))
	}
	printSection(out, "Tool errors", toolErrors)
	for _, s := range p.FailureSignals {
		signals = append(signals, cmp.Or(s.RunID, s.TraceID)+" "+s.Outcome+" "+s.Reason)
	}
	printSection(out, "Failed runs", signals)
	printSection(out, "Why", proseLines(p.Diagnosis))
	for _, c := range p.Citations {
		citations = append(citations, fmt.Sprintf("%s, %s: %s", c.Outcome, runtext.Steps(c.Steps), runtext.ShowCommand(c.RunID)))
	}
	printSection(out, "Runs that the edit rests on", citations)
	printSection(out, "What changed", append(proseLines(p.ChangeSummary), "Written by "+p.Author+"."))
	printSection(out, "Replay", append([]string{p.Replay.Headline()}, p.Replay.Notes()...))
	printSection(out, "Cases that it broke", brokenCases(p.Replay))
	printSection(out, "What was checked", verificationLines(p.Verification, p.Replay))
	if impact != nil {
		printSection(out, "Impact", append([]string{fmt.Sprintf("%s: %d of %d runs %s before, and %d of %d after", impact.Verdict,
			impact.BeforeFailureCount, impact.BeforeTotalCount, impact.Event(), impact.AfterFailureCount, impact.AfterTotalCount)}, impact.Notes()...))
	}
	printRecord(out, p.Decisions)
	printDiff(out, p)
}

func printDiff(out io.Writer, p *proposal.Proposal) {
	if p.ProposedContent != "" {
		before, after := redact.Text(skills.Text(p.OriginalContent)), redact.Text(skills.Text(p.ProposedContent))
		fmt.Fprint(out, "\n", inert.Text(udiff.Unified("a/"+p.SkillPath, "b/"+p.SkillPath, before, after)))
	}
}

// printCarried prints the earlier edits that a promotion publishes too.
func printCarried(out io.Writer, earlier []*proposal.Proposal) {
	for _, p := range earlier {
		fmt.Fprintf(out, "\nA promotion also publishes the earlier edit %s:\n", p.ID)
		printDiff(out, p)
	}
}

// printRecord does not go through printSection, which would redact the address of a person who decided.
func printRecord(out io.Writer, decisions []proposal.Decision) {
	if len(decisions) > 0 {
		fmt.Fprint(out, "\nRecord:\n")
	}
	for _, d := range decisions {
		line := fmt.Sprintf("%s %s by %s", d.At.Format(time.RFC3339), decisionName(d), display.Person(d.By))
		if d.Reason != "" {
			line += ": " + redactedLine(d.Reason)
		}
		fmt.Fprintf(out, "  %s\n", line)
	}
}

func proseLines(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return r == '\n' })
}

func verificationLines(v *proposal.Verification, replay *proposal.Replay) []string {
	if v == nil {
		return []string{"No checks are on record."}
	}
	lines := []string{"Checks by code: " + strings.Join(v.Guards, ", ")}
	for _, e := range v.Evaluations {
		lines = append(lines, fmt.Sprintf("%s %s: old %g, new %g", e.Kind, e.Name, e.OldScore, e.NewScore))
	}
	if !replay.HasCases() && len(v.Evaluations) == 0 {
		lines = append(lines, "The edit was not evaluated.")
	}
	return lines
}

func decisionName(d proposal.Decision) string {
	switch {
	case d.Status != "":
		return string(d.Status)
	case d.Ended:
		return "overlay removed"
	case d.Revert == nil:
		return "verified"
	case d.Revert.Open:
		return "revert offered"
	}
	return "revert turned down"
}
