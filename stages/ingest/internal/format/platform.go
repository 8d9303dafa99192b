package format

import (
	"cmp"
	"math"
	"strconv"
	"strings"

	"github.com/skillmend/skillmend/pipeline/lake"
	"github.com/skillmend/skillmend/stages/ingest/internal/jsonview"
)

// platform is the agent platform's spans.jsonl.
var platform = Format{Name: "the agent platform's spans.jsonl", Recognize: recognizePlatform, Decode: decodePlatform}

// recognizePlatform allows for any field to be missing: an object without ids is a span if most of its keys are a span's.
func recognizePlatform(v jsonview.Value) Match {
	var hasName, hasID, hasDetail bool
	balance := 0
	for key, field := range v.All() {
		set := field.Kind() != jsonview.Null
		switch key {
		case "name":
			hasName = set
		case "context":
			hasID = hasID || field.Get("span_id").Kind() != jsonview.Null || field.Get("trace_id").Kind() != jsonview.Null
		case "span_id":
			hasID = hasID || set
		case "start_time", "end_time", "attributes", "events":
			hasDetail = hasDetail || set
		case "trace_id", "parent_id", "kind", "status", "duration_ms":
		case "start_time_unix_nano":
			return No
		default:
			balance -= 2
		}
		balance++
	}
	switch {
	case hasID && hasName:
		return Sure
	case hasID && balance >= 0, hasID && hasDetail, balance > 0 && (hasName || hasDetail):
		return Maybe
	}
	return No
}

func decodePlatform(b *Batch, v jsonview.Value) error {
	span, err := readPlatform(b, v)
	if err != nil {
		return err
	}
	return b.AddSpan(&span)
}

func readPlatform(b *Batch, v jsonview.Value) (Span, error) {
	row := &lake.Span{}
	span := Span{Row: row, Text: v.Raw()}
	var context, start, end, events jsonview.Value
	for key, field := range v.All() {
		switch key {
		case "name":
			row.Name = field.Text()
		case "context":
			context = field
		case "kind":
			row.Kind = field.Text()
		case "status":
			row.Status, row.StatusMessage = platformStatus(field)
		case "attributes":
			span.Attributes = field
		case "resource":
			span.Resource = field
		case "start_time":
			start = field
		case "end_time":
			end = field
		case "duration_ms":
			row.DurationMS = finite(field)
		case "events":
			events = field
		default:
			setID(row, key, field)
		}
	}
	if context.Kind() != jsonview.Object && context.Truthy() {
		return span, wrongType("context", context, jsonview.Object)
	}
	for key, field := range context.All() {
		setID(row, key, field)
	}
	if span.Attributes.Kind() == jsonview.String {
		// A trip through a database or a CSV file leaves attributes as text.
		text := span.Attributes.Text()
		if inner, size, err := b.nested.Parse(text); err == nil && size == len(text) {
			span.Attributes = inner
		}
	}
	var startErr, endErr, eventsErr error
	row.StartAt, startErr = Time("start_time", start)
	row.EndAt, endErr = Time("end_time", end)
	span.Events, eventsErr = b.platformEvents(events)
	return span, cmp.Or(startErr, endErr, eventsErr)
}

func setID(row *lake.Span, key string, field jsonview.Value) {
	switch key {
	case "trace_id":
		row.TraceID = field.Text()
	case "span_id":
		row.SpanID = field.Text()
	case "parent_id":
		row.ParentID = field.Text()
	}
}

func platformStatus(v jsonview.Value) (status, message string) {
	if v.Kind() == jsonview.Object {
		v, message = v.Get("status_code"), v.Get("description").Text()
	}
	return strings.ToUpper(v.Text()), message
}

func finite(v jsonview.Value) *float64 {
	number, err := strconv.ParseFloat(v.Text(), 64)
	if err != nil || math.IsNaN(number) || math.IsInf(number, 0) {
		return nil
	}
	return &number
}

func (b *Batch) platformEvents(list jsonview.Value) ([]Event, error) {
	if list.Kind() != jsonview.Array && list.Truthy() {
		return nil, wrongType("events", list, jsonview.Array)
	}
	b.events = b.events[:0]
	for _, event := range list.All() {
		if event.Kind() == jsonview.Null {
			continue
		}
		if event.Kind() != jsonview.Object {
			return nil, wrongType("an event", event, jsonview.Object)
		}
		at, err := Time("an event's timestamp", event.Get("timestamp"))
		if err != nil {
			return nil, err
		}
		b.events = append(b.events, Event{Name: event.Get("name").Text(), At: at, Attributes: event.Get("attributes")})
	}
	return b.events, nil
}
