// Package jsonview reads JSON as logs hold it, without copying: a value is a piece of the text.
//
// It checks and indexes a record in one pass, and repairs what has only one meaning (see repair).
// The text of a parsed value is therefore strict JSON in valid UTF-8, fit to be stored as it is.
// Parsers that skip these checks would let one record break every query over its Parquet file.
package jsonview

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"
)

// MaxDepth is the deepest nesting that Parse accepts.
const MaxDepth = 256

// maxNodes bounds the index. A record with more values is walked anew at each look-up.
const maxNodes = 1 << 17

var (
	// ErrCut means that the text is the beginning of a value.
	ErrCut = errors.New("the record ends before its JSON does")
	// ErrTooDeep means that the text nests deeper than MaxDepth.
	ErrTooDeep = fmt.Errorf("nested deeper than %d levels", MaxDepth)

	errSyntax = errors.New("syntax")
)

// SyntaxError is text that no ending would make JSON.
type SyntaxError struct {
	// Offset counts bytes from 0.
	Offset int
	found  rune
}

func (e *SyntaxError) Error() string {
	return fmt.Sprintf("unexpected %q at byte %d", e.found, e.Offset+1)
}

// node is one value in the index, which lists values in the order of the text.
type node struct {
	key, raw string
	// size counts the node and its descendants. It is 0 until the value is complete.
	size int
}

// Parser holds an index that it reuses. The zero value is ready.
type Parser struct {
	text  string
	nodes []node
	// limit is how many nodes to index.
	limit int
	// dirty means that the text needs repair, and escaped that the last string holds a backslash.
	dirty, escaped bool
	// open is where the last member of the outermost object began its value.
	open int
	err  error
}

// Parse reads the value at the start of text, and returns the number of bytes read, also after an error.
// The value can be searched until the parser's next use. Its text stays valid.
func (p *Parser) Parse(text string) (Value, int, error) {
	end := p.run(text)
	if p.err != nil {
		return Value{}, end, p.failure(end)
	}
	if p.dirty {
		p.run(repair(text[:end]))
	}
	if len(p.nodes) >= p.limit {
		return Value{raw: p.nodes[0].raw}, end, nil
	}
	return Value{raw: p.nodes[0].raw, index: &p.nodes}, end, nil
}

// Index returns v in a form that is quick to search, which a part of a record too large to index is not.
func (p *Parser) Index(v Value) (Value, error) {
	if v.index != nil {
		return v, nil
	}
	v, _, err := p.Parse(v.raw)
	return v, err
}

// ParseCut reads an object that may have been cut short, and returns the members that are whole.
// Where the cut fell in a member's string, it also returns that member's key and what is left of its text.
func (p *Parser) ParseCut(text string) (whole Value, cutKey, cutText string) {
	p.run(text)
	if len(p.nodes) == 0 || !strings.HasPrefix(text[skipSpace(text, 0):], "{") {
		return Value{}, "", ""
	}
	end := 1
	for end < len(p.nodes) && p.nodes[end].size > 0 {
		end += p.nodes[end].size
	}
	if end < len(p.nodes) && errors.Is(p.err, ErrCut) && strings.HasPrefix(text[p.open:], `"`) {
		cutKey, cutText = p.nodes[end].key, unescape(text[p.open+1:])
	}
	p.nodes[0].size = end
	return Value{raw: "{}", index: &p.nodes}, cutKey, cutText
}

func (p *Parser) run(text string) int {
	*p = Parser{text: text, nodes: p.nodes[:0], limit: maxNodes}
	return p.value("", skipSpace(text, 0), 0)
}

func (p *Parser) failure(at int) error {
	if !errors.Is(p.err, errSyntax) {
		return p.err
	}
	found, _ := utf8.DecodeRuneInString(p.text[at:])
	return &SyntaxError{Offset: at, found: found}
}

