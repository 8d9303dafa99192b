package policy

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/skillmend/skillmend/pipeline/finding"
	"github.com/skillmend/skillmend/pipeline/runner"
)

// chooseFault picks the fault for the editor, and tells whether the skill is to get an edit.
// It gets none where a model has read enough of its failures, and no fault that an instruction could prevent recurs.
func (p *pass) chooseFault(d *dueSkill) bool {
	e := &d.Evidence
	if !p.run.Config.Diagnoses() || d.Concern.Kind == finding.Friction {
		e.Faults, e.DiagnosedCount = nil, 0
		for i := range e.FailedRuns {
			e.FailedRuns[i].Diagnosis = nil
		}
		return true
	}
	recurring := slices.DeleteFunc(slices.Clone(e.Faults), func(f finding.Fault) bool { return !f.Recurs() || !f.Preventable })
	if len(recurring) == 0 {
		if wanted := min(e.Rate.OwnFailures(), p.run.Config.Diagnose.MaxRuns); e.DiagnosedCount < 2 || 3*e.DiagnosedCount < 2*wanted {
			return true
		}
		p.skip(d.rate, noFault(*e))
		return false
	}
	// Faults with fewer turned-down edits are tried first.
	tries := map[string]int{}
	for _, earlier := range d.History.TurnedDown() {
		if earlier.OriginalContent == d.Skill.Content {
			tries[earlier.Fault.FaultID]++
		}
	}
	slices.SortStableFunc(recurring, func(a, b finding.Fault) int { return cmp.Compare(tries[a.FaultID], tries[b.FaultID]) })
	d.Fault, d.OtherFaults = recurring[0], recurring[1:]
	others := slices.DeleteFunc(slices.Clone(e.FailedRuns), d.Fault.Has)
	e.FailedRuns = append(slices.DeleteFunc(e.FailedRuns, func(run finding.RunDetail) bool { return !d.Fault.Has(run) }), others...)
	return true
}

func noFault(e finding.Evidence) string {
	reason := fmt.Sprintf("a model read %d of its failed runs, and found no recurring fault that an instruction could prevent", e.DiagnosedCount)
	if i := slices.IndexFunc(e.Faults, finding.Fault.Recurs); i >= 0 {
		reason += fmt.Sprintf("; the largest fault, in %d of them, is mostly not the agent's", e.Faults[i].RunCount)
	}
	return reason
}

// Due returns the skills that Run would ask the editor about, if their evidence holds. It changes nothing.
func (i Improver) Due(ctx context.Context, run *runner.Run) ([]finding.Subject, error) {
	runCopy := *run
	runCopy.Summary = runner.Summary{}
	p := &pass{Improver: i, run: &runCopy, planning: true}
	chosen, err := p.chosenSkills(ctx)
	if err != nil {
		return nil, err
	}
	known, _, err := i.Store.Scan()
	if err != nil {
		return nil, err
	}
	p.histories = newHistories(known)
	var subjects []finding.Subject
	for scope, skills := range chosen {
		due := p.dueSkills(ctx, scope, skills)
		for _, d := range due[:min(len(due), run.Config.Improve.MaxProposals)] {
			subjects = append(subjects, finding.Subject{Scope: scope, SkillName: d.rate.SkillName})
		}
	}
	return subjects, nil
}
