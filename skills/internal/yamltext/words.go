package yamltext

import (
	"regexp"
	"strconv"
	"strings"
	"unicode/utf8"

	"gopkg.in/yaml.v3"
)

// A scalar of any style spells the visible characters of its value in order, and differs only in the gaps
// between words and in escapes. So a value and its spelling can be split into the same gaps and words.

var word = regexp.MustCompile(`[^ \t\n]+`)

// splitWords returns a gap, then each word with the gap after it. The first and the last gap may be empty.
func splitWords(value string) []string {
	var parts []string
	end := 0
	for _, at := range word.FindAllStringIndex(value, -1) {
		parts, end = append(parts, value[end:at[0]], value[at[0]:at[1]]), at[1]
	}
	return append(parts, value[end:])
}

// splitRaw is splitWords for the spelling of value with which raw starts.
func splitRaw(raw, value string, style yaml.Style) []string {
	parts := splitWords(value)
	at := 0
	skipGap := func() {
		for size, visible := nextChar(raw[at:], style); size > 0 && !visible; size, visible = nextChar(raw[at:], style) {
			at += size
		}
	}
	for i, part := range parts {
		start := at
		switch {
		case i%2 == 1:
			for range part {
				skipGap() // A double-quoted word may go on in the next line.
				size, _ := nextChar(raw[at:], style)
				at += size
			}
		case i < len(parts)-1 || quote(style) != "":
			skipGap()
		default:
			at = min(at+len(part), len(raw))
		}
		parts[i] = raw[start:at]
	}
	return parts
}

var escapeLengths = map[byte]int{'x': 4, 'u': 6, 'U': 10}

// nextChar returns how many bytes encode the next character of a scalar, and whether that is not white space.
func nextChar(raw string, style yaml.Style) (size int, visible bool) {
	switch {
	case style == yaml.SingleQuotedStyle && strings.HasPrefix(raw, "''"):
		return 2, true
	case style == yaml.DoubleQuotedStyle && len(raw) > 1 && raw[0] == '\\':
		size = min(max(escapeLengths[raw[1]], 2), len(raw))
		if code, err := strconv.ParseUint(raw[2:size], 16, 32); err == nil {
			return size, code != ' ' && code != '\t' && code != '\n'
		}
		return size, !strings.ContainsRune("nt \t\r\n", rune(raw[1]))
	}
	r, size := utf8.DecodeRuneInString(raw)
	return size, !strings.ContainsRune(" \t\r\n", r)
}

func quote(style yaml.Style) string {
	return map[yaml.Style]string{yaml.SingleQuotedStyle: "'", yaml.DoubleQuotedStyle: `"`}[style]
}

// scalarEncoder writes new words and gaps in one style. Not every style can hold every value, so its result must be read back.
type scalarEncoder struct {
	style           yaml.Style
	indent, newline string
	// oneLine keeps a double-quoted scalar on its line.
	oneLine bool
}

func (s scalarEncoder) pieces(value string) []piece {
	parts := splitWords(value)
	pieces := make([]piece, len(parts))
	indented := false
	for i, part := range parts {
		if i%2 == 1 {
			pieces[i] = piece{part, s.escape(part)}
			continue
		}
		first, last := i == 0, i == len(parts)-1
		raw := s.gap(part, first, last, indented)
		// How a gap may be written depends on its place, and in a folded scalar on whether its line is indented.
		key := part + "\x00" + strconv.FormatBool(first) + strconv.FormatBool(last)
		if indented && s.style == yaml.FoldedStyle {
			key += "indented"
		}
		pieces[i] = piece{key, raw}
		if first || strings.Contains(part, "\n") {
			indented = part != "" && !strings.HasSuffix(part, "\n")
		}
	}
	return pieces
}

func (s scalarEncoder) escape(text string) string {
	switch s.style {
	case yaml.SingleQuotedStyle:
		return strings.ReplaceAll(text, "'", "''")
	case yaml.DoubleQuotedStyle:
		// Go's escapes are all YAML's too.
		quoted := strconv.Quote(text)
		return quoted[1 : len(quoted)-1]
	default:
		return text
	}
}

func (s scalarEncoder) gap(gap string, first, last, afterIndented bool) string {
	breaks := strings.Count(gap, "\n")
	switch {
	case s.style == yaml.FoldedStyle:
		return s.foldedGap(gap, first, afterIndented)
	case breaks == 0:
		return gap
	case s.style != yaml.DoubleQuotedStyle:
		return strings.Repeat(s.newline, breaks+1) + s.indent
	case s.oneLine || last:
		return s.escape(gap)
	}
	return s.escape(gap) + `\` + s.newline + s.indent
}

// foldedGap adds the empty line that keeps two lines from being joined, which happens unless one of them is indented.
func (s scalarEncoder) foldedGap(gap string, first, afterIndented bool) string {
	lines := strings.Split(gap, "\n")
	folds := !first && !afterIndented && len(lines) > 1 && strings.Join(lines[1:], "") == ""
	for i, line := range lines {
		if (i > 0 || first) && (line != "" || i == len(lines)-1) {
			lines[i] = s.indent + line
		}
	}
	if folds {
		lines[0] += s.newline
	}
	return strings.Join(lines, s.newline)
}
