// Package stats makes the five analyses of archive entries. Their names, fields and numbers are those of the tools they replace.
// Free text in a result is redacted. Each takes asFindings, which fills the result's Findings.
package stats

import (
	"context"
	"io"
	"reflect"
	"strconv"

	"github.com/skillmend/skillmend/pipeline/warehouse"
	views "github.com/skillmend/skillmend/sql"
)

// Result is what any of the analyses returns.
type Result interface {
	// Notes returns the parts that all results share.
	Notes() Verdict
	// table writes the details for a person, as lines of cells between tabs.
	table(out io.Writer)
}

// Verdict sums up a result.
type Verdict struct {
	Summary  string    `json:"summary"`
	Findings []Finding `json:"findings"`
}

// Notes implements Result.
func (v Verdict) Notes() Verdict { return v }

// Finding is something in a result that deserves action.
type Finding struct {
	Pillar         string `json:"pillar"`
	Category       string `json:"category"`
	Severity       string `json:"severity"`
	Description    string `json:"description"`
	Recommendation string `json:"recommendation"`
	// Evidence holds the ids of up to 5 entries.
	Evidence []string `json:"evidence"`
}

// Tool is one analysis, for callers that choose it by name.
type Tool struct {
	Name        string
	Description string
	// Type is that of the results of Run.
	Type reflect.Type
	Run  func(ctx context.Context, db *warehouse.DB, asFindings bool) (Result, error)
}

// Tools lists the analyses.
func Tools() []Tool {
	return []Tool{
		tool("sbs_skill_stats", "Sessions, completion rate and duration of each skill, and where its incomplete sessions end", Skills),
		tool("sbs_phase_transition_health", "Backward steps, skipped phases and time in each phase, for each skill", Phases),
		tool("sbs_interruption_analysis", "Signs that a person had to step in: backward steps, retries, corrections and long sessions", Interruptions),
		tool("sbs_gate_failures", "Gate checks that failed, their common findings, and whether work went on regardless", Gates),
		tool("sbs_tag_effectiveness", "Which automatic tags go with trouble, and which are on nearly every entry", Tags),
	}
}

func tool[R Result](name, description string, run func(context.Context, *warehouse.DB, bool) (R, error)) Tool {
	return Tool{name, description, reflect.TypeFor[R](), func(ctx context.Context, db *warehouse.DB, asFindings bool) (Result, error) {
		return run(ctx, db, asFindings)
	}}
}

func selectFile[T any](ctx context.Context, db *warehouse.DB, name string) ([]T, error) {
	return warehouse.Select[T](ctx, db, views.Read("queries/"+name+".sql"))
}

func verdict(summary string, findings []Finding, asFindings bool) Verdict {
	if !asFindings {
		findings = nil
	}
	for i, f := range findings {
		findings[i].Evidence = append([]string{}, f.Evidence[:min(len(f.Evidence), 5)]...)
	}
	return Verdict{Summary: summary, Findings: append([]Finding{}, findings...)}
}

// round rounds the exact binary value, as Python does. DuckDB's round and round_even both differ from it on ties.
func round(value float64, decimals int) float64 {
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(value, 'f', decimals, 64), 64)
	return rounded
}

func share(part, whole int) float64 { return float64(part) / float64(max(whole, 1)) }
