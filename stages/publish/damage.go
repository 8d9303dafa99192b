package publish

import (
	"cmp"
	"fmt"
	"math"
	"path/filepath"

	"github.com/skillmend/skillmend/internal/quarantine"
	"github.com/skillmend/skillmend/pipeline/proposal"
	"github.com/skillmend/skillmend/pipeline/runner"
)

// Kinds of runner.Event about damaged records. The first is reported once, the second by every run while it lasts.
const (
	damaged   = "damaged"
	untracked = "untracked"
)

// quarantineDamaged moves the records that cannot be read out of the store, and reports what is lost with each.
func (j *job) quarantineDamaged() error {
	moved, err := j.store.Quarantine()
	for _, d := range moved {
		j.reportDamage(damaged, d, "had a damaged record (%s), which is moved to %s. Its edit and its history are lost, "+
			"unless the forge has its pull request or you restore %s from a backup", d.Cause, d.Dir, filepath.Join(j.data.Proposals(), d.ID))
	}
	return err
}

// reportUntracked reports the overlay, pull request, branch or patch that remains of each proposal whose record is lost.
func (j *job) reportUntracked() error {
	lost, err := j.store.Lost()
	for _, d := range lost {
		if what := j.describeLeftovers(d); what != "" {
			j.reportDamage(untracked, d, "has lost its record, and %s. Then delete %s", what, d.Dir)
		}
	}
	return err
}

// describeLeftovers says what a lost proposal may have left and what to do about it, or nothing.
func (j *job) describeLeftovers(d *proposal.DamageError) string {
	s := d.State
	if s.Overlay != nil && (d.DecisionsLost || s.Status == proposal.Applied || s.Status == proposal.Promoted) {
		if text, err := j.readOverlay(s.Overlay.File); text != "" || err != nil {
			return fmt.Sprintf("its overlay %s is live, and is no longer measured or reverted. Keep that file or remove it", s.Overlay.File)
		}
	}
	switch at, found := waiting(&proposal.Proposal{State: s}); {
	case found:
		return fmt.Sprintf("its offer %s is no longer followed. Merge or close it", cmp.Or(at.url, at.branch, "in that folder's patch file"))
	case !d.DecisionsLost:
		return ""
	case j.scopes.ByContext && (d.ContextID != "" || d.SkillName == ""):
		return fmt.Sprintf("its edit may be live in an overlay, where it is no longer measured or reverted. Look in %s",
			filepath.Join(j.Config.Publish.OverlayDir, d.ContextID))
	}
	return "it may have a branch or a patch file. Merge or delete that"
}

// reportDamage adds an event to the run's summary. A person's decision has no summary, so there it is a warning.
func (j *job) reportDamage(kind string, d *proposal.DamageError, format string, args ...any) {
	p := &proposal.Proposal{ID: d.ID, SkillName: cmp.Or(d.SkillName, "an unknown skill"), ContextID: d.ContextID}
	j.reportEvent(runner.Event{
		Kind: kind, ProposalID: d.ID, SkillName: d.SkillName, ContextID: d.ContextID, URL: d.State.PRURL,
		Message: fmt.Sprintf("Proposal %s for %s %s.", d.ID, subject(p), fmt.Sprintf(format, args...)),
	})
}

func (j *job) reportEvent(e runner.Event) {
	if j.manual {
		j.Log.Warnf("%s", e.Message)
	}
	j.run.Summary.Events = append(j.run.Summary.Events, e)
}

// quarantineJournal quarantines the journal entry of an interrupted change, and leaves the overlay as it is.
func (j *job) quarantineJournal(cause error) error {
	moved, err := quarantine.Move(j.journalPath(), filepath.Join(j.store.DamagedDir(), "overlay.pending"))
	if err == nil {
		j.reportEvent(runner.Event{Kind: damaged, Message: fmt.Sprintf("An interrupted change to an overlay cannot be settled (%v), and its note is moved to %s. "+
			"The change may be live without a record: compare %s with `skillmend proposals list`.", cause, moved, j.Config.Publish.OverlayDir)})
	}
	return err
}

// oldestLostPull is the number from which the forge must be searched, so that the lost proposals are recovered from their pull requests.
func (j *job) oldestLostPull() (int, error) {
	lost, err := j.store.Lost()
	oldest := math.MaxInt
	for _, d := range lost {
		if d.DecisionsLost && d.State.PRNumber == 0 {
			return 0, nil
		}
		for _, decision := range d.State.Decisions {
			if decision.PRNumber != 0 {
				oldest = min(oldest, decision.PRNumber)
			}
		}
	}
	return oldest, err
}

// holdForLostOffer prevents a second branch or patch for a skill while a lost record may have one.
// Pull requests need no such check, since the forge lists them.
func (j *job) holdForLostOffer(o *offer) error {
	lost, err := j.store.Lost()
	for _, d := range lost {
		branch := ownBranch.FindStringSubmatch(d.State.Branch)
		sameSkill := d.SkillName == o.p.SkillName || branch != nil && branch[1] == slug(o.p.SkillName)
		if sameSkill && d.MayBeOffered() && o.kind != revert {
			return hold("the skill's proposal %s has lost its record, and may be waiting for an answer; delete %s to go on", d.ID, d.Dir)
		}
	}
	return err
}

// holdForLostEdit keeps an overlay from being promoted without an earlier edit of it, which the merge would remove from the context.
func (j *job) holdForLostEdit(p *proposal.Proposal) error {
	lost, err := j.store.Lost()
	for _, d := range lost {
		if p.FromOverlay && d.ContextID == p.ContextID && d.SkillName == p.SkillName && (d.DecisionsLost || d.State.Overlay != nil) {
			return hold("the overlay may hold the edit of proposal %s, which has lost its record; delete %s to promote the rest", d.ID, d.Dir)
		}
	}
	return err
}
