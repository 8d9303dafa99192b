// Package analyze is the stage that turns the lake into result views, and answers the questions of query and stats.
package analyze

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"

	"github.com/google/renameio/v2"

	"github.com/skillmend/skillmend/pipeline/lake"
	"github.com/skillmend/skillmend/pipeline/runner"
	"github.com/skillmend/skillmend/pipeline/warehouse"
)

const (
	keptResults = 14
	// unfinished is where results are written. Only the holder of the write lock uses it.
	unfinished = ".unfinished"
)

// Engine is what reads the lakes and drops their duplicates. DuckDB does all that follows.
type Engine string

// The engines.
const (
	DuckDB Engine = "duckdb"
	Spark  Engine = "spark"
)

// runID matches the folders of analyses, and not those that a person has put beside them.
var runID = regexp.MustCompile(`^\d{8}T\d{6}`)

// Run writes the result views of the run's window, makes them the latest, and sums them up in run.Summary.
// An analysis of one context makes the results of all too, which the review page and the decisions on edits read.
func Run(ctx context.Context, run *runner.Run, options warehouse.Options, engine Engine) error {
	// Readers see whole results only: they are written to a staging folder, renamed, and then linked.
	staging, dir := filepath.Join(run.Data.Results(), unfinished), filepath.Join(run.Data.Results(), run.Summary.RunID)
	if err := emptyDir(staging); err != nil {
		return err
	}
	defer os.RemoveAll(staging)
	if options.ContextID != "" {
		all := options
		all.ContextID = ""
		if err := analyze(ctx, run, all, engine, filepath.Join(staging, warehouse.AllContexts), func(db *warehouse.DB) error {
			return recordMeasurements(ctx, run, db)
		}); err != nil {
			return err
		}
	}
	return analyze(ctx, run, options, engine, staging, func(db *warehouse.DB) error {
		if err := makeLatest(staging, dir); err != nil {
			return err
		}
		if options.ContextID == "" {
			if err := recordMeasurements(ctx, run, db); err != nil {
				return err
			}
		}
		found, err := summarize(ctx, db, options, engine)
		if err != nil {
			return err
		}
		found.Results = dir
		run.Summary.Analyzed = found
		return prune(dir)
	})
}

// analyze writes the result views to dir, and calls then before the session ends.
func analyze(ctx context.Context, run *runner.Run, options warehouse.Options, engine Engine, dir string, then func(*warehouse.DB) error) error {
	// The system's temporary folder may itself be memory, and nothing would clear it after a kill.
	work := filepath.Join(run.Data.Cache(), "analysis")
	if err := errors.Join(emptyDir(work), os.MkdirAll(dir, lake.DirMode)); err != nil {
		return err
	}
	defer os.RemoveAll(work)
	session := options
	session.MemoryMB, session.TempDir = run.Config.Analyze.MemoryMB, work
	if engine == Spark {
		session.Lakes = slices.DeleteFunc(slices.Clone(options.Lakes), remote)
	}
	db, err := warehouse.OpenAnalysis(ctx, session)
	if err != nil {
		return err
	}
	defer db.Close()
	if engine == Spark {
		if err := runSpark(ctx, run, db, options, work); err != nil {
			return err
		}
	}
	progress := run.Log.Progress("Analyzing", int64(len(warehouse.Marts())))
	err = db.WriteResults(ctx, dir, func() { progress.Add(1) })
	progress.Done()
	if err != nil {
		return err
	}
	return then(db)
}

// recordMeasurements keeps the finished measurements, and adds the verdicts on people's commits to the news. db must cover all contexts.
func recordMeasurements(ctx context.Context, run *runner.Run, db *warehouse.DB) error {
	if err := db.Freeze(ctx); err != nil {
		return fmt.Errorf("keep the finished measurements: %w", err)
	}
	return reportChanges(ctx, run, db)
}

// makeLatest renames finished results to dir, and links to them.
func makeLatest(staging, dir string) error {
	if err := os.Rename(staging, dir); err != nil {
		return err
	}
	latest := filepath.Join(filepath.Dir(dir), warehouse.Latest)
	// A copy of the data directory that followed links has a folder here.
	if info, err := os.Lstat(latest); err == nil && info.IsDir() {
		if err := os.RemoveAll(latest); err != nil {
			return err
		}
	}
	return renameio.Symlink(filepath.Base(dir), latest)
}

// emptyDir makes a folder, without what a killed run may have left in it.
func emptyDir(dir string) error {
	return errors.Join(os.RemoveAll(dir), os.MkdirAll(dir, lake.DirMode))
}

// prune removes the oldest results beside newest. Run ids sort by time.
func prune(newest string) error {
	results := filepath.Dir(newest)
	entries, err := os.ReadDir(results)
	if err != nil {
		return err
	}
	older := slices.DeleteFunc(entries, func(e os.DirEntry) bool {
		return !e.IsDir() || !runID.MatchString(e.Name()) || e.Name() == filepath.Base(newest)
	})
	for _, entry := range older[:max(0, len(older)-(keptResults-1))] {
		if err := os.RemoveAll(filepath.Join(results, entry.Name())); err != nil {
			return fmt.Errorf("remove old results: %w", err)
		}
	}
	return nil
}
