package publish

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/skillmend/skillmend/internal/history"
	"github.com/skillmend/skillmend/pipeline/proposal"
	"github.com/skillmend/skillmend/skills"
)

func (w *world) history(name string) history.Skill {
	w.t.Helper()
	registry, err := w.publisher.Skills()
	w.must(err)
	skill, _ := registry.Find(name)
	found, err := w.publisher.History(w.t.Context(), []*skills.Skill{skill})
	w.must(err)
	return found[0]
}

// texts gives each text of deploy as its day, and its proposal or else its subject.
func (w *world) texts() string {
	w.t.Helper()
	var lines []string
	for _, text := range w.history("deploy").Texts {
		lines = append(lines, text.LiveAt.Format("Jan 2 ")+cmp.Or(text.ProposalID, text.Subject))
	}
	return strings.Join(lines, "; ")
}

// change has a person commit a replacement in deploy's file on a day.
func (w *world) change(day int, subject, from, to string) {
	w.t.Helper()
	w.reword(from, to)(w.dir)
	w.commit(w.dir, march(day), subject)
}

func TestHistoryHasWhatTheBaseHeldAndSinceWhen(t *testing.T) {
	w := newRepo(t)
	w.git(w.dir, "checkout", "-b", "merged")
	w.change(1, "Try", "Pick a device.", "Pick one.")
	w.change(2, "Try again", "Pick one.", "Pick two.")
	w.git(w.dir, "checkout", "main")
	w.gitAt(w.dir, march(4), "merge", "--no-ff", "--message", "Merge", "merged")
	w.git(w.dir, "checkout", "-b", "forwarded")
	w.change(5, "Draft", "Pick two.", "Pick three.")
	w.change(6, "Finish", "Pick three.", "Pick four.")
	w.git(w.dir, "checkout", "main")
	w.gitAt(w.dir, march(8), "merge", "--ff-only", "forwarded")
	w.write("library/ship [it]/SKILL.md", w.read(deployFile))
	w.must(os.Remove(w.path(deployFile)))
	w.commit(w.dir, march(9), "Move")
	w.write("library/ship [it]/SKILL.md", strings.Replace(w.read("library/ship [it]/SKILL.md"), "---\nRead", "version: 2.0.0\n---\nRead", 1))
	w.commit(w.dir, march(3), "With a slow clock")
	w.git(w.dir, "checkout", "-b", "unmerged")
	w.write("library/ship [it]/SKILL.md", skillText("deploy"))
	w.commit(w.dir, march(11), "Unmerged")
	w.publisher.Config.Skills = []string{w.path("library")}

	equal(t, "texts", w.texts(), "Jan 29 Add skills; Mar 4 Merge; Mar 8 Finish; Mar 8 With a slow clock")
	last := w.history("deploy").Texts[3]
	equal(t, "the last", [...]string{last.Commit, last.Author, last.Version}, [...]string{w.git(w.dir, "rev-parse", "main"), "Maintainer", "2.0.0"})
	w.publisher.Config.Publish.Base = "unmerged"
	contains(t, w.texts(), "Mar 11 Unmerged")
	w.publisher.Config.Publish.Base = "lacking"
	contains(t, fmt.Sprint(w.history("deploy").Missing), "publish.base")
}

func TestHistorySaysWhatItCannotSee(t *testing.T) {
	w := newFolder(t)
	equal(t, "untracked outside git", errors.Is(w.history("deploy").Missing, history.ErrUntracked), true)
	w.git(w.dir, "init", "--template=")
	equal(t, "untracked before a commit", errors.Is(w.history("deploy").Missing, history.ErrUntracked), true)
	w.commit(w.dir, march(1), "Add skills")
	w.change(2, "Reword", "Pick a device.", "Pick one.")
	w.write("skills/new.md", skillText("new"))
	equal(t, "untracked beside others", errors.Is(w.history("new").Missing, history.ErrUntracked), true)
	equal(t, "shallow", w.history("deploy").Shallow, false)

	w.git(w.dir, "config", "uploadpack.allowFilter", "true")
	shallow, partial := t.TempDir(), t.TempDir()
	w.git(shallow, "clone", "--template=", "--depth=1", "file://"+w.dir, ".")
	w.git(partial, "clone", "--template=", "--filter=blob:none", "file://"+w.dir, ".")
	w.publisher.Config.Skills = []string{shallow}
	equal(t, "a shallow clone", fmt.Sprint(w.history("deploy").Shallow, " ", w.texts()), "true Mar 2 Reword")
	w.publisher.Config.Skills = []string{partial}
	missing := w.history("deploy").Missing
	contains(t, fmt.Sprint(missing), "partial clone")
	equal(t, "untracked in a partial clone", errors.Is(missing, history.ErrUntracked), false)
}

func TestHistoryHasTheForgesBaseWithoutAskingIt(t *testing.T) {
	w := newClone(t)
	p := mergedEdit(w)
	w.upstream(march(3), "Reword", w.reword("Read the request.", "Read it twice."))
	w.change(3, "Never pushed", "Pick a device.", "Pick one.")
	equal(t, "before a sync", w.texts(), "Jan 29 Add skills; Mar 2 "+p.ID)
	w.night()
	w.hub.Close()
	equal(t, "after it", w.texts(), "Jan 29 Add skills; Mar 2 "+p.ID+"; Mar 3 Reword")
}

func TestHistoryKnowsOurCommitWithoutItsRecord(t *testing.T) {
	w := newRepo(t)
	p := w.draft("deploy")
	w.night()
	w.gitAt(w.dir, march(2), "merge", w.expect(p, proposal.Proposed).Branch)
	w.now = march(3)
	w.night()
	reverting, err := w.publisher.Revert(t.Context(), p.ID, "operator", "")
	w.must(err)
	w.gitAt(w.dir, march(4), "merge", reverting.Revert.Branch)
	want := "Jan 29 Add skills; Mar 2 " + p.ID + "; Mar 4 skillmend: revert an edit to deploy"
	equal(t, "with the record", w.texts(), want)
	w.loseData()
	equal(t, "without it", w.texts(), want)
}

func TestASubmodulesTextGoesLiveWhenItIsPinned(t *testing.T) {
	w := newRepo(t)
	outer := t.TempDir()
	inner := filepath.Join(outer, "shared")
	w.git(outer, "init", "--template=")
	w.git(outer, "-c", "protocol.file.allow=always", "submodule", "add", w.dir, "shared")
	w.commit(outer, march(1), "Pin")
	w.dir, w.publisher.Config.Dir, w.publisher.Config.Skills = inner, outer, []string{inner}
	w.change(2, "Reword", "Pick a device.", "Pick one.")
	w.commit(outer, march(5), "Pin again")
	w.change(6, "Not pinned", "Pick one.", "Pick two.")
	equal(t, "texts", w.texts(), "Mar 1 Add skills; Mar 5 Reword")
}
