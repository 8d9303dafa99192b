package table

import (
	"reflect"
	"slices"
	"unsafe"

	"github.com/parquet-go/parquet-go"
)

// parquet-go's GenericWriter also turns structs into columns, but it cannot fill row groups in parallel,
// and in v0.32 it stores some zero values of optional columns as values rather than as NULL.

// column appends one field of each row to values.
type column func(values []parquet.Value, rows []unsafe.Pointer) []parquet.Value

func (l *layout) encode(group *parquet.ConcurrentRowGroupWriter, rows []unsafe.Pointer) error {
	const step = 128 // Few enough rows to stay in the nearest cache from one column to the next.
	values := make([]parquet.Value, 0, min(step, len(rows)))
	for some := range slices.Chunk(rows, step) {
		for i, writer := range group.ColumnWriters() {
			values = l.columns[i](values[:0], some)
			if _, err := writer.WriteRowValues(values); err != nil {
				return err
			}
		}
	}
	return nil
}

// columnOf reads a field by its offset, which takes a fraction of the time that reflection does.
func columnOf(field reflect.StructField, index int, optional bool) column {
	switch field.Type {
	case reflect.TypeFor[string]():
		return scalars(field.Offset, index, optional, textValue)
	case reflect.TypeFor[int64]():
		return scalars(field.Offset, index, optional, parquet.Int64Value)
	case reflect.TypeFor[int32]():
		return scalars(field.Offset, index, optional, parquet.Int32Value)
	case reflect.TypeFor[bool]():
		return scalars(field.Offset, index, optional, parquet.BooleanValue)
	case reflect.TypeFor[*float64]():
		return scalars(field.Offset, index, true, func(number *float64) parquet.Value { return parquet.DoubleValue(*number) })
	case reflect.TypeFor[[]string]():
		return lists(field.Offset, index)
	}
	panic("table: no column holds a " + field.Type.String())
}

func scalars[T comparable](offset uintptr, index int, optional bool, valueOf func(T) parquet.Value) column {
	var zero T
	ofZero, defined := parquet.NullValue().Level(0, 0, index), 1
	if !optional {
		ofZero, defined = valueOf(zero).Level(0, 0, index), 0
	}
	return func(values []parquet.Value, rows []unsafe.Pointer) []parquet.Value {
		for _, row := range rows {
			if field := *(*T)(unsafe.Add(row, offset)); field == zero {
				values = append(values, ofZero)
			} else {
				values = append(values, valueOf(field).Level(0, defined, index))
			}
		}
		return values
	}
}

func lists(offset uintptr, index int) column {
	return func(values []parquet.Value, rows []unsafe.Pointer) []parquet.Value {
		for _, row := range rows {
			list := *(*[]string)(unsafe.Add(row, offset))
			if len(list) == 0 {
				values = append(values, parquet.NullValue().Level(0, 0, index))
			}
			for i, text := range list {
				values = append(values, textValue(text).Level(min(i, 1), 1, index))
			}
		}
		return values
	}
}

// textValue spares a copy of every string. The column only reads the bytes, to copy them into its page.
func textValue(text string) parquet.Value {
	return parquet.ByteArrayValue(unsafe.Slice(unsafe.StringData(text), len(text)))
}
