// Package phrase searches text for regular expressions that seldom match.
//
// Package regexp tries an expression at every byte unless it starts with one literal. Looking first for the literals
// that any match must hold is many times faster, and gives the same answer.
package phrase

import (
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"
)

// Set is some regular expressions. It is safe for concurrent use.
type Set struct {
	patterns func() []pattern
}

type pattern struct {
	expression *regexp.Regexp
	mayMatch   condition
}

// AnyOf returns the set of some expressions. They are compiled at its first use, which panics if one is invalid.
func AnyOf(expressions ...string) Set {
	return Set{sync.OnceValue(func() (patterns []pattern) {
		for _, expression := range expressions {
			compiled := regexp.MustCompile(expression)
			parsed, _ := syntax.Parse(expression, syntax.Perl) // It compiled, so it parses.
			patterns = append(patterns, pattern{compiled, conditionOf(parsed)})
		}
		return patterns
	})}
}

// Text is a text that is prepared for many searches.
type Text struct {
	text string
	// pairs has a bit set for the hash of each two adjacent bytes, which rules most literals out without a search.
	pairs [64]uint64
}

// NewText prepares a text. It should be short, since a long one has most pairs of bytes.
func NewText(text string) *Text {
	t := &Text{text: text}
	for i := 1; i < len(text); i++ {
		t.pairs[text[i-1]%64] |= 1 << (text[i] % 64)
	}
	return t
}

// Contains tells whether the text holds a literal.
func (t *Text) Contains(literal string) bool {
	for i := 1; i < len(literal); i++ {
		if t.pairs[literal[i-1]%64]&(1<<(literal[i]%64)) == 0 {
			return false
		}
	}
	return strings.Contains(t.text, literal)
}

// Match tells whether any of the expressions matches in a text.
func (s Set) Match(t *Text) bool {
	return slices.ContainsFunc(s.patterns(), func(p pattern) bool { return p.mayMatch(t) && p.expression.MatchString(t.text) })
}

// condition is true of every text in which its expression matches.
type condition func(*Text) bool

func conditionOf(re *syntax.Regexp) condition {
	var parts []condition
	for _, sub := range re.Sub {
		parts = append(parts, conditionOf(sub))
	}
	switch re.Op {
	case syntax.OpLiteral:
		// U+FFFD also matches any invalid byte.
		if literal := string(re.Rune); re.Flags&syntax.FoldCase == 0 && !slices.Contains(re.Rune, utf8.RuneError) {
			return func(t *Text) bool { return t.Contains(literal) }
		}
	case syntax.OpConcat, syntax.OpCapture, syntax.OpPlus:
		return func(t *Text) bool {
			return !slices.ContainsFunc(parts, func(holds condition) bool { return !holds(t) })
		}
	case syntax.OpAlternate:
		return func(t *Text) bool {
			return slices.ContainsFunc(parts, func(holds condition) bool { return holds(t) })
		}
	}
	return func(*Text) bool { return true }
}
