// Package runlist looks up runs for `skillmend runs` and for the MCP server. What it lists and shows is redacted.
package runlist

import (
	"context"
	"database/sql"
	"fmt"
	"strings"

	"github.com/skillmend/skillmend/internal/runtext"
	"github.com/skillmend/skillmend/pipeline/finding"
	"github.com/skillmend/skillmend/pipeline/warehouse"
	views "github.com/skillmend/skillmend/sql"
)

// Outcomes describes the values that ParseOutcome takes.
const Outcomes = "failed, passed, success, retry, replan, abort or unknown"

// ParseOutcome returns the outcomes that a word stands for, and none for an empty one.
func ParseOutcome(word string) ([]string, error) {
	switch word := strings.ToUpper(word); word {
	case "":
		return nil, nil
	case "FAILED":
		return []string{"REPLAN", "ABORT"}, nil
	case "PASSED":
		return []string{"SUCCESS", "RETRY"}, nil
	case "SUCCESS", "RETRY", "REPLAN", "ABORT", "UNKNOWN":
		return []string{word}, nil
	}
	return nil, fmt.Errorf("the outcome must be %s, not %q", Outcomes, word)
}

// Filter picks runs. An empty field picks all.
type Filter struct {
	SkillName, ContextID, TaskID string
	Outcomes                     []string
	// InWindow leaves out the runs outside the session's window.
	InWindow bool
	Limit    int
}

// Page is the newest runs that pass a filter.
type Page struct {
	Runs  []finding.RunSummary `json:"runs"`
	Total int                  `json:"total" jsonschema:"the number of rows before the limit"`
}

// maxListedText bounds a reason or an expected answer in a list.
const maxListedText = 500

// List returns runs without their steps.
func List(ctx context.Context, db *warehouse.DB, filter Filter) (Page, error) {
	type row struct {
		finding.RunSummary
		RowCount int `json:"row_count"`
	}
	source := "skill_runs"
	if filter.InWindow {
		source = "window_runs"
	}
	rows, err := warehouse.Select[row](ctx, db, fmt.Sprintf("with listed_runs as (from %s)\n%s", source, views.Read("queries/list_runs.sql")),
		sql.Named("skill_name", filter.SkillName), sql.Named("context_id", filter.ContextID), sql.Named("task_id", filter.TaskID),
		sql.Named("outcomes", strings.Join(filter.Outcomes, ",")), sql.Named("limit", filter.Limit))
	if err != nil {
		return Page{}, fmt.Errorf("list the runs: %w", err)
	}
	page := Page{Runs: []finding.RunSummary{}}
	for _, row := range rows {
		page.Runs, page.Total = append(page.Runs, runtext.RedactedSummary(row.RunSummary, maxListedText)), row.RowCount
	}
	return page, nil
}

// Show returns one run with its scores and steps, in which each text has at most textLimit characters.
// The id is a run's, or that of a trace with one run.
func Show(ctx context.Context, db *warehouse.DB, id string, textLimit int) (finding.RunDetail, error) {
	run, err := Read(ctx, db, id)
	return runtext.Redacted(run, textLimit), err
}

// Read is Show with the texts whole and not redacted.
func Read(ctx context.Context, db *warehouse.DB, id string) (finding.RunDetail, error) {
	if run, ok := readAnalysed(ctx, db, id); ok {
		return run, nil
	}
	summary, err := Find(ctx, db, id)
	if err != nil {
		return finding.RunDetail{}, err
	}
	return detail(ctx, db, summary)
}

// readAnalysed is Read for a run of the last analysis, and reads only that run's part of the lake.
// Where it fails, the whole lake gives the answer or the error.
func readAnalysed(ctx context.Context, db *warehouse.DB, id string) (finding.RunDetail, bool) {
	saved, err := db.OpenLastAnalysis(ctx)
	if saved == nil || err != nil {
		return finding.RunDetail{}, false
	}
	defer saved.Close()
	summary, err := Find(ctx, saved, id)
	// A trace may have other runs outside the analysis's window, so only a run's own id is certain.
	if err != nil || (id != summary.RunID && id != runtext.ID(summary.RunID)) {
		return finding.RunDetail{}, false
	}
	saved.LimitTo(summary)
	run, err := detail(ctx, saved, summary)
	// Steps are missing where the run's id or its steps depend on other traces.
	return run, err == nil && len(run.Steps) == summary.StepCount
}

func detail(ctx context.Context, db *warehouse.DB, summary finding.RunSummary) (_ finding.RunDetail, err error) {
	run, runID := finding.RunDetail{RunSummary: summary}, sql.Named("run_id", summary.RunID)
	if run.Scores, err = warehouse.Select[finding.Score](ctx, db, views.Read("queries/show_scores.sql"), runID); err != nil {
		return finding.RunDetail{}, fmt.Errorf("read the run's scores: %w", err)
	}
	if run.Steps, err = warehouse.Select[finding.Step](ctx, db, views.Read("queries/show_steps.sql"), runID); err != nil {
		return finding.RunDetail{}, fmt.Errorf("read the run's steps: %w", err)
	}
	diagnoses, err := warehouse.Select[finding.Diagnosis](ctx, db, "from run_diagnoses where run_id = $run_id", runID)
	if err != nil {
		return finding.RunDetail{}, fmt.Errorf("read the run's diagnosis: %w", err)
	} else if len(diagnoses) > 0 {
		run.Diagnosis = &diagnoses[0]
	}
	return run, nil
}

// IDError says that an id names no run, or several.
type IDError struct{ error }

// Find returns the run that an id names, as Show does, but not redacted.
func Find(ctx context.Context, db *warehouse.DB, id string) (finding.RunSummary, error) {
	found, err := warehouse.Select[finding.RunSummary](ctx, db, views.Read("queries/find_run.sql"), sql.Named("id", strings.ToValidUTF8(id, "\uFFFD")))
	switch {
	case err != nil:
		return finding.RunSummary{}, fmt.Errorf("find the run: %w", err)
	case len(found) == 0:
		return finding.RunSummary{}, IDError{fmt.Errorf("no run has the id %q; `skillmend runs list` shows the ids of those that were ingested", id)}
	case len(found) == 1:
		return found[0], nil
	}
	var ids []string
	for _, run := range found {
		ids = append(ids, runtext.ID(run.RunID))
	}
	return finding.RunSummary{}, IDError{fmt.Errorf("the trace %q has several runs; name one, such as %s", id, strings.Join(ids, ", "))}
}
