// Package otlp reads OTLP traces and logs, as JSON and as protobuf.
package otlp

import (
	"cmp"
	"sync"

	"github.com/skillmend/skillmend/pipeline/lake"
	"github.com/skillmend/skillmend/stages/ingest/internal/derive"
	"github.com/skillmend/skillmend/stages/ingest/internal/format"
	"github.com/skillmend/skillmend/stages/ingest/internal/jsonview"
)

// Format is OTLP/JSON: an export request, as the Collector and Tempo write it, or a span taken out of one.
// A protobuf decoder would misread its hex ids as base64, and fail a whole request for one bad span.
var Format = format.Format{Name: "OTLP/JSON traces and their protobuf", Recognize: recognize, Decode: decode}

// The spellings of the lists that lead to spans. Those with "library" are older, and Tempo still writes them.
var (
	resourceLists = []string{"resourceSpans", "resource_spans", "batches"}
	scopeLists    = []string{"scopeSpans", "scope_spans", "instrumentationLibrarySpans", "instrumentation_library_spans"}
	// otherSignals share a file with traces where one exporter serves all of a Collector's pipelines.
	otherSignals = []string{"resourceMetrics", "resource_metrics", "resourceProfiles", "resource_profiles"}
)

// resourcesOf also looks inside the answers of Tempo's and Jaeger's query APIs.
func resourcesOf(v jsonview.Value) jsonview.Value {
	if resources := v.First(resourceLists...); resources.Kind() != jsonview.Null {
		return resources
	}
	return v.First("trace", "result").First(resourceLists...)
}

func recognize(v jsonview.Value) format.Match {
	switch {
	case resourcesOf(v).Kind() != jsonview.Null:
		return format.Sure
	case v.First(logLists...).Kind() == jsonview.Array, v.Get(undecodableKey).Truthy():
		return format.Sure
	case v.First(otherSignals...).Kind() == jsonview.Array, v.First(scopeLists...).Kind() == jsonview.Array,
		v.First("startTimeUnixNano", "start_time_unix_nano").Truthy() && v.First("spanId", "span_id").Truthy():
		return format.Maybe
	}
	return format.No
}

// reader holds what the spans of a request are read with.
type reader struct {
	batch *format.Batch
	// spanIndex is for a request too large to be indexed whole. The other two hold flattened attributes.
	spanIndex, spanValues, resourceValues jsonview.Parser
	resource                              jsonview.Value
	text                                  []byte
	events                                []derive.Event
	// logCount is the number of log records so far in the request.
	logCount int32
}

var readers = sync.Pool{New: func() any { return new(reader) }}

func decode(b *format.Batch, v jsonview.Value) error {
	r := readers.Get().(*reader)
	defer func() { r.batch = nil; readers.Put(r) }()
	r.batch, r.resource, r.logCount = b, jsonview.Value{}, 0
	switch resources := resourcesOf(v); {
	case resources.Kind() != jsonview.Null:
		r.each("resourceSpans", resources, r.readResource)
		r.each("resourceLogs", v.First(logLists...), r.readLogResource)
	case v.First(logLists...).Kind() == jsonview.Array:
		before := len(b.Records) + len(b.Rejects)
		if r.each("resourceLogs", v.First(logLists...), r.readLogResource); len(b.Records)+len(b.Rejects) == before {
			b.Skip(v, nil)
		}
	case v.Get(undecodableKey).Truthy():
		return format.BadField("a binary OTLP message cannot be read: " + v.Get(undecodableKey).Text())
	case v.First(otherSignals...).Kind() == jsonview.Array:
		b.Skip(v, nil)
	case v.First(scopeLists...).Kind() == jsonview.Array:
		return r.readResource(v)
	default:
		return r.readSpan(v)
	}
	return nil
}

// each reads the objects of a list, and rejects only those that fail.
func (r *reader) each(name string, list jsonview.Value, read func(jsonview.Value) error) {
	if list.Kind() != jsonview.Array && list.Kind() != jsonview.Null {
		r.batch.Reject(list.Raw(), format.WrongType(name, list, jsonview.Array))
		return
	}
	for _, element := range list.All() {
		if element.Kind() != jsonview.Object {
			r.batch.Reject(element.Raw(), format.WrongType("an element of "+name, element, jsonview.Object))
		} else if err := read(element); err != nil {
			r.batch.Reject(element.Raw(), err)
		}
	}
}

func (r *reader) readResource(v jsonview.Value) error {
	scopes := v.First(scopeLists...)
	if err := requireList(v, scopes, "scopeSpans"); err != nil {
		return err
	}
	if err := r.setResource(v, countRecords(scopes, "spans")); err != nil {
		return err
	}
	r.each("scopeSpans", scopes, func(scope jsonview.Value) error {
		spans := scope.Get("spans")
		r.each("spans", spans, r.readSpan)
		return requireList(scope, spans, "spans")
	})
	return nil
}

