package format

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/skillmend/skillmend/stages/ingest/internal/jsonview"
)

func TestOTLPValuesBecomePlainJSON(t *testing.T) {
	for value, want := range map[string]string{
		`{"stringValue": "a\n\"b\""}`:          `"a\n\"b\""`,
		`{"string_value": "12"}`:               `"12"`,
		`{"intValue": "9007199254740993"}`:     `9007199254740993`,
		`{"int_value": -3}`:                    `-3`,
		`{"intValue": "1,\"forged\":2"}`:       `"1,\"forged\":2"`,
		`{"doubleValue": 0.1}`:                 `0.1`,
		`{"doubleValue": "-Infinity"}`:         `"-Infinity"`,
		`{"boolValue": false}`:                 `false`,
		`{"bytesValue": "AQI="}`:               `"AQI="`,
		`{"stringValue": null, "intValue": 1}`: `1`,
		`{}`:                                   `null`,
		`"bare"`:                               `"bare"`,
		`{"futureValue":1}`:                    `{"futureValue":1}`,
		`{"arrayValue": {}}`:                   `[]`,
		`{"arrayValue": {"values": [{"intValue": "1"}, {}, {"arrayValue": {}}]}}`:      `[1,null,[]]`,
		`{"kvlistValue": {"values": [{"key": "x", "value": {"boolValue": true}},{}]}}`: `{"x":true,"":null}`,
	} {
		var parser jsonview.Parser
		list, _, err := parser.Parse(`[{"key": "k", "value": ` + value + `}]`)
		if err != nil {
			t.Fatal(err)
		}
		if got, err := appendAttributes(nil, list); err != nil || string(got) != `{"k":`+want+`}` {
			t.Errorf("%s gave %s, %v; want the value %s", value, got, err, want)
		}
	}
}

func TestOTLPIDs(t *testing.T) {
	for _, c := range []struct {
		id   string
		size int
		want string
	}{
		{"5B8EFFF798038103D269B633813FC60C", 16, "5b8efff798038103d269b633813fc60c"},
		{"W47/95gDgQPSabYzgT/GDA==", 16, "5b8efff798038103d269b633813fc60c"},
		{"W47_95gDgQPSabYzgT_GDA", 16, "5b8efff798038103d269b633813fc60c"},
		{"7uGbfsPBsXQ=", 8, "eee19b7ec3c1b174"},
		{"0000000000000000", 8, ""},
		{"AAAAAAAAAAA=", 8, ""},
		{"Span-1", 8, "Span-1"},
	} {
		var parser jsonview.Parser
		v, _, _ := parser.Parse(`"` + c.id + `"`)
		if got := otlpID(v, c.size); got != c.want {
			t.Errorf("%s gave %q, want %q", c.id, got, c.want)
		}
	}
}

func otlpRequest(spans ...string) string {
	return `{"resourceSpans":[{"scopeSpans":[{"spans":[` + strings.Join(spans, ",") + `]}]}]}`
}

const (
	goodOTLPSpan = `{"traceId":"aa","spanId":"b1","name":"good"}`
	otlpMetrics  = `{"resourceMetrics":[{"scopeMetrics":[]}]}`
)

