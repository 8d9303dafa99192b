package publish

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/skillmend/skillmend/pipeline/finding"
	"github.com/skillmend/skillmend/pipeline/proposal"
	"github.com/skillmend/skillmend/pipeline/redact"
	"github.com/skillmend/skillmend/pipeline/runner"
)

// The four decisions that a person can make record by, the time and the reason, which may be empty, and return the proposal
// as it then stands. They fail with proposal.ErrNotFound, with proposal.ErrTransition in the wrong status, and with
// a *proposal.ConflictError where a person's change or an open pull request is in the way.

// Apply delivers a draft: to its context's overlay, or by git in the global scope.
func (pub *Publisher) Apply(ctx context.Context, id, by, reason string) (*proposal.Proposal, error) {
	return pub.decide(ctx, id, by, reason, func(ctx context.Context, j *job, p *proposal.Proposal, reason string) error {
		switch {
		case p.Status != proposal.Draft:
			return wrongStatus(p, "applied")
		case p.Verification == nil:
			return fmt.Errorf("proposal %s has not passed `skillmend verify`, so applying it is %w", id, proposal.ErrTransition)
		}
		return j.apply(ctx, p, reason)
	})
}

// Decline turns down a draft or a proposed edit, and closes its pull request. Of a promoted edit it turns down the promotion, and the overlay stays.
func (pub *Publisher) Decline(ctx context.Context, id, by, reason string) (*proposal.Proposal, error) {
	return pub.decide(ctx, id, by, reason, func(ctx context.Context, j *job, p *proposal.Proposal, reason string) error {
		if p.Status == proposal.Promoted {
			return j.withdraw(ctx, p, j.decision(proposal.Applied, cmp.Or(reason, "its promotion was declined")))
		}
		if !p.Status.CanBecome(proposal.Declined) {
			return wrongStatus(p, "declined")
		}
		return j.withdraw(ctx, p, j.decision(proposal.Declined, reason))
	})
}

// Revert takes an edit out of its overlay and withdraws its promotion, or offers by git to undo a merged one.
func (pub *Publisher) Revert(ctx context.Context, id, by, reason string) (*proposal.Proposal, error) {
	return pub.decide(ctx, id, by, reason, func(ctx context.Context, j *job, p *proposal.Proposal, reason string) error {
		if p.Status == proposal.Promoted {
			return j.revertPromoted(ctx, p, reason)
		}
		if p.Status != proposal.Merged {
			return j.revertOverlay(ctx, id, reason)
		}
		if p.Revert != nil && p.Revert.Open {
			return hold("its revert is waiting for an answer: %s", revertPlace(p.Revert))
		}
		return j.deliver(ctx, &offer{kind: revert, p: p, reason: reason, impact: pub.Impact(ctx, p)})
	})
}

// Promote offers an applied edit to today's global skill, by git.
func (pub *Publisher) Promote(ctx context.Context, id, by, reason string) (*proposal.Proposal, error) {
	return pub.decide(ctx, id, by, reason, func(ctx context.Context, j *job, p *proposal.Proposal, reason string) error {
		if p.Status != proposal.Applied {
			return wrongStatus(p, "promoted")
		}
		return j.promoteOverlay(ctx, &offer{kind: promote, p: p, reason: reason, impact: pub.Impact(ctx, p)})
	})
}

func (pub *Publisher) decide(ctx context.Context, id, by, reason string, do func(context.Context, *job, *proposal.Proposal, string) error) (*proposal.Proposal, error) {
	ctx, cancel := pub.withTimeout(ctx)
	defer cancel()
	j := pub.start(&runner.Run{AsOf: pub.Now()}, by)
	j.manual = true
	// This first read keeps a wrong id from creating a data directory.
	p, err := j.store.Get(id)
	if err != nil {
		return nil, err
	}
	if err := j.quarantineDamaged(); err != nil {
		return nil, err
	}
	if err := j.withOverlays(ctx, func() (err error) { p, err = j.store.Get(id); return err }); err != nil {
		return nil, err
	}
	if err := do(ctx, j, p, redact.Text(reason)); err != nil {
		return nil, err
	}
	return j.store.Get(id)
}

func (pub *Publisher) withTimeout(ctx context.Context) (context.Context, context.CancelFunc) {
	return context.WithTimeoutCause(ctx, pub.Config.Timeout, fmt.Errorf("the timeout of %s passed", pub.Config.Timeout))
}

func wrongStatus(p *proposal.Proposal, verb string) error {
	return fmt.Errorf("proposal %s is %s, and cannot be %s: %w", p.ID, p.Status, verb, proposal.ErrTransition)
}

// Impact is what the last analysis says of a proposal, or nil. A person can decide without it, so a failure is only a warning.
func (pub *Publisher) Impact(ctx context.Context, p *proposal.Proposal) *finding.Impact {
	if p.LiveAt == nil {
		return nil
	}
	impacts, err := pub.Impacts(ctx)
	if err != nil {
		pub.Log.Warnf("the edit's impact is not known: %v", err)
	}
	if i := slices.IndexFunc(impacts, func(i finding.Impact) bool { return i.ID == p.ID }); i >= 0 {
		return &impacts[i]
	}
	return nil
}
