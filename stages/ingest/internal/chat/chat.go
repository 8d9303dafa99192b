// Package chat reads chat messages in the shapes that model APIs and OpenTelemetry give them.
package chat

import (
	"cmp"
	"slices"
	"strings"

	"github.com/skillmend/skillmend/stages/ingest/internal/jsonview"
)

// Speaker is who a message is from.
type Speaker int

// The speakers. System covers all instructions to the model.
const (
	System Speaker = iota
	User
	Assistant
	Tool
	unknown
)

// SpeakerOf reads a role. It returns otherwise for one that it does not know.
func SpeakerOf(role string, otherwise Speaker) Speaker {
	switch strings.ToLower(role) {
	// With "tool-call", smolagents reminds the model of a call that its last reply holds.
	case "system", "developer", "tool-call":
		return System
	case "user", "human":
		return User
	case "assistant", "ai", "model", "agent":
		return Assistant
	case "tool", "function", "tool-response":
		return Tool
	}
	return otherwise
}

// Message is one turn. Its parts come in the order of its fields.
type Message struct {
	Speaker Speaker
	Results []Result
	Text    string
	Calls   []Call
	// ServerResults answer the message's own calls.
	ServerResults []Result
}

// Call is a model's request for a tool.
type Call struct {
	ID, Tool, Arguments string
}

// Result is what a tool answered.
type Result struct {
	CallID, Tool, Text string
	IsError            bool
}

// AsResult turns the text of a tool's message into its result, unless it has results already.
func (m *Message) AsResult(result Result) {
	if m.Speaker == Tool && len(m.Results) == 0 {
		result.Text, m.Text = m.Text, ""
		m.Results = []Result{result}
	}
}

// Reader reads messages. One goroutine uses it. The zero value is ready.
type Reader struct {
	list, content jsonview.Parser
}

// Messages reads a list of messages or a single one, either of which may be JSON text in a string.
// Any other string is one message. A message without a known role is taken to be from speaker.
func (r *Reader) Messages(v jsonview.Value, speaker Speaker) []Message {
	v = r.list.Unquote(v)
	if list := v.Get("messages"); list.Kind() == jsonview.Array {
		v = list
	}
	if v.Kind() != jsonview.Array {
		if !v.Truthy() {
			return nil
		}
		return []Message{r.message(v, speaker, false)}
	}
	count := 0
	for range v.All() {
		count++
	}
	all := slices.Grow([]Message(nil), count)
	for _, element := range v.All() {
		all = append(all, r.message(element, speaker, false))
	}
	return all
}

// Message reads the message of an event, whose blocks may be JSON text.
func (r *Reader) Message(v jsonview.Value, speaker Speaker) Message {
	return r.message(v, speaker, true)
}

// IsMessage tells whether an object says who it is from, or is an item that has a type instead.
func IsMessage(v jsonview.Value) bool {
	if inner := v.Get("message"); inner.Kind() == jsonview.Object {
		v = inner
	}
	if role := v.Get("role"); role.Truthy() {
		return SpeakerOf(role.Text(), unknown) != unknown
	}
	return v.Get("type").Truthy()
}

func (r *Reader) message(v jsonview.Value, speaker Speaker, mayBeQuoted bool) Message {
	if inner := v.Get("message"); inner.Kind() == jsonview.Object {
		v = inner
	}
	// LangChain has the role under "type".
	m := Message{Speaker: SpeakerOf(v.First("role", "type").Text(), speaker)}
	content := v.First("parts", "content", "message", "refusal", "text")
	// OpenAI's Responses API lists calls, results and reasoning beside messages.
	kind := kindOf(v.Get("type").Text())
	if v.Kind() != jsonview.Object || kind == reasoningBlock || (kind == callBlock || kind == resultBlock) && v.First("tool_calls", "tool_call_id").Raw() == "" {
		content = v
	}
	if mayBeQuoted {
		r.AddContent(&m, content)
	} else {
		m.addContent(content)
	}
	for _, call := range r.content.Unquote(v.Get("tool_calls")).All() {
		m.Calls = append(m.Calls, callOf(call))
	}
	if call := v.Get("function_call"); call.Truthy() {
		m.Calls = append(m.Calls, callOf(call))
	}
	m.AsResult(Result{CallID: v.First("tool_call_id", "id").Text(), Tool: v.Get("name").Text(), IsError: isError(v)})
	return m
}

// AddContent adds a text, a block or a list of blocks to a message.
func (r *Reader) AddContent(m *Message, content jsonview.Value) {
	// Attributes hold blocks as JSON text. Other JSON is what the speaker wrote.
	if inner := r.content.Unquote(content); isBlockList(inner) && (m.Speaker != Tool || hasResult(inner)) {
		content = inner
	}
	m.addContent(content)
}

func (m *Message) addContent(content jsonview.Value) {
	var texts []string
	switch {
	case isBlockList(content):
		for _, block := range content.All() {
			texts = m.addBlock(block, texts)
		}
	case isBlock(content):
		texts = m.addBlock(content, texts)
	case content.Kind() != jsonview.Array || content.Truthy():
		texts = []string{textOf(content)}
	}
	m.Text = strings.Join(texts, "\n")
}

func callOf(v jsonview.Value) Call {
	function := v
	if inner := v.First("function", "custom"); inner.Kind() == jsonview.Object {
		function = inner
	}
	return Call{
		ID: v.First("call_id", "id", "toolUseId", "toolCallId").Text(), Tool: function.First("name", "toolName").Text(),
		Arguments: textOf(function.First("arguments", "input", "args")),
	}
}

func resultOf(v jsonview.Value) Result {
	content := v.First("response", "result", "content", "output")
	text := textOf(content)
	if isBlockList(content) {
		var inner Message
		var texts []string
		for _, block := range content.All() {
			texts = inner.addBlock(block, texts)
		}
		text = cmp.Or(strings.Join(texts, "\n"), text)
	}
	return Result{
		CallID: v.First("tool_use_id", "call_id", "id", "toolUseId", "toolCallId").Text(), Tool: v.First("name", "toolName").Text(),
		Text: text, IsError: isError(v),
	}
}

func isError(v jsonview.Value) bool {
	flag := v.Get("is_error")
	return flag.Truthy() && !strings.EqualFold(flag.Text(), "false") || v.Get("status").Text() == "error"
}

// textOf is a string's content, or any other value's JSON on one line.
func textOf(v jsonview.Value) string {
	if kind := v.Kind(); kind == jsonview.Object || kind == jsonview.Array {
		return v.Compact()
	}
	return v.Text()
}
