package transcript

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// plainWords returns a text in lower case, without apostrophes, and with one space between its words.
func plainWords(text string) string {
	plain := make([]byte, 0, len(text))
	afterSpace := false
	for _, r := range strings.TrimSpace(text) {
		switch {
		case 'a' <= r && r <= 'z':
			plain = append(plain, byte(r))
		case r == ' ' || unicode.IsSpace(r):
			if !afterSpace {
				plain = append(plain, ' ')
			}
			afterSpace = true
			continue
		case r != '\'' && r != '’':
			plain = utf8.AppendRune(plain, unicode.ToLower(r))
		}
		afterSpace = false
	}
	return string(plain)
}
