package warehouse

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/parquet-go/parquet-go"

	"github.com/skillmend/skillmend/internal/schema"
	"github.com/skillmend/skillmend/pipeline/lake"
)

// table is how a folder of the lake is read.
type table struct {
	folder string
	schema *parquet.Schema
	// key tells which rows of several lakes are the same.
	key   string
	dated bool
	// distant reads the days that the other tables leave out.
	distant bool
	// wide tables hold whole records. Their duplicates are found by sorting the keys alone, which takes far less memory.
	wide bool
	// checkJudgments is set for the tables of package judgments, which are not in the lake. It finds damage in a file.
	checkJudgments func(file io.ReaderAt, size int64) error
}

// checkLakes refuses a folder that is no lake, which would otherwise pass for an empty one.
func checkLakes(lakes []string) error {
	for _, dir := range lakes {
		if strings.Contains(dir, ":/") {
			return fmt.Errorf("lake %s is not on this machine: mount it, or analyze it with --engine spark", dir)
		}
		entries, err := os.ReadDir(dir)
		if err != nil {
			return fmt.Errorf("lake: %w", err)
		}
		if len(entries) > 0 && !slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return tables[e.Name()].folder != "" }) {
			return fmt.Errorf("%s holds no table of a lake: name the folder lake/ of a data directory", dir)
		}
		if _, err := lake.Open(filepath.Dir(dir)); err != nil {
			return err
		}
	}
	return nil
}

// scan returns a select over the files that a table has now. Columns that a file is too old to have are null.
func (db *DB) scan(ctx context.Context, name string) (string, error) {
	t := tables[name]
	if t.checkJudgments != nil {
		return db.scanJudgments(t)
	}
	var files []string
	lakes := 0
	for _, dir := range slices.Concat([]string{db.data.Lake()}, db.options.Lakes) {
		folder, err := db.folderOf(ctx, t, dir)
		if err != nil {
			return "", err
		}
		found, err := db.list(t, folder)
		if err != nil {
			return "", err
		}
		files = append(files, found...)
		lakes += min(len(found), 1)
	}
	return t.selectFrom(files, lakes > 1), nil
}

// selectFrom returns a select over some of a table's files. With overlap, they may hold the same rows.
func (t table) selectFrom(files []string, overlap bool) string {
	var nulls, types []string
	for _, field := range t.schema.Fields() {
		nulls = append(nulls, fmt.Sprintf(`null::%s as "%s"`, columnType(field), field.Name()))
		types = append(types, fmt.Sprintf("'%[1]s': {name: '%[1]s', type: '%[2]s', default_value: null}", field.Name(), columnType(field)))
	}
	columns := "*"
	if t.dated {
		// DuckDB's own hive partitioning would also take columns from folders above the lake.
		columns += ", try_cast(regexp_extract(filename, 'date=([^/]*)/[^/]*$', 1) as date) as date"
		nulls = append(nulls, "null::date as date")
	}
	if len(files) == 0 {
		return "select " + strings.Join(nulls, ", ") + " where false"
	}
	rows := fmt.Sprintf("read_parquet(%s, hive_partitioning = false, schema = map {%s})", fileList(files), strings.Join(types, ", "))
	nth := fmt.Sprintf("row_number() over (partition by %s order by file_index)", t.key)
	switch {
	case !overlap || t.key == "":
		return fmt.Sprintf("select %s from %s", columns, rows)
	case t.wide:
		return fmt.Sprintf(`select %s from %s as r
			anti join (select file_index as copy_file, file_row_number as copy_row from %[2]s qualify %s > 1)
			on r.file_index = copy_file and r.file_row_number = copy_row`, columns, rows, nth)
	}
	return fmt.Sprintf("select %s from %s qualify %s = 1", columns, rows, nth)
}

