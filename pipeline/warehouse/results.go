package warehouse

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/skillmend/skillmend/pipeline/config"
	"github.com/skillmend/skillmend/pipeline/finding"
	"github.com/skillmend/skillmend/pipeline/lake"
	views "github.com/skillmend/skillmend/sql"
)

// Latest is the link in a data directory's results that leads to the newest analysis.
const Latest = "latest"

// AllContexts is the folder, within the results of an analysis of one context, that has the results of all.
const AllContexts = "all-contexts"

// ErrNoResults means that a data directory has not been analysed yet.
var ErrNoResults = errors.New("no analysis has been made yet")

// OpenAnalysis starts a session for the window and the changes that are being measured. Unless options name days, it reads only those that these need.
func OpenAnalysis(ctx context.Context, options Options) (*DB, error) {
	if options.Days != (Days{}) {
		return Open(ctx, options)
	}
	options.Days = options.WindowDays()
	db, err := Open(ctx, options)
	if err != nil {
		return nil, err
	}
	if err := db.readOpenChanges(ctx); err != nil {
		return nil, errors.Join(err, db.Close())
	}
	return db, nil
}

// WriteResults saves every mart in dir, as <view>.parquet, and calls done after each.
func (db *DB) WriteResults(ctx context.Context, dir string, done func()) error {
	if err := db.saveManifest(ctx, dir); err != nil {
		return err
	}
	for _, name := range Marts() {
		path := filepath.Join(dir, name+".parquet")
		if err := db.WriteParquet(ctx, "from "+name, path); err != nil {
			return err
		}
		if err := os.Chmod(path, lake.FileMode); err != nil {
			return err
		}
		done()
	}
	return nil
}

// Marts names the views that an analysis saves.
func Marts() []string {
	definitions := views.Definitions()
	return slices.DeleteFunc(slices.Sorted(maps.Keys(definitions)), func(name string) bool { return !definitions[name].Mart })
}

// passThrough matches a mart that only publishes one view of a lower layer.
var passThrough = regexp.MustCompile(`^(?:--.*\n)*from (\w+)\s*$`)

// OpenResults starts a session over the newest analysis, with that analysis's window and settings.
func OpenResults(ctx context.Context, data lake.Dir) (*DB, error) {
	return openResults(ctx, data, filepath.Join(data.Results(), Latest))
}

// OpenResultsOfAll is OpenResults with every context, also where the newest analysis was asked for one.
func OpenResultsOfAll(ctx context.Context, data lake.Dir) (*DB, error) {
	if dir, err := filepath.EvalSymlinks(filepath.Join(data.Results(), Latest, AllContexts)); err == nil {
		return openResults(ctx, data, dir)
	}
	return OpenResults(ctx, data)
}

func openResults(ctx context.Context, data lake.Dir, link string) (*DB, error) {
	dir, err := filepath.EvalSymlinks(link)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%s: %w; run skillmend analyze first", data.Path, ErrNoResults)
	} else if err != nil {
		return nil, err
	}
	files, err := parquetFiles(dir)
	if err != nil {
		return nil, err
	}
	if err := checkResults(dir, files); err != nil {
		return nil, fmt.Errorf("%w: %w; run skillmend analyze again", ErrDamagedResults, err)
	}
	cfg := config.Default(data.Path)
	cfg.Data = data.Path
	db, err := Open(ctx, Options{Config: cfg})
	if err != nil {
		return nil, err
	}
	for _, file := range files {
		name := strings.TrimSuffix(filepath.Base(file), ".parquet")
		// The views below a mart must see the saved rows too, not the live lake or the default settings.
		if below := passThrough.FindStringSubmatch(db.definitions[name].Text); below != nil {
			db.redefine(below[1], readFiles(file))
		}
		db.redefine(name, readFiles(file))
	}
	db.unsaved = slices.DeleteFunc(Marts(), func(name string) bool { return slices.Contains(files, filepath.Join(dir, name+".parquet")) })
	for _, steps := range slices.DeleteFunc([]string{evidenceSteps, "case_steps"}, db.Unsaved) {
		// As a table, the file is unpacked once and not once for each context.
		db.definitions[steps] = views.Definition{Kind: views.Table, Text: readFiles(filepath.Join(dir, steps+".parquet"))}
	}
	// Results of format 1 lack these columns.
	db.redefine(windowRuns, "from skill_runs union all by name select null::varchar as task_id, null::varchar as outcome_source, null::integer as step_count where false")
	db.resultsDir = dir
	windows, err := Select[finding.Window](ctx, db, `select window_start as start, as_of as "end" from settings`)
	if err != nil {
		return nil, errors.Join(err, db.Close())
	}
	db.window = windows[0]
	return db, nil
}

// Unsaved tells whether the session reads results that lack a mart, as those of an older version may.
func (db *DB) Unsaved(mart string) bool { return slices.Contains(db.unsaved, mart) }

// Replace makes a view or a table read the Parquet files in dir, which hold its rows already. Call it before the first statement.
func (db *DB) Replace(view, dir string) error {
	files, err := parquetFiles(dir)
	if err == nil && len(files) == 0 {
		err = fmt.Errorf("%s holds no Parquet file", dir)
	}
	db.redefine(view, readFiles(files...))
	db.replaced = true
	return err
}

func readFiles(files ...string) string {
	return fmt.Sprintf("from read_parquet(%s, hive_partitioning = false)", fileList(files))
}

func (db *DB) redefine(view, query string) {
	db.definitions[view] = views.Definition{Kind: views.View, Text: query, Words: views.Words(query)}
}

// Unpin drops the session's range of days, and so makes the statements that follow read all days.
func (db *DB) Unpin() {
	db.mu.Lock()
	defer db.mu.Unlock()
	if db.options.Days != (Days{}) {
		db.options.Days, db.stale = Days{}, true
	}
}
