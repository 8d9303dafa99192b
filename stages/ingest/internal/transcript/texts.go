package transcript

import (
	"fmt"
	"slices"
	"strings"

	"github.com/skillmend/skillmend/internal/schema"
	"github.com/skillmend/skillmend/pipeline/redact"
	"github.com/skillmend/skillmend/stages/ingest/internal/format"
	"github.com/skillmend/skillmend/stages/ingest/internal/keyset"
	"github.com/skillmend/skillmend/stages/ingest/internal/table"
)

// The most characters that are kept of a message, and of a tool's arguments or result.
const (
	messageLength = 8000
	toolLength    = 4000
)

// TextsTable holds the keys of the texts that were kept.
var TextsTable = format.KeyedBy[textIdentity](schema.TranscriptTextsTable)

var transcriptTexts = table.New[schema.TranscriptText](schema.TranscriptTextsTable)

type textIdentity struct {
	SessionID  string `parquet:"session_id,optional"`
	AgentID    string `parquet:"agent_id,optional"`
	UUID       string `parquet:"uuid"`
	Seq        int32  `parquet:"seq"`
	RunEventID string `parquet:"run_event_id"`
}

func (t textIdentity) Key() keyset.Key {
	return keyset.Of("text\x00"+t.SessionID+"\x00"+t.AgentID, fmt.Sprint(t.UUID, "\x00", t.Seq, "\x00", t.RunEventID))
}

// run is known by the event that starts it.
type run struct {
	start   ID
	eventID string
	at      int64
	dropped bool
}

func newRun(start mark) *run {
	return &run{start: start.ID, eventID: fmt.Sprint(start.UUID, ":", start.seq), at: start.at}
}

// change says which run a thread is in after a moment. nil is none.
type change struct {
	moment
	run *run
}

// Runs tells which run each part of some sessions belongs to.
type Runs struct {
	changes map[thread][]change
	// calls gives a result the run of its call, even when it arrives during the next run.
	calls map[callKey]*run
	// asks are the prompts and commands that led to runs.
	asks map[ID][]*run
	// answers are the prompts that let a run go on.
	answers map[ID]bool
	// pending holds the lines that may have texts inside a run, until AddTexts is given them. records has the numbers of their records.
	pending lineSet
	records map[int64]bool
}

func (r *Runs) change(m mark, to *run) {
	r.changes[m.thread()] = append(r.changes[m.thread()], change{m.moment, to})
}

// open returns the run after a thread's last change so far.
func (r *Runs) open(in thread) *run {
	if changes := r.changes[in]; len(changes) > 0 {
		return changes[len(changes)-1].run
	}
	return nil
}

// before returns the run that was open when a line began.
func (r *Runs) before(in thread, line moment) *run {
	changes := r.changes[in]
	if i, _ := slices.BinarySearchFunc(changes, line, func(c change, m moment) int { return c.compare(m) }); i > 0 {
		return changes[i-1].run
	}
	return nil
}

// findLines notes the lines of which AddTexts may keep something.
func (r *Runs) findLines(lines []placedLine) {
	r.pending, r.records = lineSet{}, map[int64]bool{}
	for _, l := range lines {
		calledInRun := func(callID string) bool { return r.calls[callKey{l.thread(), callID}] != nil }
		if r.before(l.thread(), l.moment) != nil || len(r.asks[l.ID]) > 0 || slices.ContainsFunc(l.callIDs, calledInRun) {
			r.pending.add(l.ID)
			r.records[l.record] = true
		}
	}
}

// Needs tells whether AddTexts may keep something of a record that begins on this line of one of the timeline's files.
// The files share one set of line numbers, so a record may be decoded needlessly, but none is missed.
func (r *Runs) Needs(line int64) bool { return r.records[line] }

// KeepStored leaves out the runs whose first line the lake does not hold, as after their day was dropped. It returns whether any is left.
func (r *Runs) KeepStored(has func(keyset.Key) (bool, error)) (left bool, err error) {
	for _, changes := range r.changes {
		for _, c := range changes {
			if c.run == nil {
				continue
			}
			stored, err := has(c.run.start.Key())
			if err != nil {
				return false, err
			}
			c.run.dropped, left = !stored, left || stored
		}
	}
	return left, nil
}

// AddTexts makes a record of each text inside a run. Give it the timeline's lines in the same order. It is not safe for concurrent use.
func (r *Runs) AddTexts(b *format.Batch, l *Line) {
	if !r.pending.remove(l.ID) {
		return
	}
	// keep reads a text only once it is known to be inside a run.
	keep := func(in *run, row schema.TranscriptText, text func() string) {
		if in == nil || in.dropped {
			return
		}
		if row.Text = strings.Clone(text()); row.Text == "" {
			return
		}
		row.SessionID, row.AgentID, row.UUID, row.Line, row.TextAt = l.SessionID, l.AgentID, l.UUID, l.Number, l.At
		row.RunAgentID, row.RunEventID = in.start.AgentID, in.eventID
		b.Begin(textIdentity{row.SessionID, row.AgentID, row.UUID, row.Seq, row.RunEventID}.Key())
		b.Add(transcriptTexts.Row(max(l.At, in.at), &row))
	}
	content := l.Content()
	for _, in := range r.asks[l.ID] {
		keep(in, schema.TranscriptText{Kind: schema.TextRequest}, func() string { return redact.Cut(content.Request, messageLength) })
	}
	open := r.before(l.thread(), moment{l.At, l.Number})
	for _, e := range l.Events {
		if l.AgentID == "" && (e.Kind == schema.CueQueued || r.answers[l.ID]) {
			keep(open, schema.TranscriptText{Kind: schema.MessageUser}, func() string { return redact.Cut(e.Reason, messageLength) })
		}
	}
	keep(open, schema.TranscriptText{Kind: schema.MessageAssistant}, func() string { return redact.Cut(content.Reply, messageLength) })
	for _, part := range content.Parts {
		keep(r.calls[callKey{l.thread(), part.CallID}], schema.TranscriptText{Kind: part.Kind, Seq: part.Seq, ToolUseID: part.CallID}, part.kept)
	}
}

// kept ends a long error with its gist, since the line that says what failed is often the last.
func (p Part) kept() string {
	text := p.Text()
	cut := redact.Cut(text, toolLength)
	if p.Failed && strings.HasSuffix(cut, "…") {
		return redact.Cut(text, toolLength-3*(errorLineLength+1)) + "\n" + errorGist(text)
	}
	return cut
}
