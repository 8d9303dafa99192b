package policy

import (
	"context"
	"errors"
	"fmt"

	"github.com/skillmend/skillmend/pipeline/finding"
	"github.com/skillmend/skillmend/pipeline/llm"
	"github.com/skillmend/skillmend/pipeline/proposal"
	"github.com/skillmend/skillmend/pipeline/redact"
	"github.com/skillmend/skillmend/pipeline/runner"
)

// systemActor is the name recorded for automatic decisions.
const systemActor = "skillmend"

// draft asks the editor, and tells whether one of its candidates was accepted as a draft.
func (p *pass) draft(ctx context.Context, due *dueSkill) bool {
	candidates, ok := p.candidates(ctx, due)
	for _, c := range candidates {
		c.Proposal.Replay = due.unsearched
	}
	return ok && p.submitFirstAccepted(ctx, due, candidates)
}

// candidates skips the skill where the editor abstains or fails.
func (p *pass) candidates(ctx context.Context, due *dueSkill) (_ []Candidate, ok bool) {
	candidates, err := p.Editor.Candidates(ctx, due.Target)
	if abstention, ok := errors.AsType[Abstention](err); ok {
		p.skip(due.rate, abstention.Reason)
		return nil, false
	} else if err != nil {
		if !errors.Is(err, llm.ErrBudget) && !errors.Is(err, llm.ErrTooLong) {
			p.editorFailures++
		}
		p.fail(ctx, due.rate, err)
		return nil, false
	}
	p.editorFailures = 0
	return candidates, true
}

// submitFirstAccepted tries candidates in order until one is accepted as a draft, and tells whether one was.
func (p *pass) submitFirstAccepted(ctx context.Context, due *dueSkill, candidates []Candidate) bool {
	for _, c := range candidates {
		if c.Objection != "" {
			p.refuse(ctx, due, c)
		} else if p.submit(ctx, due, c.Proposal) {
			return true
		}
	}
	return false
}

// refuse records a candidate as refused.
// That starts the wait of improve.rest_days, so the model is not asked about the same skill every night.
// The edits are redacted, since a secret in them may be the objection.
func (p *pass) refuse(ctx context.Context, due *dueSkill, c Candidate) {
	refused := c.Proposal
	for i, edit := range refused.Edits {
		refused.Edits[i] = proposal.Edit{Old: redact.Text(edit.Old), New: redact.Text(edit.New)}
	}
	refused.ProposedContent = refused.OriginalContent
	edited, err := due.Skill.Apply(refused.Edits, refused.MaxTurns)
	if err == nil && len(redact.Find(edited.Instructions)) <= len(redact.Find(due.Skill.Instructions)) {
		refused.ProposedContent = edited.Content
	}
	refused.Decisions = []proposal.Decision{{Status: proposal.Refused, By: systemActor, At: p.run.AsOf, Reason: redact.Text(c.Objection), Verification: c.checked}}
	switch saved := p.save(ctx, due, refused, proposal.Refused); {
	case saved == nil:
	case c.NoEdit:
		p.skip(due.rate, c.Objection)
	default:
		p.run.Summary.Track(saved)
	}
}

// save skips the skill and returns nil where saving fails, or where a repeated run finds the proposal with another status.
func (p *pass) save(ctx context.Context, due *dueSkill, unsaved *proposal.Proposal, want proposal.Status) *proposal.Proposal {
	saved, err := p.Store.Create(*unsaved)
	switch {
	case err != nil:
		p.fail(ctx, due.rate, err)
	case saved.Status != want:
		p.skip(due.rate, fmt.Sprintf("the same edit was already %s, as proposal %s", saved.Status, saved.ID))
	default:
		return saved
	}
	return nil
}

// submit saves a draft, has it verified, and lets it supersede older ones.
// It tells whether the skill now has a draft with this edit.
func (p *pass) submit(ctx context.Context, due *dueSkill, draft *proposal.Proposal) bool {
	older := due.History.with(proposal.Draft)
	for _, waiting := range older {
		if waiting.OriginalContent == draft.OriginalContent && waiting.Author == draft.Author && sameEdit(waiting, draft) && !outdated(waiting, draft, due.Rise) {
			if waiting = p.verify(ctx, due, waiting); waiting.Status == proposal.Draft {
				p.skip(due.rate, fmt.Sprintf("draft %s already holds this edit", waiting.ID))
			}
			return waiting.Status == proposal.Draft
		}
	}
	if draft = p.save(ctx, due, draft, proposal.Draft); draft == nil {
		return false
	}
	p.run.Summary.Track(draft)
	if draft = p.verify(ctx, due, draft); draft.Status != proposal.Draft {
		return false
	}
	for _, waiting := range older {
		decision := proposal.Decision{Status: proposal.Superseded, By: systemActor, At: p.run.AsOf, Reason: "replaced by " + draft.ID}
		// A person may have decided on it in the meantime.
		if _, err := p.Store.Decide(waiting.ID, decision); err != nil && !errors.Is(err, proposal.ErrTransition) {
			p.errs = append(p.errs, err)
		}
	}
	return true
}

// outdated tells whether an earlier run's draft would be measured wrongly: by another concern's rate, or against the days before a rise.
// One that lacks a proof which the new draft has is outdated too.
func outdated(waiting, draft *proposal.Proposal, rise finding.Concern) bool {
	missedRise := waiting.Rise.SinceAt.IsZero() && waiting.WindowStart.Before(rise.SinceAt)
	otherMeasure := waiting.FrictionTool != draft.FrictionTool || waiting.FrictionPattern != draft.FrictionPattern
	return waiting.CreatedAt.Before(draft.CreatedAt) && (missedRise || otherMeasure || draft.Proven() && !waiting.Proven())
}

// verify returns the draft as it stands afterwards. One that could not be verified waits for the next run.
func (p *pass) verify(ctx context.Context, due *dueSkill, draft *proposal.Proposal) *proposal.Proposal {
	if p.Verify == nil || draft.Verification != nil {
		return draft
	}
	verified, err := p.Verify(ctx, draft)
	if err != nil {
		p.errs = append(p.errs, fmt.Errorf("%s: %w", Label(due.rate), err))
		return draft
	}
	return verified
}

// Score is what the verify stage found out about one edit.
type Score struct {
	// Verification is what was checked. It is nil where a guard objects.
	Verification *proposal.Verification
	// Objection says where the edit breaks a guard or does worse than the old text. It is empty where it does neither.
	Objection string
}

// RecordScore marks a draft as fit to deliver, or refuses it where the score has an objection.
func RecordScore(store *proposal.Store, run *runner.Run, id string, score Score) (*proposal.Proposal, error) {
	decision := proposal.Decision{By: systemActor, At: run.AsOf, Verification: score.Verification}
	if score.Objection != "" {
		decision.Status, decision.Reason = proposal.Refused, redact.Text(score.Objection)
	}
	decided, err := store.Decide(id, decision)
	if err != nil {
		return nil, err
	}
	run.Summary.Track(decided)
	return decided, nil
}
