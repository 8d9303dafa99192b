// Package table writes rows to Parquet files on every core, and reads them back.
package table

import (
	"errors"
	"fmt"
	"io"
	"os"
	"reflect"
	"unsafe"

	"github.com/parquet-go/parquet-go"
)

// Table is a table whose rows are of type T: a struct of string, int32, int64, bool, *float64 and []string fields.
type Table[T any] struct {
	layout *layout
}

type layout struct {
	name    string
	schema  *parquet.Schema
	columns []column
}

// New describes the table in the lake's folder name.
func New[T any](name string) Table[T] {
	l := &layout{name: name, schema: parquet.SchemaOf(new(T))}
	for i, field := range l.schema.Fields() {
		l.columns = append(l.columns, columnOf(reflect.TypeFor[T]().Field(i), i, field.Optional()))
	}
	return Table[T]{l}
}

// Row is a row of any table.
type Row struct {
	target target
	// fields points to the struct that the target's layout was made from.
	fields unsafe.Pointer
}

// target is the file that a row goes to.
type target struct {
	layout *layout
	// day is the time of its noon, which is never 0, or 0 for no time.
	day int64
}

// Row puts fields in the partition of a time in Unix microseconds, where 0 is no time.
func (t Table[T]) Row(at int64, fields *T) Row {
	const day = 24 * 60 * 60 * 1e6
	if at != 0 {
		at += day/2 - (at%day+day)%day
	}
	return Row{target{t.layout, at}, unsafe.Pointer(fields)}
}

const pageSize = 1 << 19

// longText are the columns whose least and greatest values are of no use, and could be megabytes in a file's footer.
var longText = []string{"attributes", "resource", "attribute_keys", "status_message", "reason", "excerpt", "notes", "entry"}

func newWriter(out io.Writer, schema *parquet.Schema) *parquet.Writer {
	options := []parquet.WriterOption{schema, parquet.Compression(&codec{}), parquet.PageBufferSize(pageSize),
		parquet.WriteBufferSize(0), parquet.DataPageStatistics(false)}
	for _, column := range longText {
		options = append(options, parquet.SkipPageBounds(column))
	}
	return parquet.NewWriter(out, options...)
}

// open calls use with the Parquet file at path.
func open(path string, use func(*parquet.File) error) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return err
	}
	parsed, err := parquet.OpenFile(file, info.Size(), parquet.SkipPageIndex(true), parquet.ReadBufferSize(1<<16))
	if err != nil {
		return fmt.Errorf("read %s: %w", path, err)
	}
	return use(parsed)
}

// Read calls each with every row of a file, which each may keep. T may have only some of the file's columns.
func Read[T any](path string, each func(*T) error) error {
	return open(path, func(file *parquet.File) error {
		reader := parquet.NewGenericReader[T](file)
		defer reader.Close()
		for {
			rows := make([]T, 256)
			n, err := reader.Read(rows)
			for i := range rows[:n] {
				if err := each(&rows[i]); err != nil {
					return err
				}
			}
			if errors.Is(err, io.EOF) {
				return nil
			}
			if err != nil {
				return fmt.Errorf("read %s: %w", path, err)
			}
		}
	})
}
