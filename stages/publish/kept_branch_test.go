package publish

import (
	"testing"

	"github.com/skillmend/skillmend/pipeline/proposal"
)

func TestARewordedBranchIsMergedBeforeAndAfterItIsDeleted(t *testing.T) {
	w := newRepo(t)
	p := w.draft("deploy")
	w.night()
	branch := w.expect(p, proposal.Proposed).Branch
	w.git(w.dir, "checkout", branch)
	w.change(2, "Reword", newStep, rewrittenStep)
	w.git(w.dir, "checkout", "main")
	w.gitAt(w.dir, march(3), "merge", branch)
	w.now = march(4)
	contains(t, w.night(), "merged: ")
	equal(t, "live since", *w.expect(p, proposal.Merged).LiveAt, march(3))

	w.git(w.dir, "branch", "-D", branch)
	w.now = march(5)
	equal(t, "news once the branch is gone", w.night(), "")
	w.expect(p, proposal.Merged)
}
