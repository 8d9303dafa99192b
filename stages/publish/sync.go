package publish

import (
	"context"
	"errors"
	"time"

	"github.com/skillmend/skillmend/pipeline/proposal"
	"github.com/skillmend/skillmend/pipeline/runner"
)

// Sync brings the proposals' records up to date: it quarantines damaged records, finishes what a crash interrupted, records what
// people did with each offer, merged edit and overlay, and recovers from the forge the proposals that the data directory lacks.
func (pub *Publisher) Sync(ctx context.Context, run *runner.Run) error {
	ctx, cancel := pub.withTimeout(ctx)
	defer cancel()
	j := pub.start(run, systemActor)
	err := j.locked(ctx, gitLock, func() error {
		if err := j.quarantineDamaged(); err != nil {
			return err
		}
		if err := j.withOverlays(ctx, func() error { return nil }); err != nil {
			return err
		}
		var err error
		if pub.Config.Publish.Repo != "" {
			if err = j.followForge(ctx); err == nil {
				err = j.fetchBases(ctx)
			}
		}
		// A night with nothing to deliver needs no token, and a delivery reports a missing one itself.
		if errors.Is(err, errNoToken) {
			pub.Log.Warnf("the forge was not asked for news: %v", err)
			err = nil
		}
		return errors.Join(err, j.followLocal(ctx), j.followMerged(ctx))
	})
	return errors.Join(err, j.checkOverlays(ctx), j.reportUntracked())
}

// answer is what people did with an offer.
type answer struct {
	taken bool
	by    string
	// at may be zero where it is not known.
	at     time.Time
	reason string
	url    string
	// base and commit say where a local branch was merged.
	base, commit string
	// old tells that the answer was recovered from the forge's history, and is not reported.
	old bool
}

// waiting returns where the proposal has an offer that awaits an answer, if it has one.
func waiting(p *proposal.Proposal) (at place, found bool) {
	switch r := p.Revert; {
	case p.Status == proposal.Proposed || p.Status == proposal.Promoted:
		return place{branch: p.Branch, url: p.PRURL, patch: p.Patch, number: p.PRNumber}, true
	case p.Status == proposal.Merged && r != nil && r.Open:
		return place{branch: r.Branch, url: r.PRURL, patch: r.Patch, number: r.PRNumber}, true
	}
	return place{}, false
}

// clamp keeps a time between the proposal's last decision and the run's clock, so that nights can be replayed.
func (j *job) clamp(t time.Time, p *proposal.Proposal) time.Time {
	if t.IsZero() || t.After(j.run.AsOf) {
		t = j.run.AsOf
	}
	if last := len(p.Decisions) - 1; last >= 0 && t.Before(p.Decisions[last].At) {
		return p.Decisions[last].At
	}
	return t
}

// record notes the answer to the offer that p has waiting.
func (j *job) record(ctx context.Context, p *proposal.Proposal, a answer) (err error) {
	d := proposal.Decision{By: a.by, At: j.clamp(a.at, p), Reason: a.reason, Base: a.base, Commit: a.commit}
	var news string
	switch {
	case p.Status == proposal.Merged:
		answered := *p.Revert
		answered.Open = false
		d.Revert, news = &answered, "stays, since its revert was turned down"
		if a.taken {
			d.Status, d.Reason, news = proposal.Reverted, revertReason(p), "was reverted"
		}
	case a.taken:
		d.Status, news = proposal.Merged, "was merged"
	case p.Status == proposal.Promoted:
		d.Status, news = proposal.Applied, "stays in its overlay, since its promotion was turned down"
	default:
		d.Status, news = proposal.Declined, "was declined"
	}
	switch {
	case p.Status != proposal.Promoted || !a.taken:
		_, err = j.store.Decide(p.ID, d)
	case j.run.DryRun:
		// The merge is recorded together with the removal of the overlay, which a dry run must not touch.
		return nil
	default:
		err = j.retireOverlay(ctx, p.ID, d)
	}
	if err == nil && !a.old {
		kind := string(d.Status)
		if d.Status == "" {
			kind = revertDeclined
		}
		j.addEvent(kind, p, a.url, "%s", news)
	}
	return err
}

// revertReason is why the revert was offered, which the next prompt should know.
func revertReason(p *proposal.Proposal) string {
	reason := "its revert was merged"
	for _, d := range p.Decisions {
		if d.Revert != nil && d.Revert.Open && d.Reason != "" {
			reason = d.Reason
		}
	}
	return reason
}
