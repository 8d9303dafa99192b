package notify

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"github.com/skillmend/skillmend/internal/concerns"
	"github.com/skillmend/skillmend/internal/display"
	"github.com/skillmend/skillmend/internal/gaps"
	"github.com/skillmend/skillmend/pipeline/finding"
	"github.com/skillmend/skillmend/pipeline/inert"
	"github.com/skillmend/skillmend/pipeline/proposal"
	"github.com/skillmend/skillmend/pipeline/redact"
	"github.com/skillmend/skillmend/pipeline/runner"
)

// Message is plain text. It holds names, counts and errors, and never a failure's reason or a model's words.
type Message struct {
	Title string
	// Text repeats the title, since some services show no title.
	Text string
}

// maxItemBytes keeps a whole message within Telegram's limit of 4,096.
const maxItemBytes = 3000

// OfRun describes what a run did, with links into the review page at pageURL. A run with no news gives false.
// Each concern in the summary counts as news, so the caller leaves out those already announced.
func OfRun(s *runner.Summary, pageURL string) (Message, bool) {
	var headline, items []string
	if s.Failed() {
		headline = append(headline, "the run failed")
	}
	// Errors get a few lines only, so that a night of them does not crowd out the proposals.
	for _, failure := range display.FirstLines(s.Errors, 4) {
		items = append(items, "Failed: "+plainLine(failure, 240))
	}
	told, commits := map[string]bool{}, map[string]int{}
	for _, e := range s.Events {
		switch e.Kind {
		case "held_back", "stale_overlay":
			// These two persist, so they would be sent again every night.
		case "improved", "regressed":
			commits[e.Kind]++
			items = append(items, plainLine(e.Message, 400))
		case "damaged", "untracked":
			// The review page cannot show these, so they get no link. An untracked edit is reported every night.
			told[e.ProposalID] = true
			items = append(items, plainLine(e.Message, 600))
		default:
			told[e.ProposalID] = true
			items = append(items, plainLine(e.Message, 300)+links(pageURL, e.ProposalID, e.URL))
		}
	}
	for _, verdict := range []string{"regressed", "improved"} {
		if n := commits[verdict]; n > 0 {
			headline = append(headline, english.Plural(n, "change", "")+" "+verdict)
		}
	}
	if len(told) > 0 {
		headline = append(headline, "news of "+english.Plural(len(told), "edit", ""))
	}
	made, answered := 0, map[[3]string]bool{}
	for _, p := range s.Proposals {
		if what := delivery(p, s); what != "" && !told[p.ID] {
			made++
			answered[[3]string{p.ContextID, p.SkillName, cmp.Or(p.Concern, finding.Failing)}] = true
			items = append(items, fmt.Sprintf("%s %s%s. %s.%s", subject(p), counts(p), caveat(p), what, links(pageURL, p.ID, p.PRURL)))
		}
	}
	if made > 0 {
		headline = append(headline, english.Plural(made, "new proposal", ""))
	}
	if s.Analyzed != nil {
		// The line of a proposal tells of the concern that it answers.
		others := slices.DeleteFunc(slices.Clone(s.Analyzed.Concerns), func(c finding.Concern) bool {
			return answered[[3]string{c.ContextID, c.SkillName, c.Kind}]
		})
		if len(others) > 0 {
			headline = append(headline, english.Plural(len(others), "new concern", ""))
		}
		for _, c := range others {
			items = append(items, plainLine(fmt.Sprintf("%s: %s %s.", c.Kind, concerns.Subject(c), concerns.Counts(c)), 400))
		}
	}
	news := len(items) > 0
	if found := s.Analyzed; found != nil && len(found.Gaps) > 0 {
		// Missing verdicts are reported every night, since no message would suggest that all is well.
		// Other gaps are only added to a message that is sent anyway.
		news = news || slices.ContainsFunc(found.Gaps, func(gap finding.Gap) bool { return gap.Kind == finding.MissingVerdicts })
		if lack := gaps.SkillsLackVerdicts(found.Gaps); lack != "" {
			headline = append(headline, lack)
		}
		items = append(items, "Failures may be hidden. Run skillmend doctor for what to add.")
		for _, message := range gaps.Messages(found.Gaps) {
			items = append(items, plainLine(message, 300))
		}
	}
	return compose(strings.Join(headline, ", "), items, pageURL), news
}

