// Package doctor says what a project's telemetry holds and lacks, and checks its skills, model and forge.
package doctor

import (
	"fmt"
	"time"

	"github.com/skillmend/skillmend/internal/gaps"
	"github.com/skillmend/skillmend/pipeline/finding"
	"github.com/skillmend/skillmend/pipeline/redact"
)

// Report is what skillmend doctor prints. Its text is redacted and safe for a terminal.
type Report struct {
	// Window is the period that was examined: the configured one, or where that is empty, the one with the newest data.
	Window  finding.Window `json:"window"`
	Sources []Source       `json:"sources"`
	// Judges has an entry for each model that has judged runs.
	Judges   []Agreement `json:"judges,omitempty"`
	Findings []Finding   `json:"findings"`
	// LinesToAdd is the YAML of all findings together.
	LinesToAdd   string `json:"lines_to_add"`
	ProblemCount int    `json:"problem_count"`

	settings []gaps.Setting
	// skillNames are those in the runs, sorted and not redacted.
	skillNames []string
	// outerNames are those of the traces, agents and prompts without a run, commonest first.
	outerNames []string
}

// Source counts the runs of one source in the window, and how many of them have each part.
type Source struct {
	Name          string `json:"source"`
	RunCount      int    `json:"run_count"`
	FailureCount  int    `json:"failure_count"`
	VerdictCount  int    `json:"verdict_count"`
	InferredCount int    `json:"inferred_count"`
	WithReason    int    `json:"with_reason_count"`
	WithSteps     int    `json:"with_steps_count"`
	WithContext   int    `json:"with_context_count"`
	WithTask      int    `json:"with_task_count"`
	WithExpected  int    `json:"with_expected_count"`
	WithVersion   int    `json:"with_version_count"`
	// StepCount counts steps, and ContextCount different contexts.
	StepCount    int `json:"step_count"`
	ContextCount int `json:"context_count"`
}

// Level says whether a finding needs action.
type Level string

// The levels.
const (
	OK Level = "ok"
	// Note is something that would make results better.
	Note Level = "note"
	// Problem is something that hides failures or stops a run.
	Problem Level = "problem"
)

// Finding is the result of one check.
type Finding struct {
	// Check is what was looked at, such as "verdicts" or "model".
	Check   string `json:"check"`
	Level   Level  `json:"level"`
	Message string `json:"message"`
	// Lines is YAML to append to the configuration file.
	Lines string `json:"lines,omitempty"`
}

// NewReport returns a report whose lists are empty, not null, in JSON.
func NewReport() *Report { return &Report{Sources: []Source{}, Findings: []Finding{}} }

// Settings returns the lines that the findings call for.
func (r *Report) Settings() []gaps.Setting { return r.settings }

// add records a finding. What its message quotes must be redacted already.
func (r *Report) add(check string, level Level, message string, settings ...gaps.Setting) {
	r.Findings = append(r.Findings, Finding{Check: check, Level: level, Message: message, Lines: gaps.Lines(settings)})
	r.settings = append(r.settings, settings...)
	if len(settings) > 0 {
		r.LinesToAdd = gaps.Lines(r.settings)
	}
	if level == Problem {
		r.ProblemCount++
	}
}

func (r *Report) addf(check string, level Level, format string, args ...any) {
	r.add(check, level, fmt.Sprintf(format, args...))
}

func (r *Report) addError(check string, err error) {
	r.add(check, Problem, redact.Line(err.Error(), 600))
}

func formatTime(t time.Time) string { return t.UTC().Format(time.RFC3339) }
