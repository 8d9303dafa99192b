package phrase

import (
	"regexp"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestMatchesAsRegexpDoes(t *testing.T) {
	atom := rapid.SampledFrom([]string{
		"a", "ab", "(?i:b)", "[aA]", "[ab]", `\b`, "^", "$", ".", `\x{FFFD}`, "é", "(ab|ba)", "(?:a|)", "(?:ab)?", "(?:ba)*", "(?:ab)+", "(?:ab){0,2}", "|",
	})
	expression := rapid.Map(rapid.SliceOfN(atom, 1, 4), func(atoms []string) string { return strings.Join(atoms, "") })
	piece := rapid.SampledFrom([]string{"a", "b", "A", "B", " ", "é", "\xff"})
	rapid.Check(t, func(t *rapid.T) {
		expressions := rapid.SliceOfN(expression, 1, 2).Draw(t, "expressions")
		set, joined := AnyOf(expressions...), regexp.MustCompile(strings.Join(expressions, "|"))
		for range 20 {
			text := strings.Join(rapid.SliceOfN(piece, 0, 6).Draw(t, "text"), "")
			if got := set.Match(NewText(text)); got != joined.MatchString(text) {
				t.Fatalf("%q in %q: got %t", expressions, text, got)
			}
		}
	})
}
