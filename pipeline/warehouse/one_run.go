package warehouse

import (
	"context"
	"fmt"

	"github.com/skillmend/skillmend/pipeline/finding"
)

// OpenLastAnalysis starts another session with the same options, whose runs are those that the last analysis saved.
// It returns nil if that analysis is not current, or if the session reads later days than it did, on which a run may go on.
func (db *DB) OpenLastAnalysis(ctx context.Context) (*DB, error) {
	dir, saved, ok := db.currentResults()
	if !ok {
		return nil, nil
	}
	if _, last := db.dayRange(); db.Days().contains(last) && last.After(daysAround(saved.Window, saved.Window.Start).Last) {
		return nil, nil
	}
	other, err := Open(ctx, db.options)
	if err == nil {
		other.reuse(dir, saved.Window)
	}
	return other, err
}

// LimitTo has a session of OpenLastAnalysis read only the part of the lake that holds a run's steps: its trace, or its transcript.
// Call it before the first statement that reads the lake.
func (db *DB) LimitTo(run finding.RunSummary) {
	db.onlyRun = &run
}

// daysOf returns the days to read of a table. A transcript may be resumed days later, and a trace ends within its margin.
func (db *DB) daysOf(t table) Days {
	if db.onlyRun == nil || db.onlyRun.RunAt == nil || t.has("session_id") {
		return db.Days()
	}
	date := db.onlyRun.RunAt.UTC().Truncate(day)
	return Days{First: date.Add(-traceMargin), Last: date.Add(traceMargin)}
}

// limitToRun keeps the rows of a table that belong to the run of LimitTo.
func (db *DB) limitToRun(t table, rows string) string {
	condition := "false"
	switch {
	case t.distant: // The days outside the session's hold nothing of the run.
	case t.has("session_id"):
		condition = "session_id = " + literal(db.onlyRun.ConversationID)
	case t.has("trace_id"):
		condition = "trace_id = " + literal(db.onlyRun.TraceID)
	}
	return fmt.Sprintf("from (%s) where %s", rows, condition)
}

func (t table) has(column string) bool {
	_, ok := t.schema.Lookup(column)
	return ok
}
