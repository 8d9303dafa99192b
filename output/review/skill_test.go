package review

import (
	"net/http/httptest"
	"regexp"
	"strings"
	"testing"

	"github.com/skillmend/skillmend/internal/notices"
	"github.com/skillmend/skillmend/output/internal/figures"
	"github.com/skillmend/skillmend/output/internal/web"
	"github.com/skillmend/skillmend/pipeline/finding"
	"github.com/skillmend/skillmend/pipeline/proposal"
	"github.com/skillmend/skillmend/pipeline/runner"
)

func TestASkillSaysWhyItHasNoProposal(t *testing.T) {
	pooled, costly := figures.Runs{Scope: finding.Scope{Pooled: true}}, []finding.Concern{{Kind: finding.Costly}}
	rate := func(failed, total int, unflaggedBy string) *figures.Rate {
		return &figures.Rate{Rate: finding.Rate{AbortCount: failed, TotalCount: total, UnflaggedBy: unflaggedBy}}
	}
	skip := &notices.Skip{Skip: runner.Skip{Reason: "it rests"}}
	for want, page := range map[string]*skillPage{
		"It has an open proposal":                    {Open: &web.Proposal{Proposal: &proposal.Proposal{}}, Skip: skip},
		"Each context is mended apart":               {Of: pooled, ByContext: true, Concerns: costly},
		"see the skill over all contexts":            {Of: runsOf("red", "refund")},
		"made none: it rests":                        {Of: pooled, Concerns: costly, Skip: skip},
		"The next skillmend run asks":                {Of: pooled, Concerns: costly, Chosen: true},
		"no edit to a concern of the kind costly":    {Of: pooled, Concerns: costly},
		"Too few of its runs have a verdict":         {Of: pooled, Rate: rate(0, 90, ""), LacksVerdicts: true},
		"no run of today's text":                     {Of: pooled},
		"4 runs to judge by, and a flag needs 5":     {Of: pooled, Rate: rate(4, 4, "")},
		"not flagged: in few tasks":                  {Of: pooled, Rate: rate(9, 9, "tasks")},
		"8 of 27 runs failed, and a flag needs 30%.": {Of: pooled, Rate: rate(8, 27, ""), Skip: skip},
	} {
		page.Rule = flagRule{MinRuns: 5, MinFailureRate: 0.3}
		if text := partText(t, "skill-next", page); !strings.Contains(text, want) {
			t.Errorf("%q lacks %q", text, want)
		}
	}
}

func TestAProposalSaysHowToAcceptIt(t *testing.T) {
	for want, state := range map[string]proposal.State{
		"check it with skillmend verify, and then press Apply":                     {Status: proposal.Draft},
		"it, press Apply on its review page or run skillmend proposals apply 4c5d": {Status: proposal.Draft, Verification: &proposal.Verification{}},
		"it, merge its pull request":                                               {Status: proposal.Promoted, PRURL: "https://example.org/1", Branch: "b"},
		"run git merge skillmend/refund-1":                                         {Status: proposal.Proposed, Branch: "skillmend/refund-1"},
		"proposals/4c5d/mend.patch with patch":                                     {Status: proposal.Proposed, Patch: "proposals/4c5d/mend.patch"},
		"the revert, run git merge undo":                                           {Status: proposal.Merged, Branch: "b", Revert: &proposal.Revert{Open: true, Branch: "undo"}},
		"":                                                                         {Status: proposal.Declined, Branch: "b"},
	} {
		text := partText(t, "accept", web.Proposal{Proposal: &proposal.Proposal{ID: "4c5d", ContextID: "red", State: state}})
		if !strings.Contains(text, want) || want == "" && text != "" {
			t.Errorf("%s: got %q, want %q", state.Status, text, want)
		}
	}
}

func TestAReplayLinksItsRunsAndLeadsWithWhatBroke(t *testing.T) {
	replay := &proposal.Replay{Cases: []proposal.CaseResult{
		{RunID: "same", Check: "grader", Before: proposal.TrialPassed, After: proposal.TrialPassed},
		{RunID: "fixed", Check: "expected", Before: proposal.TrialFailed, After: proposal.TrialPassed},
		{RunID: "<b>&broken", Check: "unchanged", Before: proposal.TrialPassed, After: proposal.TrialFailed},
	}}
	want := regexp.MustCompile(`as well as the logged run.*passed.*failed fixed.*expected answer.* same.*the grader`)
	if text := partText(t, "replay", replay); !want.MatchString(text) {
		t.Errorf("%q lacks %q", text, want)
	}
	var page strings.Builder
	err := web.Templates(files, funcs()).ExecuteTemplate(&page, "replay", replay)
	if err != nil || !strings.Contains(page.String(), `<a href="/run?id=fixed">`) || strings.Contains(page.String(), "<b>&") {
		t.Errorf("%v in %s", err, &page)
	}
}

func TestALabelsNoteOutlivesTheSession(t *testing.T) {
	r := httptest.NewRequest("POST", "/run?id=r+1", strings.NewReader("label=fail&note=Too%0D%0Acurt"))
	r.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	if link := resumeLink(r); link != "/run?id=r+1&note=Too%0Acurt" || !loginRedirectTarget.MatchString(link) {
		t.Errorf("the login leads to %s", link)
	}
}

func TestALinkToAStepLeadsToThePageThatHasIt(t *testing.T) {
	for step, want := range map[int]string{0: "/run?id=r", 200: "/run?id=r#step-200", 201: "/run?id=r&offset=200#step-201"} {
		if got := runLink("r", step); got != want {
			t.Errorf("step %d: %s, want %s", step, got, want)
		}
	}
}
