package publish

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-github/v62/github"

	"github.com/skillmend/skillmend/pipeline/finding"
	"github.com/skillmend/skillmend/pipeline/proposal"
)

const (
	rewordedStep  = "Run the test after taking control, then wait."
	rewrittenStep = "Lock the bench first and start the checks."
)

// mergedLocally plays the nights up to a local merge on day 2 that the record knows of.
func mergedLocally(w *world) *proposal.Proposal {
	p := w.draft("deploy")
	w.night()
	w.gitAt(w.dir, march(2), "merge", w.expect(p, proposal.Proposed).Branch)
	w.now = march(3)
	w.night()
	w.now = march(9)
	return w.expect(p, proposal.Merged)
}

func TestARewordedLocalMergeIsAMerge(t *testing.T) {
	for name, c := range map[string]struct {
		step  string
		merge []string
	}{
		"fast-forward":           {rewrittenStep, []string{"merge"}},
		"merge commit":           {rewrittenStep, []string{"merge", "--no-ff", "--message", "Take it"}},
		"squash, known by words": {rewordedStep, []string{"merge", "--squash"}},
	} {
		t.Run(name, func(t *testing.T) {
			w := newRepo(t)
			p := w.draft("deploy")
			w.night()
			branch := w.expect(p, proposal.Proposed).Branch
			w.git(w.dir, "checkout", branch)
			w.change(2, "Reword", newStep, c.step)
			w.git(w.dir, "checkout", "main")
			w.gitAt(w.dir, march(3), append(c.merge, branch)...)
			w.gitAt(w.dir, march(3), "commit", "--allow-empty", "--message", "Take it")
			w.git(w.dir, "branch", "-D", branch)
			w.change(4, "Elsewhere", "Read the request.", "Read it twice.")
			w.now = march(5)
			contains(t, w.night(), "merged: ")
			equal(t, "news of the next night", w.night(), "")
			p = w.expect(p, proposal.Merged)
			equal(t, "live since", *p.LiveAt, march(3))
			contains(t, p.Reason, "reworded")
			equal(t, "texts", w.texts(), "Jan 29 Add skills; Mar 3 "+p.ID+"; Mar 4 Elsewhere")

			w.judge(p, finding.Regressed)
			contains(t, w.night(), "held_back")
			w.change(5, "Undo", c.step, oldStep)
			contains(t, w.night(), "reverted: ")
		})
	}
}

func TestAPersonsOtherFixIsNoMerge(t *testing.T) {
	w := newRepo(t)
	p := w.draft("deploy")
	w.night()
	w.change(2, "Fix it, and not as "+w.expect(p, proposal.Proposed).Branch+" does", oldStep, rewrittenStep)
	w.now = march(3)
	equal(t, "news", w.night(), "")
}

func TestAMergedEditIsLiveWhileTheBaseHoldsIt(t *testing.T) {
	for name, c := range map[string]struct {
		do      func(w *world)
		want    proposal.Status
		endedOn int
	}{
		"git revert":        {func(w *world) { w.gitAt(w.dir, march(5), "revert", "HEAD") }, proposal.Reverted, 5},
		"deleted":           {func(w *world) { w.must(os.Remove(w.path(deployFile))); w.commit(w.dir, march(5), "Drop") }, proposal.Reverted, 5},
		"reset":             {func(w *world) { w.git(w.dir, "reset", "--hard", "HEAD^") }, proposal.Reverted, 9},
		"rewritten":         {func(w *world) { w.change(5, "Rewrite", newStep, rewrittenStep) }, proposal.Superseded, 5},
		"reworded":          {func(w *world) { w.change(5, "Reword", newStep, rewordedStep) }, proposal.Merged, 0},
		"not committed":     {func(w *world) { w.reword(newStep, oldStep)(w.dir) }, proposal.Merged, 0},
		"on another branch": {func(w *world) { w.git(w.dir, "checkout", "-b", "old", "HEAD^") }, proposal.Merged, 0},
		"undone among others": {func(w *world) {
			w.reword("Read the request.", "Read it twice.")(w.dir)
			w.change(5, "Undo", newStep, oldStep)
			w.change(6, "Go on", "Pick a device.", "Pick one.")
		}, proposal.Reverted, 5},
		"undone and redone": {func(w *world) {
			w.change(5, "Undo", newStep, oldStep)
			w.change(6, "Redo", oldStep, newStep)
		}, proposal.Merged, 0},
	} {
		t.Run(name, func(t *testing.T) {
			w := newRepo(t)
			p := mergedLocally(w)
			c.do(w)
			news := w.night()
			p = w.expect(p, c.want)
			if c.endedOn == 0 {
				equal(t, "news", news, "")
				return
			}
			contains(t, news, string(c.want)+": ")
			equal(t, "ended", *p.EndedAt, march(c.endedOn))
			equal(t, "news of the next night", w.night(), "")
		})
	}
}

