package search_test

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/zeebo/xxh3"

	"github.com/skillmend/skillmend/internal/cases"
	"github.com/skillmend/skillmend/internal/search"
	"github.com/skillmend/skillmend/pipeline/finding"
	"github.com/skillmend/skillmend/pipeline/proposal"
	"github.com/skillmend/skillmend/skills"
)

// agent passes a case by chance, with the probability that its text and the case give.
type agent struct {
	random *rand.Rand
	chance func(text string, c cases.Case) float64
	// trials holds the runs that each text was tried on.
	trials map[string][]string
}

func (a *agent) Run(_ context.Context, s *skills.Skill, all []cases.Case) (trials []cases.Trial, _ error) {
	for _, c := range all {
		trial := cases.Trial{Result: proposal.TrialFailed}
		if chance := a.chance(s.Instructions, c); chance < 0 {
			trial.Result = proposal.TrialUnknown
		} else if a.random.Float64() < chance {
			trial.Result = proposal.TrialPassed
		}
		a.trials[s.Instructions], trials = append(a.trials[s.Instructions], c.Run.RunID), append(trials, trial)
	}
	return trials, nil
}

// newSearch has so many runs on each side, perTask to a task. Three in five failed.
func newSearch(seed, size, perTask int, chance func(string, cases.Case) float64) (search.Search, *agent) {
	a := &agent{rand.New(rand.NewPCG(uint64(seed), 0)), chance, map[string][]string{}}
	s := search.Search{Replayer: a, Old: &skills.Skill{Instructions: "old"}, FailureRate: 0.6, MaxRuns: 200}
	for i := range size {
		for side, list := range map[string]*[]cases.Case{"seen": &s.Cases.Seen, "held": &s.Cases.HeldOut} {
			run := finding.CaseRun{RunSummary: finding.RunSummary{RunID: fmt.Sprint(side, i)}, Unit: fmt.Sprint(side, i/perTask)}
			*list = append(*list, cases.Case{Run: run, Failed: i/perTask%5 < 3})
		}
	}
	return s, a
}

func candidates(texts ...string) (all []search.Candidate) {
	for _, text := range texts {
		all = append(all, search.Candidate{Skill: &skills.Skill{Instructions: text}})
	}
	return all
}

