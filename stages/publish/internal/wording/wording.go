// Package wording tells whether a text still holds an edit that people may have reworded. It compares words, not meanings.
package wording

import (
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/skillmend/skillmend/skills"
)

const (
	// minShare is how much of an edit's wording a text must have to hold it.
	minShare = 0.5
	// stemLength is how many letters of a word are compared, so that "checks" is "checking".
	stemLength = 5
	// removalRatio is how many times more a replacement must take out than it puts in, to count as a removal.
	removalRatio = 5
)

// Edit is a set of replacements, ready to be looked for.
type Edit struct{ passages []passage }

// passage is what one replacement put in, or else what it took out.
type passage struct {
	// words are the passage's, and shared are those that the other side of the replacement has too.
	words, shared counts
	length        int
	// weight is that of the words that are not shared.
	weight  int
	removed bool
	// chance is the share of those words that the text has even without the passage.
	chance float64
}

// New prepares the replacements that turn the instructions before into those after.
func New(edits []skills.Edit, before, after string) Edit {
	var e Edit
	without, with := stems(before), stems(after)
	for _, edit := range edits {
		from, to := stems(edit.Old), stems(edit.New)
		p, other := newPassage(to, from), without
		if removal := newPassage(from, to); removal.weight > removalRatio*p.weight {
			p, other = removal, with
			p.removed = true
		}
		if p.weight == 0 {
			continue
		}
		if p.chance = p.shareIn(other); p.chance < 1 {
			e.passages = append(e.passages, p)
		}
	}
	return e
}

// Empty tells that the edit cannot be told by its words, as when it only reorders them.
func (e Edit) Empty() bool { return len(e.passages) == 0 }

// In tells whether instructions hold at least half of the edit.
func (e Edit) In(instructions string) bool {
	text := stems(instructions)
	var held, total float64
	for _, p := range e.passages {
		share := max(0, p.shareIn(text)-p.chance) / (1 - p.chance)
		if p.removed {
			share = 1 - share
		}
		held, total = held+share*float64(p.weight), total+float64(p.weight)
	}
	return total > 0 && held >= minShare*total
}

func newPassage(words, other []string) passage {
	p := passage{words: count(words), shared: count(other), length: len(words)}
	for word, n := range p.words {
		p.weight += max(0, n-p.shared[word]) * weight(word)
	}
	return p
}

// shareIn finds the stretch of text that is most like the passage, and returns the share of the passage's own words in it.
func (p passage) shareIn(text []string) float64 {
	// A rewording may be longer.
	width := p.length + p.length/2 + 2
	window := counts{}
	var all, own, bestAll, bestOwn int
	// step counts the nth occurrence of a word in the window, or discounts it.
	step := func(word string, n, sign int) {
		if n <= p.words[word] {
			all += sign * weight(word)
			if n > p.shared[word] {
				own += sign * weight(word)
			}
		}
	}
	for i, word := range text {
		if i >= width {
			left := text[i-width]
			step(left, window[left], -1)
			window[left]--
		}
		window[word]++
		step(word, window[word], 1)
		if all > bestAll || all == bestAll && own > bestOwn {
			bestAll, bestOwn = all, own
		}
	}
	return float64(bestOwn) / float64(p.weight)
}

type counts map[string]int

func count(words []string) counts {
	c := counts{}
	for _, word := range words {
		c[word]++
	}
	return c
}

// weight makes short words, which any text has, count for less.
func weight(stem string) int { return min(utf8.RuneCountInString(stem), stemLength) }

// In a script that is written without spaces, each character is a word.
var word = regexp.MustCompile(`[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}]|[^\s\pP\pS\pZ\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}]+`)

func stems(text string) []string {
	words := word.FindAllString(strings.ToLower(text), -1)
	for i, w := range words {
		if letters := []rune(w); len(letters) > stemLength && !strings.ContainsFunc(w, unicode.IsDigit) {
			words[i] = string(letters[:stemLength])
		}
	}
	return words
}
