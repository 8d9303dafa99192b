package format

import (
	"errors"
	"strings"

	"github.com/skillmend/skillmend/pipeline/inert"
	"github.com/skillmend/skillmend/pipeline/lake"
	"github.com/skillmend/skillmend/stages/ingest/internal/jsonview"
	"github.com/skillmend/skillmend/stages/ingest/internal/keyset"
	"github.com/skillmend/skillmend/stages/ingest/internal/table"
)

// Batch is what one chunk holds. Formats fill it, and know nothing of duplicates, files or commits.
type Batch struct {
	Records []Record
	Entries []Entry
	Rejects []lake.Reject
	// Waiting means that the chunk ends in half a record, which is neither loaded nor rejected.
	Waiting bool

	formats   []Format
	line      int64
	rows      []table.Row
	unsettled unsettled
	*scratch
}

// scratch is the memory that one batch passes on to the next.
type scratch struct {
	// parser holds the record, nested the attributes that a record has as text, and data an event's data.
	parser, nested, data jsonview.Parser
	events               []Event
	keys                 []byte
	keyLists             map[string]string
}

// Record is a span or a transcript line: what is counted, and what is dropped whole when its key is known.
type Record struct {
	Key  keyset.Key
	Rows []table.Row
}

// Begin starts a record.
func (b *Batch) Begin(key keyset.Key) {
	b.Records = append(b.Records, Record{Key: key})
}

// Add gives a row to the record that was begun last.
func (b *Batch) Add(row table.Row) {
	record := &b.Records[len(b.Records)-1]
	b.rows = append(b.rows, row)
	record.Rows = b.rows[len(b.rows)-len(record.Rows)-1:]
}

// Reject refuses text, which is the current record or a part of it that counts on its own.
func (b *Batch) Reject(text string, why error) {
	fault := &Fault{CauseInvalidJSON, why.Error()}
	switch {
	case errors.As(why, &fault):
	case errors.Is(why, jsonview.ErrCut):
		fault.Cause = CauseCut
	case errors.Is(why, jsonview.ErrTooDeep):
		fault.Cause = CauseTooDeep
	}
	const excerptLength = 500
	excerpt := inert.Cut(strings.ToValidUTF8(text[:min(len(text), 8*excerptLength)], "\uFFFD"), excerptLength)
	b.Rejects = append(b.Rejects, lake.Reject{
		Line: b.line, Cause: fault.Cause, Reason: fault.Reason, RecordHash: Hash(text),
		Excerpt: strings.Clone(strings.ReplaceAll(excerpt, "\x00", "\uFFFD")),
	})
}