func run(t *testing.T, s search.Search, all []search.Candidate) search.Result {
	t.Helper()
	result, err := s.Run(t.Context(), all)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func alwaysRevise(context.Context, int, []search.Miss) (search.Candidate, bool, error) {
	return candidates("revised")[0], true, nil
}

// docs/prove-edits.md has the figures that this prints.
func TestSimulatedSearches(t *testing.T) {
	const searches = 1000
	noise := func(seed int, key string) float64 { return float64(xxh3.HashStringSeed(key, uint64(seed))) / (1 << 64) }
	noisy := func(_ string, c cases.Case) float64 { return map[bool]float64{true: 0.3, false: 0.8}[c.Failed] }
	for _, c := range []struct {
		name        string
		perTask     int
		chance      func(seed int) func(string, cases.Case) float64
		least, most float64
	}{
		{"no effect, a noisy agent", 1, func(int) func(string, cases.Case) float64 { return noisy }, 0, 0.05},
		{"no effect, and each text flips whole tasks of five runs", 5, func(seed int) func(string, cases.Case) float64 {
			return func(text string, c cases.Case) float64 {
				return map[bool]float64{true: 1}[noise(seed, text+c.Run.Unit) < noisy(text, c)]
			}
		}, 0, 0.05},
		{"one of four mends half of the failures", 1, func(int) func(string, cases.Case) float64 {
			return func(text string, c cases.Case) float64 {
				return map[bool]float64{true: 0.05, false: 0.95}[c.Failed] + map[bool]float64{true: 0.5}[c.Failed && text == "ccc"]
			}
		}, 0.9, 1},
	} {
		s, a := newSearch(1, 60, c.perTask, nil)
		s.Revise = alwaysRevise
		proven := 0
		for seed := range searches {
			if a.chance, a.trials = c.chance(seed), map[string][]string{}; run(t, s, candidates("a", "bb", "ccc", "dddd")).Proven {
				proven++
			}
		}
		t.Logf("%s: %d of %d proven", c.name, proven, searches)
		if share := float64(proven) / searches; share < c.least || share > c.most {
			t.Errorf("%s: want %g to %g", c.name, c.least, c.most)
		}
	}
}

func TestASearchKeepsToItsBudgetAndItsSides(t *testing.T) {
	for seed := range 300 {
		s, a := newSearch(seed, 1+seed%70, 1, func(string, cases.Case) float64 { return 0.5 })
		s.MaxRuns, s.Revise = 4+seed, alwaysRevise
		all := candidates("a", "b", "c", "d", "e", "f")[:1+seed%6]
		all[0].Copied = []string{"seen0"}
		result, total, tested := run(t, s, all), 0, 0
		for text, ids := range a.trials {
			total += len(ids)
			if slices.ContainsFunc(ids, func(id string) bool { return strings.HasPrefix(id, "held") }) {
				tested++
			}
			if len(slices.Compact(slices.Sorted(slices.Values(ids)))) != len(ids) || slices.Contains(ids, "seen0") || text == "old" && len(ids) != len(result.Cases) {
				t.Errorf("seed %d: %s was tried on %v", seed, text, ids)
			}
		}
		if total > s.MaxRuns || total != result.Conversations || tested != 2 {
			t.Errorf("seed %d: %d conversations of %d, %d reported, and %d texts saw held-out cases", seed, total, s.MaxRuns, result.Conversations, tested)
		}
	}
}

func TestLosersAreDroppedEarlyAndTiesGoToTheShorter(t *testing.T) {
	s, _ := newSearch(1, 60, 1, func(text string, _ cases.Case) float64 { return float64(strings.Count(text, "good")) })
	result := run(t, s, candidates("bad", "good, but longer", "good", "worse"))
	if got := result.Scores; result.Winner != 2 || got[0].Cases == 0 || got[0].Cases >= got[2].Cases || got[1] != got[2] || !result.Proven {
		t.Errorf("got %+v", result)
	}
}

func TestWhatAComparisonShows(t *testing.T) {
	const pass, fail, unknown = 1, 0, -1
	for name, c := range map[string]struct {
		size, perTask int
		// These are the results of failed and passed runs on the old text, and then on the new.
		results      [4]float64
		failureRate  float64
		proven, loss bool
	}{
		"six tasks fixed":                  {10, 1, [4]float64{fail, pass, pass, pass}, 0.6, true, false},
		"five tasks fixed":                 {7, 1, [4]float64{fail, pass, pass, pass}, 0.6, false, false},
		"thirty runs of three tasks fixed": {50, 10, [4]float64{fail, pass, pass, pass}, 0.6, false, false},
		"unknown before":                   {50, 1, [4]float64{unknown, pass, pass, pass}, 0.6, false, false},
		"passes become unknown":            {50, 1, [4]float64{fail, pass, pass, unknown}, 0.6, false, false},
		"all that passed breaks":           {5, 1, [4]float64{fail, pass, fail, fail}, 0.6, false, true},
		"one breaks":                       {4, 1, [4]float64{fail, pass, fail, fail}, 0.6, false, false},
		"rare failures traded for passes":  {200, 1, [4]float64{fail, pass, pass, fail}, 0.2, false, false},
	} {
		s, a := newSearch(1, c.size, c.perTask, func(text string, one cases.Case) float64 {
			return c.results[map[bool]int{false: 2}[text == "old"]+map[bool]int{false: 1}[one.Failed]]
		})
		got, err := search.Compare(t.Context(), a, s.Old, &skills.Skill{Instructions: "new"}, s.Cases.HeldOut, c.failureRate)
		if err != nil || got.Proven != c.proven || got.IsLoss() != c.loss {
			t.Errorf("%s: proven %t, loss %t, p %g, gain %g, %v", name, got.Proven, got.IsLoss(), got.P, got.Gain, err)
		}
	}
}

// fixedTrials gives a failed and a passed run's trial, on the old text and then on the new.
type fixedTrials [4]cases.Trial

func (f fixedTrials) Run(_ context.Context, s *skills.Skill, all []cases.Case) (trials []cases.Trial, _ error) {
	for _, c := range all {
		trials = append(trials, f[map[bool]int{false: 2}[s.Instructions == "old"]+map[bool]int{false: 1}[c.Failed]])
	}
	return trials, nil
}

func TestGivingUpProvesNothing(t *testing.T) {
	pass, fail := cases.Trial{Result: proposal.TrialPassed}, cases.Trial{Result: proposal.TrialFailed}
	abstain := cases.Trial{Result: proposal.TrialPassed, Abstained: true}
	s, _ := newSearch(1, 200, 1, nil)
	for name, c := range map[string]struct {
		trials             fixedTrials
		proven, gain, loss bool
	}{
		"it still does the other work": {fixedTrials{fail, pass, abstain, pass}, true, true, false},
		"it does no other work":        {fixedTrials{fail, pass, abstain, fail}, false, false, true},
		"no other work can be checked": {fixedTrials{fail, fail, abstain, fail}, false, true, false},
	} {
		got, err := search.Compare(t.Context(), c.trials, s.Old, &skills.Skill{}, s.Cases.HeldOut, 0.6)
		if explained := strings.Contains(fmt.Sprint(got.Notes()), "gives up"); err != nil || got.Proven != c.proven || got.Gain > 0 != c.gain || got.IsLoss() != c.loss || explained == c.proven {
			t.Errorf("%s: proven %t, gain %g, loss %t, %q, %v", name, got.Proven, got.Gain, got.IsLoss(), got.Notes(), err)
		}
	}
}

func TestAModelThatFitsNoCaseIsAnError(t *testing.T) {
	s, _ := newSearch(1, 20, 1, nil)
	long := cases.Trial{Result: proposal.TrialUnknown, TooLong: true}
	if _, err := search.Compare(t.Context(), fixedTrials{long, long, long, long}, s.Old, s.Old, s.Cases.HeldOut, 0.6); err == nil {
		t.Error("it gave a comparison")
	}
}

func TestAProofTakesSixTasks(t *testing.T) {
	for size, want := range map[int]bool{25: false, 26: true} {
		if s, _ := newSearch(1, size, 5, nil); search.CanProve(s.Cases.HeldOut) != want {
			t.Errorf("%d runs, five to a task: want %t", size, want)
		}
	}
}
