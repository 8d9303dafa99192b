package warehouse

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"time"

	"github.com/skillmend/skillmend/pipeline/finding"
	"github.com/skillmend/skillmend/pipeline/lake"
)

// A session that answers a person or an agent reads the marts of the last analysis, as long as nothing that they depend on has changed.
// Where a saved file is missing or cut short, the marts are computed anew.

// manifestFile, among the results of an analysis, holds its manifest.
const manifestFile = ".manifest.json"

// manifest tells what the results beside it were computed from.
type manifest struct {
	Window finding.Window `json:"window"`
	Inputs uint64         `json:"inputs,string"`
	Edits  uint64         `json:"edits,string"`
	// NextRunAt is the time of the lake's first run after the window and lateMargin, or nil.
	NextRunAt *time.Time `json:"next_run_at"`
}

// lateMargin takes in the runs that are logged while a night ingests. They wait for the next night, and do not make its results stale.
const lateMargin = 5 * time.Minute

// reusableMarts depend on nothing that the fingerprints leave out.
var reusableMarts = []string{
	"skill_runs", "run_scores", "failure_rates", "pooled_failure_rates", "failure_clusters", "concerns",
	"skill_sessions", "phase_transitions", "phase_orders", "gate_checks", "interruptions", "tag_effectiveness",
}

// saveManifest must come before any run is computed, so that a file which arrives meanwhile makes the results stale.
func (db *DB) saveManifest(ctx context.Context, dir string) error {
	if db.replaced {
		return nil
	}
	inputs, inputsErr := db.fingerprintInputs(db.window)
	edits, editsErr := db.fingerprintEdits(db.window)
	if err := errors.Join(inputsErr, editsErr); err != nil {
		return err
	}
	next, err := Select[struct{ Start *time.Time }](ctx, db,
		"select min(run_at) as start from recorded_runs where run_at > $1::timestamptz", db.window.End.Add(lateMargin))
	if err != nil {
		return err
	}
	text, err := json.Marshal(manifest{db.window, inputs, edits, next[0].Start})
	if err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(dir, manifestFile), text, lake.FileMode)
}

// ReuseResults has a session over the window's days read the marts of the last analysis, if those are current.
// Their window must be as long as the session's. It may end up to maxLag earlier, if the lake has no run in between,
// and then becomes the session's own. maxLag is at most a day, which is how far an analysis reads ahead. Call it before the first statement.
func (db *DB) ReuseResults(maxLag time.Duration) {
	dir, saved, ok := db.currentResults()
	lag := db.window.End.Sub(saved.Window.End)
	if !ok || lag < 0 || lag > min(maxLag, lookahead) || !saved.Window.Start.Add(lag).Equal(db.window.Start) {
		return
	}
	if saved.NextRunAt != nil && !saved.NextRunAt.After(db.window.End) {
		return
	}
	if edits, err := db.fingerprintEdits(saved.Window); err != nil || edits != saved.Edits {
		return
	}
	db.reuse(dir, saved.Window)
}

// currentResults returns the folder of the last analysis, if its inputs are those of the session.
func (db *DB) currentResults() (dir string, saved manifest, ok bool) {
	dir, err := filepath.EvalSymlinks(filepath.Join(db.data.Results(), Latest))
	if err != nil {
		return "", saved, false
	}
	text, err := os.ReadFile(filepath.Join(dir, manifestFile))
	if err != nil || json.Unmarshal(text, &saved) != nil {
		return "", saved, false
	}
	var files []string
	for _, mart := range append([]string{"settings"}, reusableMarts...) {
		files = append(files, filepath.Join(dir, mart+".parquet"))
	}
	inputs, err := db.fingerprintInputs(saved.Window)
	return dir, saved, err == nil && inputs == saved.Inputs && checkResults(dir, files) == nil
}

func (db *DB) reuse(dir string, window finding.Window) {
	db.window = window
	db.options.Days = daysAround(window, window.Start)
	for _, mart := range reusableMarts {
		db.redefine(mart, readFiles(filepath.Join(dir, mart+".parquet")))
	}
	db.redefine(windowRuns, "from skill_runs")
}
