package publish

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-github/v62/github"

	"github.com/skillmend/skillmend/pipeline/finding"
	"github.com/skillmend/skillmend/pipeline/proposal"
)

func TestTheRecordIsRecoveredFromTheForge(t *testing.T) {
	w := newClone(t)
	merged, declined, open := w.draft("deploy"), w.draft("review"), w.draft("triage")
	w.night()
	w.hub.end(w.expect(merged, proposal.Proposed).PRNumber, true, march(2))
	w.hub.end(w.expect(declined, proposal.Proposed).PRNumber, false, march(3))
	for _, pr := range w.hub.pulls {
		pr.Body = new(strings.ReplaceAll(*pr.Body, "\n", "\r\n") + "\r\nAnother bot's summary.")
	}
	// Ours are on the third page of each listing.
	for i := range 500 {
		pr := w.hub.add(&github.PullRequest{Head: ownRef("feature"), Base: ownRef("main")})
		pr.State = new([]string{"open", "closed"}[i%2])
	}
	w.loseData()
	w.checkOut()
	w.now = march(5)
	same, other, second := w.draft("review"), w.draft("review", anotherEdit), w.draft("triage", anotherEdit)

	news := w.night()
	contains(t, news, other.ID+" for review was held back: the skill rests until 2026-03-17", second.ID+" for triage was held back: the skill has an open pull request")
	lacks(t, news, "merged:", "declined:")
	equal(t, "pull requests", len(w.hub.pulls), 503)
	contains(t, w.expect(same, proposal.Refused).Reason, "the same edit was turned down")
	w.expect(open, proposal.Proposed)
	equal(t, "declined at", *w.expect(declined, proposal.Declined).ReviewedAt, march(3))
	got := w.expect(merged, proposal.Merged)
	equal(t, "live since", *got.LiveAt, march(2))
	equal(t, "merged by", got.ReviewedBy, "maintainer")
	equal(t, "what it holds", [...]string{got.SkillPath, got.OriginalContent, got.ProposedContent, got.Edits[0].New, got.ChangeSummary},
		[...]string{deployFile, merged.OriginalContent, merged.ProposedContent, newStep, merged.ChangeSummary})
	equal(t, "its window", got.WindowStart, merged.WindowStart)

	w.now = march(18)
	w.night()
	w.expect(other, proposal.Proposed)
}

func TestARunKilledBeforeItsRecordIsHealed(t *testing.T) {
	w := newClone(t)
	p := w.draft("deploy")
	record := filepath.Join(w.publisher.Config.Data, "proposals", p.ID, "decisions.jsonl")
	before := w.read(record)
	w.night()
	w.write(record, before)
	w.write(filepath.Join(filepath.Dir(record), "decisions.count"), "1")
	w.night()
	equal(t, "its number", w.expect(p, proposal.Proposed).PRNumber, 1)
	equal(t, "pull requests", len(w.hub.pulls), 1)
}

func TestAnOpenPullRequestCountsWithoutItsMarker(t *testing.T) {
	w := newClone(t)
	w.draft("deploy")
	w.night()
	w.hub.pulls[0].Body = new("A person has replaced the body.")
	w.loseData()
	w.draft("deploy", anotherEdit)
	contains(t, w.night(), "the skill has an open pull request")
}

func TestAStrangersMarkerIsIgnored(t *testing.T) {
	for name, forge := range map[string]func(*github.PullRequest){
		"from a fork":         func(pr *github.PullRequest) { pr.Head.Repo.FullName = new("stranger/skills") },
		"from a deleted fork": func(pr *github.PullRequest) { pr.Head.Repo = nil },
		"from our branch":     func(pr *github.PullRequest) { pr.User = user("stranger") },
		"from another branch": func(pr *github.PullRequest) { pr.Head.Ref = new("skillmend/deploy-00000000") },
	} {
		t.Run(name, func(t *testing.T) {
			w := newClone(t)
			p := w.draft("deploy")
			w.night()
			forge(w.hub.pulls[0])
			w.hub.end(1, false, march(1))
			w.loseData()
			w.night()
			if _, err := w.store.Get(p.ID); !errors.Is(err, proposal.ErrNotFound) {
				t.Errorf("it was recovered: %v", err)
			}
		})
	}
}

func TestTheTeamsCommentsAreKeptRedacted(t *testing.T) {
	w := newClone(t)
	p := w.draft("deploy")
	w.night()
	w.hub.comment("issues/1/comments", user("owner"), "OWNER", "Too vague. Ask someone@corp-mail.io.")
	w.hub.comment("pulls/1/reviews", user("maintainer"), "CONTRIBUTOR", "Wrong tool.")
	w.hub.comment("pulls/1/comments", user("member"), "MEMBER", "Not this line.")
	w.hub.comment("issues/1/comments", user("stranger"), "NONE", "Words of a passer-by.")
	w.hub.comment("issues/1/comments", user("coverage[bot]"), "NONE", "Coverage is unchanged.")
	w.hub.pulls[0].Body = new("A person has replaced the body.")
	w.hub.end(1, false, march(20))
	w.now = march(4)
	contains(t, w.night(), "declined: ")
	p = w.expect(p, proposal.Declined)
	contains(t, p.Reason, "owner: Too vague.", "maintainer: Wrong tool.", "member: Not this line.")
	lacks(t, p.Reason, "someone@", "passer-by", "Coverage")
	equal(t, "closed by", p.ReviewedBy, "maintainer")
	equal(t, "the time, which the run's clock bounds", *p.ReviewedAt, march(4))
}

