package publish

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/skillmend/skillmend/pipeline/finding"
	"github.com/skillmend/skillmend/pipeline/proposal"
)

func TestBranchLeavesTheUsersWorkAlone(t *testing.T) {
	w := newRepo(t)
	w.write("staged.txt", "staged")
	w.git(w.dir, "add", "staged.txt")
	w.reword("Read the request.", "An unfinished thought.")(w.dir)
	p := w.draft("deploy")
	state := func() string {
		return w.read(".git/index") + w.read(".git/HEAD") + w.read(".git/refs/heads/main") + w.read(deployFile)
	}
	before := state()

	w.night()
	p = w.expect(p, proposal.Proposed)
	equal(t, "the user's tree, index and branch", state(), before)
	equal(t, "the branch's name is well formed", regexp.MustCompile(`^skillmend/deploy-[0-9a-f]{8}$`).MatchString(p.Branch), true)
	equal(t, "the parent", w.git(w.dir, "rev-parse", p.Branch+"^"), w.git(w.dir, "rev-parse", "main"))
	equal(t, "the change", w.git(w.dir, "diff", "--numstat", "main", p.Branch), "1\t1\t"+deployFile)
	equal(t, "the file", w.show(w.dir, p.Branch), strings.Replace(skillText("deploy"), oldStep, newStep, 1))
	contains(t, w.git(w.dir, "log", "-1", "--format=%an %aI %B", p.Branch), "skillmend 2026-03-01T00:01:00",
		"failed 10 of 20 runs", "trace abc123: ABORT ran TC_4 without control", "Take control first.", "test-model", "not evaluated", p.ID)

	w.loseData()
	again := w.draft("deploy")
	w.night()
	equal(t, "the branch after the data was lost", w.expect(again, proposal.Proposed).Branch, p.Branch)
}

func TestLineEndsAndModeSurvive(t *testing.T) {
	crlf := strings.ReplaceAll(skillText("deploy"), "\n", "\r\n")
	for name, c := range map[string]struct{ stored, attributes, autocrlf, onDisk string }{
		"eol attribute":          {skillText("deploy"), "*.md text eol=crlf", "false", crlf},
		"autocrlf":               {skillText("deploy"), "", "true", crlf},
		"stored as CRLF":         {crlf, "", "false", crlf},
		"CRLF under text=auto":   {crlf, "* text=auto", "false", crlf},
		"an editor saved CRLF":   {skillText("deploy"), "* text", "false", crlf},
		"Latin-1 under autocrlf": {skillText("deploy") + "Caf\xe9\n", "", "true", crlf + "Caf\xe9\r\n"},
	} {
		t.Run(name, func(t *testing.T) {
			w := newFolder(t)
			w.write(deployFile, c.stored)
			w.must(os.Chmod(w.path(deployFile), 0o755))
			w.git(w.dir, "init")
			w.commit(w.dir, march(-30), "Add skills")
			w.write(".gitattributes", c.attributes+"\n")
			w.git(w.dir, "config", "core.autocrlf", c.autocrlf)
			w.write(deployFile, c.onDisk)
			p := w.draft("deploy")
			w.night()
			branch := w.expect(p, proposal.Proposed).Branch
			equal(t, "the blob", w.show(w.dir, branch), strings.Replace(c.stored, oldStep, newStep, 1))
			contains(t, w.git(w.dir, "ls-tree", branch, deployFile), "100755")
		})
	}
}

func TestTheRepositoryIsTheSkillsOwn(t *testing.T) {
	w := newRepo(t)
	other := t.TempDir()
	w.write(filepath.Join(other, "a b/[ü]/linked.md"), skillText("my:linked skill"))
	w.git(other, "init")
	w.commit(other, march(-30), "Add a skill")
	w.must(os.Symlink(filepath.Join(other, "a b/[ü]/linked.md"), w.path("skills/linked.md")))
	p := w.draft("my:linked skill")
	w.night()
	branch := w.expect(p, proposal.Proposed).Branch
	contains(t, branch, "skillmend/my-linked-skill-")
	contains(t, w.git(other, "diff", "main", branch), "+"+newStep)
	equal(t, "branches here", w.git(w.dir, "branch", "--list", "skillmend/*"), "")
}

func TestALocalBranchIsFollowed(t *testing.T) {
	w := newRepo(t)
	merged, dropped := w.draft("deploy"), w.draft("review")
	w.night()
	merged, dropped = w.expect(merged, proposal.Proposed), w.expect(dropped, proposal.Proposed)

	w.git(w.dir, "checkout", merged.Branch)
	equal(t, "news while the branch is only looked at", w.night(), "")
	w.git(w.dir, "checkout", "main")
	w.git(w.dir, "merge", merged.Branch)
	w.git(w.dir, "branch", "-D", merged.Branch, dropped.Branch)
	w.now = march(3)
	w.night()
	equal(t, "live since", *w.expect(merged, proposal.Merged).LiveAt, march(3))
	w.expect(dropped, proposal.Declined)

	w.judge(merged, finding.Regressed)
	contains(t, w.night(), "revert_proposed")
	equal(t, "news of the next night", w.night(), "")
	w.git(w.dir, "merge", w.expect(merged, proposal.Merged).Revert.Branch)
	w.night()
	contains(t, w.expect(merged, proposal.Reverted).Reason, "regressed", "33 of 77")
	equal(t, "the skill", w.read(deployFile), skillText("deploy"))
}

func TestPatchOutsideARepository(t *testing.T) {
	for name, text := range map[string]string{
		"plain":                         skillText("deploy"),
		"CRLF, Latin-1 and no last end": strings.ReplaceAll(skillText("deploy"), "\n", "\r\n") + "Caf\xe9",
	} {
		t.Run(name, func(t *testing.T) {
			w := newFolder(t)
			w.write(deployFile, text)
			p := w.draft("deploy")
			w.night()
			equal(t, "the skill", w.read(deployFile), text)
			patch := filepath.Join(w.publisher.Config.Data, w.expect(p, proposal.Proposed).Patch)
			contains(t, w.read(patch), "failed 10 of 20 runs")
			w.git(w.dir, "apply", patch)
			equal(t, "the patched skill", w.read(deployFile), p.ProposedContent)
			w.night()
			w.expect(p, proposal.Merged)
		})
	}
}

func TestAnUncommittedSkillGetsAPatch(t *testing.T) {
	w := newRepo(t)
	w.write("skills/new.md", skillText("new"))
	p := w.draft("new")
	w.night()
	contains(t, w.expect(p, proposal.Proposed).Patch, "mend.patch")
}

func TestOnlyVerifiedDraftsAreDelivered(t *testing.T) {
	w := newRepo(t)
	p := w.draft("deploy", func(p *proposal.Proposal) { p.Decisions = nil })
	contains(t, w.night(), "held_back", "skillmend verify")
	w.expect(p, proposal.Draft)
	equal(t, "branches", w.git(w.dir, "branch", "--list", "skillmend/*"), "")
}

func TestALocalMergeCountsFromWhenItWasMade(t *testing.T) {
	w := newRepo(t)
	p := w.draft("deploy")
	w.night()
	w.gitAt(w.dir, march(2), "merge", "--ff-only", w.expect(p, proposal.Proposed).Branch)
	w.reword("Read the request.", "Read it twice.")(w.dir)
	w.commit(w.dir, march(5), "Reword")
	w.now = march(8)
	w.night()
	equal(t, "live since", *w.expect(p, proposal.Merged).LiveAt, march(2))
}
