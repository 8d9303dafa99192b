package synth

import "strconv"

// The types in this file are OTLP/JSON, and the messages of OpenTelemetry's GenAI conventions.

type otlpRequest struct {
	ResourceSpans []resourceSpans `json:"resourceSpans"`
}

type resourceSpans struct {
	Resource   resource     `json:"resource"`
	ScopeSpans []scopeSpans `json:"scopeSpans"`
}

type resource struct {
	Attributes []keyValue `json:"attributes"`
}

type scopeSpans struct {
	Spans []otlpSpan `json:"spans"`
}

const (
	kindInternal = 1
	kindClient   = 3
	statusError  = 2
)

type otlpSpan struct {
	TraceID    string      `json:"traceId"`
	SpanID     string      `json:"spanId"`
	ParentID   string      `json:"parentSpanId,omitempty"`
	Name       string      `json:"name"`
	Kind       int         `json:"kind"`
	Start      int64       `json:"startTimeUnixNano,string"`
	End        int64       `json:"endTimeUnixNano,string"`
	Attributes []keyValue  `json:"attributes"`
	Events     []otlpEvent `json:"events,omitempty"`
	Status     otlpStatus  `json:"status"`
}

type otlpEvent struct {
	Name       string     `json:"name"`
	Time       int64      `json:"timeUnixNano,string"`
	Attributes []keyValue `json:"attributes"`
}

type otlpStatus struct {
	Code    int    `json:"code,omitempty"`
	Message string `json:"message,omitempty"`
}

type keyValue struct {
	Key   string    `json:"key"`
	Value otlpValue `json:"value"`
}

type otlpValue struct {
	String string `json:"stringValue,omitempty"`
	Int    string `json:"intValue,omitempty"`
}

func stringAttribute(key, value string) keyValue {
	return keyValue{key, otlpValue{String: value}}
}

func intAttribute(key string, value int) keyValue {
	return keyValue{key, otlpValue{Int: strconv.Itoa(value)}}
}

type chatMessage struct {
	Role         string     `json:"role"`
	Parts        []chatPart `json:"parts"`
	FinishReason string     `json:"finish_reason,omitempty"`
}

type chatPart struct {
	Type      string        `json:"type"`
	Content   string        `json:"content,omitempty"`
	ID        string        `json:"id,omitempty"`
	Name      string        `json:"name,omitempty"`
	Arguments toolArguments `json:"arguments,omitzero"`
	Response  string        `json:"response,omitempty"`
}

type toolArguments struct {
	Query string `json:"query"`
	Limit int    `json:"limit"`
}
