package jsonview

import (
	"encoding/binary"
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
		// Most of a log is plain text, so pass over it eight bytes at a time.
		for ; i+8 <= len(text); i += 8 {
			if found := special(binary.LittleEndian.Uint64([]byte(text[i : i+8]))); found != 0 {
				i += bits.TrailingZeros64(found) / 8
				break
			}
		}
		if i >= len(text) {
			return p.fail(i)
		}
		switch c := text[i]; c {
		case '"':
			return i + 1
		case '\\':
			if p.escaped = true; shortEscapes[p.at(i+1)] != 0 {
				i += 2
			} else if i = p.longEscape(i); p.err != nil {
				return i
			}
		case 0, '\n':
			// A crash leaves these between the halves of two different records.
			return p.fail(i)
		default:
			r, size := utf8.DecodeRuneInString(text[i:])
			p.dirty = p.dirty || c < ' ' || r == utf8.RuneError && size == 1
			i += size
		}
	}
}

// special has a bit set in the first byte of w that is a quote, a backslash, a control character or past ASCII, if any is.
func special(w uint64) uint64 {
	const ones, highs = 0x0101010101010101, 0x8080808080808080
	return (w | (w - ones*' ') | (w ^ ones*'"' - ones) | (w ^ ones*'\\' - ones)) & highs
}

// shortEscapes gives the character that a backslash and one more byte stand for.
var shortEscapes = [256]byte{'"': '"', '\\': '\\', '/': '/', 'b': '\b', 'f': '\f', 'n': '\n', 'r': '\r', 't': '\t'}

func (p *Parser) longEscape(start int) int {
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
