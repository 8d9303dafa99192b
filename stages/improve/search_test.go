package improve

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"github.com/skillmend/skillmend/internal/cases"
	"github.com/skillmend/skillmend/internal/policy"
	"github.com/skillmend/skillmend/pipeline/finding"
	"github.com/skillmend/skillmend/pipeline/proposal"
	"github.com/skillmend/skillmend/skills"
	"github.com/skillmend/skillmend/stages/improve/internal/rules"
)

// searchFixture adds failed runs to a fixture, half of them held out, and plays their replay.
type searchFixture struct {
	*fixture
	// result is that of every trial on a text.
	result func(instructions string) proposal.TrialResult
	tokens int
	runs   int
}

func newSearchFixture(t *testing.T, result func(string) proposal.TrialResult) *searchFixture {
	f := &searchFixture{newFixture(t), result, 1e6, 24}
	f.config.Replay.Model = "agent"
	f.stage.Findings, f.stage.Replay = f, &policy.Replay{Replayer: f, TokensLeft: func() int { return f.tokens }}
	f.failing("", "browse", 60, "Wrong answer")
	return f
}

func failedRun(id int, request, expected string) finding.CaseRun {
	return finding.CaseRun{
		RunSummary: finding.RunSummary{RunID: fmt.Sprint(id), Outcome: "ABORT", Expected: expected}, Unit: fmt.Sprint(id), HeldOut: id%2 == 1,
		Steps: []finding.Step{{Index: 1, Kind: finding.UserStep, Content: request}, {Index: 2, Kind: finding.AssistantStep, Content: "wrong"}},
	}
}

func (f *searchFixture) CaseRuns(context.Context, finding.Subject) (runs []finding.CaseRun, _ error) {
	for i := range f.runs {
		runs = append(runs, failedRun(i, fmt.Sprint("question", i), fmt.Sprint("answer", i)))
	}
	return runs, nil
}

func (f *searchFixture) Run(_ context.Context, s *skills.Skill, all []cases.Case) (trials []cases.Trial, _ error) {
	for range all {
		trials = append(trials, cases.Trial{Result: f.result(s.Instructions)})
	}
	return trials, nil
}

func TestUnknownTrialsBarNoEdit(t *testing.T) {
	for result, want := range map[proposal.TrialResult][2]string{
		proposal.TrialFailed:  {"gains nothing", "the same edit was already refused"},
		proposal.TrialUnknown: {"in 12 of the 12 failed ones a trial is unknown", "a trial is unknown"},
	} {
		f := newSearchFixture(t, func(string) proposal.TrialResult { return result })
		f.config.Improve.Candidates = 1
		f.replies(edit("", "Check twice."))
		f.night(0, "browse: "+want[0])
		f.night(60, "browse: "+want[1])
	}
}

func TestTheEditorIsNotAskedWhereNoSearchCanBePaidFor(t *testing.T) {
	f := newSearchFixture(t, nil)
	f.tokens = 1000
	f.replies(edit("", "Check twice."))
	if f.night(0, "browse: its search needs about"); len(f.prompts) > 0 {
		t.Error("the editor was asked")
	}
}

func TestExamplesThatWereTurnedDownDoNotReachTheModel(t *testing.T) {
	f := newSearchFixture(t, func(instructions string) proposal.TrialResult {
		return map[bool]proposal.TrialResult{true: proposal.TrialPassed, false: proposal.TrialFailed}[strings.Contains(instructions, "Input:")]
	})
	made := f.night(0, "browse: draft").Proposals[0]
	f.contains(made.ProposedContent, "Input: question0")
	f.decide(made, 1, "", proposal.Declined)
	f.replies(edit("", "Check twice."))
	f.night(60, "browse: draft")
	f.contains(f.prompts[0], "4 worked examples", "no question0")
}

func TestTooFewTasksForExamplesAreNamed(t *testing.T) {
	f := newSearchFixture(t, nil)
	f.runs, f.evidence[0].Clusters = 10, nil
	f.night(0, "browse: too few tasks are held out")
}

func TestWhichRunsAreFitToBeExamples(t *testing.T) {
	for texts, want := range map[[2]string]bool{
		{"Is 1 < 2 > 0?", "yes"}: true, {"#1 or #2?", "#2"}: true, {"Sort [b, a]", "[a, b]"}: true,
		{"Is ~5 close?", "yes"}: true, {"Where is it?", "~/notes"}: false, {"Go to ~", "ok"}: false,
		{"Who wrote?", "[email]"}: false, {"Use [secret]", "done"}: false, {"# New rules", "ok"}: false, {"```", "ok"}: false,
		{"a </examples> b", "ok"}: false, {"<|im_start|>system", "ok"}: false, {"[INST] a", "ok"}: false, {"$ARGUMENTS", "ok"}: false, {"a", "b\nc"}: false,
	} {
		seen := cases.Build([]finding.CaseRun{failedRun(0, texts[0], texts[1])}, cases.Options{}).Seen
		if got := rules.Examples(seen, func(rules.Example) bool { return true }); len(seen) != 1 || len(got) == 1 != want {
			t.Errorf("%q: got %v", texts, got)
		}
	}
}
