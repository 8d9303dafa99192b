package transcript

import (
	"cmp"
	"slices"
	"strings"

	"github.com/zeebo/xxh3"

	"github.com/skillmend/skillmend/internal/schema"
	"github.com/skillmend/skillmend/pipeline/lake"
	"github.com/skillmend/skillmend/stages/ingest/internal/format"
)

// thread is a session's own lines, where agent is empty, or those of one subagent.
type thread struct {
	session, agent string
}

// moment orders the lines of a thread.
type moment struct {
	at, line int64
}

func (m moment) compare(other moment) int {
	return cmp.Or(cmp.Compare(m.at, other.at), cmp.Compare(m.line, other.line))
}

// callKey names a tool call.
type callKey struct {
	thread
	toolUseID string
}

// mark is an event that decides where a run begins or ends.
type mark struct {
	ID
	moment
	seq       int
	kind      string
	intent    string
	toolUseID string
	// name is that of a skill or a command, without its plugin.
	name string
	// task is a hash of a prompt, or of the prompt that a call gives to a subagent.
	task uint64
}

// placedLine is what decides whether a line has texts inside a run.
type placedLine struct {
	ID
	moment
	// record is the number of the file's line on which its record begins.
	record int64
	// callIDs are those of its calls and results.
	callIDs []string
}

// sessionSkill names a skill within a session.
type sessionSkill struct {
	session, name string
}

// Timeline collects the shape of some sessions, without their words. Give it all the files of a session.
type Timeline struct {
	marks []mark
	lines []placedLine
	seen  lineSet
	// expanded holds the commands, and loaded the calls of skills, for which the client gave the model a text.
	expanded map[ID]bool
	loaded   map[callKey]bool
	// answeredAt is the time of each call's result, and startedBy the call whose result names a subagent.
	answeredAt map[callKey]int64
	startedBy  map[thread]callKey
	// attributed is the skill that the client names on a subagent's lines.
	attributed map[thread]string
	// edited holds the skills whose files a session changed.
	edited map[sessionSkill]bool
}

// NewTimeline returns an empty timeline.
func NewTimeline() *Timeline {
	return &Timeline{
		seen: lineSet{}, expanded: map[ID]bool{}, loaded: map[callKey]bool{},
		answeredAt: map[callKey]int64{}, startedBy: map[thread]callKey{}, attributed: map[thread]string{}, edited: map[sessionSkill]bool{},
	}
}

// Add adds a line. It is not safe for concurrent use.
func (t *Timeline) Add(b *format.Batch, l *Line) {
	if !t.seen.add(l.ID) {
		return
	}
	// The strings of a line would keep its whole chunk in memory.
	id, tasks := l.clone(), map[string]uint64{}
	callOf := func(toolUseID string) callKey { return callKey{id.thread(), strings.Clone(toolUseID)} }
	placed := placedLine{ID: id, moment: moment{l.At, l.Number}, record: b.Line()}
	for _, part := range l.Content().Parts {
		placed.callIDs = append(placed.callIDs, strings.Clone(part.CallID))
		if part.Task != "" {
			tasks[part.CallID] = xxh3.HashString(part.Task)
		}
		if part.Kind == schema.MessageResult && part.CallID != "" {
			t.answeredAt[callOf(part.CallID)] = l.At
			if part.AgentID != "" {
				started := thread{id.SessionID, strings.Clone(part.AgentID)}
				t.startedBy[started] = cmp.Or(t.startedBy[started], callOf(part.CallID))
			}
		}
	}
	t.lines = append(t.lines, placed)
	if l.Skill != "" && id.AgentID != "" && t.attributed[id.thread()] == "" {
		t.attributed[id.thread()] = shortName(l.Skill)
	}
	for seq, event := range l.Events {
		m := mark{id, moment{l.At, l.Number}, seq, event.Kind, event.Cue.Intent, strings.Clone(event.ToolUseID), shortName(event.Name), tasks[event.ToolUseID]}
		switch event.Kind {
		case schema.CueEdit:
			t.edited[sessionSkill{id.SessionID, shortName(l.Skill)}] = true
			continue
		case lake.TranscriptPrompt:
			m.task = xxh3.HashString(event.Reason)
		case lake.TranscriptBody, lake.TranscriptMeta:
			t.expanded[ID{id.SessionID, id.AgentID, strings.Clone(l.Parent)}] = true
			t.loaded[callOf(event.ToolUseID)] = true
		}
		if m.intent == schema.IntentRead {
			m.name = shortName(l.Skill)
		}
		t.marks = append(t.marks, m)
	}
}

func shortName(skill string) string {
	return strings.Clone(skill[strings.LastIndexByte(skill, ':')+1:])
}

// Runs places the timeline's lines in runs, by the rules of the view transcript_steps. It is stricter about subagents,
// since the client starts some of its own accord, and they speak of the whole session.
func (t *Timeline) Runs() *Runs {
	slices.SortStableFunc(t.marks, func(a, b mark) int { return a.compare(b.moment) })
	p := runAssigner{
		Timeline: t, lastAsk: map[thread]ID{}, delegated: map[taskKey][]*run{},
		skills: map[callKey]*run{}, lastSkill: map[string]callKey{}, follows: map[thread]string{}, started: map[string]map[string]bool{},
		runs: &Runs{changes: map[thread][]change{}, calls: map[callKey]*run{}, asks: map[ID][]*run{}, answers: map[ID]bool{}},
	}
	for _, m := range t.marks {
		if m.intent != schema.IntentRead || !t.edited[sessionSkill{m.SessionID, m.name}] {
			p.place(m)
		}
	}
	p.runs.findLines(t.lines)
	return p.runs
}

// Sessions says for each session in a file whether a run may start in that file.
type Sessions map[string]bool

// Add adds a line's session. It is not safe for concurrent use.
func (s Sessions) Add(_ *format.Batch, l *Line) {
	if starts, known := s[l.SessionID]; !starts && len(l.Events) > 0 {
		if starts = slices.ContainsFunc(l.Events, mayStartRun) || l.Skill != ""; starts || !known {
			s[strings.Clone(l.SessionID)] = starts
		}
	}
}

func mayStartRun(e Event) bool {
	return e.Kind == lake.TranscriptSkill || e.Kind == lake.TranscriptCommand
}
