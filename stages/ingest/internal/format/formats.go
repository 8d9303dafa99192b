package format

import "github.com/skillmend/skillmend/pipeline/lake"

// Spans are the formats of span logs. The first that recognizes a record gets it.
var Spans = []Format{platform}

// Transcripts are the formats of transcripts.
var Transcripts []Format

// KeyedTables lists every table that has keys of its own.
var KeyedTables = []Keyed{
	keyed[spanIdentity](lake.SpansTable),
	// An event may outlive its span, when midnight lies between them and the earlier day is dropped.
	keyed[spanIdentity](lake.SpanEventsTable),
	keyed[rejectIdentity](lake.RejectsTable),
}
