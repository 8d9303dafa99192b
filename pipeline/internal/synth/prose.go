package synth

import (
	"math/rand/v2"
	"strconv"
	"strings"
	"sync"

	"github.com/zeebo/xxh3"
)

const consonants, vowels = "bdfgjklmnprstvz", "aeiou"

// vocabulary lists each word about as often as Zipf's law has it, so that the text compresses as prose does.
var vocabulary = sync.OnceValue(func() []string {
	rng := rand.New(rand.NewPCG(1, 1))
	words := make([]string, 16000)
	for i := range words {
		var word []byte
		for range 1 + rng.IntN(4) {
			word = append(word, consonants[rng.IntN(len(consonants))], vowels[rng.IntN(len(vowels))])
		}
		words[i] = string(word) + pick(rng, []string{"", "", "n", "s"})
	}
	zipf := rand.NewZipf(rng, 1.13, 1, uint64(len(words)-1))
	draws := make([]string, 1<<17)
	for i := range draws {
		draws[i] = words[zipf.Uint64()]
	}
	return draws
})

// spell returns a word of three syllables or more, and a different one for each number.
func spell(number int) string {
	var word []byte
	for ; number > 0 || len(word) < 6; number /= len(consonants) * len(vowels) {
		word = append(word, consonants[number%len(consonants)], vowels[number/len(consonants)%len(vowels)])
	}
	return string(word)
}

func pick[T any](rng *rand.Rand, choices []T) T {
	return choices[rng.IntN(len(choices))]
}

func seedOf(text string) uint64 {
	return xxh3.HashString(text)
}

// prose is filler of between half of words and one and a half times as many.
func (g *generator) prose(words int) string {
	var text strings.Builder
	text.Grow(words * 10)
	for i := range max(1, words/2+g.rng.IntN(words+1)) {
		if i > 0 {
			text.WriteByte(' ')
		}
		text.WriteString(pick(g.rng, g.words))
	}
	return text.String()
}

func (g *generator) fill(template string) string {
	template = strings.ReplaceAll(template, "{n}", strconv.Itoa(2+g.rng.IntN(900)))
	return strings.ReplaceAll(template, "{w}", pick(g.rng, g.words))
}
