package ask

import (
	"cmp"
	"fmt"

	"github.com/skillmend/skillmend/internal/prompt"
	"github.com/skillmend/skillmend/pipeline/finding"
	"github.com/skillmend/skillmend/pipeline/proposal"
	"github.com/skillmend/skillmend/stages/improve/internal/rules"
)

// Round holds what differs between the questions of one skill's search.
type Round struct {
	// Fault, unless zero, is the one to work on. Of the failed runs, the prompt then shows only its own.
	Fault finding.Fault
	// Rivals are the candidates that the search already has.
	Rivals []*proposal.Proposal
	// Best, unless nil, is the best candidate so far.
	// Misses are the replays that it failed, which the prompt shows in place of the logged failures.
	Best   *proposal.Proposal
	Misses []finding.RunDetail
}

// failedRuns are those that the prompt shows step by step.
func (q Question) failedRuns() (runs []finding.RunDetail) {
	if q.Best != nil {
		return q.Misses
	}
	for _, run := range q.Evidence.FailedRuns {
		if q.Fault.Has(run) {
			runs = append(runs, run)
		}
	}
	if len(runs) == 0 {
		return q.Evidence.FailedRuns
	}
	return runs
}

// roundText follows the evidence. It is empty for the first question about a skill.
func (q Question) roundText() (text string) {
	if q.Best != nil {
		return "This edit did best in replay:\n- " + q.editLines(q.Best, prompt.MaxText) + "\nThe failed runs above are replays with it in place. " +
			"Write an edit to take its place, which keeps what works and mends those too. It applies to the instructions as they are shown, without that edit.\n\n"
	}
	for _, rival := range q.Rivals {
		text += "- " + q.editLines(rival, 2*maxReason) + "\n"
	}
	if text == "" {
		return ""
	}
	return "These edits will be tried beside yours:\n" + text +
		"Make yours differ from them, by its fault or by its remedy. Taking out or shortening a rule that misleads is a remedy too.\n\n"
}

// editLines shows a proposal's summary, and its edits with up to limit characters of each new text.
// Worked examples are left out, since they are an earlier night's runs, which may now be held out.
func (q Question) editLines(p *proposal.Proposal, limit int) string {
	line := prompt.Quote(cmp.Or(p.ChangeSummary, "no summary"), maxReason)
	if rules.HasExamples(p) {
		return line
	}
	for _, edit := range p.Edits[:min(len(p.Edits), q.Limits.MaxEdits)] {
		line += fmt.Sprintf("\n  old %s, new %s", prompt.Quote(edit.Old, limit/6), prompt.Quote(edit.New, limit))
	}
	return line
}
