package claudecode

import (
	"strings"

	"github.com/skillmend/skillmend/internal/schema"
	"github.com/skillmend/skillmend/pipeline/lake"
	"github.com/skillmend/skillmend/stages/ingest/internal/format"
	"github.com/skillmend/skillmend/stages/ingest/internal/jsonview"
	"github.com/skillmend/skillmend/stages/ingest/internal/transcript"
)

// eventsOf returns what a line says about runs. Their reasons are still whole: transcript.Store shortens or drops them.
// An event's place in its line is part of a run's id, so those that are stored as cues alone come last.
func eventsOf(line jsonview.Value) ([]transcript.Event, error) {
	if queued := queuedPromptOf(line); queued != "" {
		return []transcript.Event{transcript.SaidEvent(schema.CueQueued, queued)}, nil
	}
	speaker, message := line.Get("type").Text(), line.Get("message")
	if speaker != "user" && speaker != "assistant" {
		return nil, nil
	}
	if message.Kind() != jsonview.Object && message.Kind() != jsonview.Null {
		return nil, format.WrongType("message", message, jsonview.Object)
	}
	content := message.Get("content")
	switch {
	case line.Get("isApiErrorMessage").Truthy():
		return []transcript.Event{transcript.NewEvent(lake.TranscriptAPIError, "")}, nil
	case speaker == "assistant":
		return assistantEvents(message), nil
	case line.Get("isCompactSummary").Truthy():
		return nil, nil
	case line.Get("isMeta").Truthy():
		return bodyOf(line, messageText(content)), nil
	}
	return userEvents(line, content), nil
}

// queuedPromptOf returns what the person typed while the model was working, if the line is an attachment with that.
func queuedPromptOf(line jsonview.Value) string {
	queued := line.Get("attachment")
	if queued.Get("type").Text() != "queued_command" {
		return ""
	}
	text, mode, origin := messageText(queued.Get("prompt")), queued.Get("commandMode").Text(), queued.Get("origin").Get("kind").Text()
	if mode != "" && mode != "prompt" || origin != "" && origin != "human" || queued.Get("isMeta").Truthy() || isClientNote(text) {
		return ""
	}
	return text
}

// endings are the stop reasons of a reply. Many versions of the client leave it empty.
var endings = map[string]transcript.Ending{"tool_use": transcript.GoesOn, "end_turn": transcript.EndsTurn}

// assistantEvents returns the tool calls in the agent's message or, without any, its reply.
func assistantEvents(message jsonview.Value) (found []transcript.Event) {
	for _, block := range message.Get("content").All() {
		if block.Get("type").Text() != "tool_use" {
			continue
		}
		tool, input := block.Get("name").Text(), block.Get("input")
		call := transcript.NewEvent(lake.TranscriptCall, toolIntents[tool])
		call.Name = tool
		// The first versions with skills call the field "command".
		if skill := skillName(input.First("skill", "command")); tool == "Skill" && skill != "" {
			call = transcript.NewEvent(lake.TranscriptSkill, "")
			call.Name, call.ArgumentWords = skill, countWords(input.Get("args").Text())
		}
		call.ToolUseID = block.Get("id").Text()
		found = append(found, call)
	}
	if len(found) > 0 || message.Get("model").Text() == syntheticModel {
		return found
	}
	if text := messageText(message.Get("content")); text != "" {
		return []transcript.Event{transcript.ReplyEvent(text, endings[message.Get("stop_reason").Text()])}
	}
	return nil
}

func skillName(v jsonview.Value) string {
	return strings.TrimPrefix(strings.TrimSpace(v.Text()), "/")
}

func bodyOf(line jsonview.Value, text string) []transcript.Event {
	if text == "" || isClientNote(text) {
		return nil
	}
	body, call := transcript.NewEvent(lake.TranscriptMeta, ""), line.Get("sourceToolUseID").Text()
	text = withoutReloadNote(text)
	rest, named := strings.CutPrefix(text, baseDirectory)
	if named || call != "" {
		body = transcript.NewEvent(lake.TranscriptBody, "")
	}
	if text == "" {
		body.Cue.Intent = schema.IntentReload
	}
	if named {
		var folder string
		folder, text, _ = strings.Cut(rest, "\n")
		body.Name = pluginOf(folder)
	}
	body.ToolUseID, body.TextPrint = call, lake.TextPrint(lake.PrintWords(text))
	return []transcript.Event{body}
}

// userEvents reads a line of type "user". Most of those are written by the client, not by the person.
func userEvents(line, content jsonview.Value) []transcript.Event {
	found, answers := resultsOf(line, content)
	text, origin := messageText(content), line.Get("origin").Get("kind").Text()
	if name, arguments, typed := commandOf(text); typed {
		command := transcript.NewEvent(lake.TranscriptCommand, "")
		command.Name, command.ArgumentWords = name, countWords(arguments)
		return append(found, command)
	}
	switch {
	case strings.HasPrefix(text, interrupted):
		return append(found, transcript.NewEvent(lake.TranscriptInterruption, ""))
	case isClientNote(text), origin != "" && origin != "human", text == "" && (answers || !hasAttachment(content)):
		return found
	case answers:
		// Versions without attachments put a queued message beside a result.
		return append(found, transcript.SaidEvent(schema.CueQueued, text))
	case line.Get("isSidechain").Truthy() && strings.HasPrefix(text, baseDirectory):
		return bodyOf(line, text)
	}
	prompt := transcript.PromptEvent(text)
	// A forked skill may leave no more in the session's own file than its name as it was typed.
	prompt.MayStartRun = typedName.MatchString(text)
	return append(found, prompt)
}

// resultsOf returns the failed results in a line, and whether it has any result.
func resultsOf(line, content jsonview.Value) (found []transcript.Event, answers bool) {
	for _, block := range content.All() {
		if block.Get("type").Text() != "tool_result" {
			continue
		}
		if answers = true; !block.Get("is_error").Truthy() {
			continue
		}
		text := messageText(block.Get("content"))
		result := transcript.NewEvent(lake.TranscriptError, "")
		switch {
		case strings.HasPrefix(text, interrupted):
			result = transcript.NewEvent(lake.TranscriptInterruption, "")
		case isRejection(text) || line.Get("toolDenialKind").Text() == "user-rejected":
			result = transcript.SaidEvent(lake.TranscriptRejection, feedbackOf(text))
		case cancellation.MatchString(text):
			result.Reason, result.Cue.Kind = text, schema.CueCancelled
		default:
			result.Reason = text
		}
		result.ToolUseID = block.Get("tool_use_id").Text()
		found = append(found, result)
	}
	return found, answers
}

// messageText joins the text of a message, without what the client and the editor add to it.
func messageText(content jsonview.Value) string {
	if content.Kind() == jsonview.String {
		return withoutAdditions(content.Text())
	}
	var parts []string
	for _, block := range content.All() {
		if text := withoutAdditions(block.Get("text").Text()); text != "" {
			parts = append(parts, text)
		}
	}
	return strings.Join(parts, "\n")
}

func hasAttachment(content jsonview.Value) bool {
	for _, block := range content.All() {
		if kind := block.Get("type").Text(); kind == "image" || kind == "document" {
			return true
		}
	}
	return false
}
