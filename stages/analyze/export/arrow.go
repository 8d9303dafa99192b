package export

import (
	"bufio"
	"database/sql/driver"
	"errors"
	"fmt"
	"math/big"
	"time"

	"github.com/apache/arrow/go/v17/arrow"
	"github.com/apache/arrow/go/v17/arrow/array"
	"github.com/apache/arrow/go/v17/arrow/decimal128"
	"github.com/apache/arrow/go/v17/arrow/ipc"
	"github.com/apache/arrow/go/v17/arrow/memory"
	"github.com/duckdb/duckdb-go/v2"

	"github.com/skillmend/skillmend/pipeline/warehouse"
)

const batchRows = 8192

// writeArrow writes Arrow's IPC stream, which needs no seeking and so passes through a pipe.
func writeArrow(out *bufio.Writer, rows warehouse.Rows) error {
	fields := make([]arrow.Field, len(rows.Columns))
	for i, column := range rows.Columns {
		fields[i] = arrow.Field{Name: column.Name, Type: arrowType(column.Type), Nullable: true}
	}
	schema := arrow.NewSchema(fields, nil)
	stream := ipc.NewWriter(out, ipc.WithSchema(schema))
	batch := array.NewRecordBuilder(memory.DefaultAllocator, schema)
	defer batch.Release()
	flush := func() error {
		record := batch.NewRecord()
		defer record.Release()
		return stream.Write(record)
	}
	err := rows.Each(func(values []driver.Value) error {
		for i, column := range rows.Columns {
			if err := appendValue(batch.Field(i), values[i], column.Type); err != nil {
				return fmt.Errorf("column %s: %w", column.Name, err)
			}
		}
		if batch.Field(0).Len() == batchRows {
			return flush()
		}
		return nil
	})
	if err != nil {
		return err
	}
	return errors.Join(flush(), stream.Close())
}

var arrowTypes = map[duckdb.Type]arrow.DataType{
	duckdb.TYPE_BOOLEAN:      arrow.FixedWidthTypes.Boolean,
	duckdb.TYPE_TINYINT:      arrow.PrimitiveTypes.Int8,
	duckdb.TYPE_SMALLINT:     arrow.PrimitiveTypes.Int16,
	duckdb.TYPE_INTEGER:      arrow.PrimitiveTypes.Int32,
	duckdb.TYPE_BIGINT:       arrow.PrimitiveTypes.Int64,
	duckdb.TYPE_UTINYINT:     arrow.PrimitiveTypes.Uint8,
	duckdb.TYPE_USMALLINT:    arrow.PrimitiveTypes.Uint16,
	duckdb.TYPE_UINTEGER:     arrow.PrimitiveTypes.Uint32,
	duckdb.TYPE_UBIGINT:      arrow.PrimitiveTypes.Uint64,
	duckdb.TYPE_HUGEINT:      &arrow.Decimal128Type{Precision: 38},
	duckdb.TYPE_FLOAT:        arrow.PrimitiveTypes.Float32,
	duckdb.TYPE_DOUBLE:       arrow.PrimitiveTypes.Float64,
	duckdb.TYPE_BLOB:         arrow.BinaryTypes.Binary,
	duckdb.TYPE_DATE:         arrow.FixedWidthTypes.Date32,
	duckdb.TYPE_TIMESTAMP:    &arrow.TimestampType{Unit: arrow.Microsecond},
	duckdb.TYPE_TIMESTAMP_TZ: &arrow.TimestampType{Unit: arrow.Microsecond, TimeZone: "UTC"},
}

// arrowType is text for the types that no view has, such as intervals and maps.
func arrowType(info duckdb.TypeInfo) arrow.DataType {
	if child := element(info); child != nil {
		return arrow.ListOf(arrowType(child))
	}
	switch details := info.Details().(type) {
	case *duckdb.DecimalDetails:
		return &arrow.Decimal128Type{Precision: int32(details.Width), Scale: int32(details.Scale)}
	case *duckdb.StructDetails:
		var fields []arrow.Field
		for _, entry := range details.Entries {
			fields = append(fields, arrow.Field{Name: entry.Name(), Type: arrowType(entry.Info()), Nullable: true})
		}
		return arrow.StructOf(fields...)
	}
	if known, ok := arrowTypes[info.InternalType()]; ok {
		return known
	}
	return arrow.BinaryTypes.String
}

func appendValue(builder array.Builder, value any, info duckdb.TypeInfo) error {
	if value == nil {
		builder.AppendNull()
		return nil
	}
	switch b := builder.(type) {
	case *array.StringBuilder:
		b.Append(text(plain(value, info)))
	case *array.BinaryBuilder:
		b.Append(value.([]byte))
	case *array.Date32Builder:
		b.Append(arrow.Date32FromTime(value.(time.Time)))
	case *array.TimestampBuilder:
		b.Append(arrow.Timestamp(value.(time.Time).UnixMicro()))
	case *array.Decimal128Builder:
		digits, whole := value.(*big.Int)
		if !whole {
			digits = value.(duckdb.Decimal).Value
		}
		if digits.BitLen() > 127 {
			return fmt.Errorf("%s has too many digits for Arrow", digits)
		}
		b.Append(decimal128.FromBigInt(digits))
	case *array.ListBuilder:
		b.Append(true)
		for _, item := range value.([]any) {
			if err := appendValue(b.ValueBuilder(), item, element(info)); err != nil {
				return err
			}
		}
	case *array.StructBuilder:
		b.Append(true)
		for i, entry := range info.Details().(*duckdb.StructDetails).Entries {
			if err := appendValue(b.FieldBuilder(i), value.(map[string]any)[entry.Name()], entry.Info()); err != nil {
				return err
			}
		}
	default:
		return b.AppendValueFromString(fmt.Sprint(value))
	}
	return nil
}
