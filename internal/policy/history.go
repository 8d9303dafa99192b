package policy

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/skillmend/skillmend/pipeline/config"
	"github.com/skillmend/skillmend/pipeline/proposal"
)

// History is what became of the proposals for one skill in one scope.
type History struct {
	// own are the scope's, newest first.
	own []*proposal.Proposal
	// promotions are edits that contexts offered to the global skill.
	// They can delay its next proposal, but are never shown to its editor.
	promotions []*proposal.Proposal
	// reverts are the global skill's edits whose revert is open. A new overlay would copy them, and keep them after that revert.
	reverts []*proposal.Proposal
}

type historyKey struct{ contextID, skillName string }

type histories map[historyKey]History

func newHistories(newestFirst []*proposal.Proposal) histories {
	r := histories{}
	for _, p := range newestFirst {
		key := historyKey{p.ContextID, p.SkillName}
		r[key] = History{own: append(r[key].own, p), promotions: r[key].promotions}
		if key.contextID != "" && (p.Status == proposal.Promoted || p.Was(proposal.Merged)) {
			key.contextID = ""
			r[key] = History{own: r[key].own, promotions: append(r[key].promotions, p)}
		}
	}
	return r
}

func (r histories) of(contextID, skillName string) History {
	h, global := r[historyKey{contextID, skillName}], r[historyKey{"", skillName}]
	h.reverts = slices.DeleteFunc(slices.Concat(global.own, global.promotions), func(p *proposal.Proposal) bool {
		return p.Status != proposal.Merged || p.Revert == nil || !p.Revert.Open
	})
	return h
}

// wait says why the skill gets no new proposal yet, or nothing.
func (h History) wait(cfg *config.Config, now time.Time) string {
	if len(h.reverts) > 0 {
		p := h.reverts[0]
		return fmt.Sprintf("the revert of proposal %s is open: %s", p.ID, cmp.Or(p.Revert.PRURL, p.Revert.Branch, p.Revert.Patch))
	}
	for _, p := range slices.Concat(h.own, h.promotions) {
		days, why := 0, ""
		switch p.Status {
		case proposal.Proposed, proposal.Promoted:
			return fmt.Sprintf("proposal %s is open: %s", p.ID, cmp.Or(p.PRURL, p.Branch, p.Patch))
		case proposal.Applied, proposal.Merged:
			days, why = cfg.Impact.Days, "proposal %s is %s and being measured until %s"
		case proposal.Declined, proposal.Reverted:
			days, why = cfg.Improve.CooldownDays, "proposal %s was %s: in cooldown until %s"
		case proposal.Refused:
			days, why = cfg.Improve.RestDays, "proposal %s was %s: resting until %s"
		default:
			continue
		}
		if until := h.since(p).AddDate(0, 0, days); days > 0 && now.Before(until) {
			return fmt.Sprintf(why, p.ID, p.Status, until.Format(time.DateOnly))
		}
	}
	return ""
}

// waitForExamples names a proven draft of this text that waits for a person, or nothing. Another search would only pay to replace it.
func (h History) waitForExamples(content string) string {
	for _, p := range h.with(proposal.Draft) {
		if p.ExamplesLeaveContext && p.Verification != nil && p.OriginalContent == content {
			return fmt.Sprintf("draft %s is proven, and waits for you to apply or decline it", p.ID)
		}
	}
	return ""
}

// since is the start of the wait after p. In its own scope, an edit is measured from when it first went live, whatever became of its promotion.
func (h History) since(p *proposal.Proposal) time.Time {
	if (p.Status == proposal.Applied || p.Status == proposal.Merged) && slices.Contains(h.own, p) {
		return p.LiveAt.UTC()
	}
	return p.ReviewedAt.UTC()
}

// pendingProposalID returns the id of a proposal that waits for a person or is being measured, or nothing.
func (h History) pendingProposalID(cfg *config.Config, now time.Time) string {
	if len(h.reverts) > 0 {
		return h.reverts[0].ID
	}
	for _, p := range slices.Concat(h.own, h.promotions) {
		live := p.Status == proposal.Applied || p.Status == proposal.Merged
		if p.Status == proposal.Draft || p.Status == proposal.Proposed || p.Status == proposal.Promoted ||
			live && now.Before(h.since(p).AddDate(0, 0, cfg.Impact.Days)) {
			return p.ID
		}
	}
	return ""
}

func (h History) with(statuses ...proposal.Status) []*proposal.Proposal {
	return slices.DeleteFunc(slices.Clone(h.own), func(p *proposal.Proposal) bool { return !slices.Contains(statuses, p.Status) })
}

// TurnedDown returns the refused, declined and reverted proposals, newest first.
func (h History) TurnedDown() []*proposal.Proposal {
	return h.with(proposal.Refused, proposal.Declined, proposal.Reverted)
}

// Barred returns the proposals that a person, a measurement or an evaluation has turned down.
// One that a guard refused may be proposed again, since the guard's limit may have changed.
func (h History) Barred() []*proposal.Proposal {
	return slices.DeleteFunc(h.TurnedDown(), func(p *proposal.Proposal) bool { return p.Status == proposal.Refused && p.Verification == nil })
}

// Repeats returns an error if p makes the same edit as one that Barred returns.
func (h History) Repeats(p *proposal.Proposal) error {
	for _, earlier := range h.Barred() {
		if sameEdit(earlier, p) {
			return fmt.Errorf("the same edit was already %s, as proposal %s", earlier.Status, earlier.ID)
		}
	}
	return nil
}

// sameEdit looks at the edits, since a proposal that was recovered from the forge may have no contents.
func sameEdit(a, b *proposal.Proposal) bool {
	return a.ProposedContent != "" && a.ProposedContent == b.ProposedContent || slices.Equal(changedLines(a), changedLines(b))
}

// changedLines is the lines that a proposal adds and removes, whatever their anchor, order, case and spacing.
func changedLines(p *proposal.Proposal) []string {
	lines := func(text string) (found []string) {
		for line := range strings.Lines(strings.ToLower(text)) {
			if words := strings.Fields(line); len(words) > 0 {
				found = append(found, strings.Join(words, " "))
			}
		}
		return found
	}
	var changed []string
	for _, edit := range p.Edits {
		before, after := lines(edit.Old), lines(edit.New)
		count := len(changed)
		for _, line := range slices.Concat(before, after) {
			if was, is := slices.Contains(before, line), slices.Contains(after, line); was != is {
				changed = append(changed, fmt.Sprint(is, line))
			}
		}
		if len(changed) == count {
			changed = append(changed, edit.New) // It only moves lines, or changes their case.
		}
	}
	if len(changed) == 0 && p.MaxTurns != nil {
		return []string{fmt.Sprint(*p.MaxTurns)}
	}
	slices.Sort(changed)
	return changed
}
