// Package warehouse opens DuckDB sessions over a lake, or over the results of an analysis, with the views of package sql.
// A view is created when a statement first names it, so a session costs only what it is asked.
package warehouse

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"fmt"
	"net/url"
	"os"
	"runtime"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/duckdb/duckdb-go/v2"

	"github.com/skillmend/skillmend/internal/history"
	"github.com/skillmend/skillmend/pipeline/config"
	"github.com/skillmend/skillmend/pipeline/finding"
	"github.com/skillmend/skillmend/pipeline/lake"
	views "github.com/skillmend/skillmend/sql"
)

// Options say what a session reads and how it judges runs.
type Options struct {
	Config *config.Config
	// Lakes are the lake folders of other data directories, read beside that of Config.Data.
	Lakes []string
	// AsOf is the end of the window.
	AsOf time.Time
	// Days are those of the lakes to read, by default all. A range must include WindowDays.
	// The window's views are the same for any range. With one, skill_runs and the views that read it cover only the window.
	Days Days
	// ContextID, when set, limits runs to one context.
	ContextID string
	// Aliases maps the names under which skills are logged to their registered names.
	Aliases map[string]string
	// Instructions holds today's text of each registered skill, by name.
	Instructions map[string]string
	// History, when set, is asked for the texts that the skills have had, once a view needs them.
	History func() ([]history.Text, error)
	// MemoryMB limits DuckDB's memory. Zero leaves that to DuckDB.
	MemoryMB int
	// TempDir is where what does not fit in memory goes. Empty means the system's.
	TempDir string
	// Derive, when set, is asked once for each lake before a derived table of it is read. It returns true
	// if the lake's own are out of date, and it has made them anew in the empty folder into.
	Derive func(ctx context.Context, lakeDir, into string) (bool, error)
	// Warn, when set, is told of each damaged record of Config.Data that the session leaves out.
	// Without it, a damaged file of the lake is an error.
	Warn func(error)
}

// DB is a session. It sees the lake as of its first statements, so open one for each request. It is safe for concurrent use.
type DB struct {
	options Options
	data    lake.Dir
	window  finding.Window

	pool *sql.DB
	// spill is a private folder for what does not fit in memory.
	spill string

	mu          sync.Mutex
	conn        *sql.Conn
	definitions map[string]views.Definition
	// created holds the keyword, such as "table", of each name that exists in DuckDB.
	created map[string]string
	// stale tells that what was created covers other days than the session now reads.
	stale bool
	// derived holds, for each lake that Derive was asked about, the folder that has its derived tables.
	derived map[string]string
	// replaced tells that another engine has supplied the lake's rows.
	replaced bool
	// onlyRun, when set, is the one run whose part of the lake is read.
	onlyRun *finding.RunSummary
	// resultsDir is the folder of the results being read, if any.
	resultsDir string
	// unsaved holds the marts that the results being read do not have.
	unsaved []string
	// held are open files that the views read.
	held []*os.File
	// frozenDamage says why the frozen measurements cannot be read.
	frozenDamage error
	// warned holds the warnings that were given, since a view may be made more than once.
	warned []string
}

// Open starts a session over the live lakes. It takes no lock and writes nothing to them.
func Open(ctx context.Context, options Options) (*DB, error) {
	data, err := lake.Open(options.Config.Data)
	if err != nil {
		return nil, err
	}
	if err := checkLakes(options.Lakes); err != nil {
		return nil, err
	}
	if err := options.checkDays(); err != nil {
		return nil, err
	}
	if options.History != nil {
		options.History = sync.OnceValues(options.History)
	}
	db := &DB{
		options:     options,
		data:        data,
		window:      options.window(),
		definitions: views.Definitions(),
		created:     map[string]string{},
		derived:     map[string]string{},
	}
	if options.Days != (Days{}) {
		db.redefine("skill_runs", "from "+windowRuns)
	}
	if db.spill, err = os.MkdirTemp(options.TempDir, "skillmend-"); err != nil {
		return nil, fmt.Errorf("make a folder for temporary files: %w", err)
	}
	if err := db.readFrozen(); err != nil {
		return nil, errors.Join(err, db.Close())
	}
	if err := db.connect(ctx); err != nil {
		return nil, errors.Join(fmt.Errorf("start DuckDB: %w", err), db.Close())
	}
	return db, nil
}

// threadMB is the memory that one of DuckDB's threads needs to work without running out.
const threadMB = 128

// setUp makes results independent of the host. Row groups are small because a thread takes one at a time.
const setUp = `
	set TimeZone = 'UTC';
	set Calendar = 'gregorian';
	attach ':memory:' as skillmend (row_group_size 16384);
	use skillmend;
	set lock_configuration = true`

func (db *DB) connect(ctx context.Context) error {
	settings := url.Values{
		"autoinstall_known_extensions": {"false"},
		"autoload_known_extensions":    {"false"},
		// Nothing can be made under this path, so an explicit INSTALL fails too, before it downloads anything.
		"extension_directory":        {os.DevNull},
		"temp_directory":             {db.spill},
		"enable_external_file_cache": {"false"},
	}
	if limit := db.options.MemoryMB; limit > 0 {
		settings.Set("preserve_insertion_order", "false")
		// By default DuckDB's allocator keeps hundreds of MB that are free, and those do not count against the limit.
		settings.Set("allocator_flush_threshold", "32MB")
		settings.Set("allocator_bulk_deallocation_flush_threshold", "64MB")
		settings.Set("memory_limit", strconv.Itoa(limit)+"MB")
		settings.Set("threads", strconv.Itoa(max(1, min(runtime.GOMAXPROCS(0), limit/threadMB))))
	}
	connector, err := duckdb.NewConnector("?"+settings.Encode(), nil)
	if err != nil {
		return err
	}
	db.pool = sql.OpenDB(connector)
	if db.conn, err = db.pool.Conn(ctx); err != nil {
		return err
	}
	if _, err := db.conn.ExecContext(ctx, setUp); err != nil {
		return err
	}
	for name, function := range db.functions() {
		if err := duckdb.RegisterScalarUDF(db.conn, name, function); err != nil {
			return err
		}
	}
	return nil
}

// Close ends the session.
func (db *DB) Close() error {
	var err error
	if db.conn != nil {
		err = db.conn.Close()
	}
	if db.pool != nil {
		err = errors.Join(err, db.pool.Close())
	}
	for _, file := range db.held {
		err = errors.Join(err, file.Close())
	}
	return errors.Join(err, os.RemoveAll(db.spill))
}

// Window is the period that the windowed views cover.
func (db *DB) Window() finding.Window { return db.window }

// textFunction is a Go function that SQL can call.
type textFunction func(string) string

func (textFunction) Config() duckdb.ScalarFuncConfig {
	text, _ := duckdb.NewTypeInfo(duckdb.TYPE_VARCHAR) // It fails for nested types only.
	return duckdb.ScalarFuncConfig{InputTypeInfos: []duckdb.TypeInfo{text}, ResultTypeInfo: text}
}

func (f textFunction) Executor() duckdb.ScalarFuncExecutor {
	return duckdb.ScalarFuncExecutor{RowExecutor: func(values []driver.Value) (any, error) { return f(values[0].(string)), nil }}
}

func literal(text string) string {
	return "'" + strings.ReplaceAll(text, "'", "''") + "'"
}
