// Package inert makes untrusted text harmless for the place where it is shown.
package inert

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// Text replaces the characters that a terminal would obey or that reorder what it shows. It keeps lines and tabs.
func Text(s string) string {
	return strings.Map(func(r rune) rune {
		if r != '\n' && r != '\t' && (unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r)) {
			return utf8.RuneError
		}
		return r
	}, strings.ReplaceAll(s, "\r\n", "\n"))
}

// Line is Text on one line, so that it can neither forge a log line nor break a table.
func Line(s string) string {
	return Text(strings.Join(strings.Fields(s), " "))
}

// Cut shortens s to at most limit characters, the last of which is then an ellipsis. Redact before cutting.
func Cut(s string, limit int) string {
	count, last := 0, 0
	for offset := range s {
		if count == limit {
			return s[:last] + strings.Repeat("…", min(limit, 1))
		}
		count, last = count+1, offset
	}
	return s
}
