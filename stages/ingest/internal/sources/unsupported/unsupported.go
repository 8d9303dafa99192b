// Package unsupported recognises the formats that skillmend does not support, so that an error can name them.
package unsupported

import (
	"bytes"
	"regexp"
	"strings"

	"github.com/skillmend/skillmend/stages/ingest/internal/format"
	"github.com/skillmend/skillmend/stages/ingest/internal/jsonview"
)

// Format keeps these records from a format that would read only some of their fields.
var Format = format.Format{Recognize: recognize, Decode: decode}

// Inspect is the name of Inspect's logs.
const Inspect = "an evaluation log of Inspect"

func recognize(v jsonview.Value) format.Match {
	if NameOf(v) != "" {
		return format.Sure
	}
	return format.No
}

func decode(_ *format.Batch, v jsonview.Value) error {
	return &format.Fault{Cause: format.CauseUnknown, Reason: Refusal(NameOf(v))}
}

// Refusal says what to do with a file in the format of that name.
func Refusal(name string) string {
	return "this is " + name + ", which skillmend does not read; convert it to plain runs, which docs/load-traces.md describes"
}

// NameOf returns the name of a value's format, or nothing for an unknown one.
func NameOf(v jsonview.Value) string {
	// The APIs answer with lists of traces, and Zipkin's traces are lists of spans.
	if data := v.Get("data"); data.Kind() == jsonview.Array && v.Get("name").Raw() == "" {
		v = data
	}
	for v.Kind() == jsonview.Array {
		v = v.FirstElement()
	}
	has := func(keys ...string) bool { return v.First(keys...).Kind() != jsonview.Null }
	switch {
	case format.HasSpanID(v):
		return ""
	case has("traceID") && has("spans", "operationName"):
		return "Jaeger's JSON"
	case has("traceId") && has("id") && has("localEndpoint", "remoteEndpoint", "binaryAnnotations", "annotations", "duration", "tags") &&
		!has("startTime", "spanId", "dataType", "startTimeUnixNano"):
		return "Zipkin's JSON"
	case v.Get("eval").Get("task").Truthy() && has("samples", "plan", "results", "version"):
		return Inspect
	case strings.HasPrefix(v.Get("schema_version").Text(), "ATIF"):
		return "an ATIF trajectory"
	}
	return ""
}

// TableRefusal says what to do with a file that starts with head if it is Parquet or CSV, and nothing of any other.
func TableRefusal(head []byte) string {
	const advice = "; export traces as JSON or JSON lines, as docs/load-platforms.md describes"
	switch {
	case bytes.HasPrefix(head, []byte("PAR1")):
		return "it looks like Parquet" + advice
	case csvHeader.Match(head):
		return "it looks like CSV" + advice + ", and name a file of scores with --scores"
	}
	return ""
}

// csvHeader is a first line of two or more headings. Only the first may be empty, as that of a data frame's index is.
var csvHeader = regexp.MustCompile(`^\x{FEFF}?(` + heading + `)?([,;\t]` + heading + `)+\r?\n`)

const heading = `"?[A-Za-z_][\w .:/()$-]*"?`

// IsInspectArchive tells whether a file that starts with head is one of Inspect's .eval files, which are ZIP archives.
func IsInspectArchive(head []byte) bool {
	const nameOffset = 30
	return bytes.HasPrefix(head, []byte("PK\x03\x04")) && len(head) > nameOffset &&
		(bytes.HasPrefix(head[nameOffset:], []byte("_journal/")) || bytes.HasPrefix(head[nameOffset:], []byte("header.json")))
}
