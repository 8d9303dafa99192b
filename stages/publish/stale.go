package publish

import (
	"context"
	"errors"
	"slices"

	"github.com/skillmend/skillmend/pipeline/proposal"
)

// checkOverlays notices overlays that a person took back, and reports those that hide a change to their global skill.
func (j *job) checkOverlays(ctx context.Context) error {
	if !j.scopes.ByContext {
		return nil
	}
	return j.withOverlays(ctx, func() error {
		all, err := j.store.List()
		if err != nil {
			return err
		}
		var failures []error
		seen := map[string]bool{}
		// Each file is checked against its live proposal, or else the newest one.
		ended := func(p *proposal.Proposal) bool { return p.Status != proposal.Applied && p.Status != proposal.Promoted }
		for _, p := range append(slices.DeleteFunc(slices.Clone(all), ended), all...) {
			if p.Overlay == nil || p.Status == proposal.Superseded || seen[p.Overlay.File] || !j.inScope(p) {
				continue
			}
			// Files that are missing because a volume is not mounted must not count as reverted.
			if err := j.checkMounted(); err != nil {
				j.Log.Warnf("the overlays cannot be checked: %v", err)
				break
			}
			seen[p.Overlay.File] = true
			failures = append(failures, wrapWithProposal(p, j.checkOverlay(p)))
		}
		return errors.Join(failures...)
	})
}

// endOverlay records that a person took an edit out of its overlay. A promotion that waits is still for its reviewers to answer.
func (j *job) endOverlay(p *proposal.Proposal, status proposal.Status) error {
	d := j.decision(status, "a person took the edit out of the overlay")
	kind, news := string(status), "counts as reverted, since a person took it out of the overlay"
	if p.Status == proposal.Promoted {
		d.Status, d.Ended = "", true
		kind, news = overlayRemoved, "is no longer measured, since a person took it out of the overlay; its promotion still waits"
	} else if status == proposal.Superseded {
		d.Reason, news = "a person rewrote the edit in the overlay", "counts as superseded, since a person rewrote it in the overlay"
	}
	if _, err := j.store.Decide(p.ID, d); err != nil {
		return err
	}
	j.addEvent(kind, p, "", "%s", news)
	if d.Status == proposal.Reverted {
		return j.restoreEarlier(p)
	}
	return nil
}

// checkOverlay looks at the file that p was the last to write.
func (j *job) checkOverlay(p *proposal.Proposal) error {
	text, err := j.readOverlay(p.Overlay.File)
	if err != nil {
		return err
	}
	if live := p.Status == proposal.Applied || p.Status == proposal.Promoted && p.EndedAt == nil; live && text != p.ProposedContent {
		if m := newMatcher(p, p.Overlay.File); m.goneFrom(p.Overlay.File, text) {
			return j.endOverlay(p, m.endStatus(p.Overlay.File, p.ProposedContent, text))
		}
	}
	if text == "" || p.Status == proposal.Reverted && !p.FromOverlay {
		return nil
	}
	// An older release left the earlier edit superseded, and so does a kill just after the revert.
	if p.Status == proposal.Reverted {
		if err := j.restoreEarlier(p); err != nil {
			return err
		}
	}
	global, err := j.globalText(p)
	if err == nil && text != global && (sum(global) != p.Overlay.GlobalSum || p.Status == proposal.Merged) {
		j.addEvent(staleOverlay, p, "", "has a stale overlay: the global skill has changed, and %s hides that from the context", p.Overlay.File)
	}
	return err
}
