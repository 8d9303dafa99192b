package format

import (
	"github.com/skillmend/skillmend/pipeline/lake"
	"github.com/skillmend/skillmend/stages/ingest/internal/jsonview"
)

// Spans are the formats of span logs. The first that recognizes a record gets it.
var Spans = []Format{pythonSDK, platform, otlp}

// Transcripts are the formats of transcripts.
var Transcripts = []Format{claudeCode}

// KeyedTables lists every table that has keys of its own.
var KeyedTables = []Keyed{
	keyed[spanIdentity](lake.SpansTable),
	// An event may outlive its span, when midnight lies between them and the earlier day is dropped.
	keyed[spanIdentity](lake.SpanEventsTable),
	keyed[lineIdentity](lake.TranscriptEventsTable),
	keyed[rejectIdentity](lake.RejectsTable),
}

// misplaced adds to the description of a record that was given with the wrong setting, and nothing to any other.
func misplaced(v jsonview.Value) string {
	switch {
	case recognizeTranscript(v) != No && namesSession(v):
		return ", as in a Claude Code transcript: name it with --transcripts"
	case recognizeOTLP(v) == Sure || recognizePlatform(v) == Sure:
		return ", as in a span log: name it with --spans"
	}
	return ""
}
