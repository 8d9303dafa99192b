package lake

import (
	"regexp"
	"strings"

	"github.com/zeebo/xxh3"
)

// TranscriptEventsTable has one folder for each day.
const TranscriptEventsTable = "transcript_events"

// The kinds of TranscriptEvent.
const (
	// TranscriptPrompt is the person's turn or, in a subagent, the task that it is given.
	TranscriptPrompt = "prompt"
	// TranscriptCommand is a typed /name. It starts a run only if a body or a meta line is its child.
	TranscriptCommand = "command"
	// TranscriptSkill is a call of the Skill tool, which starts a run.
	TranscriptSkill = "skill"
	// TranscriptBody is the text of a skill, as the client gave it to the model.
	TranscriptBody = "body"
	// TranscriptMeta is other text that the client gave to the model. As the child of a command, it is that command's text.
	TranscriptMeta = "meta"
	// TranscriptCall is a call of any other tool.
	TranscriptCall = "call"
	// TranscriptError is a call's failed result.
	TranscriptError = "error"
	// TranscriptRejection is a call that the person refused.
	TranscriptRejection = "rejection"
	// TranscriptInterruption is the person stopping the agent.
	TranscriptInterruption = "interruption"
	// TranscriptAPIError is a request to the model that failed.
	TranscriptAPIError = "api_error"
)

// TranscriptEvent is a row of transcript_events, in the day of EventAt: what one line says about the runs of skills.
// Its key is SessionID, AgentID, UUID and Seq. A resumed session repeats the lines of the first under its own id.
type TranscriptEvent struct {
	SessionID string `parquet:"session_id,optional,dict"`
	// AgentID is set in a subagent only.
	AgentID    string `parquet:"agent_id,optional,dict"`
	UUID       string `parquet:"uuid"`
	ParentUUID string `parquet:"parent_uuid,optional"`
	// Seq is the order among the events of one line.
	Seq int32 `parquet:"seq"`
	// Line is the line's number in its file. It breaks ties in time.
	Line    int64  `parquet:"line,delta"`
	EventAt int64  `parquet:"event_at,optional,timestamp(microsecond),delta"`
	Kind    string `parquet:"kind,dict"`
	// Name is that of a skill, a command or a tool. On a body, it is the plugin whose folder holds the skill.
	Name      string `parquet:"name,optional,dict"`
	ToolUseID string `parquet:"tool_use_id,optional"`
	// Reason is the gist of an error, or what the person said on stopping a run. It is redacted and short.
	Reason string `parquet:"reason,optional"`
	// ArgumentWords counts the words that a skill or a command was given.
	ArgumentWords int32 `parquet:"argument_words,optional"`
	// TextPrint is the TextPrint of a body or of a command's text.
	TextPrint string `parquet:"text_print,optional,dict"`
}

// PrintWidth is how many bytes of a TextPrint stand for one word.
const PrintWidth = 2

var htmlComment = regexp.MustCompile(`(?s)<!--.*?-->`)

// PrintWords returns the words of a text that count in its fingerprint. Comments do not, since a client may leave them out.
func PrintWords(text string) []string {
	return strings.Fields(htmlComment.ReplaceAllString(text, " "))
}

// TextPrint is a fingerprint of words, from which they cannot be read: ten bits of a hash of each.
// A skill's file can be compared with it
// around the places where arguments were filled in, which one hash of the whole text would not allow.
// A word's two characters come from different sets, so a search for a part of a print matches whole words only.
func TextPrint(words []string) string {
	const first, second = "ABCDEFGHIJKLMNOPQRSTUVWXYZ012345", "abcdefghijklmnopqrstuvwxyz6789+-"
	text := make([]byte, 0, PrintWidth*len(words))
	for _, word := range words {
		sum := xxh3.HashString(word)
		text = append(text, first[sum%32], second[sum/32%32])
	}
	return string(text)
}
