package publish

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"

	"github.com/skillmend/skillmend/pipeline/proposal"
)

// withdraw closes any pull request that p has waiting, and records d. It fails where the offer turns out to be merged already.
func (j *job) withdraw(ctx context.Context, p *proposal.Proposal, d proposal.Decision) error {
	record := func() error {
		_, err := j.store.Decide(p.ID, d)
		return err
	}
	at, offered := waiting(p)
	if !offered {
		return record()
	}
	if at.number != 0 && j.Config.Publish.Repo == "" {
		return fmt.Errorf("%s cannot be closed without publish.repo", p.PRURL)
	}
	return j.locked(ctx, gitLock, func() error {
		if at.number == 0 {
			a, err := j.localAnswer(ctx, p, at, false)
			if err == nil && a != nil && a.taken {
				err = j.record(ctx, p, *a)
			}
			if err != nil && !errors.Is(err, fs.ErrNotExist) {
				return err
			}
			return record()
		}
		if err := j.followForge(ctx); err != nil {
			return err
		}
		now, err := j.store.Get(p.ID)
		if err != nil || now.Status == d.Status {
			return err
		}
		if now.Status == p.Status {
			if err := j.client.Close(ctx, p.PRNumber); err != nil {
				return err
			}
			delete(j.open, p.PRURL)
		}
		return record()
	})
}

// revertPromoted withdraws the promotion and then reverts the overlay. Where the revert cannot be made, the promotion stays open.
func (j *job) revertPromoted(ctx context.Context, p *proposal.Proposal, reason string) error {
	if p.EndedAt == nil {
		if err := j.onOverlay(ctx, p.ID, proposal.Promoted, "reverted", j.checkRevertible); err != nil {
			return err
		}
	}
	if err := j.withdraw(ctx, p, j.decision(proposal.Applied, promotionWithdrawn)); err != nil {
		return err
	}
	return j.revertOverlay(ctx, p.ID, reason)
}

func wasOffered(p *proposal.Proposal) bool {
	return p.Was(proposal.Proposed) || p.Was(proposal.Promoted)
}

// withdrawn tells whether p had an offer that ended without a merge. Its branch, patch or pull request can still be merged.
func withdrawn(p *proposal.Proposal) bool {
	return wasOffered(p) && !p.Was(proposal.Merged) && slices.Contains([]proposal.Status{proposal.Declined, proposal.Applied, proposal.Reverted}, p.Status)
}

// followWithdrawn records the merge of a local branch or a patch that had been turned down.
func (j *job) followWithdrawn(ctx context.Context, p *proposal.Proposal, all []*proposal.Proposal) error {
	laterOffer := slices.ContainsFunc(all, func(other *proposal.Proposal) bool {
		return other.ID != p.ID && other.SkillName == p.SkillName && wasOffered(other) && !offeredAt(other).Before(offeredAt(p))
	})
	at := place{branch: p.Branch, patch: p.Patch}
	a, err := j.localAnswer(ctx, p, at, laterOffer)
	if err != nil || a == nil || !a.taken {
		return err
	}
	const reason = "it was merged after it had been turned down"
	if p.Status == proposal.Applied {
		d := proposal.Decision{By: systemActor, At: j.clamp(a.at, p), Reason: reason}
		if p, err = j.store.Decide(p.ID, promote.decision(d, at)); err != nil {
			return err
		}
	}
	a.reason = reason
	return j.record(ctx, p, *a)
}
