package proposal

import (
	"fmt"

	"github.com/dustin/go-humanize/english"
)

// TrialResult is how one text of a skill fared on one case.
type TrialResult string

// The results. A trial is unknown where the agent made a call that no run has recorded, or the conversation did not fit its model.
const (
	TrialPassed  TrialResult = "passed"
	TrialFailed  TrialResult = "failed"
	TrialUnknown TrialResult = "unknown"
)

// Replay compares an edit with the old text, on cases made from runs that neither the editor nor the race of candidates saw.
type Replay struct {
	Model string `json:"model"`
	// Proven tells that the gain is statistically significant.
	Proven bool `json:"proven"`
	// P is the one-sided p-value of the gain.
	P float64 `json:"p"`
	// Cases is empty where no run could be replayed.
	Cases []CaseResult `json:"cases"`
	// UncheckedRuns counts the sampled failed runs that were left out because no check could be made for them.
	UncheckedRuns int `json:"unchecked_runs"`
	// DoubtfulFixes counts the fixed cases that only leave a call out, where the edit passes too few others to tell that from giving up.
	DoubtfulFixes int `json:"doubtful_fixes,omitempty"`
	// AddedTokens estimates what the edit adds to every run. It is negative for a shorter text.
	AddedTokens int `json:"added_tokens"`
	// Conversations counts all that the search replayed.
	Conversations int `json:"conversations"`
	// Candidates are the edits that were raced, this one among them.
	Candidates []RacedEdit `json:"candidates"`
}

// CaseResult is one case on both texts.
type CaseResult struct {
	// RunID is what `skillmend runs show` takes.
	RunID string `json:"run_id"`
	// RunFailed tells that the logged run went wrong.
	RunFailed bool `json:"run_failed"`
	// Check is unchanged, grader, expected, passed_run or error_gone.
	Check  string      `json:"check"`
	Before TrialResult `json:"before"`
	After  TrialResult `json:"after"`
}

// Fixed tells that the case failed on the old text and passed on the new.
func (c CaseResult) Fixed() bool { return c.Before == TrialFailed && c.After == TrialPassed }

// Broken tells that the case passed on the old text and failed on the new.
func (c CaseResult) Broken() bool { return c.Before == TrialPassed && c.After == TrialFailed }

// PassedBefore tells that the case passed on the old text.
func (c CaseResult) PassedBefore() bool { return c.Before == TrialPassed }

// BecameUnknown tells that the case passed on the old text and is unknown on the new.
func (c CaseResult) BecameUnknown() bool { return c.Before == TrialPassed && c.After == TrialUnknown }

// Unknown tells that a trial on either text is unknown.
func (c CaseResult) Unknown() bool { return c.Before == TrialUnknown || c.After == TrialUnknown }

// RacedEdit is one candidate's result in a search.
type RacedEdit struct {
	Author  string `json:"author"`
	Summary string `json:"summary"`
	Cases   int    `json:"cases"`
	Passed  int    `json:"passed"`
	Won     bool   `json:"won"`
}

// Count counts the cases of which something is true.
func (r *Replay) Count(is func(CaseResult) bool) (count int) {
	for _, c := range r.Cases {
		if is(c) {
			count++
		}
	}
	return count
}

// BrokenRuns names the runs whose cases the edit broke. r may be nil.
func (r *Replay) BrokenRuns() (ids []string) {
	if r == nil {
		return nil
	}
	for _, c := range r.Cases {
		if c.Broken() {
			ids = append(ids, c.RunID)
		}
	}
	return ids
}

// Passes is a clause such as "12 of 40 unseen cases passed before, 31 after". kind goes before "cases".
func (r *Replay) Passes(kind string) string {
	before := r.Count(CaseResult.PassedBefore)
	after := r.Count(func(c CaseResult) bool { return c.After == TrialPassed })
	return fmt.Sprintf("%d of %s passed before, %d after", before, english.Plural(len(r.Cases), kind+"case", ""), after)
}

// HasCases tells whether any logged run was replayed. r may be nil.
func (r *Replay) HasCases() bool { return r != nil && len(r.Cases) > 0 }

// Headline says whether the edit is proven, in a sentence that holds counts alone. r may be nil.
func (r *Replay) Headline() string {
	switch {
	case !r.HasCases():
		return "The edit is not proven: no logged run was replayed."
	case r.Proven:
		return "Proven in replay: " + r.Passes("unseen ") + "."
	}
	return "The edit is not proven: " + r.Passes("unseen ") + "."
}

// Notes are the sentences that follow the headline. They too hold counts alone. r may be nil.
func (r *Replay) Notes() (notes []string) {
	if r == nil {
		return nil
	}
	if r.HasCases() {
		size := "adds about " + english.Plural(r.AddedTokens, "token", "") + " to"
		if r.AddedTokens < 0 {
			size = "takes about " + english.Plural(-r.AddedTokens, "token", "") + " off"
		}
		notes = append(notes, fmt.Sprintf("It fixed %d and broke %d, and %s every run.", r.Count(CaseResult.Fixed), r.Count(CaseResult.Broken), size))
	}
	if r.DoubtfulFixes > 0 {
		notes = append(notes, fmt.Sprintf("An agent that gives up would pass %d of the fixed cases too, and this one passes too few others to rule that out.", r.DoubtfulFixes))
	}
	if unknown := r.Count(CaseResult.Unknown); unknown > 0 {
		notes = append(notes, fmt.Sprintf("In %s a trial is unknown, since the record could not answer a call or the conversation was too long.", english.Plural(unknown, "case", "")))
	}
	if r.UncheckedRuns > 0 {
		notes = append(notes, fmt.Sprintf("Left out for want of a check: %s.", english.Plural(r.UncheckedRuns, "failed run", "")))
	}
	if len(r.Candidates) > 1 {
		notes = append(notes, fmt.Sprintf("It was the best of %d candidates on other cases.", len(r.Candidates)))
	}
	return notes
}
