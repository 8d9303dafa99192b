package publish

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/skillmend/skillmend/pipeline/finding"
	"github.com/skillmend/skillmend/pipeline/proposal"
	"github.com/skillmend/skillmend/pipeline/runner"
)

// promotionWithdrawn is the reason when a promotion is closed so that its overlay can be reverted.
const promotionWithdrawn = "its promotion was withdrawn"

// Settle acts on the verdicts of the last analysis: it undoes the edits that regressed, then promotes the overlays that improved.
// It makes each offer once, so one that people turned down does not come back.
func (pub *Publisher) Settle(ctx context.Context, run *runner.Run) error {
	j := pub.start(run, systemActor)
	all, err := j.store.List()
	live := slices.DeleteFunc(all, func(p *proposal.Proposal) bool {
		// A promotion may be merged after its overlay has ended.
		return p.LiveAt == nil || p.EndedAt != nil && p.Status != proposal.Merged || !j.inScope(p)
	})
	if err != nil || len(live) == 0 || run.DryRun {
		return err
	}
	impacts, err := pub.Impacts(ctx)
	if err != nil {
		return err
	}
	var failures []error
	for _, verdict := range []finding.Verdict{finding.Regressed, finding.Improved} {
		for _, p := range slices.Backward(live) {
			i := slices.IndexFunc(impacts, func(i finding.Impact) bool { return i.ID == p.ID && i.Verdict == verdict })
			if i < 0 {
				continue
			}
			err := j.settle(ctx, p, &impacts[i])
			if conflict, ok := errors.AsType[*proposal.ConflictError](err); ok {
				j.addEvent(heldBack, p, "", "has %s, but was held back: %s", verdict, conflict.Reason)
			} else if !errors.Is(err, proposal.ErrTransition) {
				failures = append(failures, wrapWithProposal(p, err))
			}
		}
	}
	return errors.Join(failures...)
}

func (j *job) settle(ctx context.Context, p *proposal.Proposal, impact *finding.Impact) (err error) {
	settings, regressed := j.Config.Impact, impact.Verdict == finding.Regressed
	o := &offer{p: p, impact: impact, reason: fmt.Sprintf("it %s: %s", impact.Verdict, impactCounts(impact))}
	switch {
	case regressed && p.Status == proposal.Applied && settings.RevertOverlays:
		err = j.revertOverlay(ctx, p.ID, o.reason)
	case regressed && p.Status == proposal.Promoted && settings.RevertOverlays:
		// The promotion is closed even where a person's change keeps the overlay from being reverted.
		if err = j.withdraw(ctx, p, j.decision(proposal.Applied, promotionWithdrawn)); err == nil {
			err = j.revertOverlay(ctx, p.ID, o.reason)
		}
	case regressed && p.Status == proposal.Merged && settings.RevertMerges && p.Revert == nil:
		o.kind = revert
		err = j.deliver(ctx, o)
	case !regressed && p.Status == proposal.Applied && settings.Promote && j.Config.Publish.Repo != "" && !p.Was(proposal.Promoted):
		o.kind = promote
		err = j.promoteOverlay(ctx, o)
	default:
		return nil
	}
	if err != nil {
		return err
	}
	if p, err = j.store.Get(p.ID); err != nil {
		return err
	}
	switch p.Status {
	case proposal.Merged:
		j.addEvent(revertProposed, p, p.Revert.PRURL, "has a revert waiting in %s, since %s", revertPlace(p.Revert), o.reason)
	case proposal.Promoted:
		j.addEvent(string(p.Status), p, p.PRURL, "was promoted, since %s", p.Reason)
	default:
		j.addEvent(string(p.Status), p, "", "was %s, since %s", p.Status, p.Reason)
	}
	return nil
}

func revertPlace(r *proposal.Revert) string {
	return cmp.Or(r.PRURL, r.Branch, r.Patch)
}
