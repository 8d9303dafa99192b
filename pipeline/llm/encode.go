package llm

import (
	"cmp"
	"encoding/json"
	"maps"

	openai "github.com/sashabaranov/go-openai"
)

// dialect holds the changes to a request that a server turned out to need.
type dialect struct {
	maxCompletionTokens, noSchema, toolsWithoutReasoning bool
}

// object is a JSON object whose fields are not all known in advance.
type object map[string]any

// encode writes the request's body. The library's client is not used: it refuses requests by the model's name,
// which behind a proxy means nothing, and drops the fields that it does not know.
func (s *server) encode(request Request, maxTokens int, d dialect) ([]byte, error) {
	body := object{"model": s.settings.Model, "messages": encodeMessages(request.Messages)}
	if d.maxCompletionTokens {
		body["max_completion_tokens"] = maxTokens
	} else {
		body["max_tokens"] = maxTokens // It is the only cap that Ollama reads.
	}
	if s.settings.Temperature != nil {
		body["temperature"] = *s.settings.Temperature
	}
	if s.settings.ReasoningEffort != "" {
		body["reasoning_effort"] = s.settings.ReasoningEffort
	}
	if request.Schema != nil && !d.noSchema {
		body["response_format"] = openai.ChatCompletionResponseFormat{
			Type:       openai.ChatCompletionResponseFormatTypeJSONSchema,
			JSONSchema: &openai.ChatCompletionResponseFormatJSONSchema{Name: "reply", Schema: request.Schema, Strict: true},
		}
	}
	if len(request.Tools) > 0 {
		body["tools"] = encodeTools(request.Tools)
		if d.toolsWithoutReasoning {
			body["reasoning_effort"] = "none"
		}
	}
	maps.Copy(body, s.settings.ExtraBody)
	return json.Marshal(body)
}

func encodeMessages(messages []Message) (encoded []object) {
	for _, m := range messages {
		message := withAttached(m.Attached, object{"role": m.Role})
		if m.Content != "" || len(m.ToolCalls) == 0 {
			message["content"] = cmp.Or(m.Content, "(empty)") // Servers refuse a message without content.
		}
		if m.ToolCallID != "" {
			message["tool_call_id"] = m.ToolCallID
		}
		var calls []object
		for _, call := range m.ToolCalls {
			function := openai.FunctionCall{Name: call.Name, Arguments: cmp.Or(call.Arguments, "{}")}
			calls = append(calls, withAttached(call.Attached, object{"id": call.ID, "type": openai.ToolTypeFunction, "function": function}))
		}
		if calls != nil {
			message["tool_calls"] = calls
		}
		encoded = append(encoded, message)
	}
	return encoded
}

// withAttached adds a server's own fields to known, each with the value that the server sent.
func withAttached(attached string, known object) object {
	var fields map[string]json.RawMessage
	_ = json.Unmarshal([]byte(attached), &fields) // Most messages have none.
	for name, value := range fields {
		if known[name] == nil {
			known[name] = value
		}
	}
	return known
}

func encodeTools(tools []Tool) (encoded []openai.Tool) {
	for _, tool := range tools {
		if tool.Parameters == nil {
			tool.Parameters = json.RawMessage(`{"type":"object","properties":{}}`)
		}
		function := &openai.FunctionDefinition{Name: tool.Name, Description: tool.Description, Parameters: tool.Parameters}
		encoded = append(encoded, openai.Tool{Type: openai.ToolTypeFunction, Function: function})
	}
	return encoded
}
