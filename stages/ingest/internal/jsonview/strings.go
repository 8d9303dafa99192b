package jsonview

import (
	"fmt"
	"math/bits"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

// str reads the string whose opening quote is at start.
func (p *Parser) str(start int) int {
	text := p.text
	p.escaped = false
	for i := start + 1; ; {
		if i = skipPlain(text, i); i >= len(text) {
			return p.fail(i)
		}
		switch c := text[i]; {
		case c == '"':
			return i + 1
		case c == '\\':
			p.escaped = true
			if i = p.escape(i); p.err != nil {
				return i
			}
		case c == 0 || c == '\n':
			// A crash leaves these between the halves of two different records.
			return p.fail(i)
		default:
			r, size := utf8.DecodeRuneInString(text[i:])
			p.dirty = p.dirty || c < ' ' || r == utf8.RuneError && size == 1
			i += size
		}
	}
}

// skipPlain returns the first place from i of a quote, a backslash, a control character or a byte past ASCII.
// Most of a log is such plain text, so it tests eight bytes at a time.
func skipPlain(text string, i int) int {
	const ones, highs = 0x0101010101010101, 0x8080808080808080
	for ; i+8 <= len(text); i += 8 {
		s := text[i : i+8]
		w := uint64(s[0]) | uint64(s[1])<<8 | uint64(s[2])<<16 | uint64(s[3])<<24 |
			uint64(s[4])<<32 | uint64(s[5])<<40 | uint64(s[6])<<48 | uint64(s[7])<<56
		if found := (w | (w - ones*' ') | (w ^ ones*'"' - ones) | (w ^ ones*'\\' - ones)) & highs; found != 0 {
			return i + bits.TrailingZeros64(found)/8
		}
	}
	for i < len(text) && text[i] >= ' ' && text[i] < utf8.RuneSelf && text[i] != '"' && text[i] != '\\' {
		i++
	}
	return i
}

// shortEscapes gives the character that a backslash and one more byte stand for.
var shortEscapes = [256]byte{'"': '"', '\\': '\\', '/': '/', 'b': '\b', 'f': '\f', 'n': '\n', 'r': '\r', 't': '\t'}

func (p *Parser) escape(start int) int {
	if shortEscapes[p.at(start+1)] != 0 {
		return start + 2
	}
	if p.at(start+1) != 'u' {
		return p.fail(start + 1)
	}
	for i := start + 2; i < start+6; i++ {
		if c := p.at(i); !isDigit(c) && c|0x20-'a' >= 6 {
			return p.fail(i)
		}
	}
	r, size := unicodeEscape(p.text[start:])
	p.dirty = p.dirty || utf16.IsSurrogate(r)
	return start + size
}

// unicodeEscape reads \uXXXX, or two of them that form a pair. It returns a lone surrogate as it is, and size 0 for other text.
func unicodeEscape(text string) (r rune, size int) {
	unit := func(text string) rune {
		if len(text) >= 6 && text[:2] == `\u` {
			if n, err := strconv.ParseUint(text[2:6], 16, 16); err == nil {
				return rune(n)
			}
		}
		return -1
	}
	if r = unit(text); r < 0 {
		return 0, 0
	}
	if utf16.IsSurrogate(r) {
		if pair := utf16.DecodeRune(r, unit(text[6:])); pair != utf8.RuneError {
			return pair, 12
		}
	}
	return r, 6
}

// unescape decodes the inside of a string. It drops an escape that the end of the text cuts short.
func unescape(text string) string {
	i := strings.IndexByte(text, '\\')
	if i < 0 {
		return text
	}
	var out strings.Builder
	out.Grow(len(text))
	for ; i >= 0; i = strings.IndexByte(text, '\\') {
		out.WriteString(text[:i])
		if i+1 < len(text) && shortEscapes[text[i+1]] != 0 {
			out.WriteByte(shortEscapes[text[i+1]])
			text = text[i+2:]
			continue
		}
		r, size := unicodeEscape(text[i:])
		if size == 0 {
			return out.String()
		}
		out.WriteRune(r) // A lone surrogate becomes U+FFFD.
		text = text[i+size:]
	}
	out.WriteString(text)
	return out.String()
}

// repair turns a value that the parser accepted into strict JSON. Invalid UTF-8 and lone surrogates become U+FFFD,
// control characters in strings are escaped, and NaN and the infinities become strings.
func repair(text string) string {
	var out strings.Builder
	out.Grow(len(text) + len(text)/16)
	inString := false
	for text != "" {
		r, size := utf8.DecodeRuneInString(text)
		piece := text[:size]
		switch {
		case r == '"':
			inString = !inString
		case !inString:
			for _, word := range words[3:] {
				if strings.HasPrefix(text, word) {
					piece, size = `"`+word+`"`, len(word)
				}
			}
		case r == '\\':
			r, size = unicodeEscape(text)
			size = max(size, 2)
			if piece = text[:size]; utf16.IsSurrogate(r) {
				piece = "\uFFFD"
			}
		case r == utf8.RuneError:
			piece = "\uFFFD"
		case r < ' ':
			piece = fmt.Sprintf(`\u%04x`, r)
		}
		out.WriteString(piece)
		text = text[size:]
	}
	return out.String()
}
