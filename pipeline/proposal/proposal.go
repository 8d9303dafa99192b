// Package proposal holds proposed edits to skills and the record of what became of each.
package proposal

import (
	"time"

	"github.com/skillmend/skillmend/pipeline/finding"
	"github.com/skillmend/skillmend/skills"
)

// RulesAuthor is the author of edits that the built-in editor made.
const RulesAuthor = "rules"

// Proposal is one edit to one skill, with its evidence. All its quoted telemetry is redacted.
type Proposal struct {
	ID string `json:"id"`
	// ContextID is empty in the global scope.
	ContextID     string `json:"context_id"`
	SkillName     string `json:"skill_name"`
	SkillFileName string `json:"skill_file_name"`
	// SkillPath is the global skill's file, with slashes, relative to the configuration.
	SkillPath string `json:"skill_path"`
	// FromOverlay tells that OriginalContent came from the context's overlay, not from the global skill.
	FromOverlay     bool   `json:"from_overlay"`
	OriginalContent string `json:"original_content"`
	ProposedContent string `json:"proposed_content"`
	// Edits and MaxTurns turn the original into the proposed content, and can be applied to a later text of the skill.
	Edits    []Edit `json:"edits"`
	MaxTurns *int   `json:"max_turns"`

	Diagnosis     string `json:"diagnosis"`
	ChangeSummary string `json:"change_summary"`
	// Author is the model's name, or RulesAuthor.
	Author    string    `json:"author"`
	CreatedAt time.Time `json:"created_at"`
	// Replay is nil unless replay.model was set when the edit was made.
	Replay *Replay `json:"replay,omitempty"`
	// ExamplesLeaveContext tells that a global edit has worked examples from runs of a context. It is delivered only by a person's decision.
	ExamplesLeaveContext bool `json:"examples_leave_context,omitempty"`

	Evidence
	State
}

// Proven tells whether replay showed that the edit helps.
func (p *Proposal) Proven() bool { return p.Replay != nil && p.Replay.Proven }

// Edit is one replacement in a skill's instructions.
type Edit = skills.Edit

// Evidence is what the analysis saw when the proposal was made. Its counts leave out the environment's failures.
type Evidence struct {
	WindowStart      time.Time `json:"window_start"`
	WindowEnd        time.Time `json:"window_end"`
	TotalExecutions  int       `json:"total_executions"`
	FailedExecutions int       `json:"failed_executions"`
	FailureRate      float64   `json:"failure_rate"`
	RateLow          float64   `json:"rate_low"`
	RateHigh         float64   `json:"rate_high"`
	// EnvironmentFailures counts the failures that were not held against the skill.
	EnvironmentFailures int `json:"environment_failures"`
	// Inferred tells that some outcomes were inferred from transcripts, which hold no verdict.
	Inferred        bool      `json:"inferred"`
	FailurePatterns []Pattern `json:"failure_patterns"`
	FailureSignals  []Signal  `json:"failure_signals"`
	// Concern is the kind of concern that the edit answers. Older proposals lack it, and answer a flag.
	Concern string `json:"concern,omitempty"`
	// ThresholdRate is the lowest rate in the window at which that concern would have been raised. Zero stands for analyze.min_failure_rate.
	ThresholdRate float64 `json:"threshold_rate,omitempty"`
	// FrictionTool and FrictionPattern name the kind of tool error by whose rate a friction edit is measured.
	FrictionTool    string `json:"friction_tool,omitempty"`
	FrictionPattern string `json:"friction_pattern,omitempty"`
	// FrictionRuns of FrictionTotalRuns runs met that error.
	FrictionRuns      int `json:"friction_runs,omitempty"`
	FrictionTotalRuns int `json:"friction_total_runs,omitempty"`
	// Rise is set where the failures had risen in the proposal's scope, whatever concern the edit answers.
	Rise Rise `json:"rise,omitzero"`
	// Judged tells that some of the outcomes are a judge's verdicts. Such an edit goes live only by a person's decision,
	// since even passes can flag a skill, by bringing it up to analyze.min_runs.
	Judged bool `json:"judged,omitempty"`
	// For a suspected skill, the judge failed JudgedFailures of a sample of JudgedRuns.
	JudgedRuns     int `json:"judged_runs,omitempty"`
	JudgedFailures int `json:"judged_failures,omitempty"`
	// Fault is set where the edit answers a fault that a model found by reading the failed runs.
	Fault Fault `json:"fault,omitzero"`
	// Scored tells that some reasons are the explanations of scores.
	Scored bool `json:"scored,omitempty"`
	// ToolErrors are the most frequent kinds of tool error.
	ToolErrors []finding.ToolError `json:"tool_errors,omitempty"`
	// Citations are the runs and steps on which the editor says that the edit rests. Each of them exists.
	Citations []Citation `json:"citations,omitempty"`
	// RunQuotes are the parts of the diagnosis, the summary and the reasons that repeat what was said in runs.
	RunQuotes []string `json:"run_quotes,omitempty"`
}

// Rise is when a skill began to fail more, and how it did before.
type Rise struct {
	SinceAt            time.Time `json:"since_at"`
	BeforeFailureCount int       `json:"before_failure_count"`
	BeforeTotalCount   int       `json:"before_total_count"`
	// Detail names what changed then.
	Detail string `json:"detail"`
}

// Fault is a mistake that a model found in RunCount of the DiagnosedCount failed runs that it read.
type Fault struct {
	FaultID string `json:"fault_id"`
	// Title completes a sentence that starts "in 3 of 27 failed runs".
	Title          string `json:"title"`
	Blame          string `json:"blame"`
	RunCount       int    `json:"run_count"`
	DiagnosedCount int    `json:"diagnosed_count"`
	Model          string `json:"model"`
}

// Counts is the start of a sentence that Title ends.
func (f Fault) Counts() string {
	return finding.Fault{RunCount: f.RunCount, DiagnosedCount: f.DiagnosedCount}.Counts()
}

// Citation names a run and some of its steps.
type Citation struct {
	// RunID is what `skillmend runs show` takes.
	RunID   string `json:"run_id"`
	Outcome string `json:"outcome"`
	// Steps is empty where the whole run is meant.
	Steps []int `json:"steps"`
}

// Pattern is one kind of failure.
type Pattern struct {
	Pattern      string `json:"pattern"`
	FailureCount int    `json:"failure_count"`
	Example      string `json:"example"`
}

// Signal is one failed run. For an archive session, TraceID is the id of its first entry.
type Signal struct {
	// RunID is what `skillmend runs show` takes. Older proposals lack it.
	RunID     string `json:"run_id,omitempty"`
	TraceID   string `json:"trace_id"`
	Outcome   string `json:"outcome"`
	Reason    string `json:"reason"`
	StepLabel string `json:"step_label"`
}