func TestAPersonsRevertRestsTheSkill(t *testing.T) {
	w := newRepo(t)
	w.git(w.dir, "checkout", "-b", "develop")
	p := mergedLocally(w)
	equal(t, "news while main never had it", w.night(), "")
	w.gitAt(w.dir, march(5), "revert", "HEAD")
	w.judge(p, finding.Regressed)
	same, other := w.draft("deploy"), w.draft("deploy", anotherEdit)
	news := w.night()
	contains(t, news, "commit "+w.git(w.dir, "rev-parse", "--short=7", "HEAD")+" took the edit out", other.ID+" for deploy was held back: the skill rests until 2026-03-19")
	lacks(t, news, "revert_proposed")
	w.expect(same, proposal.Refused)
}

func TestAMergeThatWasUndoneBeforeTheNextRun(t *testing.T) {
	w := newRepo(t)
	p := w.draft("deploy")
	w.night()
	w.gitAt(w.dir, march(2), "merge", w.expect(p, proposal.Proposed).Branch)
	w.gitAt(w.dir, march(4), "revert", "HEAD")
	w.now = march(8)
	w.night()
	p = w.expect(p, proposal.Reverted)
	equal(t, "its time", [...]time.Time{*p.LiveAt, *p.EndedAt}, [...]time.Time{march(2), march(4)})
}

func TestAPersonsRevertOnTheForge(t *testing.T) {
	w := newClone(t)
	p := mergedEdit(w)
	equal(t, "news while the checkout is behind", w.night(), "")
	w.judge(p, finding.Regressed)
	contains(t, w.night(), "revert_proposed")
	w.upstream(march(4), "Undo", w.reword(newStep, oldStep))
	w.now = march(6)
	contains(t, w.night(), "reverted: ")
	equal(t, "ended", *w.expect(p, proposal.Reverted).EndedAt, march(4))
	equal(t, "our own revert", *w.hub.pulls[1].State, "closed")

	w.loseData()
	w.checkOut()
	equal(t, "news in a new shallow clone", w.night(), "")
	w.expect(p, proposal.Reverted)
}

func TestAReviewersCommitBelongsToTheMerge(t *testing.T) {
	w := newClone(t)
	p := w.draft("deploy")
	w.night()
	w.upstream(march(2), "Reword", func(dir string) {
		w.git(dir, "merge", "--ff-only", "origin/"+w.expect(p, proposal.Proposed).Branch)
		w.reword(newStep, rewrittenStep)(dir)
	})
	w.hub.end(1, false, march(3))
	w.hub.pulls[0].MergedAt = &github.Timestamp{Time: march(3)}
	w.now = march(4)
	w.night()
	w.expect(p, proposal.Merged)
	equal(t, "texts", w.texts(), "Jan 29 Add skills; Mar 3 "+p.ID+"; Mar 3 "+p.ID)
}

func TestAPatchThatWasTakenBack(t *testing.T) {
	w := newFolder(t)
	p := w.draft("deploy")
	w.night()
	w.reword(oldStep, rewordedStep)(w.dir)
	contains(t, w.night(), "merged: ")
	w.write(deployFile, skillText("deploy")+"Our own rule.\n")
	contains(t, w.night(), "reverted: ")
	w.expect(p, proposal.Reverted)
}

func TestAnEditThatAPersonTookOutOfItsOverlay(t *testing.T) {
	for step, want := range map[string]proposal.Status{oldStep: proposal.Reverted, rewrittenStep: proposal.Superseded, rewordedStep: proposal.Applied} {
		t.Run(string(want), func(t *testing.T) {
			w := newFolder(t).withOverlays()
			p := w.applied()
			theirs := strings.Replace(p.ProposedContent, newStep, step, 1) + "Our own rule.\n"
			w.write(w.overlay(), theirs)
			w.night()
			equal(t, "still measured", w.expect(p, want).EndedAt == nil, want == proposal.Applied)
			equal(t, "the overlay", w.read(w.overlay()), theirs)
		})
	}
}

func TestTheDeletedOverlayOfAWaitingPromotion(t *testing.T) {
	w := newClone(t).withOverlays()
	p := w.applied()
	_, err := w.publisher.Promote(t.Context(), p.ID, "operator", "")
	w.must(err)
	w.must(os.RemoveAll(filepath.Dir(w.overlay())))
	w.now = march(3)
	contains(t, w.night(), "overlay_removed: ")
	w.now = march(4)
	equal(t, "news of the next night", w.night(), "")
	w.hub.end(1, false, march(4))
	w.night()
	equal(t, "ended", *w.expect(p, proposal.Reverted).EndedAt, march(3))
}
