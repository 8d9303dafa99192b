// Package sources lists the sources. Each is one package below this one, and alone knows its format and its client's quirks.
package sources

import (
	"time"

	"github.com/skillmend/skillmend/stages/ingest/internal/derive"
	"github.com/skillmend/skillmend/stages/ingest/internal/format"
	"github.com/skillmend/skillmend/stages/ingest/internal/jsonview"
	"github.com/skillmend/skillmend/stages/ingest/internal/observation"
	"github.com/skillmend/skillmend/stages/ingest/internal/sources/archive"
	"github.com/skillmend/skillmend/stages/ingest/internal/sources/claudecode"
	"github.com/skillmend/skillmend/stages/ingest/internal/sources/claudeotel"
	"github.com/skillmend/skillmend/stages/ingest/internal/sources/codex"
	"github.com/skillmend/skillmend/stages/ingest/internal/sources/copilot"
	"github.com/skillmend/skillmend/stages/ingest/internal/sources/gemini"
	"github.com/skillmend/skillmend/stages/ingest/internal/sources/genai"
	"github.com/skillmend/skillmend/stages/ingest/internal/sources/langfuse"
	"github.com/skillmend/skillmend/stages/ingest/internal/sources/langsmith"
	"github.com/skillmend/skillmend/stages/ingest/internal/sources/mlflow"
	"github.com/skillmend/skillmend/stages/ingest/internal/sources/opencode"
	"github.com/skillmend/skillmend/stages/ingest/internal/sources/openinference"
	"github.com/skillmend/skillmend/stages/ingest/internal/sources/otlp"
	"github.com/skillmend/skillmend/stages/ingest/internal/sources/phoenix"
	"github.com/skillmend/skillmend/stages/ingest/internal/sources/plain"
	"github.com/skillmend/skillmend/stages/ingest/internal/sources/platform"
	"github.com/skillmend/skillmend/stages/ingest/internal/sources/pysdk"
	"github.com/skillmend/skillmend/stages/ingest/internal/sources/scorefile"
	"github.com/skillmend/skillmend/stages/ingest/internal/sources/unsupported"
	"github.com/skillmend/skillmend/stages/ingest/internal/transcript"
)

// Conventions are the ways in which spans and log records say what an agent did.
// The platform's stays first, since the ids of its runs hold the place of their signals.
var Conventions = []derive.Convention{
	platform.Convention, plain.Convention, observation.Convention, genai.Convention, openinference.Convention, claudeotel.Convention,
}

// Spans is what the files under the setting spans may hold.
var Spans = format.Input{
	Formats: []format.Format{
		pysdk.Format, platform.Format, otlp.Format, plain.Format, unsupported.Format,
		phoenix.Format, langfuse.Format, langsmith.Format, mlflow.Format,
	},
	AsJSON:      otlp.AsJSON,
	EventAsSpan: claudeotel.EventAsSpan,
	PageKeys:    []string{"data", "items", "runs", "spans", "traces"},
	Conventions: Conventions,
	Hint:        misplaced,
}

// Clients are the coding agents.
var Clients = transcript.Clients{claudecode.Client, codex.Client, opencode.Client, copilot.Client, gemini.Client}

// Transcripts is what the files under the setting transcripts may hold.
var Transcripts = Clients.Input(transcript.Store, misplaced)

// Archives is what the files under the setting archives may hold. Their times without an offset are in zone.
func Archives(zone *time.Location) format.Input {
	return format.Input{Formats: []format.Format{archive.Format(zone)}, Hint: misplaced}
}

// Scores names what the files under the setting scores may hold. Package scorefile reads each of them whole.
var Scores = format.Input{Formats: []format.Format{{Name: scorefile.Name}}}

// KeyedTables lists every table that has keys of its own.
var KeyedTables = append([]format.Keyed{transcript.Table, transcript.CuesTable, transcript.TextsTable}, format.Tables...)

// misplaced adds to the description of a record that was given with the wrong setting, and nothing to any other.
func misplaced(v jsonview.Value) string {
	if client, sure := Clients.OfRecord(v); sure {
		return ", as in a " + client.Name + " transcript: name it with --transcripts"
	}
	switch {
	case unsupported.NameOf(v) != "":
		return ": " + unsupported.Refusal(unsupported.NameOf(v))
	case claudecode.IsLine(v):
		return ", as in a Claude Code transcript: name it with --transcripts"
	case otlp.Format.Recognize(v) == format.Sure || platform.Format.Recognize(v) >= format.Likely:
		return ", as in a span log: name it with --spans"
	case plain.Format.Recognize(v) != format.No:
		return ", as in a file of plain runs: name it with --spans"
	case v.Get("messages").Kind() == jsonview.Array:
		return `; a plain run needs the key "skill"`
	}
	return ""
}
