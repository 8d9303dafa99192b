package policy

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/skillmend/skillmend/internal/cases"
	"github.com/skillmend/skillmend/internal/search"
	"github.com/skillmend/skillmend/pipeline/finding"
	"github.com/skillmend/skillmend/pipeline/llm"
	"github.com/skillmend/skillmend/pipeline/proposal"
	"github.com/skillmend/skillmend/skills/guard"
	"github.com/skillmend/skillmend/skills/replay"
)

// CaseFindings are Findings that have saved runs as replay cases.
type CaseFindings interface {
	CaseRuns(context.Context, finding.Subject) ([]finding.CaseRun, error)
}

// Reviser is an Editor that can try again after a race.
type Reviser interface {
	// Revise returns a candidate to take the place of the best one. Its proposal is nil where there is none.
	Revise(ctx context.Context, target Target, best Candidate, misses []search.Miss) (Candidate, error)
}

// SearchInput is what an editor gets when its candidates will be raced.
type SearchInput struct {
	// Evidence and Cases hold no run that is held out for the test.
	Evidence finding.Evidence
	Cases    []cases.Case
	// CanProve tells that enough cases are held out for a gain to be significant.
	CanProve bool
}

// Replay holds what a search needs to replay cases.
type Replay struct {
	Replayer search.Replayer
	// TokensLeft is what remains of llm.max_run_tokens.
	TokensLeft func() int
}

// minFailedCases is how many unseen failed cases show that an edit which fixes none is useless.
const minFailedCases = 10

// planSearch loads a skill's cases. The search has no held-out ones where there is nothing to test an edit on.
func (p *pass) planSearch(ctx context.Context, due *dueSkill) (s search.Search, err error) {
	findings, ok := p.Findings.(CaseFindings)
	if !ok || !p.run.Config.ReplaysRuns() {
		return s, nil
	}
	runs, err := findings.CaseRuns(ctx, due.subject)
	if err != nil {
		return s, err
	}
	file, err := replay.Read(due.Skill.CasesPath())
	if err != nil {
		return s, err
	}
	// The verify stage replays the cases file on both texts, within the same bound.
	written, _ := file.Counts()
	forFile := 2 * written * p.run.Config.Replay.Trials
	if left := p.run.Config.Replay.MaxRuns - forFile; 4*minFailedCases > left && forFile > 0 {
		p.run.Log.Warnf("%s: its cases file takes %d conversations, which leaves %d for logged runs; raise replay.max_runs", Label(due.rate), forFile, max(left, 0))
	}
	s = search.Search{
		Replayer: p.Replay.Replayer, Old: due.Skill, FailureRate: due.Concern.Rate,
		Cases:   cases.Build(runs, cases.Options{Graded: len(p.run.Config.Verify.Grader) > 0, FrictionTool: due.Concern.ToolName}),
		MaxRuns: max(p.run.Config.Replay.MaxRuns-forFile, 0),
	}
	return s, nil
}

// costOf estimates a search's conversations, and the tokens of each.
func (p *pass) costOf(s search.Search) (conversations, tokensEach int) {
	all := slices.Concat(s.Test(), s.Cases.Seen)
	conversations = min(s.MaxRuns, 2*len(s.Test())+(p.run.Config.Improve.Candidates+1)*len(s.Cases.Seen))
	// An edit makes the skill longer.
	return conversations, cases.Tokens(s.Old, all)/len(all) + 100
}

// fitToBudget shrinks a search to the tokens that are left. It skips the skill where too few held-out cases would remain.
func (p *pass) fitToBudget(ctx context.Context, due *dueSkill, s search.Search) (_ search.Search, ok bool) {
	conversations, tokensEach := p.costOf(s)
	needed := min(len(s.Test()), minFailedCases)
	if covered := p.Replay.TokensLeft() / tokensEach; covered < conversations {
		s.MaxRuns = covered
	}
	if len(s.Test()) < needed {
		p.fail(ctx, due.rate, fmt.Errorf("%w: its search needs about %d", llm.ErrBudget, conversations*tokensEach))
		return s, false
	}
	return s, true
}

