package publish

import (
	"errors"
	"os"
	"testing"

	"github.com/skillmend/skillmend/pipeline/proposal"
)

func (w *world) revert(p *proposal.Proposal) {
	w.t.Helper()
	_, err := w.publisher.Revert(w.t.Context(), p.ID, "operator", "")
	w.must(err)
	w.expect(p, proposal.Reverted)
}

func (w *world) decline(p *proposal.Proposal) {
	w.t.Helper()
	_, err := w.publisher.Decline(w.t.Context(), p.ID, "operator", "")
	w.must(err)
}

func (w *world) promoted() *proposal.Proposal {
	w.t.Helper()
	p, err := w.publisher.Promote(w.t.Context(), w.applied().ID, "operator", "")
	w.must(err)
	return p
}

func TestTheEditBeneathARevertedOneIsAppliedAgain(t *testing.T) {
	for name, takeOut := range map[string]func(w *world, first, second *proposal.Proposal){
		"by a decision": func(w *world, _, second *proposal.Proposal) { w.revert(second) },
		"by hand": func(w *world, first, _ *proposal.Proposal) {
			w.write(w.overlay(), first.ProposedContent)
			contains(w.t, w.night(), "applied: Proposal "+first.ID)
		},
		"by an older release": func(w *world, first, second *proposal.Proposal) {
			w.write(w.overlay(), first.ProposedContent)
			_, err := w.store.Decide(second.ID, proposal.Decision{Status: proposal.Reverted, At: w.now})
			w.must(err)
			w.night()
		},
	} {
		t.Run(name, func(t *testing.T) {
			w := newFolder(t).withOverlays()
			first, second := w.applied(), w.applied(anotherEdit)
			takeOut(w, first, second)
			if again := w.expect(first, proposal.Applied); again.EndedAt != nil || !again.LiveAt.Equal(*first.LiveAt) {
				t.Errorf("live from %v to %v", again.LiveAt, again.EndedAt)
			}
			equal(t, "news of the next night", w.night(), "")
			w.revert(first)
			equal(t, "the overlay", w.read(w.overlay()), "")
		})
	}
}

func TestADeletedOverlayRestoresNothing(t *testing.T) {
	w := newFolder(t).withOverlays()
	first, second := w.applied(), w.applied(anotherEdit)
	w.must(os.Remove(w.overlay()))
	w.night()
	w.expect(second, proposal.Reverted)
	w.expect(first, proposal.Superseded)
}

func TestNothingIsDecidedWhileTheOverlaysAreNotMounted(t *testing.T) {
	for name, leavesMountPoint := range map[string]bool{"no folder": false, "an empty mount point": true} {
		t.Run(name, func(t *testing.T) {
			w := newFolder(t).withOverlays()
			p, draft := w.applied(), w.draft("review", in("beta"))
			dir := w.publisher.Config.Publish.OverlayDir
			w.must(os.Rename(dir, dir+".unmounted"))
			if leavesMountPoint {
				w.must(os.Mkdir(dir, 0o755))
			}
			_, err := w.publisher.Revert(t.Context(), p.ID, "operator", "")
			contains(t, conflictIn(t, err), "mount it")
			_, err = w.publisher.Promote(t.Context(), p.ID, "operator", "")
			contains(t, conflictIn(t, err), "mount it")
			contains(t, w.night(), "held_back: Proposal "+draft.ID, "mount it", "create any folder in it")
			w.expect(p, proposal.Applied)
			w.expect(draft, proposal.Draft)

			w.must(errors.Join(os.RemoveAll(dir), os.Rename(dir+".unmounted", dir)))
			w.revert(p)
			equal(t, "the overlay", w.read(w.overlay()), "")
		})
	}
}

func TestAPromotedEditCanBeTakenOut(t *testing.T) {
	w := newClone(t).withOverlays()
	p := w.promoted()
	w.decline(p)
	w.expect(p, proposal.Applied)
	equal(t, "the pull request and the overlay", *w.hub.pulls[0].State+w.read(w.overlay()), "closed"+p.ProposedContent)

	_, err := w.publisher.Promote(t.Context(), p.ID, "operator", "")
	w.must(err)
	w.write(w.overlay(), p.ProposedContent+"Our own rule.\n")
	_, err = w.publisher.Revert(t.Context(), p.ID, "operator", "")
	contains(t, conflictIn(t, err), "+Our own rule.")
	equal(t, "the pull request after a conflict", *w.hub.pulls[1].State, "open")
	w.write(w.overlay(), p.ProposedContent)
	w.revert(p)
	equal(t, "the pull request and the overlay", *w.hub.pulls[1].State+w.read(w.overlay()), "closed")

	w.hub.end(2, true, march(1))
	contains(t, w.night(), "merged: ")
	w.expect(p, proposal.Merged)
}

func TestAMergeAfterANoIsNoticed(t *testing.T) {
	for name, turnDown := range map[string]func(*world) *proposal.Proposal{
		"a declined branch": func(w *world) *proposal.Proposal {
			p := w.draft("deploy")
			w.night()
			w.decline(p)
			return w.expect(p, proposal.Declined)
		},
		"a declined promotion": func(w *world) *proposal.Proposal { p := w.withOverlays().promoted(); w.decline(p); return p },
		"a reverted promotion": func(w *world) *proposal.Proposal { p := w.withOverlays().promoted(); w.revert(p); return p },
	} {
		t.Run(name, func(t *testing.T) {
			w := newRepo(t)
			p := turnDown(w)
			equal(t, "news before the merge", w.night(), "")
			w.gitAt(w.dir, march(3), "merge", p.Branch)
			w.now = march(5)
			contains(t, w.night(), "merged: Proposal "+p.ID)
			merged := w.expect(p, proposal.Merged)
			equal(t, "the time of the merge", merged.ReviewedAt.UTC(), march(3))
			equal(t, "it went live", merged.LiveAt != nil, true)
			equal(t, "news of the next night", w.night(), "")
		})
	}
}

func TestADeclinedPatchThatIsAppliedIsNoticed(t *testing.T) {
	w := newFolder(t)
	p := w.draft("deploy")
	w.night()
	w.decline(p)
	w.write(deployFile, p.ProposedContent)
	w.night()
	w.expect(p, proposal.Merged)
}

func TestALaterEditsMergeIsNotTheDeclinedOnes(t *testing.T) {
	w := newRepo(t)
	declined := w.draft("deploy")
	w.night()
	w.decline(declined)
	next := w.draft("deploy", func(p *proposal.Proposal) { p.Edits[0].New += " Then let go." })
	next, err := w.publisher.Apply(t.Context(), next.ID, "operator", "")
	w.must(err)
	w.gitAt(w.dir, march(3), "merge", next.Branch)

	// No run has seen the merge yet, and still it cannot be declined.
	w.now = march(5)
	if _, err := w.publisher.Decline(t.Context(), next.ID, "operator", ""); !errors.Is(err, proposal.ErrTransition) {
		t.Errorf("declining a merged branch: %v", err)
	}
	w.night()
	w.expect(next, proposal.Merged)
	w.expect(declined, proposal.Declined)
}
