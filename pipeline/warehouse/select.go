package warehouse

import (
	"context"
	"database/sql/driver"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/duckdb/duckdb-go/v2"
)

// Select returns the rows of a query. Columns go to the fields of T by their json tags, and null leaves a field zero.
func Select[T any](ctx context.Context, db *DB, query string, args ...any) ([]T, error) {
	var all []T
	err := db.run(ctx, query, func() error {
		rows, err := db.conn.QueryContext(ctx, query, args...)
		if err != nil {
			return err
		}
		defer rows.Close()
		names, err := rows.Columns()
		if err != nil {
			return err
		}
		values, targets := make([]any, len(names)), make([]any, len(names))
		for i := range values {
			targets[i] = &values[i]
		}
		all = []T{}
		for object := map[string]any{}; rows.Next(); {
			if err := rows.Scan(targets...); err != nil {
				return err
			}
			for i, name := range names {
				object[name] = values[i]
			}
			var row T
			text, err := json.Marshal(object)
			if err == nil {
				err = json.Unmarshal(text, &row)
			}
			if err != nil {
				return fmt.Errorf("read a row as %T: %w", row, err)
			}
			all = append(all, row)
		}
		return rows.Err()
	})
	return all, err
}

// Column describes a column of a result.
type Column struct {
	Name string
	Type duckdb.TypeInfo
}

// Rows is a result whose columns are not known beforehand.
type Rows struct {
	Columns []Column
	rows    driver.Rows
}

// Each calls do with the driver's values of every row. The slice is valid until do returns.
func (r Rows) Each(do func([]driver.Value) error) error {
	values := make([]driver.Value, len(r.Columns))
	for {
		if err := r.rows.Next(values); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		if err := do(values); err != nil {
			return err
		}
	}
}

// Query runs any statements and hands the result of the last to read.
func (db *DB) Query(ctx context.Context, statements string, read func(Rows) error) error {
	err := db.run(ctx, statements, func() error {
		return db.conn.Raw(func(conn any) error {
			prepared, err := conn.(*duckdb.Conn).PrepareContext(ctx, statements)
			if err != nil {
				return err
			}
			defer prepared.Close()
			statement := prepared.(*duckdb.Stmt)
			rows, err := statement.QueryContext(ctx, nil)
			if err != nil {
				return err
			}
			defer rows.Close()
			result := Rows{rows: rows}
			for i, name := range rows.Columns() {
				info, err := statement.ColumnTypeInfo(i)
				if err != nil {
					return fmt.Errorf("column %s: %w; cast it to varchar", name, err)
				}
				result.Columns = append(result.Columns, Column{name, info})
			}
			return read(result)
		})
	})
	if err != nil && strings.Contains(err.Error(), `directory "`+os.DevNull) {
		return errors.New("skillmend installs no extensions: for a query that needs one, read the Parquet files with DuckDB's own client")
	}
	return err
}

// WriteParquet saves the result of one select as a Parquet file.
func (db *DB) WriteParquet(ctx context.Context, query, path string) error {
	return db.run(ctx, query, func() error {
		_, err := db.conn.ExecContext(ctx, fmt.Sprintf("copy (from query(%s)) to %s (format parquet, compression zstd)", literal(query), literal(path)))
		return err
	})
}
