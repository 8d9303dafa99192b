package observation

import (
	"cmp"
	"slices"

	"github.com/skillmend/skillmend/internal/schema"
	"github.com/skillmend/skillmend/pipeline/lake"
	"github.com/skillmend/skillmend/stages/ingest/internal/chat"
	"github.com/skillmend/skillmend/stages/ingest/internal/derive"
	"github.com/skillmend/skillmend/stages/ingest/internal/jsonview"
)

// Convention reads the spans that Add stored.
var Convention = derive.Convention{Span: deriveSpan}

func deriveSpan(s *derive.Span, out *derive.Output) {
	if !s.HasKeyWith("," + typeKey + ",") {
		return
	}
	if name := s.Attribute(schema.TraceNameKey); name != "" {
		out.Signal(s.Start(), &lake.RunSignal{Kind: schema.SignalTrace, StepLabel: name})
	}
	if name := s.Attribute(schema.PromptNameKey); name != "" {
		out.Signal(s.Start(), &lake.RunSignal{Kind: schema.SignalPrompt, StepLabel: name})
	}
	switch s.Attribute(typeKey) {
	case Tool:
		deriveTool(s, out)
	case Model:
		deriveRequest(s, out)
	case Evaluator, "embedding":
	case Agent:
		out.Signal(s.Start(), &lake.RunSignal{Kind: schema.SignalAgent, StepLabel: s.Row.Name})
		fallthrough
	default:
		addFallbackMessage(s.Start(), s.Attributes, inputKey, chat.User, schema.MessageUser, out)
		addFallbackMessage(s.End(), s.Attributes, outputKey, chat.Assistant, schema.MessageAssistant, out)
	}
}

func deriveTool(s *derive.Span, out *derive.Output) {
	output := s.Attributes.Get(outputKey)
	call := derive.Execution{
		Tool: cmp.Or(s.Attribute(toolKey), s.Row.Name), CallID: s.Attribute(callIDKey), Arguments: s.Attribute(inputKey), Result: output.Text(),
		Failed: s.Failed(), Stored: derive.Paths{Text: "/" + inputKey, Result: "/" + outputKey},
	}
	if call.Failed {
		call.Error = s.Row.StatusMessage
	}
	// LangChain's tools answer with a message, which has the call's id, and marks an error that the agent handled.
	if message := unwrapped(output); message.Get("tool_call_id").Truthy() {
		for _, result := range out.Chat.Message(message, chat.Tool).Results {
			call.CallID, call.Result, call.Failed = result.CallID, result.Text, call.Failed || result.IsError
			call.Stored.Result = ""
		}
	}
	out.ToolSpan(s.Start(), call)
}

func deriveRequest(s *derive.Span, out *derive.Output) {
	if model := s.Attribute(modelKey); model != "" {
		out.Signal(s.Start(), &lake.RunSignal{Kind: schema.SignalModel, Model: model})
	}
	prompt, isChat := messagesOf(s.Attributes.Get(inputKey), chat.User, out)
	reply, _ := messagesOf(s.Attributes.Get(outputKey), chat.Assistant, out)
	out.Conversation(s.Start(), schema.RoleHistory, prompt)
	// A span without a list of messages is often wrapped around the real request, whose reply it repeats.
	role := schema.RoleHistory
	if isChat {
		role = schema.RoleOutput
	}
	out.Conversation(s.End(), role, reply)
}

// addFallbackMessage adds a span's input or output, for a run that has no other message.
// From a conversation, it takes the speaker's last message.
func addFallbackMessage(at int64, attributes jsonview.Value, key string, speaker chat.Speaker, kind string, out *derive.Output) {
	v := attributes.Get(key)
	if messages, isChat := messagesOf(v, speaker, out); isChat {
		for _, m := range slices.Backward(messages) {
			if m.Speaker == speaker && m.Text != "" {
				out.Say(at, schema.RoleFallback, kind, m.Text, derive.Paths{})
				break
			}
		}
	} else if v.Truthy() {
		out.Say(at, schema.RoleFallback, kind, v.Text(), derive.Paths{Text: "/" + key})
	}
}
