package warehouse

import (
	"encoding/json"
	"os"
	"path/filepath"
	"time"

	"github.com/skillmend/skillmend/pipeline/finding"
	"github.com/skillmend/skillmend/pipeline/lake"
)

// A session that answers a person or an agent reads the marts of the last analysis, as long as nothing that they depend on has changed.
// Anything wrong with the saved files only means that the marts are computed anew.

// manifestFile, among the results of an analysis, holds its manifest.
const manifestFile = ".manifest.json"

// manifest tells what the results beside it were computed from.
type manifest struct {
	Window      finding.Window `json:"window"`
	Fingerprint uint64         `json:"fingerprint,string"`
	// IsOfPast tells that the window ended well before the analysis, so the lake may hold newer runs.
	IsOfPast bool `json:"is_of_past"`
}

// reusableMarts depend on nothing that the fingerprint leaves out.
var reusableMarts = []string{
	"skill_runs", "run_scores", "failure_rates", "pooled_failure_rates", "failure_clusters", "concerns",
	"skill_sessions", "phase_transitions", "phase_orders", "gate_checks", "interruptions", "tag_effectiveness",
}

// saveManifest must come before the marts are computed, so that a file which arrives meanwhile makes them stale.
func (db *DB) saveManifest(dir string) error {
	if db.replaced {
		return nil
	}
	fingerprint, err := db.fingerprint(db.window)
	if err != nil {
		return err
	}
	text, err := json.Marshal(manifest{db.window, fingerprint, time.Since(db.window.End) > time.Hour})
	if err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(dir, manifestFile), text, lake.FileMode)
}

// ReuseResults has a session over the window's days read the marts of the last analysis, if those are current, and tells whether it does.
// Their window must be as long as the session's. It may end up to maxLag earlier, and then becomes the session's own.
// Call it before the first statement.
func (db *DB) ReuseResults(maxLag time.Duration) bool {
	dir, saved, ok := db.currentResults()
	lag := db.window.End.Sub(saved.Window.End)
	if !ok || lag < 0 || lag > maxLag || (lag > 0 && saved.IsOfPast) || !saved.Window.Start.Add(lag).Equal(db.window.Start) {
		return false
	}
	db.reuse(dir, saved.Window)
	return true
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
	fingerprint, err := db.fingerprint(saved.Window)
	return dir, saved, err == nil && fingerprint == saved.Fingerprint && checkResults(dir, files) == nil
}

func (db *DB) reuse(dir string, window finding.Window) {
	db.window = window
	db.options.Days = daysAround(window, window.Start)
	for _, mart := range reusableMarts {
		db.redefine(mart, readFiles(filepath.Join(dir, mart+".parquet")))
	}
	db.redefine(windowRuns, "from skill_runs")
}
