package format

import (
	"strings"

	"github.com/skillmend/skillmend/stages/ingest/internal/jsonview"
)

// pythonSDK is what ReadableSpan.to_json writes in OpenTelemetry's Python SDK, and so its ConsoleSpanExporter.
// It has the keys of the platform's spans, with some values spelled another way.
var pythonSDK = Format{Name: "the JSON of OpenTelemetry's Python SDK", Recognize: recognizePythonSDK, Decode: decodePythonSDK}

// recognizePythonSDK sees every span of the platform too, so it stops at the kind, which comes early and tells the two apart.
func recognizePythonSDK(v jsonview.Value) Match {
	for key, field := range v.All() {
		if key == "kind" {
			if strings.HasPrefix(field.Raw(), `"SpanKind.`) {
				return recognizePlatform(v)
			}
			break
		}
	}
	return No
}

// decodePythonSDK spells ids as OTLP does, so that a span that was exported both ways is one span.
func decodePythonSDK(b *Batch, v jsonview.Value) error {
	span, err := readPlatform(b, v)
	if err != nil {
		return err
	}
	row := span.Row
	for _, id := range []*string{&row.TraceID, &row.SpanID, &row.ParentID} {
		*id = strings.TrimPrefix(*id, "0x")
	}
	row.Kind = strings.TrimPrefix(row.Kind, "SpanKind.")
	// In early versions, the resource is its attributes.
	if attributes := span.Resource.Get("attributes"); attributes.Kind() == jsonview.Object {
		span.Resource = attributes
	}
	return b.AddSpan(&span)
}
