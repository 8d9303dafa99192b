// Package improve picks the flagged skills that are due for an edit, and drafts one for each.
package improve

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/skillmend/skillmend/pipeline/finding"
	"github.com/skillmend/skillmend/pipeline/llm"
	"github.com/skillmend/skillmend/pipeline/proposal"
	"github.com/skillmend/skillmend/pipeline/redact"
	"github.com/skillmend/skillmend/pipeline/runner"
	"github.com/skillmend/skillmend/skills"
)

// Findings are the results of an analysis.
type Findings interface {
	// Flagged returns pooled rates, or those of each context.
	Flagged(ctx context.Context, byContext bool) ([]finding.Rate, error)
	Evidence(context.Context, finding.Subject) (finding.Evidence, error)
}

// Model proposes edits.
type Model interface {
	Chat(context.Context, llm.Request) (llm.Reply, error)
	Name() string
}

// Stage is the improve stage.
type Stage struct {
	Findings Findings
	Skills   *skills.Registry
	Store    *proposal.Store
	// Model is nil where the built-in editor is to make the edits.
	Model Model
	// LastChange, unless nil, tells when a person last changed a skill's file, or the zero time.
	LastChange func(ctx context.Context, path string) (time.Time, error)
	// Verify, unless nil, settles each draft at once, so that a refused one leaves its place to the next skill.
	Verify func(context.Context, *proposal.Proposal) (*proposal.Proposal, error)
}

// maxFaultsInARow is the number of skills on which a model may fail before it is taken for dead.
const maxFaultsInARow = 5

// night is one run of the stage.
type night struct {
	Stage
	run     *runner.Run
	records records
	changes map[string]time.Time

	faults         []error
	modelFaults    int
	warnedOfBudget bool
	// halted says why no further skill is tried.
	halted error
}

// Run gives each flagged skill a proposal or an entry among the skipped. One skill's failure stops no other.
func (s Stage) Run(ctx context.Context, run *runner.Run) error {
	flagged, err := s.Findings.Flagged(ctx, run.Config.Publish.OverlayDir != "")
	if err != nil {
		return err
	}
	known, err := s.Store.List()
	if err != nil {
		return err
	}
	ctx, cancel := leaveTimeToDeliver(ctx, run.Config.Timeout)
	defer cancel()

	scopes, failures := map[string][]finding.Rate{}, map[string]int{}
	for _, rate := range flagged {
		if run.ContextID == "" || run.Config.Publish.OverlayDir == "" || rate.ContextID == run.ContextID {
			scopes[rate.ContextID] = append(scopes[rate.ContextID], rate)
			failures[rate.ContextID] += rate.OwnFailures()
		}
	}
	// Where tokens or time run out, the scopes with the most failures have had their turn.
	order := slices.SortedFunc(maps.Keys(scopes), func(a, b string) int { return cmp.Or(cmp.Compare(failures[b], failures[a]), cmp.Compare(a, b)) })

	n := &night{Stage: s, run: run, records: newRecords(known), changes: map[string]time.Time{}}
	progress := run.Log.Progress("improve", int64(len(order)))
	defer progress.Done()
	for _, contextID := range order {
		n.mendScope(ctx, contextID, scopes[contextID])
		if len(order) > 1 {
			progress.Add(1)
		}
	}
	return errors.Join(n.faults...)
}

// leaveTimeToDeliver keeps a fifth of the time back, so that a slow model does not cost the drafts made before it.
func leaveTimeToDeliver(ctx context.Context, timeout time.Duration) (context.Context, context.CancelFunc) {
	deadline, ok := ctx.Deadline()
	if !ok {
		return context.WithCancel(ctx)
	}
	return context.WithTimeoutCause(ctx, time.Until(deadline)/5*4, fmt.Errorf("the timeout of %s leaves no more time for edits", timeout))
}

func (n *night) mendScope(ctx context.Context, contextID string, flagged []finding.Rate) {
	queue := n.candidates(contextID, flagged)
	for places := n.run.Config.Improve.MaxProposals; len(queue) > 0; {
		c := queue[0]
		queue = queue[1:]
		if n.halted == nil && ctx.Err() != nil {
			n.fail(ctx, c.rate, context.Cause(ctx))
			continue
		}
		switch {
		case places == 0:
			n.skip(c.rate, fmt.Sprintf("over the limit of %d proposals a run (improve.max_proposals)", n.run.Config.Improve.MaxProposals))
		case n.halted != nil:
			n.skip(c.rate, "not tried: "+n.halted.Error())
		case c.evidence == nil:
			// The recount may move the skill down the queue.
			if n.gather(ctx, c) {
				at, _ := slices.BinarySearchFunc(queue, c, mostFailuresFirst)
				queue = slices.Insert(queue, at, c)
			}
		case n.mend(ctx, c):
			places--
		}
	}
}

func (n *night) skip(rate finding.Rate, reason string) {
	n.run.Summary.Skipped = append(n.run.Summary.Skipped, runner.Skip{SkillName: rate.SkillName, ContextID: rate.ContextID, Reason: redact.Text(reason)})
}

// fail skips a skill for an error. A spent budget is the user's limit at work, and no failure of the run.
func (n *night) fail(ctx context.Context, rate finding.Rate, err error) {
	if ctx.Err() != nil {
		err = context.Cause(ctx)
	}
	n.skip(rate, err.Error())
	if errors.Is(err, llm.ErrBudget) {
		if !n.warnedOfBudget {
			n.run.Log.Warnf("%s: %v", label(rate), err)
		}
		n.warnedOfBudget = true
		return
	}
	n.faults = append(n.faults, fmt.Errorf("%s: %w", label(rate), err))
	switch {
	case ctx.Err() != nil || errors.Is(err, llm.ErrUnavailable):
		n.halted = err
	case n.modelFaults >= maxFaultsInARow:
		n.halted = fmt.Errorf("the model failed on %d skills in a row", n.modelFaults)
	}
}

func label(rate finding.Rate) string {
	if rate.ContextID == "" {
		return rate.SkillName
	}
	return rate.SkillName + " in " + rate.ContextID
}
