package search

import (
	"context"
	"errors"
	"math"
	"slices"

	"github.com/skillmend/skillmend/internal/cases"
	"github.com/skillmend/skillmend/internal/prompt"
	"github.com/skillmend/skillmend/internal/runtext"
	"github.com/skillmend/skillmend/pipeline/proposal"
	"github.com/skillmend/skillmend/skills"
)

const (
	// maxP makes a gain significant. It is one side of a test at 5%.
	maxP = 0.025
	// minGains is the fewest tasks or conversations whose gain can be significant, when none is lost.
	minGains = 6
)

// CanProve tells whether a gain on these cases could be significant.
func CanProve(test []cases.Case) bool {
	units := map[string]bool{}
	for _, c := range test {
		units[c.Run.Unit] = true
	}
	return len(units) >= minGains
}

// Comparison is two texts of a skill on the same cases.
type Comparison struct {
	proposal.Replay
	// Gain estimates the change in the share of all runs that pass. Unknown trials count for neither side.
	Gain float64
	// LossP is the one-sided p-value of a loss.
	LossP float64
}

// Compare replays each case once on each text. failureRate is the share of all the skill's runs that the failed cases stand for.
//
// The test is an exact sign test over tasks and conversations, since the cases of one move together.
// Toward a proof, a pass that became unknown counts as a loss, and an unknown that became a pass is no gain.
// An agent that gives up passes every check that only forbids a call.
// Such a pass counts only if the edit still passes cases that require an action.
func Compare(ctx context.Context, replayer Replayer, old, edited *skills.Skill, all []cases.Case, failureRate float64) (Comparison, error) {
	before, err := replayer.Run(ctx, old, all)
	if err != nil {
		return Comparison{}, err
	}
	if len(all) > 0 && !slices.ContainsFunc(before, func(t cases.Trial) bool { return !t.TooLong }) {
		return Comparison{}, errors.New("no case fits the context of replay.model; give it the context that your agents have")
	}
	after, err := replayer.Run(ctx, edited, all)
	if err != nil {
		return Comparison{}, err
	}
	c := Comparison{Replay: proposal.Replay{
		Conversations: 2 * len(all), AddedTokens: (len(edited.Instructions) - len(old.Instructions)) / prompt.BytesPerToken,
	}}
	weight, known, cautious := weights(all, failureRate), map[string]int{}, map[string]int{}
	givesUp := 2*countActivePasses(after) <= countActivePasses(before)
	for i, one := range all {
		result := proposal.CaseResult{
			RunID: runtext.ID(one.Run.RunID), RunFailed: one.Failed, Check: one.Check.Kind, Before: before[i].Result, After: after[i].Result,
		}
		c.Cases = append(c.Cases, result)
		switch unit := one.Run.Unit; {
		case result.Fixed() && after[i].Abstained && givesUp:
			// Where the old text did some work, these fixes do not count toward the gain either.
			if c.DoubtfulFixes++; countActivePasses(before) == 0 {
				c.Gain += weight(one)
			}
		case result.Fixed():
			c.Gain += weight(one)
			known[unit]++
			cautious[unit]++
		case result.Broken():
			c.Gain -= weight(one)
			known[unit]--
			cautious[unit]--
		case result.BecameUnknown():
			cautious[unit]--
		}
	}
	c.Gain = math.Round(c.Gain*1e9) / 1e9
	gains, losses := signs(cautious)
	c.P = signTest(gains, losses)
	gains, losses = signs(known)
	c.LossP = signTest(losses, gains)
	c.Proven = c.P <= maxP && c.Gain > 0
	return c, nil
}

// countActivePasses counts the trials that passed by acting, and not only by leaving a call out.
func countActivePasses(trials []cases.Trial) (count int) {
	for _, trial := range trials {
		if trial.Result == proposal.TrialPassed && !trial.Abstained {
			count++
		}
	}
	return count
}

// IsLoss tells whether the edit does significantly worse.
// With few cases, it is enough that it fixes none, and breaks two or more and most that passed.
func (c Comparison) IsLoss() bool {
	broken, passed := c.Count(proposal.CaseResult.Broken), c.Count(proposal.CaseResult.PassedBefore)
	return c.LossP <= 2*maxP || c.Count(proposal.CaseResult.Fixed) == c.DoubtfulFixes && broken >= 2 && 2*broken > passed
}

// weights makes the failed cases together weigh failureRate, and the others the rest. Cases are not sampled at that rate.
func weights(all []cases.Case, failureRate float64) func(cases.Case) float64 {
	failed := cases.CountFailed(all)
	// Neither kind may count for nothing.
	failureRate = min(max(failureRate, 0.05), 0.95)
	return func(c cases.Case) float64 {
		if c.Failed {
			return failureRate / float64(failed)
		}
		return (1 - failureRate) / float64(len(all)-failed)
	}
}

func signs(changes map[string]int) (gains, losses int) {
	for _, change := range changes {
		if change > 0 {
			gains++
		} else if change < 0 {
			losses++
		}
	}
	return gains, losses
}

// signTest is the probability of at least so many heads in heads+tails tosses of a fair coin.
func signTest(heads, tails int) (p float64) {
	n := float64(heads + tails)
	lnFactorial := func(x float64) float64 { ln, _ := math.Lgamma(x + 1); return ln }
	for k := float64(heads); k <= n; k++ {
		p += math.Exp(lnFactorial(n) - lnFactorial(k) - lnFactorial(n-k) - n*math.Ln2)
	}
	return min(p, 1)
}
