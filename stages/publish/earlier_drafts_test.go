package publish

import (
	"context"
	"testing"

	"github.com/skillmend/skillmend/pipeline/finding"
	"github.com/skillmend/skillmend/pipeline/proposal"
	"github.com/skillmend/skillmend/pipeline/runner"
)

func TestADraftOfAnExcludedSkillWaits(t *testing.T) {
	w := newFolder(t).withOverlays()
	global, overlay, other := w.draft("deploy"), w.draft("deploy", in("acme")), w.draft("review")
	w.publisher.Config.Improve.Exclude = []string{"dep*"}

	contains(t, w.night(), "held_back", "improve.exclude")
	w.expect(global, proposal.Draft)
	w.expect(overlay, proposal.Draft)
	w.expect(other, proposal.Proposed)
}

func TestALaterNightReconsidersItsDrafts(t *testing.T) {
	w := newRepo(t)
	fixed, recovered, failing := w.draft("deploy"), w.draft("review"), w.draft("triage")
	w.reword("Read the request.", "Read it twice.")(w.dir)
	w.commit(w.dir, march(2), "Fix deploy")
	run := runAt(3)
	w.publisher.Flagged = func(context.Context) ([]finding.Rate, error) {
		return []finding.Rate{{SkillName: "deploy"}, {SkillName: "triage"}, {SkillName: "review", ContextID: "acme"}}, nil
	}

	w.must(w.publisher.Publish(t.Context(), run))
	contains(t, w.expect(fixed, proposal.Superseded).Reason, "a person changed the skill on 2026-03-02")
	w.expect(recovered, proposal.Draft)
	w.expect(failing, proposal.Proposed)

	w.now, w.publisher.Flagged = march(3), nil
	w.night()
	w.expect(recovered, proposal.Proposed)
}

func TestWithoutFlaggedTheSummarySaysWhatIsStillFlagged(t *testing.T) {
	w := newRepo(t)
	recovered, failing := w.draft("review"), w.draft("triage")
	run := runAt(3)
	run.Summary.Analyzed, run.Summary.Skipped = &runner.Analyzed{}, []runner.Skip{{SkillName: "triage"}}

	w.must(w.publisher.Publish(t.Context(), run))
	w.expect(recovered, proposal.Draft)
	w.expect(failing, proposal.Proposed)
}