// A resource is stored with each of its spans. Up to smallResource bytes, that cannot reach maxGrowth times their text.
const smallResource, maxGrowth = 2000, 1000

// setResource flattens the resource of so many records.
func (r *reader) setResource(v jsonview.Value, records int) (err error) {
	if r.text, err = appendAttributes(r.text[:0], v.Get("resource").Get("attributes")); err != nil {
		return err
	}
	if len(r.text) > smallResource && len(r.text)*records > maxGrowth*len(v.Raw()) {
		return &format.Fault{Cause: format.CauseTooLong, Reason: "a resource that, stored with each of its spans, would take over 1,000 times the room of their text"}
	}
	r.resource, _, err = r.resourceValues.Parse(string(r.text))
	return err
}

func countRecords(scopes jsonview.Value, lists ...string) (count int) {
	for _, scope := range scopes.All() {
		for range scope.First(lists...).All() {
			count++
		}
	}
	return count
}

// requireList allows for an empty list to be left out, as protobuf does. Where an unknown key stands in its place,
// spans may be under that key, and would be silently lost.
func requireList(holder, list jsonview.Value, name string) error {
	if list.Kind() != jsonview.Null {
		return nil
	}
	for key, field := range holder.All() {
		switch key {
		case "resource", "scope", "schemaUrl", "schema_url", "instrumentationLibrary", "instrumentation_library":
		default:
			if field.Truthy() {
				return &format.Fault{Cause: format.CauseUnknown, Reason: format.Describe(holder) + ", where OTLP has " + name}
			}
		}
	}
	return nil
}

func (r *reader) readSpan(v jsonview.Value) error {
	v, err := r.spanIndex.Index(v)
	if err != nil {
		return err
	}
	row := &lake.Span{
		TraceID:  hexID(v.First("traceId", "trace_id"), 16),
		SpanID:   hexID(v.First("spanId", "span_id"), 8),
		ParentID: v.First("parentSpanId", "parent_span_id").Text(),
		Name:     v.Get("name").Text(),
		Kind:     enumName(v.Get("kind"), "SPAN_KIND_", "", "INTERNAL", "SERVER", "CLIENT", "PRODUCER", "CONSUMER"),
	}
	if row.SpanID == "" && row.TraceID == "" && row.Name == "" {
		return &format.Fault{Cause: format.CauseUnknown, Reason: format.Describe(v) + ", where OTLP has a span"}
	}
	row.Status, row.StatusMessage = format.Status(v.Get("status"))
	if err := format.ReadOtherSpellings(row, v); err != nil {
		return err
	}
	row.ParentID, row.Status = format.HexID(row.ParentID, 8), cmp.Or(row.Status, "UNSET")

	span := derive.Span{Row: row, Resource: r.resource, Text: v.Raw()}
	var startErr, endErr error
	row.StartAt, startErr = format.Time("startTimeUnixNano", v.First("startTimeUnixNano", "start_time_unix_nano"))
	row.EndAt, endErr = format.Time("endTimeUnixNano", v.First("endTimeUnixNano", "end_time_unix_nano"))
	if err := cmp.Or(startErr, endErr, r.readDetails(&span, v)); err != nil {
		return err
	}
	return r.batch.AddSpan(&span)
}

// readDetails flattens the attributes of the span and of its events into one array, since a parser holds one value.
func (r *reader) readDetails(span *derive.Span, v jsonview.Value) (err error) {
	events := v.Get("events")
	if events.Kind() != jsonview.Array && events.Truthy() {
		return format.WrongType("events", events, jsonview.Array)
	}
	if r.text, err = appendAttributes(append(r.text[:0], '['), v.Get("attributes")); err != nil {
		return err
	}
	r.events = r.events[:0]
	for _, event := range events.All() {
		if event.Kind() != jsonview.Object {
			return format.WrongType("an event", event, jsonview.Object)
		}
		at, err := format.Time("an event's timeUnixNano", event.First("timeUnixNano", "time_unix_nano"))
		if err != nil {
			return err
		}
		if r.text, err = appendAttributes(append(r.text, ','), event.Get("attributes")); err != nil {
			return err
		}
		r.events = append(r.events, derive.Event{Name: event.Get("name").Text(), At: at})
	}
	flat, _, err := r.spanValues.Parse(string(append(r.text, ']')))
	place := -1
	for _, attributes := range flat.All() {
		if place < 0 {
			span.Attributes = attributes
		} else {
			r.events[place].Attributes = attributes
		}
		place++
	}
	span.Events = r.events
	return err
}
