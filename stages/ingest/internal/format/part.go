package format

import (
	"github.com/skillmend/skillmend/pipeline/lake"
	"github.com/skillmend/skillmend/stages/ingest/internal/frame"
	"github.com/skillmend/skillmend/stages/ingest/internal/jsonview"
	"github.com/skillmend/skillmend/stages/ingest/internal/keyset"
)

// Part is a record that has only some fields of its span, such as the start. The others may come in any file, on any night.
type Part struct {
	TraceID string `json:"trace_id"`
	SpanID  string `json:"span_id"`
	Text    string `json:"text"`
	Line    int64  `json:"line"`
}

// Key is that of the whole span.
func (p Part) Key() keyset.Key { return spanIdentity{TraceID: p.TraceID, SpanID: p.SpanID}.Key() }

// AddPart keeps an object until the other parts of its span arrive.
// The format is given their fields as one object whenever another one comes.
func (b *Batch) AddPart(traceID, spanID string, v jsonview.Value) error {
	if err := CheckIDs(traceID, spanID); err != nil {
		return err
	}
	b.Parts = append(b.Parts, Part{traceID, spanID, v.Compact(), b.line})
	return nil
}

// Join decodes two parts as one record. A field of the later one counts unless it is empty.
func Join(earlier, later Part, input Input) *Batch {
	var joined Object
	first, _, _ := new(jsonview.Parser).Parse(earlier.Text)
	second, _, _ := new(jsonview.Parser).Parse(later.Text)
	fields := map[string]jsonview.Value{}
	var keys []string
	for _, object := range []jsonview.Value{first, second} {
		for key, field := range object.All() {
			_, known := fields[key]
			if !known {
				keys = append(keys, key)
			}
			if !known || field.Truthy() {
				fields[key] = field
			}
		}
	}
	for _, key := range keys {
		joined.add(key, fields[key].Raw())
	}
	return Decode(frame.Chunk{Records: []frame.Record{{Text: joined.String(), Line: later.Line}}}, input)
}

// Unfinished is the reject for a part whose span was never completed.
func (p Part) Unfinished() lake.Reject {
	b := &Batch{line: p.Line}
	b.Reject(p.Text, &Fault{CauseCut, "the start or the end of a span, whose other part has not come"})
	return b.Rejects[0]
}
