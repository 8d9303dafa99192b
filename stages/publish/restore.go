package publish

import (
	"slices"

	"github.com/skillmend/skillmend/internal/overlays"
	"github.com/skillmend/skillmend/pipeline/proposal"
)

// appliedOver is the reason with which an overlay's edit is superseded by the next one.
func appliedOver(nextID string) string { return "proposal " + nextID + " was applied over it" }

// restoreEarlier sets the newest edit that the overlay still holds back to applied, after the one on top of it was reverted.
// It must be called within withOverlays.
func (j *job) restoreEarlier(reverted *proposal.Proposal) error {
	siblings, err := j.siblings(reverted)
	if err != nil || slices.ContainsFunc(siblings, overlays.Live) {
		return err
	}
	top := reverted
	for _, p := range siblings {
		if p.Status != proposal.Superseded || p.Overlay == nil || p.Reason != appliedOver(top.ID) {
			continue
		}
		text, err := j.readOverlay(p.Overlay.File)
		if err != nil {
			return err
		}
		if text != p.ProposedContent && !newMatcher(p, p.Overlay.File).in(p.Overlay.File, text) {
			top = p
			continue
		}
		d := j.decision(proposal.Applied, "proposal "+reverted.ID+", which was applied over it, was reverted")
		if _, err := j.store.Decide(p.ID, d); err != nil {
			return err
		}
		j.addEvent(string(d.Status), p, "", "is applied again, since %s", d.Reason)
		break
	}
	return nil
}
