package frame

import (
	"bytes"
	"strings"
)

// Filler is what may stand between records and means nothing: white space, the NULs that a crash or copytruncate leaves,
// the byte order marks of files joined by cat, the separator of JSON text sequences, and the end mark of DOS.
const Filler = " \t\r\n\x00\uFEFF\x1e\x1a"

var isFiller = func() (set [256]bool) {
	for i := range len(Filler) {
		set[Filler[i]] = true
	}
	return set
}()

// lines cuts at line ends.
type lines struct{}

func (lines) gap(text []byte) int {
	n := 0
	for n < len(text) && isFiller[text[n]] {
		n++
	}
	return n
}

func (lines) end(text []byte) int {
	if n := bytes.IndexByte(text, '\n'); n >= 0 {
		return n + 1
	}
	return -1
}

func (lines) wrapping() bool { return false }

// spansLines tells whether a file that starts with head is an array, or has objects that take several lines.
func spansLines(head []byte) bool {
	head = bytes.TrimLeft(head, Filler)
	if opensArray(head) {
		return true
	}
	goesOn := false
	for line := range bytes.Lines(head) {
		if line = bytes.TrimSpace(line); len(line) == 0 {
			continue
		}
		if goesOn && line[0] == '"' {
			return true
		}
		goesOn = strings.IndexByte("{,", line[len(line)-1]) >= 0
	}
	return false
}

// opensArray tells an array of records from a line such as "[INFO] started".
func opensArray(text []byte) bool {
	rest, found := bytes.CutPrefix(text, []byte("["))
	rest = bytes.TrimLeft(rest, Filler)
	return found && (len(rest) == 0 || rest[0] == '{' || rest[0] == ']')
}

// StartsAsJSON tells whether a file that starts with head could hold records.
func StartsAsJSON(head []byte) bool {
	head = bytes.TrimLeft(head, Filler)
	return len(head) == 0 || head[0] == '{' || opensArray(head)
}
