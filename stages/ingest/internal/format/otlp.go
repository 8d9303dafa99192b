package format

import (
	"cmp"
	"encoding/base64"
	"encoding/hex"
	"strconv"
	"strings"
	"sync"

	"github.com/skillmend/skillmend/pipeline/lake"
	"github.com/skillmend/skillmend/stages/ingest/internal/jsonview"
)

// otlp is OTLP/JSON: an export request, as the Collector and Tempo write it, or a span taken out of one.
// A protobuf decoder would misread its hex ids as base64, and fail a whole request for one bad span.
var otlp = Format{Name: "OTLP/JSON traces", Recognize: recognizeOTLP, Decode: decodeOTLP}

// The spellings of the lists that lead to spans. Those with "library" are older, and Tempo still writes them.
var (
	resourceLists = []string{"resourceSpans", "resource_spans", "batches"}
	scopeLists    = []string{"scopeSpans", "scope_spans", "instrumentationLibrarySpans", "instrumentation_library_spans"}
	// otherSignals share a file with traces where one exporter serves all of a Collector's pipelines.
	otherSignals = []string{"resourceMetrics", "resource_metrics", "resourceLogs", "resource_logs", "resourceProfiles", "resource_profiles"}
)

// member returns the first of an object's members that is there and not null.
func member(v jsonview.Value, keys ...string) jsonview.Value {
	for _, key := range keys {
		if found := v.Get(key); found.Kind() != jsonview.Null {
			return found
		}
	}
	return jsonview.Value{}
}

// resourcesOf also looks inside the answers of Tempo's and Jaeger's query APIs.
func resourcesOf(v jsonview.Value) jsonview.Value {
	if resources := member(v, resourceLists...); resources.Kind() != jsonview.Null {
		return resources
	}
	return member(member(v, "trace", "result"), resourceLists...)
}

func recognizeOTLP(v jsonview.Value) Match {
	switch {
	case resourcesOf(v).Kind() != jsonview.Null:
		return Sure
	case member(v, otherSignals...).Kind() == jsonview.Array, member(v, scopeLists...).Kind() == jsonview.Array,
		member(v, "startTimeUnixNano", "start_time_unix_nano").Truthy() && member(v, "spanId", "span_id").Truthy():
		return Maybe
	}
	return No
}

// otlpReader holds what the spans of a request are read with.
type otlpReader struct {
	batch *Batch
	// spanIndex is for a request too large to be indexed whole. The other two hold flattened attributes.
	spanIndex, spanValues, resourceValues jsonview.Parser
	resource                              jsonview.Value
	text                                  []byte
	events                                []Event
}

var otlpReaders = sync.Pool{New: func() any { return new(otlpReader) }}

func decodeOTLP(b *Batch, v jsonview.Value) error {
	r := otlpReaders.Get().(*otlpReader)
	defer func() { r.batch = nil; otlpReaders.Put(r) }()
	r.batch, r.resource = b, jsonview.Value{}
	switch resources := resourcesOf(v); {
	case resources.Kind() != jsonview.Null:
		r.each("resourceSpans", resources, r.readResource)
	case member(v, otherSignals...).Kind() == jsonview.Array:
		b.aside(v, false)
	case member(v, scopeLists...).Kind() == jsonview.Array:
		return r.readResource(v)
	default:
		return r.readSpan(v)
	}
	return nil
}

// each reads the objects of a list, and rejects only those that fail.
func (r *otlpReader) each(name string, list jsonview.Value, read func(jsonview.Value) error) {
	if list.Kind() != jsonview.Array && list.Kind() != jsonview.Null {
		r.batch.Reject(list.Raw(), wrongType(name, list, jsonview.Array))
		return
	}
	for _, element := range list.All() {
		if element.Kind() != jsonview.Object {
			r.batch.Reject(element.Raw(), wrongType("an element of "+name, element, jsonview.Object))
		} else if err := read(element); err != nil {
			r.batch.Reject(element.Raw(), err)
		}
	}
}

