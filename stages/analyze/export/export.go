// Package export writes the result of a query in the formats of the query command.
package export

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/skillmend/skillmend/pipeline/warehouse"
)

// Format is a way to write rows.
type Format string

// The formats. Table and CSV are read by terminals and spreadsheets, so they make text inert; the others keep it as it is.
const (
	Table   Format = "table"
	CSV     Format = "csv"
	JSON    Format = "json"
	Parquet Format = "parquet"
	Arrow   Format = "arrow"
)

// Formats lists every format.
func Formats() []Format { return []Format{Table, CSV, JSON, Parquet, Arrow} }

// Binary tells whether the format is unfit for a terminal.
func (f Format) Binary() bool { return f == Parquet || f == Arrow }

var rowWriters = map[Format]func(*bufio.Writer, warehouse.Rows) error{Table: writeTable, CSV: writeCSV, JSON: writeJSON, Arrow: writeArrow}

// Write runs a query and writes its result to out.
func Write(ctx context.Context, db *warehouse.DB, query string, format Format, out io.Writer) error {
	if format == Parquet {
		return writeParquet(ctx, db, query, out)
	}
	write, ok := rowWriters[format]
	if !ok {
		return fmt.Errorf("unknown format %q", format)
	}
	buffer := bufio.NewWriter(out)
	if err := db.Query(ctx, query, func(rows warehouse.Rows) error { return write(buffer, rows) }); err != nil {
		return err
	}
	return buffer.Flush()
}

func writeParquet(ctx context.Context, db *warehouse.DB, query string, out io.Writer) error {
	dir, err := os.MkdirTemp("", "skillmend-query-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	path := filepath.Join(dir, "result.parquet")
	if err := db.WriteParquet(ctx, query, path); err != nil {
		return err
	}
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	_, err = io.Copy(out, file)
	return err
}
