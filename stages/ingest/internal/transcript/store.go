package transcript

import (
	"strings"

	"github.com/skillmend/skillmend/pipeline/lake"
	"github.com/skillmend/skillmend/stages/ingest/internal/format"
	"github.com/skillmend/skillmend/stages/ingest/internal/keyset"
	"github.com/skillmend/skillmend/stages/ingest/internal/table"
)

// ExcerptLength is enough to find a rejected line by, and ends before a real line's message begins.
const ExcerptLength = 60

// Table holds the keys of the lines that were read.
var Table = format.KeyedBy[ID](lake.TranscriptEventsTable)

var transcriptEvents = table.New[lake.TranscriptEvent](lake.TranscriptEventsTable)

// ID names a line. AgentID is set in a subagent only.
type ID struct {
	SessionID string `parquet:"session_id,optional"`
	AgentID   string `parquet:"agent_id,optional"`
	UUID      string `parquet:"uuid"`
}

// Key is that of the line's record.
func (l ID) Key() keyset.Key {
	return keyset.Of("transcript\x00"+l.SessionID+"\x00"+l.AgentID, l.UUID)
}

func (l ID) thread() thread { return thread{l.SessionID, l.AgentID} }

func (l ID) clone() ID {
	return ID{strings.Clone(l.SessionID), strings.Clone(l.AgentID), strings.Clone(l.UUID)}
}

// lineSet tells a line's first place from its repeats.
type lineSet map[keyset.Key]struct{}

func (s lineSet) add(l ID) (isNew bool) {
	before := len(s)
	s[l.Key()] = struct{}{}
	return len(s) > before
}

func (s lineSet) remove(l ID) (found bool) {
	before := len(s)
	delete(s, l.Key())
	return len(s) < before
}

// Store adds a line's rows to a batch.
func Store(b *format.Batch, l *Line) {
	b.Begin(l.Key())
	for i := range l.Events {
		e := &l.Events[i]
		e.SessionID, e.AgentID, e.UUID, e.ParentUUID = l.SessionID, l.AgentID, l.UUID, l.Parent
		e.Seq, e.Line, e.EventAt = int32(i), l.Number, l.At
		if !e.isCueOnly() {
			b.Add(transcriptEvents.Row(l.At, &e.TranscriptEvent))
		}
		b.Defer(l.At, func(state string) string { return keepEvidence(e, state) })
	}
	addCues(b, l)
}
