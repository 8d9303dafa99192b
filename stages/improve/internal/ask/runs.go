package ask

import (
	"slices"
	"strings"

	"github.com/skillmend/skillmend/internal/prompt"
	"github.com/skillmend/skillmend/internal/runtext"
	"github.com/skillmend/skillmend/pipeline/finding"
)

const (
	maxFailedRuns = 12
	// maxUnpairedRuns is how many passed runs are shown where no failed run has one of its own task.
	maxUnpairedRuns = 2
	// A run longer than a quarter of the budget, and than longRun bytes, loses steps from its middle.
	longRun = 20_000
)

// detail is how much of the runs' texts is shown. A passed run is there for what the agent did differently, so its results go first.
type detail struct {
	failed, passed prompt.Limits
}

// details are tried in order. Below the last, runs are left out rather than cut further.
var details = []detail{
	{failed: prompt.Whole, passed: prompt.Whole},
	{failed: prompt.Limits{Message: 2000, Arguments: 2000, Result: 2000}, passed: prompt.Limits{Message: 500, Arguments: 1000, Result: 400}},
	{failed: prompt.Limits{Message: 800, Arguments: 1200, Result: 1200}, passed: prompt.Limits{Message: 240, Arguments: 600, Result: 80}},
}

// shownRuns writes failed runs step by step, each followed by a passed run of its task, in at most budget bytes.
func (q Question) shownRuns(budget int) string {
	failed, passed := readable(q.failedRuns()), readable(q.Evidence.PassedRuns)
	if q.Concern.Kind == finding.Friction && q.Best == nil {
		failed, passed = frictionRuns(q.Concern.ToolName, failed, passed), nil
	}
	var text string
	for _, level := range details {
		var complete bool
		if text, complete = fill(failed, passed, level, budget); complete {
			break
		}
	}
	return text
}

// frictionRuns interleaves passed and failed runs, since both show the tool error.
// A long run keeps only its first step and those near an error of the tool, which a cut in its middle could lose.
func frictionRuns(tool string, failed, passed []finding.RunDetail) (runs []finding.RunDetail) {
	const maxWholeSteps, nearSteps = 20, 4
	for i := range max(len(failed), len(passed)) {
		for _, list := range [][]finding.RunDetail{passed, failed} {
			runs = append(runs, list[min(i, len(list)):min(i+1, len(list))]...)
		}
	}
	for i, run := range runs {
		errors := slices.DeleteFunc(slices.Clone(run.Steps), func(s finding.Step) bool { return !s.IsError || s.ToolName != tool })
		if len(run.Steps) <= maxWholeSteps || len(errors) == 0 {
			continue
		}
		runs[i].Steps = slices.DeleteFunc(run.Steps, func(s finding.Step) bool {
			return s.Index > 1 && !slices.ContainsFunc(errors, func(e finding.Step) bool { return max(e.Index-s.Index, s.Index-e.Index) <= nearSteps })
		})
	}
	return runs
}

// isReadable tells whether a run has more to show than the reason which the prompt lists elsewhere.
func isReadable(run finding.RunDetail) bool {
	return len(run.Steps) > 0 || len(run.Scores) > 0 || run.Expected != ""
}

// readable returns the readable runs, redacted.
func readable(runs []finding.RunDetail) (kept []finding.RunDetail) {
	for _, run := range runs {
		if isReadable(run) {
			kept = append(kept, runtext.Redacted(run, prompt.MaxText))
		}
	}
	return kept
}

// fill takes the runs in order, and passes over those that do not fit. complete tells that it passed over none.
func fill(failed, passed []finding.RunDetail, level detail, budget int) (text string, complete bool) {
	var pairs, unpaired strings.Builder
	complete = true
	add := func(to *strings.Builder, limits prompt.Limits, run finding.RunDetail) bool {
		block := limits.Run(run, min(budget, max(budget/4, longRun)))
		if pairs.Len()+unpaired.Len()+len(block) > budget {
			complete = false
			return false
		}
		to.WriteString(block)
		return true
	}
	ofSameTask := func(run finding.RunDetail) int {
		return slices.IndexFunc(passed, func(p finding.RunDetail) bool { return p.TaskID != "" && p.TaskID == run.TaskID })
	}
	anyPair := slices.ContainsFunc(failed, func(run finding.RunDetail) bool { return ofSameTask(run) >= 0 })
	shown, pairedTasks := 0, map[string]bool{}
	for _, run := range failed {
		if shown == maxFailedRuns || !add(&pairs, level.failed, run) {
			continue
		}
		// Passed runs are added as it goes, or the failed ones would use the whole budget.
		if i := ofSameTask(run); i >= 0 && !pairedTasks[run.TaskID] {
			pairedTasks[run.TaskID] = add(&pairs, level.passed, passed[i])
		} else if !anyPair && shown < min(len(passed), maxUnpairedRuns) {
			add(&unpaired, level.passed, passed[shown])
		}
		shown++
	}
	return pairs.String() + unpaired.String(), complete
}
