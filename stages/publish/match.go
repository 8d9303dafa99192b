package publish

import (
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff/lcs"

	"github.com/skillmend/skillmend/pipeline/proposal"
	"github.com/skillmend/skillmend/skills"
	"github.com/skillmend/skillmend/stages/publish/internal/wording"
)

// matcher looks for a proposal's edit in texts of its skill, and allows for rewording. A text's file name gives its format.
type matcher struct {
	p        *proposal.Proposal
	original *skills.Skill
	wording  wording.Edit
	// byCommit keeps findArrival from recognising a merge by the edit's words alone.
	byCommit bool
}

func newMatcher(p *proposal.Proposal, name string) matcher {
	original := parseOrEmpty(name, p.OriginalContent)
	return matcher{p: p, original: original, wording: wording.New(p.Edits, original.Instructions, parseOrEmpty(name, p.ProposedContent).Instructions)}
}

// in tells whether a text holds the edit.
func (m matcher) in(name, text string) bool {
	switch skill := parseOrEmpty(name, text); {
	case text == "" || text == m.p.OriginalContent:
		return false
	case holds(m.p, name, text):
		return true
	case m.onlyTurns():
		return skill.MaxTurns > 0 && (skill.MaxTurns-m.original.MaxTurns)*(*m.p.MaxTurns-m.original.MaxTurns) > 0
	default:
		return m.wording.In(skill.Instructions)
	}
}

// goneFrom tells that a text surely lacks the edit. A text that does not load tells nothing.
// An edit that its words do not show, such as a reordering, is gone only where the old text is back.
func (m matcher) goneFrom(name, text string) bool {
	if text == "" || text == m.p.OriginalContent {
		return true
	}
	skill, err := skills.Parse(name, text)
	if err != nil || m.in(name, text) {
		return false
	}
	return m.onlyTurns() || !m.wording.Empty() || m.p.OriginalContent != "" && skill.Instructions == m.original.Instructions
}

func (m matcher) onlyTurns() bool { return len(m.p.Edits) == 0 && m.p.MaxTurns != nil }

// endStatus says how the edit ended with the change from one text to the next.
// It is superseded where new lines took the place of its own, and else reverted.
func (m matcher) endStatus(name, from, to string) proposal.Status {
	old := map[string]bool{"": true}
	for line := range strings.Lines(m.original.Instructions) {
		old[strings.TrimSpace(line)] = true
	}
	hasNewLine := func(text string) bool {
		return slices.ContainsFunc(strings.Split(text, "\n"), func(line string) bool { return !old[strings.TrimSpace(line)] })
	}
	if slices.ContainsFunc(between(name, from, to).Edits, func(e proposal.Edit) bool { return hasNewLine(e.Old) && hasNewLine(e.New) }) {
		return proposal.Superseded
	}
	return proposal.Reverted
}

// between returns the change from one text of a skill to another, in the form of a proposal.
func between(name, before, after string) *proposal.Proposal {
	from, to := parseOrEmpty(name, before), parseOrEmpty(name, after)
	p := &proposal.Proposal{OriginalContent: before, ProposedContent: after}
	if to.MaxTurns != from.MaxTurns {
		p.MaxTurns = &to.MaxTurns
	}
	a, b := slices.Collect(strings.Lines(from.Instructions+"\n")), slices.Collect(strings.Lines(to.Instructions+"\n"))
	for _, d := range lcs.DiffLines(a, b) {
		p.Edits = append(p.Edits, proposal.Edit{Old: strings.Join(a[d.Start:d.End], ""), New: strings.Join(b[d.ReplStart:d.ReplEnd], "")})
	}
	return p
}

func parseOrEmpty(name, text string) *skills.Skill {
	if skill, err := skills.Parse(name, text); err == nil {
		return skill
	}
	return &skills.Skill{}
}
