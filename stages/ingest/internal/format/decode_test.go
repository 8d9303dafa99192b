package format

import (
	"slices"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/skillmend/skillmend/stages/ingest/internal/frame"
)

// FuzzDecode gives any line to every format, with a good span glued to its end. That span must come through.
func FuzzDecode(f *testing.F) {
	for _, seed := range []string{
		`{"name": "a", "context": {"trace_id": 1, "span_id": "s"}, "start_time": 1.7e9, "attributes": "{\"context_id\": 1}", "events": [` +
			`{"name": "debug.supervisor", "timestamp": "2026-03-01 10:00", "attributes": {"debug.event_data": "{\"reason\": \"cu"}}]}`,
		`{"entry_id": 1, "created_at": "2026-03-01", "tags": "x", "gate_validation": {"passed": 0}}`, `[{"name": "a"}, 1]`, `{"name": "a", "events": [`,
	} {
		f.Add(seed)
	}
	const good = `{"name": "good", "context": {"trace_id": "good-trace", "span_id": "good-span"}}`
	formats := slices.Concat(Spans, Transcripts, Archives(time.UTC))
	f.Fuzz(func(t *testing.T, text string) {
		text = strings.TrimLeft(text, frame.Filler)
		for _, line := range []string{text, text + good} {
			b := Decode(frame.Chunk{Records: []frame.Record{{Text: line, Line: 1}}}, formats)
			b.Settle("")
			for _, reject := range b.Rejects {
				if !utf8.ValidString(reject.Excerpt) || !utf8.ValidString(reject.Reason) || reject.Cause == "" {
					t.Fatalf("reject %+v", reject)
				}
			}
			isGood := func(r Record) bool { return r.Key == spanIdentity{TraceID: "good-trace", SpanID: "good-span"}.key() }
			if line != text && !slices.ContainsFunc(b.Records, isGood) {
				t.Fatalf("the good span was lost; rejects: %+v", b.Rejects)
			}
		}
	})
}
