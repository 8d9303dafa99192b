// Package cases turns logged runs into replay cases, and replays them on a text of their skill. No live tool is ever called.
package cases

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"slices"

	"github.com/skillmend/skillmend/pipeline/finding"
)

// Case is a point in a logged run from which the agent is replayed for one turn, with the check that the turn must pass.
// Its text is redacted.
type Case struct {
	Run finding.CaseRun
	// Failed tells that the run went wrong, so that the case can show a gain. The others guard against harm.
	Failed bool
	// History is the steps before that point. The first user message is among them, and the last is no reply of the agent's.
	History []finding.Step
	Check   Check

	// records answer the agent's calls.
	records *records
	// sibling is a passed run of the same task and context, or nil.
	sibling *finding.CaseRun
}

// Set is the cases of one skill.
type Set struct {
	// Seen cases may be shown to an editor and used to compare candidates. HeldOut cases are used only to test the best one.
	Seen, HeldOut []Case
	// Unchecked counts the failed runs that were left out because no check could be made for them.
	Unchecked int
}

// Options say how runs become cases.
type Options struct {
	// Graded tells that the user's grader can check any run.
	Graded bool
	// FrictionTool, unless empty, makes the runs in which that tool gave an error the failed ones.
	FrictionTool string
}

// Build makes a case of each run that has a request and a check.
// Of runs that make the same case, one is kept: a held-out one if there is any, and of those a failed one.
func Build(runs []finding.CaseRun, options Options) (set Set) {
	byContext := map[string]*records{}
	siblings := map[[2]string]*finding.CaseRun{}
	for i, run := range runs {
		byContext[run.ContextID] = cmp.Or(byContext[run.ContextID], &records{})
		byContext[run.ContextID].add(run)
		if task := [2]string{run.ContextID, run.TaskID}; run.TaskID != "" && !isFailure(run) && siblings[task] == nil {
			siblings[task] = &runs[i]
		}
	}
	var all []Case
	for _, run := range runs {
		if options.FrictionTool != "" && isFailure(run) && firstError(run, options.FrictionTool) < 0 {
			continue
		}
		c := Case{Run: run, records: byContext[run.ContextID], sibling: siblings[[2]string{run.ContextID, run.TaskID}]}
		if c.plan(options) {
			all = append(all, c)
		} else if c.Failed {
			set.Unchecked++
		}
	}
	for _, c := range distinct(all) {
		if c.Run.HeldOut {
			set.HeldOut = append(set.HeldOut, c)
		} else {
			set.Seen = append(set.Seen, c)
		}
	}
	return set
}

// distinct keeps one case for each fingerprint.
func distinct(all []Case) (kept []Case) {
	positions := map[[sha256.Size]byte]int{}
	for _, c := range all {
		fingerprint := c.fingerprint()
		switch at, known := positions[fingerprint]; {
		case !known:
			positions[fingerprint], kept = len(kept), append(kept, c)
		case c.Run.HeldOut && (!kept[at].Run.HeldOut || c.Failed && !kept[at].Failed):
			kept[at] = c
		}
	}
	return kept
}

func isFailure(run finding.CaseRun) bool { return run.Outcome == "ABORT" || run.Outcome == "REPLAN" }

// fingerprint is the same for two cases in which the agent would be told and answered the same.
func (c Case) fingerprint() [sha256.Size]byte {
	given := slices.DeleteFunc(slices.Clone(c.Run.Steps[len(c.History):]), func(s finding.Step) bool { return s.Kind != finding.ToolStep })
	text, _ := json.Marshal(slices.Concat(c.History, given)) // Steps always have a JSON form.
	return sha256.Sum256(text)
}

// Example returns the request and its right answer, where the case is one message and one reply: its own if it passed, else the expected one.
func (c Case) Example() (request, answer string, ok bool) {
	steps := c.Run.Steps
	if len(steps) != 2 || steps[0].Kind != finding.UserStep || steps[1].Kind != finding.AssistantStep {
		return "", "", false
	}
	if answer = c.Run.Expected; answer == "" && !c.Failed {
		answer = steps[1].Content
	}
	return steps[0].Content, answer, answer != ""
}

// CountFailed counts the cases whose runs went wrong.
func CountFailed(cases []Case) (count int) {
	for _, c := range cases {
		if c.Failed {
			count++
		}
	}
	return count
}

// Mix returns up to size cases, interleaved so that every prefix has about failedShare of failed ones, until one kind runs out.
func Mix(cases []Case, size int, failedShare float64) (mixed []Case) {
	failed := slices.DeleteFunc(slices.Clone(cases), func(c Case) bool { return !c.Failed })
	passed := slices.DeleteFunc(slices.Clone(cases), func(c Case) bool { return c.Failed })
	for taken := 0; len(mixed) < min(size, len(cases)); {
		if len(failed) > 0 && (len(passed) == 0 || float64(taken) <= failedShare*float64(len(mixed))) {
			mixed, failed, taken = append(mixed, failed[0]), failed[1:], taken+1
		} else {
			mixed, passed = append(mixed, passed[0]), passed[1:]
		}
	}
	return mixed
}
