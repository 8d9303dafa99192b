package warehouse

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/duckdb/duckdb-go/v2"

	views "github.com/skillmend/skillmend/sql"
)

// windowRuns is the view through which all windowed views read runs.
const windowRuns = "window_runs"

// run creates what statement names and then calls do, which must be safe to repeat after a failure to read a file.
func (db *DB) run(ctx context.Context, statement string, do func() error) error {
	db.mu.Lock()
	defer db.mu.Unlock()
	for attempt := 1; ; attempt++ {
		err := db.bind(ctx, statement)
		if err == nil {
			err = do()
		}
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		failure, ok := errors.AsType[*duckdb.Error](err)
		if ok && failure.Type == duckdb.ErrorTypeOutOfMemory && db.options.MemoryMB > 0 {
			cause, _, _ := strings.Cut(err.Error(), "\n")
			return fmt.Errorf("%s; raise analyze.memory_mb, or free some disk space", cause)
		}
		// Compaction may have taken a listed file away.
		if !ok || failure.Type != duckdb.ErrorTypeIO || !strings.Contains(failure.Msg, "date=") || attempt == 3 {
			return db.nameHeldFiles(err)
		}
		if err := db.forget(ctx); err != nil {
			return err
		}
	}
}

// bind creates the views, tables and macros that a statement names, and all that they depend on.
func (db *DB) bind(ctx context.Context, statement string) error {
	if db.stale {
		if err := db.forget(ctx); err != nil {
			return err
		}
		db.stale = false
	}
	names := views.Words(statement)
	if slices.ContainsFunc(names, listsCatalog) {
		names = slices.Concat(slices.Sorted(maps.Keys(db.definitions)), slices.Sorted(maps.Keys(tables)))
	}
	return db.createAll(ctx, names, nil)
}

// listsCatalog tells whether a statement with this word may use views that it does not name.
func listsCatalog(word string) bool {
	return strings.HasPrefix(word, "duckdb_") || strings.HasPrefix(word, "pragma") ||
		slices.Contains([]string{"show", "information_schema", "sqlite_master", "query", "query_table"}, word)
}

// createAll skips words that name nothing, and those in pending, which are columns that happen to share a view's name.
func (db *DB) createAll(ctx context.Context, names, pending []string) error {
	for _, name := range names {
		if db.created[name] == "" && !slices.Contains(pending, name) {
			if err := db.create(ctx, name, pending); err != nil {
				return err
			}
		}
	}
	return nil
}

func (db *DB) create(ctx context.Context, name string, pending []string) error {
	keyword, body := "view", ""
	var args []any
	var err error
	if definition, ok := db.definitions[name]; ok {
		if err := db.createAll(ctx, definition.Words, append(pending, name)); err != nil {
			return err
		}
		keyword, body = string(definition.Kind), definition.Text
	} else if t, ok := tables[name]; ok {
		body, err = db.scan(ctx, name)
		if inLake := t.checkJudgments == nil; inLake && db.onlyRun != nil {
			keyword, body = "table", db.limitToRun(t, body)
		}
	} else if document, ok := documents[name]; ok {
		var text []byte
		text, err = document(db)
		keyword, body, args = "table", "select ?::json as document", []any{string(text)}
	} else {
		return nil
	}
	if keyword != string(views.Macro) {
		body = "as " + body
	}
	if err == nil {
		_, err = db.conn.ExecContext(ctx, fmt.Sprintf("create %s %s %s", keyword, name, body), args...)
	}
	if err != nil {
		return fmt.Errorf("read %s: %w", name, err)
	}
	db.created[name] = keyword
	return nil
}

// forget drops all that was created, so that the next statement lists the lake anew.
func (db *DB) forget(ctx context.Context) error {
	for name, keyword := range db.created {
		if _, err := db.conn.ExecContext(ctx, fmt.Sprintf("drop %s %s", keyword, name)); err != nil {
			return err
		}
		delete(db.created, name)
	}
	// A rebuild may have begun since the lakes were checked.
	maps.DeleteFunc(db.derived, func(lakeDir, dir string) bool { return lakeDir == dir })
	return nil
}
