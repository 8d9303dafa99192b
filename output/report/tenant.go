package report

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/skillmend/skillmend/internal/gaps"
	"github.com/skillmend/skillmend/output/internal/web"
	"github.com/skillmend/skillmend/pipeline/proposal"
	"github.com/skillmend/skillmend/pipeline/runner"
)

// runOfContext returns a copy of a run's summary with what one context may read. An error may name any context, so errors are only counted.
// Where contexts are not mended apart, the run's skips name no context, but all belong to this one.
func runOfContext(run runner.Summary, contextID string, byContext bool) *runner.Summary {
	run.Events = slices.DeleteFunc(slices.Clone(run.Events), func(e runner.Event) bool { return e.ContextID != contextID })
	run.Skipped = slices.DeleteFunc(slices.Clone(run.Skipped), func(s runner.Skip) bool { return s.ContextID != contextID && (byContext || s.ContextID != "") })
	if run.Failed() {
		run.Errors = []string{"It had " + gaps.Count(len(run.Errors), "error") + ", which its log and the view pipeline_runs show."}
	}
	return &run
}

var (
	// builtInNotes matches the section in which the built-in editor lists failures.
	builtInNotes = regexp.MustCompile(`(?s)<!-- skillmend:begin -->.*<!-- skillmend:end -->`)
	// quotation matches quoted text that is too long to be a common word.
	quotation = regexp.MustCompile(`"[^"]{12,}"`)
)

// addedLines returns the lines that p brought into its skill, as a diff shows them but without their indentation.
func addedLines(p *proposal.Proposal) map[string]bool {
	added := map[string]bool{}
	for line := range strings.Lines(web.Readable(p.ProposedContent)) {
		added[strings.TrimSpace(line)] = true
	}
	for line := range strings.Lines(web.Readable(p.OriginalContent)) {
		delete(added, strings.TrimSpace(line))
	}
	return added
}

// foreignText returns a test for the lines of p's diff that may quote another context: those that an edit of another scope
// brought into the skill, the built-in editor's notes that p's context did not add, and lines that repeat a quotation from either.
func foreignText(p *proposal.Proposal, all []*proposal.Proposal) func(line string) bool {
	own, foreign := map[string]bool{}, map[string]bool{}
	for _, other := range all {
		switch {
		case other.SkillName != p.SkillName:
		case other.ContextID == p.ContextID && p.ContextID != "" && other.Overlay != nil && other.ID != p.ID:
			maps.Copy(own, addedLines(other))
		case other.Was(proposal.Proposed) || other.Was(proposal.Promoted):
			maps.Copy(foreign, addedLines(other))
		}
	}
	original := web.Readable(p.OriginalContent)
	for line := range strings.Lines(builtInNotes.FindString(original)) {
		if line = strings.TrimSpace(line); strings.HasPrefix(line, "- ") {
			foreign[line] = true
		}
	}
	var quotes []string
	maps.DeleteFunc(foreign, func(line string, _ bool) bool { return line == "" || own[line] || !strings.Contains(original, line) })
	for line := range foreign {
		quotes = append(quotes, quotation.FindAllString(line, -1)...)
	}
	return func(line string) bool {
		return foreign[strings.TrimSpace(line)] || slices.ContainsFunc(quotes, func(quote string) bool { return strings.Contains(line, strings.Trim(quote, `"`)) })
	}
}

// hideForeignProposals rewords the skips that wait for a proposal of another scope, since they give its id and its branch or address.
func (l *loader) hideForeignProposals(own []*proposal.Proposal) {
	if l.Run == nil {
		return
	}
	for i, skip := range l.Run.Skipped {
		if skip.ProposalID != "" && !slices.ContainsFunc(own, func(p *proposal.Proposal) bool { return p.ID == skip.ProposalID }) {
			l.Run.Skipped[i].Reason, l.Run.Skipped[i].ProposalID = "a change to the global skill is open or being measured", ""
		}
	}
}
