package format

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/skillmend/skillmend/pipeline/redact"
	"github.com/skillmend/skillmend/stages/ingest/internal/frame"
	"github.com/skillmend/skillmend/stages/ingest/internal/jsonview"
	"github.com/skillmend/skillmend/stages/ingest/internal/table"
)

var scratches = sync.Pool{New: func() any { return &scratch{keyLists: map[string]string{}} }}

// Decode reads a chunk's records as the formats of input. It is safe for concurrent use.
func Decode(chunk frame.Chunk, input Input) *Batch {
	b := &Batch{
		Records: make([]Record, 0, len(chunk.Records)), rows: make([]table.Row, 0, 3*len(chunk.Records)),
		input: input, scratch: scratches.Get().(*scratch),
	}
	for _, record := range chunk.Records {
		if b.line, b.repeats = record.Line, nil; record.TooLong {
			b.Reject(record.Text, &Fault{CauseTooLong, fmt.Sprintf("longer than %d MiB", frame.MaxRecord>>20)})
		} else {
			b.text(record.Text, chunk.Open)
		}
	}
	scratches.Put(b.scratch)
	b.scratch = nil
	return b
}

// between may separate the records of one line.
const between = frame.Filler + ","

// maxLineRejects keeps a long line of tiny values from taking a hundred times its size in memory.
const maxLineRejects = 10_000

// text reads a line, which holds several records where a line end was lost.
func (b *Batch) text(text string, open bool) {
	text = trimEnd(text)
	rejectsBefore := len(b.Rejects)
	for first := true; text != ""; first = false {
		if len(b.Rejects)-rejectsBefore >= maxLineRejects {
			b.Reject(text, &Fault{CauseUnknown, "the rest of a line with too many bad records"})
			return
		}
		value, end, err := b.parser.Parse(text)
		rest := ""
		if err == nil && end < len(text) {
			rest = strings.TrimLeft(text[end:], between)
		}
		switch {
		case err != nil:
			b.damaged(text, err, open)
			return
		case value.Kind() != jsonview.Object && (rest != "" || !first):
			// This is no record, but words that happen to begin like JSON, as a date does.
			b.damaged(text, &Fault{CauseInvalidJSON, "text that is not JSON"}, open)
			return
		}
		b.value(value)
		text = rest
	}
}

func trimEnd(text string) string {
	if strings.HasSuffix(text, "}\n") {
		return text[:len(text)-1]
	}
	return strings.TrimRight(text, frame.Filler)
}

// damaged rejects text, but for the whole records at its end: a writer that restarts after a crash goes on in the torn line.
func (b *Batch) damaged(text string, why error, open bool) {
	if open && errors.Is(why, jsonview.ErrCut) {
		b.Waiting = true
		return
	}
	var rescued []string
	budget := 16*len(text) + 1<<16 // In bytes parsed, so that no line takes quadratic time.
	for start := len(text); budget > 0; {
		if start = strings.LastIndexByte(text[:start], '{'); start <= 0 {
			break
		}
		value, size, err := b.parser.Parse(text[start:])
		budget -= size + 1
		if err == nil && start+size == len(text) {
			if _, match := b.recognize(value); match >= Likely {
				rescued = append(rescued, text[start:])
				text = strings.TrimRight(text[:start], frame.Filler)
				start = len(text)
			}
		}
	}
	switch {
	case len(rescued) > 0 && text[0] == '{':
		_, _, err := b.parser.Parse(text)
		b.Reject(text, cmp.Or(err, why))
	default:
		b.Reject(text, why)
	}
	for _, record := range slices.Backward(rescued) {
		b.text(record, false)
	}
}

func (b *Batch) value(v jsonview.Value) {
	if v.Kind() == jsonview.Array {
		for _, first := range v.All() {
			if _, match := b.recognize(first); match != No {
				for _, element := range v.All() {
					b.object(element)
				}
				return
			}
			break
		}
	}
	b.object(v)
}

func (b *Batch) object(v jsonview.Value) {
	format, match := b.recognize(v)
	if match == No {
		if !b.page(v) {
			b.Reject(v.Raw(), &Fault{CauseUnknown, Describe(v) + b.input.Hint(v)})
		}
		return
	}
	records, parts, rejects := len(b.Records), len(b.Parts), len(b.Rejects)
	if err := format.Decode(b, v); err != nil {
		b.Records, b.Parts, b.Rejects = b.Records[:records], b.Parts[:parts], b.Rejects[:rejects]
		b.Reject(v.Raw(), err)
	}
}

// page reads the records in the answer of an API, and tells whether v is one.
func (b *Batch) page(v jsonview.Value) bool {
	list := v.First(b.input.PageKeys...)
	if list.Kind() != jsonview.Array {
		return false
	}
	for _, first := range list.All() {
		if _, match := b.recognize(first); match < Likely {
			return false
		}
		break
	}
	b.Each("a page", list, func(record jsonview.Value) error { b.object(record); return nil })
	return true
}

// Each reads the objects of a list, and rejects only those that fail.
func (b *Batch) Each(name string, list jsonview.Value, read func(jsonview.Value) error) {
	if list.Kind() != jsonview.Array && list.Kind() != jsonview.Null {
		b.Reject(list.Raw(), WrongType(name, list, jsonview.Array))
		return
	}
	var index jsonview.Parser // The record around the list may be too large to be indexed whole.
	for _, element := range list.All() {
		object, _, err := index.Parse(element.Raw())
		if err == nil && object.Kind() != jsonview.Object {
			err = WrongType("an element of "+name, object, jsonview.Object)
		}
		if err == nil {
			err = read(object)
		}
		if err != nil {
			b.Reject(element.Raw(), err)
		}
	}
}

func (b *Batch) recognize(v jsonview.Value) (best Format, bestMatch Match) {
	if v.Kind() != jsonview.Object {
		return best, No
	}
	for _, format := range b.input.Formats {
		if match := format.Recognize(v); match > bestMatch {
			if best, bestMatch = format, match; match == Sure {
				break
			}
		}
	}
	return best, bestMatch
}

// Describe says what a value of no known format looks like.
func Describe(v jsonview.Value) string {
	if v.Kind() != jsonview.Object {
		return v.Kind().String() + ", not an object"
	}
	var keys []string
	for key := range v.All() {
		if len(keys) == 6 {
			keys = append(keys, "…")
			break
		}
		keys = append(keys, redact.Cut(key, 30))
	}
	if len(keys) == 0 {
		return "an empty object"
	}
	return "an object with the keys " + strings.Join(keys, ", ")
}
