package transcript

import (
	"strings"
	"testing"

	"pgregory.net/rapid"
)

// The lake holds digests of plain words, so these must not change.
func TestPlainWordsAreLowerCaseFields(t *testing.T) {
	piece := rapid.SampledFrom([]string{"a", "B", "É", "İ", "?", " ", "\n", "\u00a0", "\u2003", "'", "’", "\xff", "\xe2\x80", "\x99"})
	apostrophes := strings.NewReplacer("'", "", "’", "")
	rapid.Check(t, func(t *rapid.T) {
		for range 20 {
			text := strings.Join(rapid.SliceOfN(piece, 0, 10).Draw(t, "text"), "")
			if got, want := plainWords(text), apostrophes.Replace(strings.ToLower(strings.Join(strings.Fields(text), " "))); got != want {
				t.Fatalf("%q gives %q, want %q", text, got, want)
			}
		}
	})
}