// searchAndDraft races the editor's candidates, and tells whether the winner was accepted as a draft.
func (p *pass) searchAndDraft(ctx context.Context, due *dueSkill) bool {
	s, err := p.planSearch(ctx, due)
	if err != nil {
		p.fail(ctx, due.rate, err)
		return false
	}
	test := s.Test()
	if len(test) == 0 {
		due.unsearched = &proposal.Replay{Model: p.run.Config.Replay.Model, P: 1, UncheckedRuns: s.Cases.Unchecked, Cases: []proposal.CaseResult{}, Candidates: []proposal.RacedEdit{}}
		return p.draft(ctx, due)
	}
	conversations, tokensEach := p.costOf(s)
	needed := &p.run.Summary.Tokens.Needed
	needed.Replays, needed.Limit = needed.Replays+conversations*tokensEach, p.run.Config.LLM.MaxRunTokens
	if p.run.DryRun {
		p.skip(due.rate, fmt.Sprintf("a dry run replays nothing; a search would race up to %d edits on %d cases and test the best on %d unseen ones, "+
			"in at most %d conversations and about %s tokens", p.run.Config.Improve.Candidates, len(s.Cases.Seen), len(test), conversations, humanize.Comma(int64(conversations*tokensEach))))
		return true
	}
	// No tokens are spent on candidates that could not be tested.
	if _, ok := p.fitToBudget(ctx, due, s); !ok {
		return false
	}
	seen := due.subject
	seen.SeenOnly = true
	due.Search = &SearchInput{Cases: s.Cases.Seen, CanProve: search.CanProve(test)}
	if due.Search.Evidence, err = p.Findings.Evidence(ctx, seen); err != nil {
		p.fail(ctx, due.rate, err)
		return false
	}
	candidates, ok := p.candidates(ctx, due)
	raced := slices.DeleteFunc(slices.Clone(candidates), func(c Candidate) bool { return c.Objection != "" })
	if !ok || len(raced) == 0 {
		return ok && p.submitFirstAccepted(ctx, due, candidates[:1])
	}
	if s, ok = p.fitToBudget(ctx, due, s); !ok {
		return false
	} else if s.MaxRuns < conversations {
		p.run.Log.Warnf("%s: the tokens that are left cover %d of the search's %d conversations; raise llm.max_run_tokens", Label(due.rate), s.MaxRuns, conversations)
	}
	winner, err := p.race(ctx, due, s, raced)
	if err != nil {
		p.fail(ctx, due.rate, fmt.Errorf("the search stopped, and `skillmend improve` goes on with it: %w", err))
		return false
	}
	return p.submitFirstAccepted(ctx, due, []Candidate{winner})
}

// race returns the best candidate with its replay results, and with an objection if those results rule it out.
func (p *pass) race(ctx context.Context, due *dueSkill, s search.Search, raced []Candidate) (Candidate, error) {
	searchCandidateOf := func(c Candidate) (search.Candidate, error) {
		edited, err := due.Skill.Apply(c.Proposal.Edits, c.Proposal.MaxTurns)
		return search.Candidate{Skill: edited, Copied: c.Copied}, err
	}
	var searchCandidates []search.Candidate
	for _, c := range raced {
		searchCandidate, err := searchCandidateOf(c)
		if err != nil {
			return Candidate{}, err
		}
		searchCandidates = append(searchCandidates, searchCandidate)
	}
	if reviser, ok := p.Editor.(Reviser); ok {
		s.Revise = func(ctx context.Context, best int, misses []search.Miss) (search.Candidate, bool, error) {
			c, err := reviser.Revise(ctx, due.Target, raced[best], misses)
			if err != nil && ctx.Err() == nil {
				p.run.Log.Warnf("%s: the editor's second round is left out: %v", Label(due.rate), err)
			}
			if err != nil || c.Proposal == nil || c.Objection != "" || HasEdit(raced, c) {
				return search.Candidate{}, false, context.Cause(ctx)
			}
			raced = append(raced, c)
			searchCandidate, err := searchCandidateOf(c)
			return searchCandidate, true, err
		}
	}
	p.run.Log.Infof("replaying runs of %s on %d candidates with %s", Label(due.rate), len(searchCandidates), p.run.Config.Replay.Model)
	result, err := s.Run(ctx, searchCandidates)
	if err != nil {
		return Candidate{}, err
	}
	winner, found := raced[result.Winner], result.Replay
	found.Model = p.run.Config.Replay.Model
	for i, score := range result.Scores {
		made := raced[i].Proposal
		found.Candidates = append(found.Candidates, proposal.RacedEdit{
			Author: made.Author, Summary: made.ChangeSummary, Cases: score.Cases, Passed: score.Passed, Won: i == result.Winner,
		})
	}
	winner.Proposal.Replay = &found
	winner.Proposal.ExamplesLeaveContext = slices.ContainsFunc(s.Cases.Seen, func(c cases.Case) bool {
		return c.Run.ContextID != due.Scope.ContextID && slices.Contains(winner.Copied, c.Run.RunID)
	})
	switch objection, final := replayObjection(result.Comparison, cases.CountFailed(s.Cases.HeldOut)); {
	case final:
		winner.Objection, winner.checked = objection, &proposal.Verification{Guards: guard.Names(), Evaluations: []proposal.Evaluation{}}
	case objection != "":
		winner.Objection = objection
	case winner.NeedsProof && !found.Proven:
		winner.Objection = "the best candidate is the built-in editor's, which ships only when proven, and it is not proven: " + found.Passes("unseen ")
	}
	return winner, nil
}

