package llm

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"

	openai "github.com/sashabaranov/go-openai"
)

// wireRequest is the library's request, but for a temperature of 0, which that cannot send.
// The library's client is not used: it refuses requests by the model's name, which behind a proxy means nothing.
type wireRequest struct {
	openai.ChatCompletionRequest
	Temperature *float64 `json:"temperature,omitempty"`
}

// dialect is what a server has shown that it wants.
type dialect struct {
	maxCompletionTokens, noSchema bool
}

func (s *server) encode(request Request, maxTokens int, d dialect) ([]byte, error) {
	wire := wireRequest{Temperature: s.settings.Temperature}
	wire.Model = s.settings.Model
	if d.maxCompletionTokens {
		wire.MaxCompletionTokens = maxTokens
	} else {
		wire.MaxTokens = maxTokens //nolint:staticcheck // It is the only cap that Ollama reads.
	}
	if request.Schema != nil && !d.noSchema {
		wire.ResponseFormat = &openai.ChatCompletionResponseFormat{
			Type:       openai.ChatCompletionResponseFormatTypeJSONSchema,
			JSONSchema: &openai.ChatCompletionResponseFormatJSONSchema{Name: "reply", Schema: request.Schema, Strict: true},
		}
	}
	for _, m := range request.Messages {
		message := openai.ChatCompletionMessage{Role: string(m.Role), Content: m.Content, ToolCallID: m.ToolCallID}
		for _, call := range m.ToolCalls {
			function := openai.FunctionCall{Name: call.Name, Arguments: cmp.Or(call.Arguments, "{}")}
			message.ToolCalls = append(message.ToolCalls, openai.ToolCall{ID: call.ID, Type: openai.ToolTypeFunction, Function: function})
		}
		if m.Content == "" && len(m.ToolCalls) == 0 {
			message.Content = "(empty)" // Servers refuse a message without content.
		}
		wire.Messages = append(wire.Messages, message)
	}
	for _, tool := range request.Tools {
		if tool.Parameters == nil {
			tool.Parameters = json.RawMessage(`{"type":"object","properties":{}}`)
		}
		function := &openai.FunctionDefinition{Name: tool.Name, Description: tool.Description, Parameters: tool.Parameters}
		wire.Tools = append(wire.Tools, openai.Tool{Type: openai.ToolTypeFunction, Function: function})
	}
	return json.Marshal(wire)
}

func decode(body []byte) (Reply, Usage, error) {
	var wire struct {
		Choices []openai.ChatCompletionChoice `json:"choices"`
		Usage   openai.Usage                  `json:"usage"`
	}
	if err := json.Unmarshal(body, &wire); err != nil {
		return Reply{}, Usage{}, err
	}
	// Some servers count reasoning in the total only.
	used := Usage{Prompt: max(wire.Usage.PromptTokens, 0)}
	used.Completion = max(wire.Usage.CompletionTokens, wire.Usage.TotalTokens-used.Prompt, 0)
	if len(wire.Choices) == 0 {
		return Reply{}, used, errors.New("no choices")
	}
	choice := wire.Choices[0]
	reply := Reply{Content: choice.Message.Content, Refusal: choice.Message.Refusal, CutOff: choice.FinishReason == openai.FinishReasonLength}
	for _, part := range choice.Message.MultiContent {
		reply.Content += part.Text
	}
	if choice.FinishReason == openai.FinishReasonContentFilter {
		reply.Refusal = cmp.Or(reply.Refusal, "stopped by the server's content filter")
	}
	for i, call := range choice.Message.ToolCalls {
		id := cmp.Or(call.ID, fmt.Sprintf("call_%d", i))
		reply.ToolCalls = append(reply.ToolCalls, ToolCall{ID: id, Name: call.Function.Name, Arguments: cmp.Or(call.Function.Arguments, "{}")})
	}
	return reply, used, nil
}
