package cli

import (
	"io"
	"math"

	"github.com/skillmend/skillmend/internal/jsontext"
	"github.com/skillmend/skillmend/pipeline/redact"
)

// exactKeys name the strings that a script needs as they are: paths of local files, and a skill's own text.
var exactKeys = []string{"path", "report_path", "results", "original_content", "proposed_content"}

// printRedactedJSON is printJSON for a value that holds telemetry or a model's words.
func printRedactedJSON[T any](out io.Writer, value T) error {
	document, err := jsontext.Marshal(value, redact.Text, exactKeys...)
	if err != nil {
		return err
	}
	return printJSON(out, document)
}

// redactedLine is untrusted text as one redacted line of any length.
func redactedLine(text string) string {
	return redact.Line(text, math.MaxInt)
}
