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

// Entrant is one of the edits that a search compares.
type Entrant struct {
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
	Revise func(ctx context.Context, best int, misses []Miss) (_ Entrant, made bool, _ error)
}

// Standing is how a candidate did on the cases that were replayed with it.
type Standing struct {
	Cases, Passed int
}

// Result is what a search found.
type Result struct {
	// Standings are in the order of the candidates, with any revised one last. Winner is an index into them.
	Standings []Standing
	Winner    int
	Comparison
}

// failedShare gives failed cases, which alone can show a gain, at least half of the trials, and leaves a quarter to guard against harm.
func (s Search) failedShare() float64 { return min(max(s.FailureRate, 0.5), 0.75) }

// Test returns the held-out cases on which the winner is compared with the old text. They take at most half of the conversations.
func (s Search) Test() []cases.Case { return cases.Mix(s.Cases.HeldOut, s.MaxRuns/4, s.failedShare()) }

// Run picks the best candidate and tests it on the held-out cases. It needs at least one.
func (s Search) Run(ctx context.Context, entrants []Entrant) (Result, error) {
	test := s.Test()
	r := &race{Search: s, left: s.MaxRuns - 2*len(test)}
	for _, e := range entrants {
		r.runners = append(r.runners, &runner{Entrant: e})
	}
	seen := slices.DeleteFunc(slices.Clone(s.Cases.Seen), func(c cases.Case) bool {
		return slices.ContainsFunc(entrants, func(e Entrant) bool { return slices.Contains(e.Copied, c.Run.RunID) })
	})
	r.order = cases.Mix(seen, len(seen), s.failedShare())
	best, err := r.halve(ctx)
	if err == nil && s.Revise != nil {
		best, err = r.revise(ctx, best)
	}
	if err != nil {
		return Result{}, err
	}
	result := Result{Winner: slices.Index(r.runners, best)}
	if result.Comparison, err = Compare(ctx, s.Replayer, s.Old, best.Skill, test, s.FailureRate); err != nil {
		return Result{}, err
	}
	result.UncheckedRuns = s.Cases.Unchecked
	for _, one := range r.runners {
		standing := Standing{Cases: len(one.trials)}
		for _, trial := range one.trials {
			if trial.Result == proposal.TrialPassed {
				standing.Passed++
			}
		}
		result.Standings, result.Conversations = append(result.Standings, standing), result.Conversations+standing.Cases
	}
	return result, nil
}

// race is the state of the choice among the candidates.
type race struct {
	Search
	runners []*runner
	// order is the cases in the order in which they are used, and left the conversations that may still be replayed.
	order []cases.Case
	left  int
}

// runner is a candidate with its trials, by run id.
type runner struct {
	Entrant
	trials map[string]cases.Trial
}

func (r *race) replay(ctx context.Context, one *runner, some []cases.Case) error {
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
func (r *race) betterFirst(some []cases.Case) func(a, b *runner) int {
	weight := weights(some, r.FailureRate)
	score := func(one *runner) (millionths int) {
		for _, c := range some {
			if one.trials[c.Run.RunID].Result == proposal.TrialPassed {
				millionths += int(1e6 * weight(c))
			}
		}
		return millionths
	}
	return func(a, b *runner) int { return cmp.Compare(score(b), score(a)) }
}

func (r *race) best(among []*runner, some []cases.Case) *runner {
	better := r.betterFirst(some)
	return slices.MinFunc(among, func(a, b *runner) int {
		return cmp.Or(better(a, b), cmp.Compare(len(a.Skill.Instructions), len(b.Skill.Instructions)))
	})
}

// halve is successive halving: each round gives all that are left the same new cases, and drops the worse half. A tie drops nobody.
func (r *race) halve(ctx context.Context) (*runner, error) {
	alive, used, kept := slices.Clone(r.runners), 0, 0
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
		alive = slices.DeleteFunc(alive, func(one *runner) bool { return better(middle, one) < 0 })
	}
	r.order = r.order[:used]
	return r.best(alive, r.order), nil
}

// revise compares the best candidate with a revision of it, on the cases already replayed.
func (r *race) revise(ctx context.Context, best *runner) (*runner, error) {
	var misses []Miss
	for _, c := range r.order {
		if trial := best.trials[c.Run.RunID]; trial.Result == proposal.TrialFailed {
			misses = append(misses, Miss{c, trial})
		}
	}
	if len(misses) == 0 || r.left == 0 {
		return best, nil
	}
	entrant, made, err := r.Revise(ctx, slices.Index(r.runners, best), misses)
	if err != nil || !made {
		return best, err
	}
	revised := &runner{Entrant: entrant}
	r.runners = append(r.runners, revised)
	some := slices.DeleteFunc(slices.Clone(r.order), func(c cases.Case) bool { return slices.Contains(entrant.Copied, c.Run.RunID) })
	some = some[:min(len(some), r.left)]
	if err := r.replay(ctx, revised, some); err != nil {
		return nil, err
	}
	return r.best([]*runner{best, revised}, some), nil
}
