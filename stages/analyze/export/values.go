package export

import (
	"bytes"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"math"
	"time"

	"github.com/duckdb/duckdb-go/v2"
)

// member is a field of an object. Objects are lists of these, so that columns keep their order.
type member struct {
	name  string
	value any
}

type object []member

func (o object) MarshalJSON() ([]byte, error) {
	out := []byte{'{'}
	for i, m := range o {
		if i > 0 {
			out = append(out, ',')
		}
		out = append(append(append(out, encode(m.name)...), ':'), encode(m.value)...)
	}
	return append(out, '}'), nil
}

// encode returns the JSON of what plain has returned, all of which can be encoded.
func encode(value any) []byte {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value)
	return bytes.TrimSuffix(out.Bytes(), []byte{'\n'})
}

// plain turns a value of the driver into what JSON has: null, a truth value, a number, text, a list or an object.
func plain(value any, info duckdb.TypeInfo) any {
	if info.Alias() == "JSON" {
		return value
	}
	switch v := value.(type) {
	case time.Time:
		return formatTime(v, info.InternalType())
	case float32:
		return finite(v)
	case float64:
		return finite(v)
	case duckdb.Decimal:
		return json.Number(v.String())
	case duckdb.Interval:
		return formatInterval(v)
	case duckdb.Bit:
		return v.String()
	case []byte:
		if info.InternalType() == duckdb.TYPE_UUID {
			return (*duckdb.UUID)(v).String()
		}
		return hex.EncodeToString(v)
	}
	return plainNested(value, info)
}

func plainNested(value any, info duckdb.TypeInfo) any {
	if value == nil {
		return nil
	}
	if child := element(info); child != nil {
		items := make([]any, 0, len(value.([]any)))
		for _, item := range value.([]any) {
			items = append(items, plain(item, child))
		}
		return items
	}
	fields := object{}
	switch details := info.Details().(type) {
	case *duckdb.StructDetails:
		for _, entry := range details.Entries {
			fields = append(fields, member{entry.Name(), plain(value.(map[string]any)[entry.Name()], entry.Info())})
		}
	case *duckdb.MapDetails:
		entries := value.(duckdb.OrderedMap)
		values := entries.Values()
		for i, key := range entries.Keys() {
			fields = append(fields, member{text(plain(key, details.Key)), plain(values[i], details.Value)})
		}
	default:
		return value
	}
	return fields
}

// element returns the type of a list's or an array's items, and nil for any other type.
func element(info duckdb.TypeInfo) duckdb.TypeInfo {
	switch details := info.Details().(type) {
	case *duckdb.ListDetails:
		return details.Child
	case *duckdb.ArrayDetails:
		return details.Child
	}
	return nil
}

// finite gives the names of the values for which JSON has no number.
func finite[F float32 | float64](number F) any {
	if math.IsNaN(float64(number)) || math.IsInf(float64(number), 0) {
		return fmt.Sprint(number)
	}
	return number
}

func formatTime(t time.Time, kind duckdb.Type) string {
	switch kind {
	case duckdb.TYPE_DATE:
		return t.Format(time.DateOnly)
	case duckdb.TYPE_TIME, duckdb.TYPE_TIME_TZ:
		return t.Format("15:04:05.999999")
	}
	return t.UTC().Format(time.RFC3339Nano)
}

// formatInterval follows ISO 8601.
func formatInterval(i duckdb.Interval) string {
	return fmt.Sprintf("P%dM%dDT%sS", i.Months, i.Days, encode(float64(i.Micros)/1e6))
}

// text is a plain value in one cell: null is empty, text is itself, and all else is JSON.
func text(value any) string {
	switch v := value.(type) {
	case nil:
		return ""
	case string:
		return v
	}
	return string(encode(value))
}
