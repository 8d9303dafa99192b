package improve

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"

	"github.com/skillmend/skillmend/pipeline/llm"
	"github.com/skillmend/skillmend/pipeline/proposal"
	"github.com/skillmend/skillmend/pipeline/redact"
	"github.com/skillmend/skillmend/skills/guard"
	"github.com/skillmend/skillmend/stages/improve/internal/ask"
	"github.com/skillmend/skillmend/stages/improve/internal/rules"
)

// decider is who the record names for this stage's decisions.
const decider = "skillmend"

// mend tries to give a candidate a draft, and tells whether it now has one, which takes one of the scope's places.
func (n *night) mend(ctx context.Context, c *candidate) bool {
	if n.Model == nil {
		return n.mendByRules(ctx, c)
	}
	n.run.Log.Infof("asking %s about %s", n.Model.Name(), label(c.rate))
	question := ask.Question{
		Skill: c.skill, Evidence: *c.evidence, TurnedDown: c.history.turnedDown(), Limits: n.run.Config.Verify.Guards, Prompts: n.Skills,
		Check: func(answer ask.Answer) error {
			_, err := n.draft(c, answer)
			return err
		},
	}
	answer, err := question.Ask(ctx, n.Model)
	if err != nil {
		if !errors.Is(err, llm.ErrBudget) && !errors.Is(err, llm.ErrTooLong) {
			n.modelFaults++
		}
		n.fail(ctx, c.rate, err)
		return false
	}
	n.modelFaults = 0
	p, _ := n.draft(c, answer)
	switch {
	case answer.Objection != nil:
		if refused := n.refuse(ctx, c, p, answer.Objection.Error()); refused != nil {
			n.run.Summary.Track(refused)
		}
	case answer.Empty():
		// The record rests the skill, so that the same question is not paid for every night.
		reason := "the model sees no edit that would help: " + cmp.Or(answer.Diagnosis, answer.Summary, "it gave no reason")
		if n.refuse(ctx, c, p, reason) != nil {
			n.skip(c.rate, reason)
		}
	default:
		return n.submit(ctx, c, p)
	}
	return false
}

func (n *night) mendByRules(ctx context.Context, c *candidate) bool {
	var turnedDown []proposal.Edit
	for _, p := range c.history.barred() {
		turnedDown = append(turnedDown, p.Edits...)
	}
	edit, summary, err := rules.Edit(c.skill.Instructions, *c.evidence, turnedDown, guard.MaxGrowth(c.skill, n.run.Config.Verify.Guards))
	if err != nil {
		n.skip(c.rate, err.Error())
		return false
	}
	p, err := n.draft(c, ask.Answer{Summary: summary, Edits: []proposal.Edit{edit}})
	if err != nil {
		n.skip(c.rate, err.Error())
		return false
	}
	return n.submit(ctx, c, p)
}

// draft turns an answer into a proposal, and says what is wrong with it. Where the edits do not apply, it proposes the original.
func (n *night) draft(c *candidate, answer ask.Answer) (*proposal.Proposal, error) {
	p := &proposal.Proposal{
		ContextID: c.rate.ContextID, SkillName: c.skill.Name, SkillFileName: c.skill.FileName, FromOverlay: c.skill.Overlay,
		OriginalContent: c.skill.Content, ProposedContent: c.skill.Content, Edits: answer.Edits, MaxTurns: answer.MaxTurns,
		Diagnosis: answer.Diagnosis, ChangeSummary: answer.Summary, Author: proposal.RulesAuthor, CreatedAt: n.run.AsOf,
		Evidence: record(*c.evidence),
	}
	if n.Model != nil {
		p.Author = n.Model.Name()
	}
	if global, found := n.Skills.Find(c.skill.Name); found {
		path, err := filepath.Rel(n.run.Config.Dir, global.Path)
		if err != nil {
			return p, err
		}
		p.SkillPath = filepath.ToSlash(path)
	}
	edited, err := c.skill.Apply(p.Edits, p.MaxTurns)
	if err != nil {
		return p, err
	}
	p.ProposedContent = edited.Content
	return p, cmp.Or(guard.Check(c.skill, edited, len(p.Edits), n.run.Config.Verify.Guards), c.history.repeats(p))
}

// refuse records p as refused, with its edits redacted, since a secret in them may be why. It returns nil on failure.
func (n *night) refuse(ctx context.Context, c *candidate, p *proposal.Proposal, reason string) *proposal.Proposal {
	for i, edit := range p.Edits {
		p.Edits[i] = proposal.Edit{Old: redact.Text(edit.Old), New: redact.Text(edit.New)}
	}
	p.ProposedContent = p.OriginalContent
	if edited, err := c.skill.Apply(p.Edits, p.MaxTurns); err == nil && len(redact.Find(edited.Instructions)) <= len(redact.Find(c.skill.Instructions)) {
		p.ProposedContent = edited.Content
	}
	p.Decisions = []proposal.Decision{{Status: proposal.Refused, By: decider, At: n.run.AsOf, Reason: redact.Text(reason)}}
	return n.create(ctx, c, p, proposal.Refused)
}

// create saves p. It skips the skill and returns nil where that fails, or where a replayed night finds p settled otherwise.
func (n *night) create(ctx context.Context, c *candidate, p *proposal.Proposal, want proposal.Status) *proposal.Proposal {
	saved, err := n.Store.Create(*p)
	switch {
	case err != nil:
		n.fail(ctx, c.rate, err)
	case saved.Status != want:
		n.skip(c.rate, fmt.Sprintf("the same edit was already %s, as proposal %s", saved.Status, saved.ID))
	default:
		return saved
	}
	return nil
}

// submit saves a draft, has it verified, and lets it supersede older ones. It tells whether a draft stands.
func (n *night) submit(ctx context.Context, c *candidate, p *proposal.Proposal) bool {
	older := c.history.with(proposal.Draft)
	for _, waiting := range older {
		if waiting.OriginalContent == p.OriginalContent && waiting.Author == p.Author && sameEdit(waiting, p) {
			if waiting = n.verify(ctx, c, waiting); waiting.Status == proposal.Draft {
				n.skip(c.rate, fmt.Sprintf("draft %s already holds this edit", waiting.ID))
			}
			return waiting.Status == proposal.Draft
		}
	}
	if p = n.create(ctx, c, p, proposal.Draft); p == nil {
		return false
	}
	n.run.Summary.Track(p)
	if p = n.verify(ctx, c, p); p.Status != proposal.Draft {
		return false
	}
	for _, waiting := range older {
		decision := proposal.Decision{Status: proposal.Superseded, By: decider, At: n.run.AsOf, Reason: "replaced by " + p.ID}
		// A person may have settled it in the meantime.
		if _, err := n.Store.Decide(waiting.ID, decision); err != nil && !errors.Is(err, proposal.ErrTransition) {
			n.faults = append(n.faults, err)
		}
	}
	return true
}

// verify returns the draft as it stands afterwards. One that could not be verified waits for the next run.
func (n *night) verify(ctx context.Context, c *candidate, p *proposal.Proposal) *proposal.Proposal {
	if n.Verify == nil || p.Verification != nil {
		return p
	}
	settled, err := n.Verify(ctx, p)
	if err != nil {
		n.faults = append(n.faults, fmt.Errorf("%s: %w", label(c.rate), err))
		return p
	}
	return settled
}