// OfDecision describes a person's decision on p.
func OfDecision(p *proposal.Proposal, pageURL string) Message {
	what, address := string(p.Status), p.PRURL
	if p.Revert != nil && p.Revert.Open {
		what, address = "offered for revert", p.Revert.PRURL
	}
	if p.Status == proposal.Applied && p.Was(proposal.Promoted) {
		what = "kept in its overlay, and its promotion withdrawn"
	}
	item := fmt.Sprintf("The edit to %s was %s.%s", subject(p), what, links(pageURL, p.ID, address))
	return compose("an edit was "+what, []string{item}, pageURL)
}

// Trial is the test message that `skillmend notify` sends.
func Trial(pageURL string) Message {
	return compose("a test", []string{"News of concerns, proposals, reverts and failed runs will arrive here."}, pageURL)
}

// delivery says what became of a proposal in the run, or nothing where that is no news.
func delivery(p *proposal.Proposal, s *runner.Summary) string {
	switch {
	case p.Status == proposal.Applied:
		return "An edit is live in its overlay"
	case p.Status == proposal.Proposed && p.PRURL != "":
		return "A pull request is open"
	case p.Status == proposal.Proposed:
		return "An edit waits on a branch or in a patch"
	case p.Status == proposal.Draft && p.Verification != nil && p.CreatedAt.Equal(s.AsOf):
		return "A draft waits for a decision"
	}
	return ""
}

func subject(p *proposal.Proposal) string {
	if p.ContextID == "" {
		return name(p.SkillName)
	}
	return name(p.SkillName) + " in " + name(p.ContextID)
}

func name(s string) string { return plainLine(display.Name(s, 80), 100) }

func counts(p *proposal.Proposal) string {
	if p.Concern == finding.Friction {
		return fmt.Sprintf("met one error of %s in %d of %d runs", plainLine(p.FrictionTool, 80), p.FrictionRuns, p.FrictionTotalRuns)
	}
	if p.Concern == finding.Suspected {
		return fmt.Sprintf("failed %d of %d runs in a judge's random sample", p.JudgedFailures, p.JudgedRuns)
	}
	text := fmt.Sprintf("failed %d of %d runs", p.FailedExecutions, p.TotalExecutions)
	if p.Concern == finding.Rising {
		text += fmt.Sprintf(", up from %d of %d: %s", p.Rise.BeforeFailureCount, p.Rise.BeforeTotalCount, plainLine(p.Rise.Detail, 120))
	}
	return text
}

// caveat marks counts that do not rest on real verdicts alone.
func caveat(p *proposal.Proposal) string {
	switch {
	case p.Judged && p.Concern != finding.Suspected:
		return " (with a judge's verdicts)"
	case p.Inferred:
		return " (inferred)"
	}
	return ""
}

func links(pageURL, proposalID, pullRequest string) string {
	return strings.TrimRight("\n  "+pageURL+"/proposals/"+proposalID+" "+inert.Line(pullRequest), " ")
}

func compose(headline string, items []string, pageURL string) Message {
	title := "skillmend: " + headline
	var text strings.Builder
	text.WriteString(title + "\n")
	for i, item := range items {
		if text.Len()+len(item) > maxItemBytes {
			fmt.Fprintf(&text, "\n- and %d more", len(items)-i)
			break
		}
		text.WriteString("\n- " + item)
	}
	return Message{Title: title, Text: text.String() + "\n\nReview page: " + pageURL + "/"}
}

// Chat services make mentions and links of what stands in angle brackets, and of Markdown's brackets.
var brackets = strings.NewReplacer("<", "‹", ">", "›", "](", "] (")

// plainLine turns untrusted text into one redacted line without mentions or links.
func plainLine(s string, limit int) string {
	return brackets.Replace(inert.Commit(redact.Cut(s, limit)))
}
