package synth

// The exporter writes UTC without an offset.
const timeLayout = "2006-01-02T15:04:05.000000"

type span struct {
	Name       string      `json:"name"`
	Context    spanContext `json:"context"`
	Kind       string      `json:"kind"`
	Attributes attributes  `json:"attributes"`
	StartTime  string      `json:"start_time"`
	EndTime    string      `json:"end_time"`
	DurationMS float64     `json:"duration_ms"`
	Status     string      `json:"status"`
	Events     []event     `json:"events"`
}

type spanContext struct {
	TraceID  string  `json:"trace_id"`
	SpanID   string  `json:"span_id"`
	ParentID *string `json:"parent_id"`
}

type attributes struct {
	ContextID      string `json:"context_id,omitempty"`
	ConversationID string `json:"conversation_id,omitempty"`
	Goal           string `json:"goal,omitempty"`
	SkillName      string `json:"skill.name,omitempty"`
	ToolOutput     string `json:"tool.output_preview,omitempty"`
	ToolStatus     string `json:"tool.status,omitempty"`
	StepLabel      string `json:"step_label,omitempty"`
	StepTool       string `json:"step_tool,omitempty"`
	Triggered      *bool  `json:"triggered,omitempty"`
	Outcome        string `json:"outcome,omitempty"`
	Reason         string `json:"reason,omitempty"`
	HTTPMethod     string `json:"http.method,omitempty"`
	HTTPStatus     int    `json:"http.status_code,omitempty"`
}

type event struct {
	Name       string          `json:"name"`
	Timestamp  string          `json:"timestamp"`
	Attributes eventAttributes `json:"attributes"`
}

type eventAttributes struct {
	TraceID        string `json:"debug.trace_id"`
	Type           string `json:"debug.event_type"`
	ConversationID string `json:"debug.conversation_id"`
	Data           string `json:"debug.event_data"`
}

type eventData struct {
	Prompt    string `json:"prompt,omitempty"`
	Plan      string `json:"plan,omitempty"`
	ToolName  string `json:"tool_name,omitempty"`
	Goal      string `json:"goal,omitempty"`
	Result    string `json:"result,omitempty"`
	Error     string `json:"error,omitempty"`
	StepLabel string `json:"step_label,omitempty"`
	Outcome   string `json:"outcome,omitempty"`
	Reason    string `json:"reason,omitempty"`
	SkillName string `json:"skill_name,omitempty"`
	Response  string `json:"response,omitempty"`
}
