// Package format turns records into rows. It has what all formats share, and package sources has the formats.
package format

import (
	"bufio"
	"io"

	"github.com/skillmend/skillmend/stages/ingest/internal/derive"
	"github.com/skillmend/skillmend/stages/ingest/internal/jsonview"
)

// Input is what the files under one setting may hold.
type Input struct {
	// Formats are tried in order. The first that is sure of a record gets it, else the first with the best match.
	Formats []Format
	// AsJSON, when set, returns a file of a binary format as lines of JSON, and nil for any other file.
	AsJSON func(*bufio.Reader) io.Reader
	// PageKeys are those under which the answer of an API lists records.
	PageKeys []string
	// EventAsSpan, when set, returns the span that stands for a log record, or nil for one that stays a log record.
	EventAsSpan func(*derive.Log) *derive.Span
	// Conventions derive signals, messages and scores from spans and log records.
	Conventions []derive.Convention
	// Rules is the version of the rules by which the formats make annotations. A file that older ones read is read again.
	Rules int
	// Hint adds to the description of a record that no format recognizes.
	Hint func(jsonview.Value) string
	// ExcerptLength, when set, has the excerpts of rejects redacted and cut to that length.
	ExcerptLength int
	// IngestedAt, in Unix microseconds, is stored with the spans that have no time.
	IngestedAt int64
	// Choose, when set, picks one format for a whole file by its start, and says whether that is Ordered. Formats then only gives names.
	Choose func(path string, head []byte) (_ Format, ordered bool)
	// Ordered means that the format remembers what it has read. It must be given a file's chunks one at a time, from the first.
	Ordered bool
}

// ForFile returns the input for one reading of the file that starts with head.
func (in Input) ForFile(path string, head []byte) Input {
	if in.Choose != nil {
		chosen, ordered := in.Choose(path, head)
		in.Formats, in.Ordered = []Format{chosen}, ordered
	}
	return in
}

// Format is one kind of record. Each record is told apart on its own, so a file may mix formats.
type Format struct {
	// Name completes the sentence "skillmend reads ...". A format without one only refuses records.
	Name string
	// Recognize looks at an object's keys. It runs for every record, so it must be quick.
	Recognize func(jsonview.Value) Match
	// Decode adds what an object holds to the batch. After an error, which should be a *Fault,
	// what it added is dropped and the object is rejected.
	Decode func(*Batch, jsonview.Value) error
}

// Match is how well an object fits a format.
type Match int

const (
	// No means that the object is of another format.
	No Match = iota
	// Maybe is enough for an object that stands on its own.
	Maybe
	// Likely is a whole record that also has keys which the format does not know. Another format may be sure of it.
	Likely
	// Sure is a whole record of this format. Only whole records are rescued from a damaged line.
	Sure
)

// The causes of rejects.
const (
	CauseInvalidJSON = "invalid JSON"
	CauseCut         = "cut short"
	CauseTooLong     = "too long"
	CauseTooDeep     = "too deep"
	CauseUnknown     = "unknown record"
	CauseBadField    = "bad field"
	CauseBadTime     = "bad time"
)

// Fault is why a record is rejected.
type Fault struct {
	// Cause is one of the few above, and Reason is about this record.
	Cause, Reason string
}

func (f *Fault) Error() string { return f.Reason }

// BadField is the error for a field with an invalid value.
func BadField(reason string) *Fault { return &Fault{CauseBadField, reason} }

// WrongType is the error for a field of the wrong JSON type.
func WrongType(field string, found jsonview.Value, want jsonview.Kind) *Fault {
	return &Fault{CauseBadField, field + " is " + found.Kind().String() + ", not " + want.String()}
}
