package warehouse

import (
	"fmt"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/skillmend/skillmend/pipeline/lake"
)

func fitsText(instructions, ran, arguments string) bool {
	return newTemplate(instructions).fits(lake.TextPrint(lake.PrintWords(ran)), len(strings.Fields(arguments)))
}

func TestTemplateFits(t *testing.T) {
	for _, c := range []struct {
		name, instructions, ran, arguments string
		want                               bool
	}{
		{"same", "Run the tests.\n", "Run the tests.", "", true},
		{"spacing and line ends", "Run  the\r\n\r\ntests.", "Run the\ntests.", "", true},
		{"comments left out", "Run <!-- why --> the tests.", "Run the tests.", "", true},
		{"a word changed", "Run the tests.", "Run all tests.", "", false},
		{"text added since", "Run the tests. Then push.", "Run the tests.", "", false},
		{"text removed since", "Run the tests.", "Run the tests. Then push.", "", false},
		{"arguments filled in", "Fix $ARGUMENTS and test.", "Fix the login\nbug and test.", "the login bug", true},
		{"arguments inside a word", "Fix issue `#$ARGUMENTS`.", "Fix issue `#12 and 13`.", "12 and 13", true},
		{"arguments twice", "See $ARGUMENTS then close $ARGUMENTS now", "See a b then close a b now", "a b", true},
		{"no arguments", "Fix $ARGUMENTS and test.", "Fix  and test.", "", true},
		{"placeholder left as it is", "Fix $ARGUMENTS and test.", "Fix $ARGUMENTS and test.", "", true},
		{"arguments of unknown length", "Fix $ARGUMENTS and test.", "Fix a b c d e f and test.", "", true},
		{"arguments that repeat the text", "Fix $ARGUMENTS and test.", "Fix lint and test. and test.", "lint and test.", true},
		{"the arguments' own line changed", "Repair $ARGUMENTS and test.", "Fix it and test.", "it", false},
		{"text after the arguments removed since", "Fix $ARGUMENTS", "Fix it\n\nThen push.", "it", false},
		{"arguments appended", "Run the tests.", "Run the tests.\n\nARGUMENTS: only unit", "only unit", true},
		{"appended, of unknown length", "Run the tests.", "Run the tests.\n\nARGUMENTS: only unit", "", true},
		{"appended to an older text", "Run the tests.", "Run the tests. Push.\n\nARGUMENTS: unit", "unit", false},
		{"positions and variables", "Move $0 to $ARGUMENTS[1] by ${CLAUDE_SKILL_DIR}/mv.sh", "Move a to b by /My Skills/mv/mv.sh", "a b", true},
		{"a shell variable", "Look in $HOME first.", "Look in $HOME first.", "", true},
		{"a command's output", "Changes: !`git diff --stat` Sum them up.", "Changes: a.go | 2\nb.go | 9\n2 files Sum them up.", "", true},
		{"a fenced command", "State:\n```!\ngit status\nls\n```\nGo on.", "State:\nclean a b c d e f\nGo on.", "", true},
		{"changed after a command", "Changes: !`git diff` Review them.", "Changes: none Sum them up.", "", false},
		{"empty file", "", "Run the tests.", "", false},
	} {
		if got := fitsText(c.instructions, c.ran, c.arguments); got != c.want {
			t.Errorf("%s: fits = %v, want %v", c.name, got, c.want)
		}
	}
}

func TestTemplateFitsWhatTheClientMakesOfIt(t *testing.T) {
	// So few words that arguments often repeat the text around them.
	words := func(extra ...string) *rapid.Generator[[]string] {
		return rapid.SliceOfN(rapid.SampledFrom(append(extra, "run", "the", "tests", "ARGUMENTS:")), 0, 12)
	}
	rapid.Check(t, func(t *rapid.T) {
		instructions := strings.Join(words("$ARGUMENTS", "($ARGUMENTS)").Draw(t, "instructions"), " ")
		arguments := strings.Join(words().Draw(t, "arguments"), " ")
		ran := strings.ReplaceAll(instructions, "$ARGUMENTS", arguments)
		if ran == instructions && arguments != "" {
			ran = fmt.Sprintf("%s\n\nARGUMENTS: %s", ran, arguments)
		}
		if !fitsText(instructions, ran, arguments) {
			t.Fatalf("%q does not fit %q", ran, instructions)
		}
		if fitsText(instructions+" Then push.", ran, arguments) {
			t.Fatalf("%q fits a longer text", ran)
		}
	})
}
