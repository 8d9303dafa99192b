package transcript

import (
	"regexp"
	"slices"
	"strings"

	"github.com/skillmend/skillmend/pipeline/redact"
)

const (
	correctionLength = 500
	errorLineLength  = 200
	// maxSearchedBytes bounds the text that is searched for so short a result.
	maxSearchedBytes = 16 << 10
)

var (
	codeBlock = regexp.MustCompile("(?s)```.*?(?:```|$)")
	errorWord = regexp.MustCompile(`(?i)err(?:or|!)|fail|fatal|panic|exception|denied|not found|no such|cannot|can't|could not|unable|invalid|missing|undefined|unknown|timed out`)
)

// correctionGist is the start of what the person said, without the code that they pasted.
func correctionGist(text string) string {
	text = codeBlock.ReplaceAllString(redact.Cut(text, maxSearchedBytes), " [code] ")
	return redact.Line(strings.ToValidUTF8(text, ""), correctionLength)
}

// errorGist is at most three lines of a tool's error: its first, and the first and the last with a
// word such as "error" or "failed", else its last.
// Output quotes source code in indented lines, and a failed edit after "String:", so those are left out.
func errorGist(text string) string {
	text, _, _ = strings.Cut(text, "\nString:")
	text = redact.Text(text)
	if len(text) > 2*maxSearchedBytes {
		head, tail := text[:maxSearchedBytes], text[len(text)-maxSearchedBytes:]
		_, tail, _ = strings.Cut(tail, "\n")
		text = strings.ToValidUTF8(head, "") + "\n" + tail
	}
	var lines, errorLines []string
	for line := range strings.Lines(text) {
		if line = strings.TrimRight(line, " \t\r\n"); line == "" || len(lines) > 0 && strings.ContainsAny(line[:1], " \t>") {
			continue
		}
		line = redact.Cut(line, errorLineLength)
		if lines = append(lines, line); len(lines) > 1 && errorWord.MatchString(line) {
			errorLines = append(errorLines, line)
		}
	}
	switch {
	case len(lines) == 0:
		return ""
	case len(errorLines) == 0:
		errorLines = lines[len(lines)-1:]
	}
	return strings.Join(slices.Compact([]string{lines[0], errorLines[0], errorLines[len(errorLines)-1]}), "\n")
}
