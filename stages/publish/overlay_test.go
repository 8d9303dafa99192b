package publish

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/skillmend/skillmend/pipeline/finding"
	"github.com/skillmend/skillmend/pipeline/proposal"
	"github.com/skillmend/skillmend/skills"
)

func (w *world) applied(changes ...func(*proposal.Proposal)) *proposal.Proposal {
	w.t.Helper()
	p := w.draft("deploy", append(changes, in("acme"))...)
	w.night()
	equal(w.t, "the overlay", w.read(w.overlay()), p.ProposedContent)
	return w.expect(p, proposal.Applied)
}

func TestRevertGivesBackWhatWasThere(t *testing.T) {
	w := newFolder(t).withOverlays()
	only := w.applied()
	w.now = march(2)
	got, err := w.publisher.Revert(t.Context(), only.ID, "operator", "too slow")
	w.must(err)
	equal(t, "the record", fmt.Sprint(got.Status, " ", got.ReviewedBy, " ", got.Reason, " ", *got.ReviewedAt), fmt.Sprint("reverted operator too slow ", march(2)))
	equal(t, "the overlay", w.read(w.overlay()), "")

	first := w.applied()
	second := w.applied(anotherEdit)
	w.expect(first, proposal.Superseded)
	w.judge(second, finding.Regressed)
	w.publisher.Config.Impact.RevertOverlays = false
	equal(t, "news while it is switched off", w.night(), "")
	w.publisher.Config.Impact.RevertOverlays = true
	contains(t, w.night(), "reverted: ", "33 of 77")
	equal(t, "the overlay", w.read(w.overlay()), first.ProposedContent)
	equal(t, "the global skill", w.read(deployFile), skillText("deploy"))
}

func TestAPersonsOverlayKeepsItsFile(t *testing.T) {
	w := newFolder(t).withOverlays()
	theirs := filepath.Join(filepath.Dir(w.overlay()), "custom.md")
	w.write(theirs, skillText("deploy")+"Our own rule.\n")
	p := w.draft("deploy", in("acme"))
	w.night()
	equal(t, "their file and ours", w.read(theirs)+w.read(w.overlay()), p.ProposedContent)
}

func TestNothingGoesOverAPersonsChange(t *testing.T) {
	w := newRepo(t).withOverlays()
	p := w.applied()
	theirs := p.ProposedContent + "Our own rule.\n"
	w.write(w.overlay(), theirs)
	_, err := w.publisher.Revert(t.Context(), p.ID, "operator", "")
	contains(t, conflictIn(t, err), "+Our own rule.")
	_, err = w.publisher.Promote(t.Context(), p.ID, "operator", "")
	contains(t, conflictIn(t, err), "+Our own rule.")
	w.judge(p, finding.Regressed)
	contains(t, w.night(), "held_back", "was changed after")
	equal(t, "the overlay", w.read(w.overlay()), theirs)

	w.write(w.overlay(), p.ProposedContent)
	late := w.draft("deploy", in("other"))
	w.reword(oldStep, "Run nothing.")(w.dir)
	w.commit(w.dir, march(1), "Fix it by hand")
	_, err = w.publisher.Promote(t.Context(), p.ID, "operator", "")
	contains(t, conflictIn(t, err), "+Run nothing.")
	_, err = w.publisher.Apply(t.Context(), late.ID, "operator", "")
	contains(t, conflictIn(t, err), "+Run nothing.")
	w.expect(p, proposal.Applied)
	w.expect(late, proposal.Draft)
}

func TestDecisionsNeedTheRightStatus(t *testing.T) {
	w := newFolder(t).withOverlays()
	rules := w.draft("deploy", in("acme"), func(p *proposal.Proposal) { p.Author = proposal.RulesAuthor })
	contains(t, w.night(), "proposals apply "+rules.ID)
	type decide func(context.Context, string, string, string) (*proposal.Proposal, error)
	refuses := func(id string, want error, decisions ...decide) {
		t.Helper()
		for i, decision := range decisions {
			if _, err := decision(t.Context(), id, "operator", ""); !errors.Is(err, want) {
				t.Errorf("decision %d: got %v, want %v", i, err, want)
			}
		}
	}
	refuses("0123456789ab", proposal.ErrNotFound, w.publisher.Apply, w.publisher.Decline, w.publisher.Revert, w.publisher.Promote)
	refuses(rules.ID, proposal.ErrTransition, w.publisher.Revert, w.publisher.Promote)
	refuses(rules.ID, nil, w.publisher.Apply)
	refuses(rules.ID, proposal.ErrTransition, w.publisher.Apply, w.publisher.Decline)
}