// fail records that the byte at i does not belong there, or that the text ends there.
func (p *Parser) fail(i int) int {
	if i >= len(p.text) {
		p.err = ErrCut
		return len(p.text)
	}
	p.err = errSyntax
	return i
}

// at returns the byte at i, or 0 past the end.
func (p *Parser) at(i int) byte {
	if uint(i) < uint(len(p.text)) {
		return p.text[i]
	}
	return 0
}

// value, like the functions that it calls, reads from start and returns where it stopped.
func (p *Parser) value(key string, start, depth int) int {
	slot := len(p.nodes)
	if slot < p.limit {
		if slot == cap(p.nodes) {
			p.nodes = slices.Grow(p.nodes, 64)
		}
		p.nodes = p.nodes[:slot+1]
		p.nodes[slot].key, p.nodes[slot].size = key, 0
	}
	var end int
	switch p.at(start) {
	case '"':
		end = p.str(start)
	case '{', '[':
		end = p.container(start, depth+1)
	default:
		end = p.scalar(start)
	}
	if slot < p.limit && p.err == nil {
		n := &p.nodes[slot]
		n.raw, n.size = p.text[start:end], len(p.nodes)-slot
	}
	return end
}

func (p *Parser) container(start, depth int) int {
	if depth > MaxDepth {
		p.err = ErrTooDeep
		return start
	}
	closer := p.text[start] + 2 // In ASCII, "]" is two after "[", and "}" two after "{".
	i := skipSpace(p.text, start+1)
	if p.at(i) == closer {
		return i + 1
	}
	for {
		var key string
		if closer == '}' {
			if key, i = p.key(i); p.err != nil {
				return i
			}
		}
		if depth == 1 {
			p.open = i
		}
		if i = p.value(key, i, depth); p.err != nil {
			return i
		}
		switch i = skipSpace(p.text, i); p.at(i) {
		case closer:
			return i + 1
		case ',':
			i = skipSpace(p.text, i+1)
		default:
			return p.fail(i)
		}
	}
}

// key reads a member up to its value.
func (p *Parser) key(start int) (string, int) {
	if p.at(start) != '"' {
		return "", p.fail(start)
	}
	i := p.str(start)
	if p.err != nil {
		return "", i
	}
	key := p.text[start+1 : i-1]
	if p.escaped {
		key = unescape(key)
	}
	if i = skipSpace(p.text, i); p.at(i) != ':' {
		return "", p.fail(i)
	}
	return key, skipSpace(p.text, i+1)
}

// words are JSON's three, and the three that Python's json module adds.
var words = [...]string{"null", "true", "false", "NaN", "Infinity", "-Infinity"}

func (p *Parser) scalar(start int) int {
	i := start
	if p.at(i) == '-' {
		i++
	}
	if isDigit(p.at(i)) {
		return p.number(i)
	}
	rest := p.text[start:]
	for n, word := range &words {
		if strings.HasPrefix(rest, word) {
			p.dirty = p.dirty || n > 2
			return start + len(word)
		}
		if strings.HasPrefix(word, rest) {
			return p.fail(len(p.text))
		}
	}
	return p.fail(start)
}

func (p *Parser) number(i int) int {
	if p.at(i) == '0' {
		i++
	} else {
		i = p.digits(i)
	}
	if p.at(i) == '.' {
		i = p.digits(i + 1)
	}
	if p.err == nil && p.at(i)|0x20 == 'e' {
		if i++; p.at(i) == '+' || p.at(i) == '-' {
			i++
		}
		i = p.digits(i)
	}
	return i
}

func (p *Parser) digits(i int) int {
	if !isDigit(p.at(i)) {
		return p.fail(i)
	}
	for isDigit(p.at(i)) {
		i++
	}
	return i
}

func isDigit(c byte) bool { return c-'0' < 10 }

func skipSpace(text string, i int) int {
	for i < len(text) && text[i] <= ' ' && (text[i] == ' ' || text[i] == '\n' || text[i] == '\r' || text[i] == '\t') {
		i++
	}
	return i
}
