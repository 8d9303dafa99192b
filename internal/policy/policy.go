// Package policy decides which skills get an edit, in what order, and what becomes of each candidate.
// An Editor writes the candidates and the verify stage scores them. Neither decides anything else.
package policy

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
	Flagged(ctx context.Context, byContext bool) ([]finding.Rate, error)
	Evidence(context.Context, finding.Subject) (finding.Evidence, error)
}

// Target is a skill that is due for an edit in one scope.
type Target struct {
	Scope finding.Scope
	// Skill is the text that the scope's agents run.
	Skill    *skills.Skill
	Evidence finding.Evidence
	History  History
	// Concern is what the edit is to answer, with the counts of the evidence.
	Concern finding.Concern
	// Rise is the zero value unless the skill's failures have risen, in this scope or over all.
	Rise finding.Concern
	// Fault is the zero value unless a model has found one that recurs and that an instruction could prevent.
	Fault finding.Fault
	// OtherFaults are the further ones of that kind, in the order in which to try them.
	OtherFaults []finding.Fault
	// Search is nil unless the candidates will be raced.
	Search *SearchInput
}

// Shown is the evidence that an editor may work from.
func (t Target) Shown() finding.Evidence {
	if t.Search != nil {
		return t.Search.Evidence
	}
	return t.Evidence
}

// Candidate is an edit that has not been saved or scored.
type Candidate struct {
	Proposal *proposal.Proposal
	// Objection says why it cannot become a draft, and is empty where it can.
	Objection string
	// NoEdit tells that the editor read the evidence and found nothing to change. Objection gives its reason.
	NoEdit bool
	// NeedsProof keeps it from being proposed unless replay proves it.
	NeedsProof bool
	// Copied are the runs that it holds as examples.
	Copied []string

	// checked is set where the objection comes from replay. It keeps the same edit from being proposed again.
	checked *proposal.Verification
}

// Abstention is the error of an editor that has nothing to propose, and spent nothing on finding that out.
type Abstention struct {
	Reason string
}

func (a Abstention) Error() string { return a.Reason }

// Editor writes edits.
type Editor interface {
	// Candidates returns at least one, the most promising first. It saves nothing.
	Candidates(context.Context, Target) ([]Candidate, error)
}

// Improver turns the concerns of an analysis into drafts.
type Improver struct {
	Findings Findings
	Skills   *skills.Registry
	Store    *proposal.Store
	Editor   Editor
	// Replay is nil without replay.model.
	Replay *Replay
	// LastChange, unless nil, tells when a person last changed a skill's file, or the zero time.
	LastChange func(ctx context.Context, path string) (time.Time, error)
	// Verify, unless nil, scores each draft at once, so that a refused one does not count toward improve.max_proposals.
	Verify func(context.Context, *proposal.Proposal) (*proposal.Proposal, error)
}

// maxFailuresInARow is the number of skills on which the editor may fail before no further one is tried.
const maxFailuresInARow = 5

// pass is the state of one call of Run.
type pass struct {
	Improver
	run       *runner.Run
	histories histories
	// planning tells that the pass only finds out which skills are due, and writes nothing.
	planning bool
	// changes holds the results of LastChange, by path.
	changes map[string]time.Time

	errs           []error
	editorFailures int
	warnedOfBudget bool
	// halted says why no further skill is tried.
	halted error
}