func TestOTLPRejectsNoMoreThanIsBad(t *testing.T) {
	for _, c := range []struct {
		text    string
		records int
		reason  string
	}{
		{otlpRequest(goodOTLPSpan, `{"spanId":"b2","startTimeUnixNano":"soon"}`, goodOTLPSpan), 2, `startTimeUnixNano is "soon"`},
		{otlpRequest(`{"spanId":"b2","attributes":7}`, goodOTLPSpan), 1, "attributes is a number, not an array"},
		{otlpRequest(`{"spanId":"b2","attributes":[{"key":7}]}`, goodOTLPSpan), 1, "key is a number"},
		{otlpRequest(`{"spanId":"b2","events":["x"]}`, goodOTLPSpan), 1, "an event is a string"},
		{otlpRequest(`null`, goodOTLPSpan), 1, "an element of spans is null"},
		{otlpRequest(`{"x":1}`, goodOTLPSpan), 1, "the keys x, where OTLP has a span"},
		{`{"resourceSpans":{"a":1}}`, 0, "resourceSpans is an object, not an array"},
		{`{"resourceSpans":[{"resource":{},"ScopeSpans":[{}]}]}`, 0, "the keys resource, ScopeSpans, where OTLP has scopeSpans"},
		{`{"batches":[{"scopeSpans":[{"items":[{}]}]}]}`, 0, "the keys items, where OTLP has spans"},
		{otlpRequest(`{"spanId":"`+strings.Repeat("a", 2000)+`"}`, goodOTLPSpan), 1, "an id is longer than 1 KiB"},
		{`{"resourceSpans":[{"resource":{"attributes":{"a":"` + strings.Repeat("a", 1e5) + `"}},"scopeSpans":[{"spans":[` +
			strings.Repeat(goodOTLPSpan+",", 3000) + `{}]}]}]}`, 0, "over 1,000 times"},
		{otlpMetrics, 0, "the keys resourceMetrics"},
		{otlpMetrics + "\n" + otlpRequest(goodOTLPSpan), 1, ""},
		{`{"resourceSpans":[{"resource":{}},{"scopeSpans":[{"scope":{"name":"idle"}}]}]}`, 0, ""},
	} {
		b, _ := settled(c.text, Spans, "")
		var reasons []string
		for _, reject := range b.Rejects {
			reasons = append(reasons, reject.Reason)
		}
		if got := strings.Join(reasons, "; "); len(b.Records) != c.records || len(reasons) != min(len(c.reason), 1) || !strings.Contains(got, c.reason) {
			t.Errorf("%.200s gave %d records and the rejects %q; want %d and %q", c.text, len(b.Records), got, c.records, c.reason)
		}
	}
}

func TestMetricsArePassedOverInAFileThatHadSpans(t *testing.T) {
	_, memory := settled(otlpRequest(goodOTLPSpan), Spans, "")
	if b, _ := settled(otlpMetrics, Spans, memory); len(b.Records)+len(b.Rejects) > 0 {
		t.Errorf("got %d records and the rejects %v", len(b.Records), b.Rejects)
	}
}

func TestOTLPRequestTooLargeToIndex(t *testing.T) {
	spans := make([]string, 20_000)
	for i := range spans {
		spans[i] = fmt.Sprintf(`{"traceId":"aa","spanId":"%x","attributes":[{"key":"n","value":{"intValue":"%[1]d"}}],"events":[{"name":"e"}]}`, i)
	}
	b, _ := settled(otlpRequest(spans...), Spans, "")
	if len(b.Records) != len(spans) || len(b.Rejects) > 0 || len(b.Records[len(spans)-1].Rows) != 2 {
		t.Errorf("got %d records and %d rejects", len(b.Records), len(b.Rejects))
	}
}

func FuzzOTLPAttributes(f *testing.F) {
	f.Add(`[{"key":"a","value":{"kvlistValue":{"values":[{"key":"b","value":{"arrayValue":{"values":[{"intValue":"1"},{"doubleValue":NaN}]}}}]}}}]`)
	f.Fuzz(func(t *testing.T, text string) {
		var parser jsonview.Parser
		list, _, err := parser.Parse(text)
		if err != nil {
			return
		}
		if flat, err := appendAttributes(nil, list); err == nil && (!json.Valid(flat) || flat[0] != '{') {
			t.Fatalf("%q became %q, which is no JSON object", text, flat)
		}
	})
}

func FuzzOpenTelemetry(f *testing.F) {
	f.Add(otlpRequest(`{"traceId":"7uGbfsPBsXQ=","spanId":"b1","kind":2,"status":{"code":"STATUS_CODE_ERROR"},"startTimeUnixNano":1772359200000000000,` +
		`"attributes":[{"key":"a","value":{"intValue":"1"}}],"events":[{"name":"exception","timeUnixNano":"1","attributes":[]}]}`))
	f.Add(`{"trace":{"resource_spans":[{"resource":{"attributes":[{"key":"a"}]},"scope_spans":[{"spans":[{"span_id":"1"}]}]}]}}` + "\n" + otlpMetrics)
	f.Add(`{"name":"a","context":{"trace_id":"0x1","span_id":"0x2"},"kind":"SpanKind.CLIENT","status":{"status_code":"OK"},"resource":{"attributes":{}}}`)
	f.Fuzz(func(t *testing.T, text string) {
		// The second reading takes over the buffers of the first.
		first, _ := settled(text, Spans, "")
		second, _ := settled(text, Spans, "")
		if len(first.Records) != len(second.Records) || len(first.Rejects) != len(second.Rejects) {
			t.Fatal("two readings differ")
		}
		for i, record := range first.Records {
			if len(record.Rows) == 0 || record.Key != second.Records[i].Key {
				t.Fatalf("record %d has no row, or another key when read again", i)
			}
		}
	})
}