func TestAContextCannotLeaveTheOverlayDirectory(t *testing.T) {
	w := newFolder(t)
	w.draft("deploy", in("../elsewhere"))
	if _, err := w.withOverlays().try(); !errors.Is(err, skills.ErrUnsafePath) {
		t.Errorf("got %v", err)
	}
}

func TestACrashHeals(t *testing.T) {
	for name, c := range map[string]struct {
		written, recorded, declined bool
		want                        proposal.Status
	}{
		"before the file":                {want: proposal.Draft},
		"before the record":              {written: true, want: proposal.Applied},
		"before the older one's record":  {written: true, recorded: true, want: proposal.Applied},
		"with the draft settled by then": {written: true, declined: true, want: proposal.Declined},
	} {
		t.Run(name, func(t *testing.T) {
			w := newFolder(t).withOverlays()
			older := w.applied()
			p := w.draft("deploy", in("acme"), anotherEdit)
			j := w.publisher.start(runAt(2), systemActor)
			change := overlayChange{ID: p.ID, File: older.Overlay.File, Before: []byte(p.OriginalContent), After: []byte(p.ProposedContent),
				Decision: j.decision(proposal.Applied, ""), Supersedes: []string{older.ID}}
			change.Decision.Overlay = older.Overlay
			note, err := json.Marshal(change)
			w.must(err)
			w.write(j.journalPath(), string(note))
			unfinished := filepath.Join(filepath.Dir(w.overlay()), ".deploy.md12345")
			w.write(unfinished, "half")
			if c.written {
				w.write(w.overlay(), p.ProposedContent)
			}
			if c.recorded || c.declined {
				change.Decision.Status = c.want
				_, err = w.store.Decide(p.ID, change.Decision)
				w.must(err)
			}

			w.must(w.publisher.Sync(t.Context(), runAt(3)))
			w.expect(p, c.want)
			live, olderStatus := older, proposal.Applied
			if c.want == proposal.Applied {
				live, olderStatus = p, proposal.Superseded
			}
			w.expect(older, olderStatus)
			equal(t, "the overlay", w.read(w.overlay()), live.ProposedContent)
			equal(t, "what is left behind", w.read(j.journalPath())+w.read(unfinished), "")
		})
	}
}

func TestStaleAndRemovedOverlays(t *testing.T) {
	w := newFolder(t).withOverlays()
	w.applied()
	equal(t, "news", w.night(), "")
	w.reword("Read the request.", "Read it twice.")(w.dir)
	p := w.applied(anotherEdit)
	contains(t, w.night(), "stale_overlay: Proposal "+p.ID)

	dir := w.publisher.Config.Publish.OverlayDir
	w.must(os.Rename(dir, dir+".unmounted"))
	w.night()
	w.expect(p, proposal.Applied)
	w.must(os.Rename(dir+".unmounted", dir))
	w.must(os.Remove(w.overlay()))
	contains(t, w.night(), "a person took it out")
	w.expect(p, proposal.Reverted)
}

func TestPromotion(t *testing.T) {
	w := newClone(t).withOverlays()
	w.applied(anotherEdit)
	p := w.applied()
	w.upstream(march(1), "Reword", w.reword("Read the request.", "Read it twice."))
	w.judge(p, finding.Improved)
	w.publisher.Config.Impact.Promote = false
	equal(t, "news while it is switched off", w.night(), "")
	w.publisher.Config.Impact.Promote = true
	contains(t, w.night(), "promoted: ")
	branch := w.expect(p, proposal.Promoted).Branch
	contains(t, w.show(w.origin, branch), "Read it twice.", "Pick one.", newStep)
	body := *w.hub.pulls[0].Body
	m, _ := readMarker(body)
	said := body + w.git(w.origin, "log", "-1", branch) + fmt.Sprintf("%+v", m)
	contains(t, said, "10 of 20", "33 of 77")
	lacks(t, said, "acme", "without control", "abc123", p.Diagnosis, p.ChangeSummary)

	w.hub.end(1, false, march(1))
	w.night()
	w.night()
	w.expect(p, proposal.Applied)
	equal(t, "pull requests after it was closed", len(w.hub.pulls), 1)

	_, err := w.publisher.Promote(t.Context(), p.ID, "operator", "")
	w.must(err)
	w.loseData()
	w.night()
	equal(t, "the recovered context", w.expect(p, proposal.Promoted).ContextID, "acme")
	w.hub.end(2, true, march(1))
	w.night()
	w.expect(p, proposal.Merged)
	equal(t, "the overlay", w.read(w.overlay()), "")
}

