// Package opencode reads the sessions that "opencode export" writes.
package opencode

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/skillmend/skillmend/stages/ingest/internal/format"
	"github.com/skillmend/skillmend/stages/ingest/internal/jsonview"
	"github.com/skillmend/skillmend/stages/ingest/internal/transcript"
)

// Client is OpenCode.
var Client = transcript.Client{
	Name: "OpenCode", Recognize: recognize, NewReader: func(string) transcript.Reader { return read }, Unordered: true,
	Sessions: sessions, SkillFolders: []string{".opencode/skills", ".opencode/skill"},
}

func recognize(v jsonview.Value) format.Match {
	info := v.Get("info")
	if strings.HasPrefix(info.Get("id").Text(), "ses_") || info.Get("id").Truthy() && v.Get("messages").Kind() == jsonview.Array {
		return format.Sure
	}
	return format.No
}

// sessions finds the exports that the documented command writes. OpenCode itself keeps its sessions in a database.
func sessions(search transcript.Search) (found transcript.Found) {
	data := filepath.Join(search.Dir("XDG_DATA_HOME", ".local/share"), "opencode")
	exports := filepath.Join(data, "exports")
	if search.HasOwn(exports, "*.json") {
		found.Paths = []string{exports}
	} else if _, err := os.Stat(data); err == nil {
		found.Advice = "OpenCode's sessions are read once they are exported to " + exports + "; docs/load-transcripts.md has the command"
	}
	return found
}

// export is the reading of one session.
type export struct {
	transcript.Thread
	lines []*transcript.Line
	// busyUntil is when the agent finished its last message.
	busyUntil int64
}

func read(b *format.Batch, v jsonview.Value) ([]*transcript.Line, error) {
	info, messages := v.Get("info"), v.Get("messages")
	if messages.Kind() != jsonview.Array {
		return nil, format.WrongType("messages", messages, jsonview.Array)
	}
	e := export{Thread: transcript.Thread{SessionID: info.Get("id").Text(), WorkDir: transcript.WorkDir(info.Get("directory").Text())}}
	if parent := info.Get("parentID").Text(); parent != "" {
		e.SessionID, e.AgentID = parent, e.SessionID
	} else {
		e.Headless = deniesQuestions(info)
	}
	for _, message := range messages.All() {
		if err := e.message(message); err != nil {
			b.Reject(message.Raw(), err)
		}
	}
	if len(e.lines) == 0 {
		e.line("start", 0)
	}
	return e.lines, nil
}

// deniesQuestions tells a session of "opencode run" or of the GitHub action, in which nobody could answer one.
func deniesQuestions(session jsonview.Value) bool {
	for _, rule := range session.Get("permission").All() {
		if rule.Get("permission").Text() == "question" && rule.Get("action").Text() == "deny" {
			return true
		}
	}
	return false
}

// line starts a line. A fork gives messages new ids and keeps their times, so key holds no id of a message or a part.
func (e *export) line(key string, at int64) *transcript.Line {
	e.lines = append(e.lines, e.Line(format.Hash(key), at, int64(len(e.lines)+1)))
	return e.lines[len(e.lines)-1]
}

func (e *export) message(message jsonview.Value) error {
	info, parts := message.Get("info"), message.Get("parts")
	if parts.Kind() != jsonview.Array {
		return format.WrongType("a message's parts", parts, jsonview.Array)
	}
	created, err := format.Time("a message's time.created", info.Get("time").Get("created"))
	if err != nil {
		return err
	}
	switch info.Get("role").Text() {
	case "user":
		e.Model = info.Get("model").Get("modelID").Text()
		e.userMessage(parts, created)
	case "assistant":
		e.Model = info.Get("modelID").Text()
		e.assistantMessage(info, parts, created)
	default:
		return format.BadField(`a message's info.role is neither "user" nor "assistant"`)
	}
	return nil
}

func (e *export) userMessage(parts jsonview.Value, created int64) {
	var said []string
	var hasFile bool
	for _, part := range parts.All() {
		kind := part.Get("type").Text()
		if hasFile = hasFile || kind == "file"; kind == "text" && !part.Get("synthetic").Truthy() && !part.Get("ignored").Truthy() {
			said = append(said, part.Get("text").Text())
		}
	}
	text := strings.Join(said, "\n")
	key := fmt.Sprint("user ", created, text)
	switch skill, request, typed := typedSkill(text); {
	case typed:
		e.line(key, created).AddPrompt(request)
		e.line("skill "+key, created).AddSkill(skill)
	case text != "" && created < e.busyUntil:
		e.line(key, created).AddQueued(text)
	case text != "" || hasFile:
		e.line(key, created).AddPrompt(text)
	}
}

// assistantMessage leaves out what is not finished, which a later export has.
func (e *export) assistantMessage(info, parts jsonview.Value, created int64) {
	at, index := created, 0
	e.busyUntil = timeOr(info.Get("time").Get("completed"), 0)
	fault := info.Get("error")
	for _, part := range parts.All() {
		index++
		key := fmt.Sprint(created, " ", index, " ")
		switch part.Get("type").Text() {
		case "text":
			at = timeOr(part.Get("time").Get("start"), at)
			streaming := part.Get("time").Truthy() && !part.Get("time").Get("end").Truthy() && e.busyUntil == 0
			// A summary is written for the model when the conversation is compacted.
			if text := part.Get("text").Text(); !streaming && !part.Get("synthetic").Truthy() && !info.Get("summary").Truthy() {
				e.line(key+text, at).AddReply(text, endings[info.Get("finish").Text()])
			}
		case "tool":
			at = timeOr(part.Get("state").Get("time").Get("start"), at)
			e.tool(key+part.Get("callID").Text(), part, at, fault.Truthy() && fault.Get("name").Text() != aborted)
		}
	}
	switch key := fmt.Sprint("error ", created); {
	case fault.Get("name").Text() == aborted:
		e.line(key, max(at, e.busyUntil)).AddStop()
	case fault.Truthy():
		e.line(key, max(at, e.busyUntil)).AddAPIError()
	}
}

// tool adds a call and its result. Some providers number the calls of each message from 0, so the call's id is made from key.
func (e *export) tool(key string, part jsonview.Value, at int64, requestFailed bool) {
	tool, state := part.Get("tool").Text(), part.Get("state")
	status, input := state.Get("status").Text(), state.Get("input")
	if status == "pending" {
		return
	}
	call := transcript.Call{ID: format.Hash(key), Tool: tool, Arguments: input.Compact(), Intent: toolIntents[tool], Task: input.Get("prompt").Text()}
	if tool == "skill" {
		call.Skill = input.Get("name").Text()
	}
	e.line(key, at).AddCall(call)
	result := resultOf(state)
	// The client also aborts the open calls when a request fails, which is no stop by the person.
	if status == "running" || requestFailed && result.Status == transcript.Stopped {
		return
	}
	result.CallID = call.ID
	l := e.line("result "+key, timeOr(state.Get("time").Get("end"), at)).AddResult(result)
	if call.Skill != "" && result.Status == transcript.Succeeded {
		l.AddSkillText(call.ID, transcript.Skill{Text: loadedText(state)})
	}
}

func timeOr(v jsonview.Value, otherwise int64) int64 {
	at, _ := format.Time("", v)
	return cmp.Or(at, otherwise)
}
