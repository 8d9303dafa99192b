// Package redact takes secrets, card numbers, e-mail addresses and home paths out of text that leaves the lake.
//
// The text is decoded first, so that neither JSON escapes nor terminal colours hide a secret. One pass then finds
// every rule's keywords, and a rule is tried only where its keyword stands.
package redact

import (
	"cmp"
	"slices"
	"strings"
)

// Kind is a kind of private text.
type Kind string

// The kinds.
const (
	Secret   Kind = "secret"
	Card     Kind = "card number"
	Email    Kind = "e-mail address"
	HomePath Kind = "home path"
)

var replacements = map[Kind]string{Secret: "[secret]", Card: "[card]", Email: "[email]", HomePath: "~"}

// Match is a piece of private text, at s[Start:End].
type Match struct {
	Kind       Kind
	Start, End int
}

// maxPasses bounds the time spent on text in which each replacement uncovers another secret.
const maxPasses = 6

// Text replaces what Find finds, until it finds nothing. So redacting a text twice changes nothing more.
// To shorten the text as well, call Cut, since half a secret matches no rule.
func Text(s string) string {
	for range maxPasses {
		matches := Find(s)
		if len(matches) == 0 {
			return s
		}
		s = replace(s, matches)
	}
	return replacements[Secret]
}

// HasSecret tells whether s holds a secret or a card number. Addresses and paths do not count.
func HasSecret(s string) bool {
	return slices.ContainsFunc(Find(s), func(m Match) bool { return m.Kind == Secret || m.Kind == Card })
}

// Find returns the private parts of s in order. Parts that overlap become one, of the first one's kind.
func Find(s string) []Match {
	text := decode(s, "")
	found := scan(text)
	if text.coloured {
		// A colour may start within a secret, or be all that separates it from the word before.
		found = append(found, scan(decode(s, " "))...)
	}
	if text.text != s {
		found = append(found, findAdded(s)...)
	}
	found = slices.DeleteFunc(found, func(m Match) bool { return withinReplacement(s, m) })
	slices.SortStableFunc(found, func(a, b Match) int { return cmp.Compare(a.Start, b.Start) })
	merged := found[:0]
	for _, m := range found {
		switch last := len(merged) - 1; {
		case last < 0 || m.Start >= merged[last].End:
			merged = append(merged, m)
		case m.Kind == Email && strings.HasPrefix(s[merged[last].End:], "@"):
			// What looks like an address is the end of a URL's password, and its host.
		default:
			merged[last].End = max(merged[last].End, m.End)
		}
	}
	return merged
}

func withinReplacement(s string, m Match) bool {
	for _, replacement := range replacements {
		if len(replacement) >= m.End-m.Start && strings.Contains(s[max(m.End-len(replacement), 0):min(m.Start+len(replacement), len(s))], replacement) {
			return true
		}
	}
	return false
}

func replace(s string, matches []Match) string {
	var out strings.Builder
	out.Grow(len(s))
	from := 0
	for _, m := range matches {
		quote := numberQuote(s[from:m.Start], s[m.Start:m.End])
		out.WriteString(s[from:m.Start])
		out.WriteString(quote + replacements[m.Kind] + quote)
		from = m.End
	}
	out.WriteString(s[from:])
	return out.String()
}

// numberQuote keeps JSON valid where the value of a key is a number: it returns the key's quote, as it is escaped there.
func numberQuote(before, value string) string {
	key, isValue := strings.CutSuffix(strings.TrimRight(before, " "), `":`)
	if !isValue || strings.Trim(value, numberBytes) != "" {
		return ""
	}
	return key[len(strings.TrimRight(key, `\`)):] + `"`
}
