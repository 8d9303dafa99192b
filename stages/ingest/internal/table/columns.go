package table

import (
	"reflect"
	"slices"
	"unsafe"

	"github.com/parquet-go/parquet-go"
)

// encode writes rows column by column. parquet-go's GenericWriter would do this, but in v0.32 it stores
// some zero values of optional columns as values rather than as NULL, and it cannot fill row groups in parallel.
func encode(group *parquet.ConcurrentRowGroupWriter, rows []reflect.Value) error {
	const step = 64 // Few enough rows to stay in the processor's cache from one column to the next.
	fields, columns := group.Schema().Fields(), group.ColumnWriters()
	values := make([]parquet.Value, 0, step)
	for some := range slices.Chunk(rows, step) {
		for i, column := range columns {
			values = appendColumn(values[:0], some, i, fields[i].Optional())
			if _, err := column.WriteRowValues(values); err != nil {
				return err
			}
		}
	}
	// The last pages are compressed here, so that it does not happen under the file's lock.
	for _, column := range columns {
		if err := column.Flush(); err != nil {
			return err
		}
	}
	return nil
}

func appendColumn(values []parquet.Value, rows []reflect.Value, column int, optional bool) []parquet.Value {
	null, defined := parquet.NullValue().Level(0, 0, column), 0
	if optional {
		defined = 1
	}
	for _, row := range rows {
		var value parquet.Value
		var zero bool
		switch field := row.Field(column); field.Kind() {
		case reflect.String:
			value, zero = parquet.ByteArrayValue(bytesOf(field.String())), field.Len() == 0
		case reflect.Int64:
			value, zero = parquet.Int64Value(field.Int()), field.Int() == 0
		case reflect.Int32:
			value, zero = parquet.Int32Value(int32(field.Int())), field.Int() == 0
		case reflect.Bool:
			value, zero = parquet.BooleanValue(field.Bool()), !field.Bool()
		case reflect.Pointer:
			if zero = field.IsNil(); !zero {
				value = parquet.DoubleValue(field.Elem().Float())
			}
		case reflect.Slice:
			if field.Len() == 0 {
				values = append(values, null)
			}
			for i := range field.Len() {
				values = append(values, parquet.ByteArrayValue(bytesOf(field.Index(i).String())).Level(min(i, 1), 1, column))
			}
			continue
		default:
			panic("table: no column holds a " + field.Type().String())
		}
		if optional && zero {
			values = append(values, null)
		} else {
			values = append(values, value.Level(0, defined, column))
		}
	}
	return values
}

// bytesOf spares a copy of every string. The column only reads the bytes, to copy them into its page.
func bytesOf(s string) []byte {
	return unsafe.Slice(unsafe.StringData(s), len(s))
}
