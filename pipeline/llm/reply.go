package llm

import (
	"encoding/json"
	"strings"
)

const (
	thinkStart = "<think>"
	thinkEnd   = "</think>"
	// maxFalseStarts bounds the work on a reply that is full of braces.
	maxFalseStarts = 500
)

// Reply is a model's turn. It is untrusted.
type Reply struct {
	// Content is the text as it came, with any reasoning in it.
	Content   string
	ToolCalls []ToolCall
	// Refusal is set when the model or a filter would not answer.
	Refusal string
	// CutOff tells that the reply hit its limit of tokens.
	CutOff bool
}

// Text is the content after its reasoning, whose opening tag a chat template may have taken.
func (r Reply) Text() string {
	text := r.Content
	if _, after, found := strings.Cut(text, thinkEnd); found {
		text = after
	}
	return strings.TrimSpace(strings.TrimPrefix(strings.TrimSpace(text), thinkStart))
}

// Message is the reply as a turn of the next request.
func (r Reply) Message() Message {
	return Message{Role: Assistant, Content: r.Text(), ToolCalls: r.ToolCalls}
}

// Object returns the last JSON object with the given key, whatever prose or code fences surround it,
// or nil. Objects inside closed reasoning are drafts, and do not count.
func (r Reply) Object(key string) json.RawMessage {
	var last json.RawMessage
	for rest, falseStarts := r.Content, 0; falseStarts < maxFalseStarts; {
		prose, _, found := strings.Cut(rest, "{")
		if strings.Contains(prose, thinkEnd) {
			last = nil
		}
		if !found {
			return last
		}
		rest = rest[len(prose):]
		var fields map[string]json.RawMessage
		decoder := json.NewDecoder(strings.NewReader(rest))
		if decoder.Decode(&fields) != nil {
			rest = rest[1:]
			falseStarts++
			continue
		}
		if _, ok := fields[key]; ok {
			last = json.RawMessage(rest[:decoder.InputOffset()])
		}
		rest = rest[decoder.InputOffset():]
	}
	return nil
}
