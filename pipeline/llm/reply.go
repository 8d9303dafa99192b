package llm

import (
	"encoding/json"
	"strings"
)

const (
	thinkStart = "<think>"
	thinkEnd   = "</think>"
	// maxFalseStarts and maxRepairs bound the work on a reply that is full of braces.
	maxFalseStarts = 500
	maxRepairs     = 20
)

// Reply is a model's turn. It is untrusted.
type Reply struct {
	// Content is the text as it came, with any reasoning in it. For a finished reply that has
	// nothing else, it is the text of the reasoning field.
	Content   string
	ToolCalls []ToolCall
	// Refusal is set when the model or a filter would not answer.
	Refusal string
	// CutOff tells that the reply hit its limit of tokens.
	CutOff bool
	// Attached is a JSON object of the other fields that the server put on its message, or empty.
	// Reasoning models refuse the results of their calls unless these come back unchanged.
	Attached string
	// Cached tells that this is an earlier reply, which cost nothing.
	Cached bool `json:"-"`
}

// Text is the content after its reasoning, whose opening tag may be missing because the chat template wrote it.
func (r Reply) Text() string {
	text := r.Content
	if _, after, found := strings.Cut(text, thinkEnd); found {
		text = after
	}
	return strings.TrimSpace(strings.TrimPrefix(strings.TrimSpace(text), thinkStart))
}

// Message is the reply as a turn of the next request.
func (r Reply) Message() Message {
	return Message{Role: Assistant, Content: r.Text(), ToolCalls: r.ToolCalls, Attached: r.Attached}
}

// Object returns the last JSON object with the given key, whatever prose or code fences surround it, or nil.
// Objects inside closed reasoning are drafts, and do not count. One that is nearly JSON is repaired,
// but takes the place of a valid one only when it is longer, since prose may mention {edits: []}.
func (r Reply) Object(key string) json.RawMessage {
	var last json.RawMessage
	lastIsValid, repairs := false, 0
	for rest, falseStarts := r.Content, 0; falseStarts < maxFalseStarts; {
		prose, _, found := strings.Cut(rest, "{")
		if strings.Contains(prose, thinkEnd) {
			last, lastIsValid = nil, false
		}
		if !found {
			return last
		}
		rest = rest[len(prose):]
		var valid json.RawMessage
		if json.NewDecoder(strings.NewReader(rest)).Decode(&valid) == nil {
			if hasKey(valid, key) {
				last, lastIsValid = valid, true
			}
			rest = rest[len(valid):]
			continue
		}
		falseStarts++
		length := 1
		for _, end := range objectEnds(rest) {
			if repairs == maxRepairs || !strings.Contains(rest[:end], key) {
				continue
			}
			repairs++
			if repaired := repair(rest[:end]); hasKey(repaired, key) {
				if !lastIsValid || len(repaired) > len(last) {
					last, lastIsValid = repaired, false
				}
				length = end
				break
			}
		}
		rest = rest[length:]
	}
	return nil
}

func hasKey(encoded json.RawMessage, key string) bool {
	var fields map[string]json.RawMessage
	return json.Unmarshal(encoded, &fields) == nil && fields[key] != nil
}