func TestAReopenedPullRequestGoesOn(t *testing.T) {
	w := newClone(t)
	first := w.draft("deploy")
	w.night()
	w.hub.end(1, false, march(1))
	w.night()
	w.hub.pulls[0].State = new("open")
	w.now = march(2)
	w.night()
	w.night()
	w.hub.end(1, true, march(2))
	w.night()
	all, err := w.store.List()
	w.must(err)
	equal(t, "proposals", len(all), 2)
	w.expect(first, proposal.Declined)
	for _, p := range all {
		if p.ID != first.ID {
			w.expect(p, proposal.Merged)
		}
	}
}

func TestDecliningClosesThePullRequest(t *testing.T) {
	w := newClone(t)
	p := w.draft("deploy")
	w.night()
	_, err := w.publisher.Decline(t.Context(), p.ID, "operator", "not now")
	w.must(err)
	equal(t, "the state", *w.hub.pulls[0].State, "closed")
	equal(t, "news", w.night(), "")
	equal(t, "the reason", w.expect(p, proposal.Declined).Reason, "not now")
}

// mergedEdit plays the nights up to a merge that the record knows of.
func mergedEdit(w *world) *proposal.Proposal {
	p := w.draft("deploy")
	w.night()
	w.hub.end(1, true, march(2))
	w.now = march(3)
	contains(w.t, w.night(), "merged: ")
	return p
}

func TestARegressedMergeGetsOneRevert(t *testing.T) {
	w := newClone(t)
	p := mergedEdit(w)
	w.upstream(march(3), "Reword", w.reword("Read the request.", "Read it twice."))
	w.judge(p, finding.Regressed)
	w.publisher.Config.Impact.RevertMerges = false
	equal(t, "news while it is switched off", w.night(), "")
	w.publisher.Config.Impact.RevertMerges = true
	contains(t, w.night(), "revert_proposed")
	contains(t, *w.hub.pulls[1].Body, "regressed", "| After | 77 | 33 |", "came with #1.")

	w.loseData()
	w.night()
	equal(t, "pull requests", len(w.hub.pulls), 2)
	w.hub.end(2, true, march(3))
	contains(t, w.night(), "reverted: ")
	w.expect(p, proposal.Reverted)
	equal(t, "the skill", w.show(w.origin, "main"), strings.Replace(skillText("deploy"), "Read the request.", "Read it twice.", 1))
}

func TestAClosedRevertStaysClosed(t *testing.T) {
	w := newClone(t)
	p := mergedEdit(w)
	w.judge(p, finding.Regressed)
	w.night()
	w.hub.end(2, false, march(3))
	contains(t, w.night(), "revert_declined")
	w.loseData()
	w.night()
	w.expect(p, proposal.Merged)
	equal(t, "pull requests", len(w.hub.pulls), 2)
}

func TestRevertingAfterLaterChanges(t *testing.T) {
	const yaml = "name: ship\nversion: 1.0.0\ndescription: Ships a build.\nsystem_prompt: |\n  Pick a device.\n  Run the test.\ntools: [run]\n"
	w := newFolder(t)
	w.write("skills/ship.yaml", yaml)
	p := w.draft("ship")
	later := strings.NewReplacer("1.0.1", "1.1.0", "Pick a device.", "Pick two.").Replace(p.ProposedContent)
	got, err := undo(t.Context(), p, "ship.yaml", later)
	w.must(err)
	equal(t, "next to a person's change", got, strings.NewReplacer("1.0.0", "1.1.1", "Pick a device.", "Pick two.").Replace(yaml))

	_, err = undo(t.Context(), p, "ship.yaml", strings.Replace(p.ProposedContent, "Take control", "Lock it", 1))
	contains(t, conflictIn(t, err), "+  Lock it")
	_, err = undo(t.Context(), p, "ship.yaml", yaml)
	equal(t, "after a person's own revert", err, errDone)
}

func TestLastChange(t *testing.T) {
	w := newClone(t)
	expect := func(what string, asOf, want int) {
		t.Helper()
		got, err := w.publisher.LastChange(runAt(asOf))(t.Context(), w.path(deployFile))
		w.must(err)
		if want == 0 && !got.IsZero() || want != 0 && !got.Equal(march(want)) {
			t.Errorf("%s: got %v, want day %d", what, got, want)
		}
	}
	expect("the commit that added it", -29, 0)
	w.upstream(march(1), "Reword", w.reword("Read the request.", "Read it twice."))
	expect("a change that was not pulled", 2, 1)
	expect("a change after the run's clock", 0, 0)
	mergedEdit(w)
	expect("our own squashed commit", 4, 1)
	w.upstream(march(3), "Add notes", func(dir string) { w.write(dir+"/notes.txt", "notes") })
	w.checkOut()
	expect("a shallow clone, by the forge", 4, 1)
	lacks(t, w.log.String(), "shallow")
	w.publisher.Config.Publish.Repo = ""
	expect("a shallow clone alone", 4, 0)
	contains(t, w.log.String(), "shallow")
}

func TestMovingASkillIsNoChange(t *testing.T) {
	w := newRepo(t)
	w.reword("Read the request.", "Read it twice.")(w.dir)
	w.commit(w.dir, march(1), "Reword")
	w.must(os.Rename(w.path(deployFile), w.path("skills/moved.md")))
	w.commit(w.dir, march(2), "Move")
	got, err := w.publisher.LastChange(runAt(3))(t.Context(), w.path("skills/moved.md"))
	w.must(err)
	equal(t, "the last change", got, march(1))
}