// replayObjection says why a comparison keeps an edit from being proposed, or nothing. final tells that it must not be proposed again.
// heldOutFailures counts the unseen failed cases, of which a small budget tests only some.
func replayObjection(c search.Comparison, heldOutFailures int) (objection string, final bool) {
	failed := c.Count(func(one proposal.CaseResult) bool { return one.RunFailed })
	unknown := c.Count(func(one proposal.CaseResult) bool { return one.RunFailed && one.Unknown() })
	fixed, broken, lost := c.Count(proposal.CaseResult.Fixed), c.Count(proposal.CaseResult.Broken), c.Count(proposal.CaseResult.BecameUnknown)
	switch {
	case c.Gain < 0 || broken > fixed:
		return fmt.Sprintf("the edit does worse in replay: %s; it broke %d", c.Passes("unseen "), broken), true
	case c.Gain == 0 && failed-unknown >= minFailedCases:
		return "the edit gains nothing in replay: " + c.Passes("unseen "), true
	case c.Gain == 0 && failed >= minFailedCases:
		return fmt.Sprintf("the edit shows no gain in replay: %s; in %d of the %d failed ones a trial is unknown", c.Passes("unseen "), unknown, failed), false
	case c.Gain == 0 && heldOutFailures >= minFailedCases:
		return fmt.Sprintf("the edit shows no gain in replay: %s; the budget covered %d of the %d failed ones", c.Passes("unseen "), failed, heldOutFailures), false
	case broken+lost > fixed && !c.Proven:
		return fmt.Sprintf("replay cannot rule out harm: %s; %d that passed became unknown", c.Passes("unseen "), lost), false
	}
	return "", false
}

// HasEdit tells whether a candidate makes the same edit as one of some others.
func HasEdit(others []Candidate, c Candidate) bool {
	return slices.ContainsFunc(others, func(other Candidate) bool { return sameEdit(other.Proposal, c.Proposal) })
}

// WorseOnCases says how an edit does worse on a cases file, or nothing. It compares the passes of all cases together,
// since single cases of a model's runs go up and down by chance.
// A case that always passed and now never does is a regression, whatever the other cases gain.
func WorseOnCases(cases []proposal.Evaluation) string {
	var before, after float64
	var worse []string
	for _, c := range cases {
		if c.Trials > 0 && c.OldScore == float64(c.Trials) && c.NewScore == 0 {
			return fmt.Sprintf("the edit does worse in replay: it breaks the case %s, which passed %d of %d trials", c.Name, c.Trials, c.Trials)
		}
		before, after = before+c.OldScore, after+c.NewScore
		if c.NewScore < c.OldScore {
			worse = append(worse, c.Name)
		}
	}
	if after >= before {
		return ""
	}
	return fmt.Sprintf("the edit does worse in replay: %g passes against %g before, losing in %s", after, before, strings.Join(worse, ", "))
}