func TestOnlyAPersonPromotesTheBuiltInEditorsEdit(t *testing.T) {
	w := newClone(t).withOverlays()
	p := w.draft("deploy", in("acme"), func(p *proposal.Proposal) { p.Author = proposal.RulesAuthor })
	_, err := w.publisher.Apply(t.Context(), p.ID, "operator", "")
	w.must(err)
	w.judge(p, finding.Improved)
	contains(t, w.night(), "held_back", "proposals promote "+p.ID)
	equal(t, "pull requests", len(w.hub.pulls), 0)
	_, err = w.publisher.Promote(t.Context(), p.ID, "operator", "")
	w.must(err)
	w.expect(p, proposal.Promoted)
}

func TestARegressedOverlayLosesItsPromotion(t *testing.T) {
	w := newClone(t).withOverlays()
	p := w.applied()
	_, err := w.publisher.Promote(t.Context(), p.ID, "operator", "")
	w.must(err)
	w.judge(p, finding.Regressed)
	contains(t, w.night(), "reverted: ")
	w.expect(p, proposal.Reverted)
	equal(t, "its pull request and its overlay", *w.hub.pulls[0].State+w.read(w.overlay()), "closed")
}

func TestARegressedPromotionGetsARevert(t *testing.T) {
	w := newClone(t).withOverlays()
	p := w.applied()
	_, err := w.publisher.Promote(t.Context(), p.ID, "operator", "")
	w.must(err)
	w.must(os.Remove(w.overlay()))
	contains(t, w.night(), "overlay_removed: ")
	w.hub.end(1, true, march(1))
	w.night()
	w.judge(p, finding.Regressed)
	w.impacts[0].RegressedCommit = "3f9c01ab"
	contains(t, w.night(), "revert_proposed: ")
	contains(t, *w.hub.pulls[1].Body, "all contexts without an overlay, before and after commit 3f9c01a ")
	lacks(t, *w.hub.pulls[1].Body, "acme")
	equal(t, "the skill", w.show(w.origin, w.expect(p, proposal.Merged).Revert.Branch), skillText("deploy"))
}

func TestAMergeKeepsAnOverlayThatAPersonBegan(t *testing.T) {
	w := newClone(t).withOverlays()
	w.write(w.overlay(), skillText("deploy")+"Our own rule.\n")
	p := w.applied()
	_, err := w.publisher.Promote(t.Context(), p.ID, "operator", "")
	w.must(err)
	w.hub.end(1, true, march(1))
	contains(t, w.night(), "merged: ", "stale_overlay: ")
	lacks(t, w.show(w.origin, "main"), "Our own rule.")
	w.loseData()
	w.night()
	w.expect(p, proposal.Merged)
	equal(t, "the overlay", w.read(w.overlay()), p.ProposedContent)
}

func TestAMergeKeepsAnOverlayThatAPersonChanged(t *testing.T) {
	w := newClone(t).withOverlays()
	p := w.applied()
	_, err := w.publisher.Promote(t.Context(), p.ID, "operator", "")
	w.must(err)
	theirs := strings.Replace(p.ProposedContent, "Pick a device.", "Pick ours.", 1)
	w.write(w.overlay(), theirs)
	w.hub.end(1, true, march(1))
	contains(t, w.night(), "merged: ", "stale_overlay: ")
	equal(t, "the overlay", w.read(w.overlay()), theirs)
}

func TestNoNightPromotesAContextsQuotedFailures(t *testing.T) {
	const reason = "The invoice of the Northern branch had no cost centre"
	for name, quoting := range map[string]func(*proposal.Proposal){
		"by rules": func(p *proposal.Proposal) { p.Author = proposal.RulesAuthor },
		"by a model": func(p *proposal.Proposal) {
			p.FailureSignals[0].Reason, p.Edits = reason, []proposal.Edit{{New: "Avoid this: " + reason}}
		},
	} {
		t.Run(name, func(t *testing.T) {
			w := newFolder(t).withOverlays()
			_, err := w.publisher.Apply(t.Context(), w.draft("deploy", in("acme"), quoting).ID, "operator", "")
			w.must(err)
			onTop := w.draft("deploy", in("acme"), anotherEdit)
			w.night()
			w.publisher.Config.Publish.Repo = "acme/skills"
			w.judge(onTop, finding.Improved)
			contains(t, w.night(), "held_back", "quotes its context's failures")
			w.expect(onTop, proposal.Applied)
		})
	}
}

func TestAClosedPromotionRestsTheSkill(t *testing.T) {
	w := newClone(t).withOverlays()
	closed, next := w.draft("deploy", in("acme")), w.draft("deploy", in("beta"), anotherEdit)
	w.night()
	w.judge(closed, finding.Improved)
	w.judge(next, finding.Improved)
	w.night()
	w.expect(closed, proposal.Promoted)

	w.hub.end(1, false, march(2))
	w.now = march(3)
	contains(t, w.night(), "rests until 2026-03-16")
	w.expect(next, proposal.Applied)
	w.now = march(17)
	w.night()
	w.expect(next, proposal.Promoted)
}