// Run gives each skill with a concern in improve.concerns a proposal or an entry among the skipped. One skill's failure stops no other.
func (i Improver) Run(ctx context.Context, run *runner.Run) error {
	p := &pass{Improver: i, run: run, changes: map[string]time.Time{}}
	chosen, err := p.chosenSkills(ctx)
	if err != nil {
		return err
	}
	known, damaged, err := i.Store.Scan()
	if err != nil {
		return err
	}
	for _, d := range damaged {
		run.Log.Warnf("%v", d)
	}
	ctx, cancel := leaveTimeToDeliver(ctx, run.Config.Timeout)
	defer cancel()

	failures := map[finding.Scope]int{}
	for scope, skills := range chosen {
		for _, skill := range skills {
			if skill.Concern.Kind != finding.Friction {
				failures[scope] += skill.Concern.RunCount
			}
		}
	}
	// The scopes with the most failures go first, in case tokens or time run out.
	order := slices.SortedFunc(maps.Keys(chosen), func(a, b finding.Scope) int {
		return cmp.Or(cmp.Compare(failures[b], failures[a]), cmp.Compare(a.ContextID, b.ContextID))
	})

	p.histories = newHistories(known)
	progress := run.Log.Progress("improve", int64(len(order)))
	defer progress.Done()
	for _, scope := range order {
		p.improveScope(ctx, scope, chosen[scope])
		if len(order) > 1 {
			progress.Add(1)
		}
	}
	return errors.Join(p.errs...)
}

// leaveTimeToDeliver reserves a fifth of the remaining time, so that finished drafts are delivered even if the model is slow.
func leaveTimeToDeliver(ctx context.Context, timeout time.Duration) (context.Context, context.CancelFunc) {
	deadline, ok := ctx.Deadline()
	if !ok {
		return context.WithCancel(ctx)
	}
	return context.WithTimeoutCause(ctx, time.Until(deadline)/5*4, fmt.Errorf("the timeout of %s leaves no more time for edits", timeout))
}

func (p *pass) improveScope(ctx context.Context, scope finding.Scope, chosen []*dueSkill) {
	queue := p.dueSkills(ctx, scope, chosen)
	for left := p.run.Config.Improve.MaxProposals; len(queue) > 0; {
		due := queue[0]
		queue = queue[1:]
		if p.halted == nil && ctx.Err() != nil {
			p.fail(ctx, due.rate, context.Cause(ctx))
			continue
		}
		switch {
		case left == 0:
			p.skip(due.rate, fmt.Sprintf("over the limit of %d proposals a run (improve.max_proposals)", p.run.Config.Improve.MaxProposals))
		case p.halted != nil:
			p.skip(due.rate, "not tried: "+p.halted.Error())
		case !due.hasEvidence:
			// The evidence may count fewer failures, which moves the skill down the queue.
			if p.loadEvidence(ctx, due) && p.chooseFault(due) {
				at, _ := slices.BinarySearchFunc(queue, due, mostUrgentFirst)
				queue = slices.Insert(queue, at, due)
			}
		case p.Replay == nil && p.draft(ctx, due), p.Replay != nil && p.searchAndDraft(ctx, due):
			left--
		}
	}
}

func (p *pass) skip(rate finding.Rate, reason string) {
	name := rate.SkillName
	if skill, found := p.Skills.Find(name); found {
		name = skill.Name
	}
	p.run.Summary.Skipped = append(p.run.Summary.Skipped, runner.Skip{
		SkillName: rate.SkillName, ContextID: rate.ContextID, Reason: redact.Text(reason),
		ProposalID: p.histories.of(rate.ContextID, name).pendingProposalID(p.run.Config, p.run.AsOf),
	})
}

// fail skips a skill for an error. A spent budget is a limit that the user set, so it does not fail the run.
func (p *pass) fail(ctx context.Context, rate finding.Rate, err error) {
	if ctx.Err() != nil {
		err = context.Cause(ctx)
	}
	p.skip(rate, err.Error())
	if errors.Is(err, llm.ErrBudget) {
		if !p.warnedOfBudget {
			p.run.Log.Warnf("%s: %v", Label(rate), err)
		}
		p.warnedOfBudget = true
		return
	}
	p.errs = append(p.errs, fmt.Errorf("%s: %w", Label(rate), err))
	switch {
	case ctx.Err() != nil || errors.Is(err, llm.ErrUnavailable):
		p.halted = err
	case p.editorFailures >= maxFailuresInARow:
		p.halted = fmt.Errorf("the model failed on %d skills in a row", p.editorFailures)
	}
}

// Label names a skill and its context in a message.
func Label(rate finding.Rate) string {
	if rate.ContextID == "" {
		return rate.SkillName
	}
	return rate.SkillName + " in " + rate.ContextID
}
