package main

import (
	"fmt"

	"github.com/skillmend/skillmend/pipeline/internal/synth"
)

// queryRow returns the one row of a query.
func queryRow[Row any](p project, sql string) (row Row, err error) {
	_, rows, err := runJSON[[]Row](p, "query", sql)
	if err != nil {
		return row, err
	}
	if len(rows) != 1 {
		return row, fmt.Errorf("%d rows, not one, from: %s", len(rows), sql)
	}
	return rows[0], nil
}

// requireRuns fails unless the lake holds the generator's runs, with their outcomes and their numbers of steps.
func (p project) requireRuns(want synth.Totals) error {
	type counts struct{ Runs, Failures, Steps int }
	got, err := queryRow[counts](p, `
		select count(*) as runs, count(*) filter (outcome in ('REPLAN', 'ABORT')) as failures, sum(step_count)::bigint as steps
		from skill_runs`)
	if wanted := (counts{want.Runs, want.Failures, want.Steps}); err == nil && got != wanted {
		err = fmt.Errorf("skill_runs holds %+v, not %+v", got, wanted)
	}
	return err
}

// requireSteps fails unless every step is in the lake with its text. It returns the bytes of that text.
func (p project) requireSteps(want synth.Totals) (int64, error) {
	got, err := queryRow[struct {
		Steps, Errors int
		Bytes         int64
	}](p, `
		select
			count(*) filter (if(kind = 'tool', arguments <> '' and result <> '', content <> '')) as steps,
			count(*) filter (is_error) as errors,
			sum(strlen(concat(content, arguments, result)))::bigint as bytes
		from run_steps`)
	if err == nil && (got.Steps != want.Steps || got.Errors != want.ToolErrors) {
		err = fmt.Errorf("run_steps holds %d steps with text and %d tool errors, not %d and %d", got.Steps, got.Errors, want.Steps, want.ToolErrors)
	}
	return got.Bytes, err
}
