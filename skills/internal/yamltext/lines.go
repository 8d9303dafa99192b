package yamltext

import (
	"cmp"
	"regexp"
	"strings"

	"github.com/aymanbagabas/go-udiff/lcs"
)

var (
	lineBreak = regexp.MustCompile(`\r\n|\n|\r`)
	// yamlBreak is what the YAML parser counts lines by.
	yamlBreak = regexp.MustCompile(`\r\n|[\n\r\x{85}\x{2028}\x{2029}]`)
	toLF      = strings.NewReplacer("\r\n", "\n", "\r", "\n")
)

// Lines splits text after each line end, of whichever kind.
func Lines(text string) []string {
	return splitLines(lineBreak, text)
}

// Normalize returns text as valid UTF-8 with LF line ends.
func Normalize(text string) string {
	return toLF.Replace(string([]rune(text)))
}

// Newline returns the line end that most lines of text have.
func Newline(text string) string {
	crlf := strings.Count(text, "\r\n")
	if lf := strings.Count(text, "\n") - crlf; lf > 0 || crlf > 0 {
		if crlf > lf {
			return "\r\n"
		}
		return "\n"
	}
	return cmp.Or(lineBreak.FindString(text), "\n")
}

// EditLines changes raw, the file's form of steps[0], into each later step in turn.
// Lines that stay keep their bytes; new ones get the indent and the newline.
func EditLines(raw string, steps []string, indent, newline string) (string, bool) {
	return rewrite(Lines(raw), steps, func(value string) []piece {
		var pieces []piece
		for line := range strings.Lines(value) {
			written := strings.Replace(line, "\n", newline, 1)
			if line != "\n" {
				written = indent + written
			}
			pieces = append(pieces, piece{line, written})
		}
		return pieces
	})
}

func splitLines(breaks *regexp.Regexp, text string) []string {
	var lines []string
	start := 0
	for _, at := range breaks.FindAllStringIndex(text, -1) {
		lines, start = append(lines, text[start:at[1]]), at[1]
	}
	if start < len(text) {
		lines = append(lines, text[start:])
	}
	return lines
}

// piece is a line, a word or the gap between two words.
type piece struct {
	// key is equal for two pieces that can be written in the same way.
	key string
	raw string
}

// rewrite changes raws, the pieces of steps[0] as the file has them, into each later step in turn. It
// reports false when they do not line up. One step per edit keeps the text between two edits out of the diff.
func rewrite(raws, steps []string, split func(value string) []piece) (string, bool) {
	pieces := split(steps[0])
	if len(pieces) != len(raws) {
		return "", false
	}
	for i := range pieces {
		pieces[i].raw = raws[i]
	}
	for _, step := range steps[1:] {
		pieces = carryOver(pieces, split(step))
	}
	return join(pieces), true
}

// carryOver keeps the original bytes of every piece of next that is also in old.
func carryOver(old, next []piece) []piece {
	head, tail := 0, 0
	for ; head < min(len(old), len(next)) && old[head].key == next[head].key; head++ {
		next[head] = old[head]
	}
	for ; tail < min(len(old), len(next))-head && old[len(old)-1-tail].key == next[len(next)-1-tail].key; tail++ {
		next[len(next)-1-tail] = old[len(old)-1-tail]
	}
	from, to := old[head:len(old)-tail], next[head:len(next)-tail]
	i, j := 0, 0
	for _, diff := range lcs.DiffLines(keys(from), keys(to)) {
		copy(to[j:], from[i:diff.Start])
		i, j = diff.End, diff.ReplEnd
	}
	copy(to[j:], from[i:])
	return next
}

func keys(pieces []piece) []string {
	keys := make([]string, len(pieces))
	for i, p := range pieces {
		keys[i] = p.key
	}
	return keys
}

func join(pieces []piece) string {
	var text strings.Builder
	for _, p := range pieces {
		text.WriteString(p.raw)
	}
	return text.String()
}
