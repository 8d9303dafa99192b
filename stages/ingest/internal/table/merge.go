package table

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/parquet-go/parquet-go"

	"github.com/skillmend/skillmend/pipeline/lake"
)

// mergedGroupSize bounds the compressed row group that Merge holds in memory.
const mergedGroupSize = 16 << 20

// Merge writes the rows of several files of one table to a new file, with the columns of the one that has most.
func Merge(ctx context.Context, path string, sources []string) (err error) {
	var schema *parquet.Schema
	for _, source := range sources {
		err := open(source, func(file *parquet.File) error {
			if schema == nil || len(file.Schema().Columns()) > len(schema.Columns()) {
				schema = file.Schema()
			}
			return nil
		})
		if err != nil {
			return err
		}
	}
	out, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, lake.FileMode)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, out.Close()) }()
	// SkipPageBounds would spare the footer long texts, but it writes empty bounds, by which Spark skips pages that it needs.
	writer := parquet.NewWriter(out, schema, parquet.Compression(&codec{}), parquet.PageBufferSize(pageSize), parquet.DataPageStatistics(false))
	var held int64
	for _, source := range sources {
		err := open(source, func(file *parquet.File) error {
			for i, group := range file.RowGroups() {
				if err := cmp.Or(ctx.Err(), copyRows(writer, group)); err != nil {
					return fmt.Errorf("merge %s: %w", source, err)
				}
				if held += file.Metadata().RowGroups[i].TotalCompressedSize; held >= mergedGroupSize {
					if held, err = 0, writer.Flush(); err != nil {
						return err
					}
				}
			}
			return nil
		})
		if err != nil {
			return err
		}
	}
	return writer.Close()
}

func copyRows(writer parquet.RowWriter, group parquet.RowGroup) error {
	rows := group.Rows()
	defer rows.Close()
	copied, err := parquet.CopyRows(writer, rows)
	if err == nil && copied != group.NumRows() {
		err = fmt.Errorf("read %d of its %d rows", copied, group.NumRows())
	}
	return err
}
