package claudecode

import (
	"strings"

	"github.com/skillmend/skillmend/internal/schema"
	"github.com/skillmend/skillmend/stages/ingest/internal/jsonview"
	"github.com/skillmend/skillmend/stages/ingest/internal/transcript"
)

// contentOf returns the words of a line.
func contentOf(line jsonview.Value) (c transcript.Content) {
	content := line.Get("message").Get("content")
	if isModelsReply(line) {
		c.Reply = messageText(content)
	} else {
		c.Request = requestOf(content)
	}
	var seq int32
	for _, block := range content.All() {
		seq++
		part := transcript.Part{Seq: seq, CallID: block.First("tool_use_id", "id").Text()}
		switch block.Get("type").Text() {
		case "tool_use":
			part.Kind, part.Text = schema.MessageCall, block.Get("input").Text
			if isDelegation(block.Get("name").Text()) {
				part.Task = withoutAdditions(block.Get("input").Get("prompt").Text())
			}
		case "tool_result":
			part.Kind, part.Text = schema.MessageResult, func() string { return messageText(block.Get("content")) }
			part.Failed, part.AgentID = block.Get("is_error").Truthy(), line.Get("toolUseResult").Get("agentId").Text()
		default:
			continue
		}
		c.Parts = append(c.Parts, part)
	}
	return c
}

// requestOf returns a prompt, or a command as it was typed.
func requestOf(content jsonview.Value) string {
	text := messageText(content)
	if name, arguments, typed := commandOf(text); typed {
		return strings.TrimSpace("/" + name + " " + strings.TrimSpace(arguments))
	}
	return text
}

func isModelsReply(line jsonview.Value) bool {
	return line.Get("type").Text() == "assistant" && !line.Get("isApiErrorMessage").Truthy() && line.Get("message").Get("model").Text() != syntheticModel
}
