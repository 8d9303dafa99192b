package table

import (
	"encoding/binary"
	"math"
	"reflect"
	"slices"
	"strings"
	"unsafe"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/format"
)

// field is how a struct's field becomes a column.
type field struct {
	// offset is the field's place in the struct. Reading it so takes a fraction of the time that reflection does.
	offset   uintptr
	kind     reflect.Kind
	optional bool
	path     []string
	physical format.Type
	encoding format.Encoding
}

func newField(from reflect.StructField, schema *parquet.Schema, path []string) field {
	leaf, _ := schema.Lookup(path...)
	f := field{
		offset: from.Offset, kind: from.Type.Kind(), optional: leaf.MaxDefinitionLevel > 0,
		path: path, physical: format.Type(leaf.Node.Type().Kind()),
	}
	switch from.Type {
	case reflect.TypeFor[string](), reflect.TypeFor[[]string]():
		f.encoding = format.DeltaLengthByteArray
		if e := leaf.Node.Encoding(); e != nil && e.Encoding() == format.RLEDictionary {
			f.encoding = format.RLEDictionary
		}
	case reflect.TypeFor[int64](), reflect.TypeFor[int32]():
		f.encoding = format.DeltaBinaryPacked
	case reflect.TypeFor[bool](), reflect.TypeFor[*float64]():
		f.encoding = format.Plain
	default:
		panic("table: no column holds a " + from.Type.String())
	}
	return f
}

// column is one column of an open row group.
type column struct {
	field
	page
	// pages are those that are finished, and meta describes them.
	pages [][]byte
	meta  format.ColumnMetaData
	// least and most are of all int64 values. Readers skip row groups by them.
	least, most int64

	// words is the dictionary as its page holds it, and codes gives each word's number.
	words []byte
	codes map[string]int32
	// lastWord spares most look-ups, since neighbouring rows share their trace.
	lastWord string
	lastCode int32
}

// page is the values that are yet to be encoded. Its column's encoding says which of the slices hold them.
type page struct {
	rows, values int
	// defined has a 1 for a value and a 0 for a NULL or an empty list. continued has a 1 for a list's later elements.
	defined, continued []byte
	bytes              []byte
	offsets            []uint32
	int32s             []int32
	int64s             []int64
}

func at[T any](row unsafe.Pointer, f *field) T { return *(*T)(unsafe.Add(row, f.offset)) }

// add takes the column's field of each row.
func (c *column) add(rows []unsafe.Pointer) {
	c.rows += len(rows)
	switch c.kind {
	case reflect.String:
		for _, row := range rows {
			if text := at[string](row, &c.field); c.present(text != "") {
				c.addText(text)
			}
		}
	case reflect.Int64:
		for _, row := range rows {
			if number := at[int64](row, &c.field); c.present(number != 0) {
				c.int64s = append(c.int64s, number)
				c.least, c.most = min(c.least, number), max(c.most, number)
			}
		}
	case reflect.Int32:
		for _, row := range rows {
			if number := at[int32](row, &c.field); c.present(number != 0) {
				c.int32s = append(c.int32s, number)
			}
		}
	case reflect.Pointer:
		for _, row := range rows {
			if number := at[*float64](row, &c.field); c.present(number != nil) {
				c.bytes = binary.LittleEndian.AppendUint64(c.bytes, math.Float64bits(*number))
			}
		}
	case reflect.Bool:
		for _, row := range rows {
			if truth := at[bool](row, &c.field); c.present(truth) {
				c.addBit(truth)
			}
		}
	default:
		for _, row := range rows {
			c.addList(at[[]string](row, &c.field))
		}
	}
}

// present notes whether a value follows, which in an optional column it does only if it is not zero.
func (c *column) present(nonZero bool) bool {
	if !nonZero && c.optional {
		c.defined = append(c.defined, 0)
		return false
	}
	c.defined = append(c.defined, 1)
	c.values++
	return true
}

func (c *column) addText(text string) {
	if c.encoding != format.RLEDictionary {
		c.offsets = append(c.offsets, uint32(len(c.bytes)))
		if len(c.bytes)+len(text) > cap(c.bytes) {
			// Doubling copies less than append, which grows a large slice by a quarter.
			c.bytes = slices.Grow(c.bytes, len(text)+min(len(c.bytes), max(pageSize-len(c.bytes), pageSize/4)))
		}
		c.bytes = append(c.bytes, text...)
		return
	}
	if text != c.lastWord || len(c.codes) == 0 {
		code, known := c.codes[text]
		if !known {
			code = int32(len(c.codes))
			c.codes[strings.Clone(text)] = code
			c.words = append(binary.LittleEndian.AppendUint32(c.words, uint32(len(text))), text...)
		}
		c.lastWord, c.lastCode = text, code
	}
	c.int32s = append(c.int32s, c.lastCode)
}

func (c *column) addBit(truth bool) {
	place := (c.values - 1) % 8
	if place == 0 {
		c.bytes = append(c.bytes, 0)
	}
	if truth {
		c.bytes[len(c.bytes)-1] |= 1 << place
	}
}

func (c *column) addList(list []string) {
	c.continued = append(c.continued, 0)
	if len(list) == 0 {
		c.present(false)
	}
	for i, text := range list {
		if i > 0 {
			c.continued = append(c.continued, 1)
		}
		c.present(true)
		c.addText(text)
	}
}
