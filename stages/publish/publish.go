package publish

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/skillmend/skillmend/pipeline/proposal"
	"github.com/skillmend/skillmend/pipeline/runner"
)

// Kinds of runner.Event, beside the statuses.
const (
	heldBack       = "held_back"
	revertProposed = "revert_proposed"
	revertDeclined = "revert_declined"
	staleOverlay   = "stale_overlay"
	overlayRemoved = "overlay_removed"
)

// holdError is a temporary conflict, such as too many open pull requests.
type holdError struct{ *proposal.ConflictError }

func (e holdError) Unwrap() error { return e.ConflictError }

func hold(format string, args ...any) error {
	return holdError{&proposal.ConflictError{Reason: fmt.Sprintf(format, args...)}}
}

// Publish delivers the verified drafts, those with the most failures first. One that fails stays a draft and stops no other.
func (pub *Publisher) Publish(ctx context.Context, run *runner.Run) error {
	if run.DryRun {
		return nil
	}
	j := pub.start(run, systemActor)
	all, err := j.store.List()
	if err != nil {
		return err
	}
	slices.SortStableFunc(all, func(a, b *proposal.Proposal) int { return cmp.Compare(b.FailedExecutions, a.FailedExecutions) })
	var failures []error
	for _, p := range all {
		switch {
		case p.Status != proposal.Draft || !j.inScope(p):
		case p.Verification == nil:
			j.addEvent(heldBack, p, "", "was held back: it has not passed `skillmend verify`")
		case p.ContextID != "" && p.Author == proposal.RulesAuthor && !p.Proven():
			j.addEvent(heldBack, p, "", "was held back: unless replay proves them, the built-in editor's edits reach an overlay only by `skillmend proposals apply %s`", p.ID)
		case p.ContextID != "" && p.Judged:
			j.addEvent(heldBack, p, "", "was held back: an edit that rests on a judge's verdicts reaches an overlay only by `skillmend proposals apply %s`", p.ID)
		case p.ExamplesLeaveContext:
			j.addEvent(heldBack, p, "", "was held back: its worked examples are users' words, which leave their context only by `skillmend proposals apply %s`", p.ID)
		default:
			failures = append(failures, wrapWithProposal(p, j.publish(ctx, p)))
		}
	}
	return errors.Join(failures...)
}

func (j *job) publish(ctx context.Context, p *proposal.Proposal) error {
	due, err := j.recheckDraft(ctx, p)
	if due {
		err = j.apply(ctx, p, "")
	}
	if held, ok := errors.AsType[holdError](err); ok {
		j.addEvent(heldBack, p, "", "was held back: %s", held.Reason)
		return nil
	}
	if conflict, ok := errors.AsType[*proposal.ConflictError](err); ok {
		_, err = j.store.Decide(p.ID, j.decision(proposal.Refused, conflict.Reason))
	}
	// A person may have settled the draft meanwhile.
	if err != nil && !errors.Is(err, proposal.ErrTransition) {
		return err
	}
	if p, err = j.store.Get(p.ID); err != nil {
		return err
	}
	if due {
		j.run.Summary.Track(p)
	} else {
		j.addEvent(string(p.Status), p, "", "was %s, since %s", p.Status, p.Reason)
	}
	return nil
}

// apply delivers a draft: to its context's overlay, or by git in the global scope.
func (j *job) apply(ctx context.Context, p *proposal.Proposal, reason string) error {
	if p.ContextID != "" {
		return j.applyOverlay(ctx, p.ID, reason)
	}
	return j.deliver(ctx, &offer{kind: mend, p: p, reason: reason})
}
