package finding

import (
	"fmt"
	"time"
)

// Whose fault a failure was, in a model's opinion.
const (
	BlameSkill       = "skill"
	BlameModel       = "model"
	BlameUser        = "user"
	BlameEnvironment = "environment"
	BlameUnclear     = "unclear"
)

// Diagnosis is a row of run_diagnoses: a model's opinion of where and why a run failed. Its text is redacted.
type Diagnosis struct {
	// StepIndex is 0, and Quote empty, where the model found no step.
	StepIndex int    `json:"step_index"`
	Quote     string `json:"quote"`
	Blame     string `json:"blame"`
	Diagnosis string `json:"diagnosis"`
	FaultID   string `json:"fault_id"`
	Model     string `json:"model"`
}

// Fault is a row of faults: one mistake that a model found in some of a skill's failed runs. Its title is redacted.
type Fault struct {
	// ContextID is empty for pooled runs and for runs without a context.
	ContextID string `json:"context_id"`
	SkillName string `json:"skill_name"`
	FaultID   string `json:"fault_id"`
	// Title completes a sentence that starts "in 3 of 27 failed runs".
	Title string `json:"title"`
	// Blame is the most frequent among its runs.
	Blame string `json:"blame"`
	// Preventable tells that most of its runs are blamed on the skill or the model, so that an instruction could prevent it.
	Preventable bool `json:"preventable"`
	// RunCount of the DiagnosedCount failed runs that the model read have the fault.
	RunCount          int `json:"run_count"`
	DiagnosedCount    int `json:"diagnosed_count"`
	ConversationCount int `json:"conversation_count"`
	// The earlier counts are those of the period of the window's length before it.
	EarlierRunCount       int       `json:"earlier_run_count"`
	EarlierDiagnosedCount int       `json:"earlier_diagnosed_count"`
	FirstSeenAt           time.Time `json:"first_seen_at,omitzero"`
	// RunIDs are up to five of its runs, newest first.
	RunIDs []string `json:"run_ids"`
	Model  string   `json:"model"`
}

// Recurs tells whether the fault was found in more than one conversation.
func (f Fault) Recurs() bool { return f.ConversationCount > 1 }

// Has tells whether a run was diagnosed with the fault.
func (f Fault) Has(run RunDetail) bool {
	return f.FaultID != "" && run.Diagnosis != nil && run.Diagnosis.FaultID == f.FaultID
}

// Counts is the start of a sentence that Title ends.
func (f Fault) Counts() string {
	return fmt.Sprintf("in %d of %d failed runs", f.RunCount, f.DiagnosedCount)
}

// Trend is a clause on the period before, or empty where none of its runs were read.
func (f Fault) Trend() string {
	if f.EarlierDiagnosedCount == 0 {
		return ""
	}
	return fmt.Sprintf("%d of %d in the period before", f.EarlierRunCount, f.EarlierDiagnosedCount)
}

// FaultImpact is a row of fault_impact: how often a model found the fault that an edit answers, before and after the edit.
type FaultImpact struct {
	FaultID              string `json:"fault_id"`
	BeforeRunCount       int    `json:"before_run_count"`
	BeforeDiagnosedCount int    `json:"before_diagnosed_count"`
	AfterRunCount        int    `json:"after_run_count"`
	AfterDiagnosedCount  int    `json:"after_diagnosed_count"`
}

// Note is a sentence that holds counts alone.
func (f FaultImpact) Note() string {
	if f.AfterDiagnosedCount == 0 {
		return "No failed run has been diagnosed since the edit, so it is not known whether its fault still occurs."
	}
	state := "still occurs"
	if f.AfterRunCount == 0 {
		state = "has not been seen again"
	}
	return fmt.Sprintf("In a model's opinion, the fault that the edit answers %s: it is in %d of %d failed runs read since, against %d of %d before.",
		state, f.AfterRunCount, f.AfterDiagnosedCount, f.BeforeRunCount, f.BeforeDiagnosedCount)
}
