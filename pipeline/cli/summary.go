package cli

import (
	"fmt"
	"io"
	"strings"

	"github.com/skillmend/skillmend/pipeline/proposal"
	"github.com/skillmend/skillmend/pipeline/runner"
)

func (a *app) printSummary(s *runner.Summary) error {
	if a.flags.json {
		return printRedactedJSON(a.stdout, s)
	}
	if s.Ingested != nil {
		printIngested(a.stdout, s.Ingested)
	}
	if s.Analyzed != nil {
		printAnalyzed(a.stdout, s.Analyzed)
		printGaps(a.stdout, s.Analyzed, a.configName())
	}
	var made, news, spent []string
	for _, p := range s.Proposals {
		made = append(made, fmt.Sprintf("%s %s: %s", p.ID, skillInScope(p.SkillName, p.ContextID), describeStatus(p, s.DryRun)))
		if p.Replay != nil && p.Status != proposal.Refused {
			made = append(made, strings.Join(append([]string{p.Replay.Headline()}, p.Replay.Notes()...), " "))
		}
	}
	for _, event := range s.Events {
		news = append(news, event.Message+" "+event.URL)
	}
	if t := s.Tokens; t.Total > 0 || t.CachedReplies > 0 {
		spent = append(spent, fmt.Sprintf("%d tokens used (%d prompt, %d completion); %d replies from the cache", t.Total, t.Prompt, t.Completion, t.CachedReplies))
	}
	if s.DryRun && s.Tokens.Needed.Limit > 0 {
		spent = append(spent, neededTokens(s.Tokens.Needed))
	}
	printJudgedAndDiagnosed(a.stdout, s)
	printSection(a.stdout, "Proposals", made)
	for _, list := range s.SkipLists() {
		var skipped []string
		for _, skip := range list.Skips {
			skipped = append(skipped, skillInScope(skip.SkillName, skip.ContextID)+": "+skip.Reason)
		}
		printSection(a.stdout, list.Title, skipped)
	}
	printSection(a.stdout, "News", news)
	printSection(a.stdout, "Model", spent)
	if s.ReportPath != "" {
		fmt.Fprintf(a.stdout, "\nReport: %s\n", s.ReportPath)
	}
	return nil
}

func printSection(out io.Writer, title string, lines []string) {
	if len(lines) > 0 {
		fmt.Fprintf(out, "\n%s:\n", title)
	}
	for _, line := range lines {
		fmt.Fprintf(out, "  %s\n", redactedLine(line))
	}
}

func skillInScope(skill, context string) string {
	if context == "" {
		return skill
	}
	return skill + " in " + context
}

func describeStatus(p *proposal.Proposal, dryRun bool) string {
	switch {
	case p.Status == proposal.Refused:
		return "refused: " + p.Reason
	case p.Status == proposal.Draft && dryRun:
		return "draft; a dry run delivers nothing"
	case p.PRURL != "":
		return fmt.Sprintf("%s, %s", p.Status, p.PRURL)
	case p.Branch != "":
		return fmt.Sprintf("%s on branch %s", p.Status, p.Branch)
	case p.Patch != "":
		return fmt.Sprintf("%s as %s in the data directory", p.Status, p.Patch)
	case p.Overlay != nil && p.Status == proposal.Applied:
		return "applied to the overlay " + p.Overlay.File
	case p.Reason != "":
		return fmt.Sprintf("%s: %s", p.Status, p.Reason)
	}
	return string(p.Status)
}