func (r *otlpReader) readResource(v jsonview.Value) (err error) {
	scopes := member(v, scopeLists...)
	if err := requireList(v, scopes, "scopeSpans"); err != nil {
		return err
	}
	if r.text, err = appendAttributes(r.text[:0], v.Get("resource").Get("attributes")); err != nil {
		return err
	}
	if len(r.text) > smallResource && len(r.text)*countSpans(scopes) > maxGrowth*len(v.Raw()) {
		return &Fault{CauseTooLong, "a resource that, stored with each of its spans, would take over 1,000 times the room of their text"}
	}
	if r.resource, _, err = r.resourceValues.Parse(string(r.text)); err != nil {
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

func countSpans(scopes jsonview.Value) (count int) {
	for _, scope := range scopes.All() {
		for range scope.Get("spans").All() {
			count++
		}
	}
	return count
}

// requireList allows for an empty list to be left out, as protobuf does. Where an unknown key stands in its place,
// spans may be under that key, and would be lost in silence.
func requireList(holder, list jsonview.Value, name string) error {
	if list.Kind() != jsonview.Null {
		return nil
	}
	for key, field := range holder.All() {
		switch key {
		case "resource", "scope", "schemaUrl", "schema_url", "instrumentationLibrary", "instrumentation_library":
		default:
			if field.Truthy() {
				return &Fault{CauseUnknown, describe(holder) + ", where OTLP has " + name}
			}
		}
	}
	return nil
}

func (r *otlpReader) readSpan(v jsonview.Value) error {
	v, _, err := r.spanIndex.Parse(v.Raw())
	if err != nil {
		return err
	}
	row := &lake.Span{
		TraceID:  otlpID(member(v, "traceId", "trace_id"), 16),
		SpanID:   otlpID(member(v, "spanId", "span_id"), 8),
		ParentID: otlpID(member(v, "parentSpanId", "parent_span_id"), 8),
		Name:     v.Get("name").Text(),
		Kind:     enumName(v.Get("kind"), "SPAN_KIND_", "", "INTERNAL", "SERVER", "CLIENT", "PRODUCER", "CONSUMER"),
	}
	if row.SpanID == "" && row.TraceID == "" && row.Name == "" {
		return &Fault{CauseUnknown, describe(v) + ", where OTLP has a span"}
	}
	status := v.Get("status")
	if status.Kind() == jsonview.Object {
		status, row.StatusMessage = status.Get("code"), status.Get("message").Text()
	}
	row.Status = enumName(status, "STATUS_CODE_", "UNSET", "OK", "ERROR")

	span := Span{Row: row, Resource: r.resource, Text: v.Raw()}
	var startErr, endErr error
	row.StartAt, startErr = Time("startTimeUnixNano", member(v, "startTimeUnixNano", "start_time_unix_nano"))
	row.EndAt, endErr = Time("endTimeUnixNano", member(v, "endTimeUnixNano", "end_time_unix_nano"))
	if err := cmp.Or(startErr, endErr, r.readDetails(&span, v)); err != nil {
		return err
	}
	return r.batch.AddSpan(&span)
}

// readDetails flattens the attributes of the span and of its events into one array, since a parser holds one value.
func (r *otlpReader) readDetails(span *Span, v jsonview.Value) (err error) {
	events := v.Get("events")
	if events.Kind() != jsonview.Array && events.Truthy() {
		return wrongType("events", events, jsonview.Array)
	}
	if r.text, err = appendAttributes(append(r.text[:0], '['), v.Get("attributes")); err != nil {
		return err
	}
	r.events = r.events[:0]
	for _, event := range events.All() {
		if event.Kind() != jsonview.Object {
			return wrongType("an event", event, jsonview.Object)
		}
		at, err := Time("an event's timeUnixNano", member(event, "timeUnixNano", "time_unix_nano"))
		if err != nil {
			return err
		}
		if r.text, err = appendAttributes(append(r.text, ','), event.Get("attributes")); err != nil {
			return err
		}
		r.events = append(r.events, Event{Name: event.Get("name").Text(), At: at})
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

// otlpID returns an id of size bytes in lower-case hex. The standard asks for hex, and protobuf's own JSON has base64.
func otlpID(v jsonview.Value, size int) string {
	id := v.Text()
	if strings.Trim(id, "0123456789abcdefABCDEF") == "" {
		id = strings.ToLower(id)
	} else if raw, err := base64.RawStdEncoding.DecodeString(standardBase64.Replace(id)); err == nil && len(raw) == size {
		id = hex.EncodeToString(raw)
	}
	if !isID(id) {
		return ""
	}
	return id
}

var standardBase64 = strings.NewReplacer("-", "+", "_", "/", "=", "")

// enumName takes an enum's number or its name, and returns the name without prefix. An absent enum is 0.
func enumName(v jsonview.Value, prefix string, names ...string) string {
	text := strings.TrimPrefix(strings.ToUpper(v.Text()), prefix)
	if text == "" || text == "UNSPECIFIED" {
		return names[0]
	}
	if number, err := strconv.Atoi(strings.TrimSuffix(text, ".0")); err == nil && number >= 0 && number < len(names) {
		return names[number]
	}
	return text
}