// folderOf returns where a table of a lake is read from.
func (db *DB) folderOf(ctx context.Context, t table, lakeDir string) (string, error) {
	if db.options.Derive == nil || !slices.Contains(schema.DerivedTables, t.folder) {
		return filepath.Join(lakeDir, t.folder), nil
	}
	if db.derived[lakeDir] == "" {
		dir, err := os.MkdirTemp(db.spill, "derived-")
		if err != nil {
			return "", err
		}
		stale, err := db.options.Derive(ctx, lakeDir, dir)
		if err != nil {
			return "", err
		}
		if db.derived[lakeDir] = lakeDir; stale {
			db.derived[lakeDir] = dir
		}
	}
	return filepath.Join(db.derived[lakeDir], t.folder), nil
}

func (db *DB) list(t table, dir string) ([]string, error) {
	if !t.dated {
		files, err := parquetFiles(dir)
		if err != nil {
			return nil, err
		}
		return db.keepOpen(files)
	}
	partitions, err := os.ReadDir(dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	var files []string
	for _, partition := range partitions {
		if strings.HasPrefix(partition.Name(), "date=") && db.daysOf(t).holds(partition.Name()) != t.distant {
			found, err := parquetFiles(filepath.Join(dir, partition.Name()))
			if err != nil {
				return nil, err
			}
			files = append(files, found...)
		}
	}
	return files, nil
}

// heldFile matches the paths that keepOpen returns.
var heldFile = regexp.MustCompile(`/dev/fd/\d+`)

// nameHeldFiles replaces the /dev/fd paths in a DuckDB error by the files' real names.
func (db *DB) nameHeldFiles(err error) error {
	if err == nil || !heldFile.MatchString(err.Error()) {
		return err
	}
	names := map[string]string{}
	for _, file := range db.held {
		names[descriptorPath(file)] = file.Name()
	}
	return errors.New(heldFile.ReplaceAllStringFunc(err.Error(), func(path string) string { return cmp.Or(names[path], path) }))
}

func descriptorPath(file *os.File) string { return fmt.Sprintf("/dev/fd/%d", file.Fd()) }

// keepOpen opens files that a writer replaces in place, and returns paths that keep leading to what they hold now.
func (db *DB) keepOpen(paths []string) (held []string, err error) {
	for _, path := range paths {
		file, err := os.Open(path)
		if err != nil {
			return nil, err
		}
		db.held = append(db.held, file)
		switch damage := checkFooter(file); {
		case damage == nil:
			held = append(held, descriptorPath(file))
		case db.options.Warn == nil || filepath.Dir(filepath.Dir(path)) != db.data.Lake():
			return nil, fmt.Errorf("%w; skillmend ingest in its data directory sets it aside, and loads it again", damage)
		default:
			db.warn(fmt.Errorf("%w, so its rows are left out; skillmend ingest sets it aside, and loads it again", damage))
		}
	}
	return held, nil
}

func parquetFiles(dir string) ([]string, error) {
	entries, err := os.ReadDir(dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	var files []string
	for _, entry := range entries {
		if name := entry.Name(); strings.HasSuffix(name, ".parquet") && !strings.HasPrefix(name, ".") {
			files = append(files, filepath.Join(dir, name))
		}
	}
	return files, nil
}

// unglob keeps DuckDB from reading a path as a pattern.
var unglob = strings.NewReplacer("[", "[[]", "*", "[*]", "?", "[?]")

func fileList(files []string) string {
	quoted := make([]string, len(files))
	for i, file := range files {
		quoted[i] = literal(unglob.Replace(file))
	}
	return "[" + strings.Join(quoted, ", ") + "]"
}

func columnType(node parquet.Node) string {
	if !node.Leaf() {
		return columnType(node.Fields()[0].Fields()[0]) + "[]"
	}
	if strings.HasPrefix(node.Type().String(), "TIMESTAMP") {
		return "timestamptz"
	}
	return map[parquet.Kind]string{
		parquet.Boolean: "boolean", parquet.Int32: "integer", parquet.Int64: "bigint", parquet.Double: "double", parquet.ByteArray: "varchar",
	}[node.Type().Kind()]
}
