// Package transcript has what the transcripts of all coding agents share: their rows, the rules that tell what a person meant,
// and which words are kept. A client's package turns its records into a Line each, and SQL puts the lines together as runs.
package transcript

import (
	"github.com/skillmend/skillmend/internal/schema"
	"github.com/skillmend/skillmend/pipeline/lake"
)

// Line is one moment of a session. It is stored once, so what a client adds to it later must be a line of its own.
type Line struct {
	ID
	// Parent is the UUID of the line that this one answers.
	Parent string
	// At is in Unix microseconds, and Number orders the lines of one time.
	At, Number int64
	Model      string
	WorkDir    WorkDir
	// Headless means that no person could stop the agent.
	Headless bool
	// Skill is the one to which the client attributes the line.
	Skill  string
	Events []Event
	// Content is called only where words are kept, and before the next record is read.
	Content func() Content
	// added is the content of a line that a Thread started.
	added Content
}

// Content is the words of a line.
type Content struct {
	// Request is a prompt, or a command as it was typed. Reply is what the model said.
	Request, Reply string
	Parts          []Part
}

// Part is a call or a result.
type Part struct {
	// Kind is schema.MessageCall or schema.MessageResult, and Seq the part's place in its line, from 1.
	Kind   string
	Seq    int32
	CallID string
	// Text returns the arguments or the result.
	Text   func() string
	Failed bool
	// Task is the prompt that a call gives to a subagent, and AgentID the subagent that a result names.
	Task, AgentID string
}

// Event is a row of transcript_events with its cue. Its Reason is whole until Store shortens or drops it.
type Event struct {
	lake.TranscriptEvent
	Cue schema.TranscriptCue
	// MayStartRun marks a prompt whose run, if it has one, shows only in another file.
	MayStartRun bool
}

func (e *Event) isCueOnly() bool {
	return e.Kind == schema.CueReply || e.Kind == schema.CueQueued || e.Kind == schema.CueEdit
}

// NewEvent returns an event without words.
func NewEvent(kind, intent string) Event {
	return Event{TranscriptEvent: lake.TranscriptEvent{Kind: kind}, Cue: schema.TranscriptCue{Kind: kind, Intent: intent}}
}

// SaidEvent is an event with a person's words, which may be none.
func SaidEvent(kind, words string) Event {
	e := NewEvent(kind, "")
	if e.Reason = words; words != "" {
		e.Cue.Intent = classifyPersonMessage(words)
	}
	return e
}

// PromptEvent is the person's turn or, in a subagent, its task.
func PromptEvent(text string) Event {
	e := SaidEvent(lake.TranscriptPrompt, text)
	e.Cue.Digest = digestOf(text)
	return e
}

// Ending is what a client says about the place of a reply in the agent's turn.
type Ending int

// The endings. Where the client says nothing, the reply's words decide.
const (
	Unsaid Ending = iota
	GoesOn
	EndsTurn
)

// ReplyEvent is text that the agent wrote to the person.
func ReplyEvent(text string, end Ending) Event {
	return NewEvent(schema.CueReply, classifyReply(text, end))
}
