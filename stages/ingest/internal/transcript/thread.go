package transcript

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/skillmend/skillmend/internal/schema"
	"github.com/skillmend/skillmend/pipeline/lake"
)

// Thread is what a reader knows so far of a session or a subagent, for the clients whose records do not repeat it.
type Thread struct {
	SessionID, AgentID, Model string
	WorkDir                   WorkDir
	Headless                  bool
}

// Line starts a line, to which the methods in this file add. A run takes its id from the uuid of the line that starts it,
// so that must be the same in each copy of a session and differ between sessions.
func (t Thread) Line(uuid string, at, number int64) *Line {
	l := &Line{ID: ID{t.SessionID, t.AgentID, uuid}, At: at, Number: number, Model: t.Model, WorkDir: t.WorkDir, Headless: t.Headless}
	l.Content = func() Content { return l.added }
	return l
}

// Add adds an event.
func (l *Line) Add(e Event) *Line {
	l.Events = append(l.Events, e)
	return l
}

// AddPrompt adds the person's turn or, in a subagent, its task.
func (l *Line) AddPrompt(text string) *Line {
	l.added.Request = strings.TrimSpace(text)
	return l.Add(PromptEvent(l.added.Request))
}

// AddQueued adds what the person typed while the agent worked.
func (l *Line) AddQueued(text string) *Line {
	return l.Add(SaidEvent(schema.CueQueued, strings.TrimSpace(text)))
}

// AddReply adds what the agent wrote to the person, if anything.
func (l *Line) AddReply(text string, end Ending) *Line {
	if l.added.Reply = strings.TrimSpace(text); l.added.Reply == "" {
		return l
	}
	return l.Add(ReplyEvent(l.added.Reply, end))
}

// AddStop adds that the person stopped the agent.
func (l *Line) AddStop() *Line { return l.Add(NewEvent(lake.TranscriptInterruption, "")) }

// AddAPIError adds that a request to the model failed.
func (l *Line) AddAPIError() *Line { return l.Add(NewEvent(lake.TranscriptAPIError, "")) }

// Call is a call of a tool.
type Call struct {
	ID, Tool, Arguments string
	// Intent is empty, or schema.IntentQuestion, IntentSetup or IntentDelegation. Task is the prompt that a delegation gives.
	Intent, Task string
	// Skill, if set, is the skill that the call loads. The call then starts a run.
	Skill string
}

// AddCall adds a call.
func (l *Line) AddCall(c Call) *Line {
	e := NewEvent(lake.TranscriptCall, c.Intent)
	if e.Name = c.Tool; c.Skill != "" {
		e = NewEvent(lake.TranscriptSkill, "")
		e.Name = c.Skill
	}
	e.ToolUseID = c.ID
	part := Part{Kind: schema.MessageCall, CallID: c.ID}
	if c.Intent == schema.IntentDelegation {
		part.Task = strings.TrimSpace(c.Task)
	}
	return l.addPart(part, c.Arguments).Add(e)
}

// Status is how a call ended.
type Status int

// The statuses. The person refuses a call before it runs, and stops it while it does.
const (
	Succeeded Status = iota
	Failed
	Refused
	Stopped
)

// Result is that of a call.
type Result struct {
	CallID, Text string
	Status       Status
	// Feedback is what the person said on refusing the call, and AgentID the subagent that it started.
	Feedback, AgentID string
}

// Exited makes the result that of a command, which failed unless its code is 0.
// A failure is worded alike for all clients, so that the same error is one kind of tool error.
func (r *Result) Exited(code, output string) {
	r.Text = output
	if number, _ := strconv.ParseFloat(code, 64); number != 0 {
		r.Status, r.Text = Failed, fmt.Sprintf("Exit code %.0f\n%s", number, output)
	}
}

// AddResult adds a result.
func (l *Line) AddResult(r Result) *Line {
	r.Text = strings.TrimSpace(r.Text)
	l.addPart(Part{Kind: schema.MessageResult, CallID: r.CallID, Failed: r.Status == Failed, AgentID: r.AgentID}, r.Text)
	var e Event
	switch r.Status {
	case Succeeded:
		return l
	case Failed:
		e = NewEvent(lake.TranscriptError, "")
		e.Reason = r.Text
	case Refused:
		e = SaidEvent(lake.TranscriptRejection, strings.TrimSpace(r.Feedback))
	case Stopped:
		e = NewEvent(lake.TranscriptInterruption, "")
	}
	e.ToolUseID = r.CallID
	return l.Add(e)
}

func (l *Line) addPart(p Part, text string) *Line {
	p.Seq, p.Text = int32(len(l.added.Parts)+1), func() string { return text }
	l.added.Parts = append(l.added.Parts, p)
	return l
}

// Skill is one that a client gave to the model.
type Skill struct {
	Name, Plugin string
	// Text is its instructions. It is empty unless the transcript shows all of them.
	Text string
}

// AddSkillText adds the text that a call of a skill loaded.
func (l *Line) AddSkillText(callID string, s Skill) *Line {
	e := NewEvent(lake.TranscriptBody, "")
	e.Name, e.ToolUseID, e.TextPrint = s.Plugin, callID, lake.TextPrint(lake.PrintWords(s.Text))
	return l.Add(e)
}

// AddSkill starts a run of a skill that no call loaded, such as one that the person named.
func (l *Line) AddSkill(s Skill) *Line {
	e := NewEvent(lake.TranscriptSkill, "")
	e.Name = s.Name
	return l.Add(e).AddSkillText("", s)
}

// AddSkillRead starts a run of a skill whose file the agent read, unless the session also edits that file. It takes a whole line.
func (l *Line) AddSkillRead(s Skill) *Line {
	l.AddSkill(s).Skill = s.Name
	for i := range l.Events {
		l.Events[i].Cue.Intent = schema.IntentRead
	}
	return l
}

// AddSkillEdit adds that the agent changed a skill's file. It takes a whole line.
func (l *Line) AddSkillEdit(name string) *Line {
	l.Skill = name
	return l.Add(NewEvent(schema.CueEdit, ""))
}

var frontmatter = regexp.MustCompile(`(?s)^\x{FEFF}?\s*---[ \t\r]*\n(?:.*?\n)??---[ \t\r]*(?:\n|$)`)

// Instructions returns the text of a skill's file without its frontmatter, and whether it had one.
func Instructions(file string) (_ string, hadFrontmatter bool) {
	size := len(frontmatter.FindString(file))
	return file[size:], size > 0
}
