package llm

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"

	openai "github.com/sashabaranov/go-openai"
)

// failedFinishes are the values of finish_reason that mean a server error, whatever text came before it.
var failedFinishes = []string{"error", "abort", "network_error", "insufficient_system_resource", "model_context_window_exceeded"}

type wireCompletion struct {
	Error   json.RawMessage `json:"error"`
	Choices []struct {
		Error        json.RawMessage `json:"error"`
		Message      json.RawMessage `json:"message"`
		FinishReason string          `json:"finish_reason"`
	} `json:"choices"`
	Usage openai.Usage `json:"usage"`
}

type wireMessage struct {
	// Content is a string or a list of parts.
	Content          json.RawMessage   `json:"content"`
	Refusal          string            `json:"refusal"`
	ReasoningContent json.RawMessage   `json:"reasoning_content"`
	Reasoning        json.RawMessage   `json:"reasoning"`
	ToolCalls        []json.RawMessage `json:"tool_calls"`
}

// decode returns a response's reply, or its error. Gateways send errors with status 200 too, even beside part of a reply.
func decode(status int, body []byte) (Reply, Usage, *responseError) {
	var wire wireCompletion
	if status != http.StatusOK || json.Unmarshal(body, &wire) != nil {
		return Reply{}, Usage{}, new(parseResponseError(status, body))
	}
	// Some servers count reasoning in the total only.
	used := Usage{Prompt: max(wire.Usage.PromptTokens, 0)}
	used.Completion = max(wire.Usage.CompletionTokens, wire.Usage.TotalTokens-used.Prompt, 0)
	if len(wire.Choices) == 0 || isSet(wire.Error) {
		return Reply{}, used, new(parseResponseError(status, body))
	}
	choice := wire.Choices[0]
	if isSet(choice.Error) {
		return Reply{}, used, new(parseResponseError(status, choice.Error))
	}
	if slices.Contains(failedFinishes, choice.FinishReason) {
		return Reply{}, used, &responseError{status: status, message: "the reply ended with finish_reason " + choice.FinishReason}
	}
	reply, err := decodeMessage(choice.Message, openai.FinishReason(choice.FinishReason))
	if err != nil || choice.FinishReason == "" && reply.Refusal == "" && reply.Message().size() == 0 {
		return Reply{}, used, &responseError{status: status, message: "its choice holds no message that can be read"}
	}
	return reply, used, nil
}

func isSet(value json.RawMessage) bool {
	return !slices.Contains([]string{"", "null", "false", `""`, "{}", "[]"}, string(value))
}

func decodeMessage(message json.RawMessage, finish openai.FinishReason) (Reply, error) {
	var wire wireMessage
	if err := json.Unmarshal(message, &wire); err != nil {
		return Reply{}, err
	}
	reply := Reply{
		Content: jsonString(wire.Content), Refusal: wire.Refusal, CutOff: finish == openai.FinishReasonLength,
		Attached: otherFields(message, "role", "content", "refusal", "tool_calls"),
	}
	var parts []openai.ChatMessagePart
	_ = json.Unmarshal(wire.Content, &parts)
	for _, part := range parts {
		reply.Content += part.Text
	}
	if finish == openai.FinishReasonContentFilter {
		reply.Refusal = cmp.Or(reply.Refusal, "stopped by the server's content filter")
	}
	for i, encoded := range wire.ToolCalls {
		call, err := decodeToolCall(encoded)
		if err != nil {
			return Reply{}, err
		}
		call.ID = cmp.Or(call.ID, fmt.Sprintf("call_%d", i))
		reply.ToolCalls = append(reply.ToolCalls, call)
	}
	// A server that misses the end of the reasoning leaves the answer in that field.
	if strings.TrimSpace(reply.Content) == "" && len(reply.ToolCalls) == 0 && !reply.CutOff && reply.Refusal == "" {
		reply.Content = cmp.Or(jsonString(wire.ReasoningContent), jsonString(wire.Reasoning))
	}
	return reply, nil
}

func decodeToolCall(call json.RawMessage) (ToolCall, error) {
	var wire struct {
		ID       string `json:"id"`
		Function struct {
			Name string `json:"name"`
			// Arguments should be a string that holds JSON. Some servers send the object itself.
			Arguments json.RawMessage `json:"arguments"`
		} `json:"function"`
	}
	err := json.Unmarshal(call, &wire)
	arguments := "{}"
	if given := wire.Function.Arguments; isSet(given) {
		arguments = cmp.Or(jsonString(given), string(given))
	}
	return ToolCall{ID: wire.ID, Name: wire.Function.Name, Arguments: arguments, Attached: otherFields(call, "id", "type", "index", "function")}, err
}

// otherFields returns a JSON object without the known fields, nulls and empty lists, or "" where nothing is left.
func otherFields(encoded json.RawMessage, known ...string) string {
	var fields map[string]json.RawMessage
	_ = json.Unmarshal(encoded, &fields) // The caller has decoded it once.
	maps.DeleteFunc(fields, func(name string, value json.RawMessage) bool {
		return slices.Contains(known, name) || string(value) == "null" || string(value) == "[]"
	})
	if len(fields) == 0 {
		return ""
	}
	rest, _ := json.Marshal(fields)
	return string(rest)
}
