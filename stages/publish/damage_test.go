package publish

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/skillmend/skillmend/pipeline/finding"
	"github.com/skillmend/skillmend/pipeline/proposal"
)

// cuts are ways to damage a record, as the sizes to which its files are cut.
var cuts = map[string]map[string]int64{
	"contents cut":      {"proposal.json": 200},
	"contents emptied":  {"proposal.json": 0},
	"decisions cut":     {"decisions.jsonl": 20},
	"decisions emptied": {"decisions.jsonl": 0},
	"both emptied":      {"proposal.json": 0, "decisions.jsonl": 0},
}

func (w *world) cut(p *proposal.Proposal, how string) {
	for name, size := range cuts[how] {
		w.must(os.Truncate(filepath.Join(w.publisher.Config.Data, "proposals", p.ID, name), size))
	}
}

func TestADamagedRecordComesBackFromTheForge(t *testing.T) {
	for how := range cuts {
		t.Run(how, func(t *testing.T) {
			w := newClone(t)
			closed := w.draft("deploy")
			w.night()
			w.hub.end(1, false, w.now)
			// Many later pull requests put the closed one beyond the pages that a night reads.
			for range 120 {
				other := *w.hub.pulls[0]
				other.Head, other.Body = ownRef("feature"), new("")
				w.hub.add(&other).State = new("closed")
			}
			open := w.draft("review")
			w.night()
			w.cut(closed, how)
			w.cut(open, how)
			w.now = march(60)
			sameEdit, sameSkill := w.draft("deploy"), w.draft("review", anotherEdit)
			news := w.night()
			contains(t, news, "damaged: Proposal "+closed.ID, "damaged: Proposal "+open.ID)
			lacks(t, news, "untracked: ")
			w.expect(closed, proposal.Declined)
			w.expect(open, proposal.Proposed)
			w.expect(sameEdit, proposal.Refused)
			w.expect(sameSkill, proposal.Draft)
			equal(t, "pull requests", len(w.hub.pulls), 122)
		})
	}
}

func TestALostPullRequestOlderThanTheRecordsIsSearchedFor(t *testing.T) {
	for _, how := range []string{"contents cut", "both emptied"} {
		t.Run(how, func(t *testing.T) {
			w := newClone(t)
			closed := w.draft("deploy")
			w.night()
			w.hub.end(1, false, w.now)
			w.hub.addOthers(1000, "feature")
			w.draft("review")
			w.night()
			w.cut(closed, how)
			w.night()
			w.expect(closed, proposal.Declined)
		})
	}
}

func TestADecisionByHandOpensNoSecondPullRequest(t *testing.T) {
	w := newClone(t)
	p := w.draft("deploy")
	w.night()
	w.cut(p, "contents cut")
	_, err := w.publisher.Apply(t.Context(), w.draft("deploy", anotherEdit).ID, "admin", "")
	contains(t, conflictIn(t, err), "open pull request")
	contains(t, w.log.String(), "warning: Proposal "+p.ID)
}

func TestALostBranchHoldsOnlyItsSkill(t *testing.T) {
	for _, how := range []string{"contents cut", "contents emptied", "decisions emptied"} {
		t.Run(how, func(t *testing.T) {
			w := newRepo(t)
			p := w.draft("deploy")
			w.night()
			w.cut(p, how)
			second, other := w.draft("deploy", anotherEdit), w.draft("review")
			contains(t, w.night(), "damaged: Proposal "+p.ID, "untracked: Proposal "+p.ID, "held_back: Proposal "+second.ID)
			w.expect(other, proposal.Proposed)
			w.must(os.RemoveAll(w.store.DamagedDir()))
			lacks(t, w.night(), "untracked: ")
			w.expect(second, proposal.Proposed)
		})
	}
}

func TestAnOverlayWithoutItsRecordIsReportedEveryNight(t *testing.T) {
	for how, files := range cuts {
		t.Run(how, func(t *testing.T) {
			w := newFolder(t).withOverlays()
			p := w.draft("deploy", in("acme"))
			w.night()
			w.cut(p, how)
			contains(t, w.night(), "damaged: Proposal "+p.ID, "untracked: Proposal "+p.ID)
			news := w.night()
			contains(t, news, "untracked: Proposal "+p.ID, "overlay", "no longer measured")
			lacks(t, news, "damaged: ")
			equal(t, "the overlay", w.read(w.overlay()), p.ProposedContent)
			if _, decisionsLost := files["decisions.jsonl"]; !decisionsLost {
				contains(t, news, "acme/"+deployFile)
				w.must(os.Remove(w.overlay()))
				equal(t, "the news", w.night(), "")
			}
		})
	}
}

func TestAnOverlayIsNotPromotedWithoutItsLostEdit(t *testing.T) {
	w := newClone(t).withOverlays()
	first := w.draft("deploy", in("acme"))
	w.night()
	second := w.draft("deploy", in("acme"), anotherEdit)
	w.night()
	w.cut(first, "contents cut")
	w.judge(second, finding.Improved)
	contains(t, w.night(), "the overlay may hold the edit of proposal "+first.ID)
	equal(t, "pull requests", len(w.hub.pulls), 0)
}

func TestADamagedJournalStopsNoNight(t *testing.T) {
	for name, note := range map[string]string{"cut": `{"id":"01234`, "empty": "", "of a lost proposal": `{"id":"0123456789ab","file":"a.md"}`} {
		t.Run(name, func(t *testing.T) {
			w := newFolder(t).withOverlays()
			p := w.draft("deploy", in("acme"))
			w.write(filepath.Join(w.publisher.Config.Data, "proposals", ".overlay.pending"), note)
			contains(t, w.night(), "damaged: An interrupted change to an overlay")
			w.expect(p, proposal.Applied)
			equal(t, "the news", w.night(), "")
		})
	}
}
