// Package search finds the best of several edits by replay, and tests that one against the old text on cases that played no part in the choice.
package search

import (
	"cmp"
	"context"
	"math/bits"
	"slices"

	"github.com/skillmend/skillmend/internal/cases"
	"github.com/skillmend/skillmend/pipeline/proposal"
	"github.com/skillmend/skillmend/skills"
)

// Replayer gives each case one trial on a text of a skill.
type Replayer interface {
	Run(context.Context, *skills.Skill, []cases.Case) ([]cases.Trial, error)
}

// Candidate is one of the edits that a search compares.
type Candidate struct {
	Skill *skills.Skill
	// Copied are the runs that the edit holds as examples.
	// It would pass their cases too easily, so no candidate is compared on them.
	Copied []string
}

// Miss is a case that a candidate did not pass.
type Miss struct {
	Case  cases.Case
	Trial cases.Trial
}

// Search holds the inputs of one skill's search in one night.
type Search struct {
	Replayer Replayer
	Old      *skills.Skill
	Cases    cases.Set
	// FailureRate is the share of the skill's runs that go wrong.
	FailureRate float64
	// MaxRuns bounds the conversations.
	MaxRuns int
	// Revise, unless nil, may make one more candidate from the cases that the best one still fails. best is that one's index.
	Revise func(ctx context.Context, best int, misses []Miss) (_ Candidate, made bool, _ error)
}

// Score is how a candidate did on the cases that were replayed with it.
type Score struct {
	Cases, Passed int
}

// Result is what a search found.
type Result struct {
	// Scores are in the order of the candidates, with any revised one last. Winner is an index into them.
	Scores []Score
	Winner int
	Comparison
}

// failedShare gives failed cases, which alone can show a gain, at least half of the trials, and leaves a quarter to guard against harm.
func (s Search) failedShare() float64 { return min(max(s.FailureRate, 0.5), 0.75) }

// Test returns the held-out cases on which the winner is compared with the old text. They take at most half of the conversations.
func (s Search) Test() []cases.Case { return cases.Mix(s.Cases.HeldOut, s.MaxRuns/4, s.failedShare()) }

// Run picks the best candidate and tests it on the held-out cases. It needs at least one.
func (s Search) Run(ctx context.Context, candidates []Candidate) (Result, error) {
	test := s.Test()
	r := &race{Search: s, left: s.MaxRuns - 2*len(test)}
	for _, e := range candidates {
		r.scored = append(r.scored, &scoredCandidate{Candidate: e})
	}
	seen := slices.DeleteFunc(slices.Clone(s.Cases.Seen), func(c cases.Case) bool {
		return slices.ContainsFunc(candidates, func(e Candidate) bool { return slices.Contains(e.Copied, c.Run.RunID) })
	})
	r.order = cases.Mix(seen, len(seen), s.failedShare())
	best, err := r.successiveHalving(ctx)
	if err == nil && s.Revise != nil {
		best, err = r.revise(ctx, best)
	}
	if err != nil {
		return Result{}, err
	}
	result := Result{Winner: slices.Index(r.scored, best)}
	if result.Comparison, err = Compare(ctx, s.Replayer, s.Old, best.Skill, test, s.FailureRate); err != nil {
		return Result{}, err
	}
	result.UncheckedRuns = s.Cases.Unchecked
	for _, one := range r.scored {
		score := Score{Cases: len(one.trials)}
		for _, trial := range one.trials {
			if trial.Result == proposal.TrialPassed {
				score.Passed++
			}
		}
		result.Scores, result.Conversations = append(result.Scores, score), result.Conversations+score.Cases
	}
	return result, nil
}

// race is the state of the choice among the candidates.
type race struct {
	Search
	scored []*scoredCandidate
	// order is the cases in the order in which they are used, and left the conversations that may still be replayed.
	order []cases.Case
	left  int
}

// scoredCandidate is a candidate with its trials, by run id.
type scoredCandidate struct {
	Candidate
	trials map[string]cases.Trial
}

func (r *race) replay(ctx context.Context, one *scoredCandidate, some []cases.Case) error {
	trials, err := r.Replayer.Run(ctx, one.Skill, some)
	if err != nil {
		return err
	}
	if r.left -= len(some); one.trials == nil {
		one.trials = map[string]cases.Trial{}
	}
	for i, c := range some {
		one.trials[c.Run.RunID] = trials[i]
	}
	return nil
}

// betterFirst orders candidates by their passes on some cases. It gives 0 for a tie.
func (r *race) betterFirst(some []cases.Case) func(a, b *scoredCandidate) int {
	weight := weights(some, r.FailureRate)
	score := func(one *scoredCandidate) (millionths int) {
		for _, c := range some {
			if one.trials[c.Run.RunID].Result == proposal.TrialPassed {
				millionths += int(1e6 * weight(c))
			}
		}
		return millionths
	}
	return func(a, b *scoredCandidate) int { return cmp.Compare(score(b), score(a)) }
}

func (r *race) best(among []*scoredCandidate, some []cases.Case) *scoredCandidate {
	better := r.betterFirst(some)
	return slices.MinFunc(among, func(a, b *scoredCandidate) int {
		return cmp.Or(better(a, b), cmp.Compare(len(a.Skill.Instructions), len(b.Skill.Instructions)))
	})
}

// successiveHalving replays the same new cases on every remaining candidate in each round, and drops the worse half.
// A tie drops none.
func (r *race) successiveHalving(ctx context.Context) (*scoredCandidate, error) {
	alive, used, kept := slices.Clone(r.scored), 0, 0
	if r.Revise != nil {
		kept = r.left / 4
	} else if len(alive) == 1 {
		return alive[0], nil
	}
	for rounds := max(bits.Len(uint(len(alive)-1)), 1); rounds > 0 && (len(alive) > 1 || used == 0); rounds-- {
		count := min((r.left-kept)/rounds/len(alive), (len(r.order)-used+rounds-1)/rounds)
		for _, one := range alive {
			if err := r.replay(ctx, one, r.order[used:used+count]); err != nil {
				return nil, err
			}
		}
		used += count
		better := r.betterFirst(r.order[:used])
		slices.SortStableFunc(alive, better)
		middle := alive[(len(alive)-1)/2]
		alive = slices.DeleteFunc(alive, func(one *scoredCandidate) bool { return better(middle, one) < 0 })
	}
	r.order = r.order[:used]
	return r.best(alive, r.order), nil
}

// revise compares the best candidate with a revision of it, on the cases already replayed.
func (r *race) revise(ctx context.Context, best *scoredCandidate) (*scoredCandidate, error) {
	var misses []Miss
	for _, c := range r.order {
		if trial := best.trials[c.Run.RunID]; trial.Result == proposal.TrialFailed {
			misses = append(misses, Miss{c, trial})
		}
	}
	if len(misses) == 0 || r.left == 0 {
		return best, nil
	}
	candidate, made, err := r.Revise(ctx, slices.Index(r.scored, best), misses)
	if err != nil || !made {
		return best, err
	}
	revised := &scoredCandidate{Candidate: candidate}
	r.scored = append(r.scored, revised)
	some := slices.DeleteFunc(slices.Clone(r.order), func(c cases.Case) bool { return slices.Contains(candidate.Copied, c.Run.RunID) })
	some = some[:min(len(some), r.left)]
	if err := r.replay(ctx, revised, some); err != nil {
		return nil, err
	}
	return r.best([]*scoredCandidate{best, revised}, some), nil
}
