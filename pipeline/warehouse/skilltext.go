package warehouse

import (
	"regexp"
	"strings"

	"github.com/skillmend/skillmend/pipeline/lake"
)

// template is a skill's instructions, as the fingerprints of the parts that reach the model unchanged.
// Between two parts the client fills something in.
type template struct {
	parts []string
	// arguments counts the places that take all arguments, and variables those that take a word or a path.
	arguments, variables int
	// runsCommands means that the client puts in the output of a command, which may have any length.
	runsCommands bool
}

// variableWords is how many words a variable may stand for, as a path with spaces does.
const variableWords = 4

const commandMark = "\x00"

var (
	inlineCommand = regexp.MustCompile("(?s)```!.*?```|!`[^`]*`")
	variable      = regexp.MustCompile(`\$[\w{]`)
)

func newTemplate(instructions string) template {
	var t template
	words, start := lake.PrintWords(inlineCommand.ReplaceAllString(instructions, commandMark)), 0
	for i, word := range words {
		switch {
		case strings.Contains(word, commandMark):
			t.runsCommands = true
		case strings.Contains(word, "ARGUMENTS") && variable.MatchString(word):
			t.arguments += strings.Count(word, "ARGUMENTS")
		case variable.MatchString(word):
			t.variables += strings.Count(word, "$")
		default:
			continue
		}
		t.parts, start = append(t.parts, lake.TextPrint(words[start:i])), i+1
	}
	t.parts = append(t.parts, lake.TextPrint(words[start:]))
	return t
}

// appended opens the arguments that the client adds to a skill that has no place for them.
var appended = lake.TextPrint([]string{"ARGUMENTS:"})

// fits tells whether a text that ran is this one, filled in. With no argumentWords their number is unknown.
func (t template) fits(ran string, argumentWords int) bool {
	if t.fitsWhole(ran, argumentWords) {
		return true
	}
	if argumentWords > 0 {
		end := len(ran) - (argumentWords+1)*lake.PrintWidth
		return end >= 0 && strings.HasPrefix(ran[end:], appended) && t.fitsWhole(ran[:end], argumentWords)
	}
	last := t.parts[len(t.parts)-1]
	end := strings.LastIndex(ran, last+appended)
	return end >= 0 && t.fitsWhole(ran[:end+len(last)], 0)
}

func (t template) fitsWhole(ran string, argumentWords int) bool {
	rest, opens := strings.CutPrefix(ran, t.parts[0])
	if len(t.parts) == 1 || !opens {
		return opens && rest == ""
	}
	rest, closes := strings.CutSuffix(rest, t.parts[len(t.parts)-1])
	if !closes {
		return false
	}
	filled := len(rest)
	for _, part := range t.parts[1 : len(t.parts)-1] {
		var found bool
		if _, rest, found = strings.Cut(rest, part); !found {
			return false
		}
		filled -= len(part)
	}
	// If the gaps hold more words than could have been filled in, the text that ran had words that the skill no longer has.
	unbounded := t.runsCommands || t.arguments > 0 && argumentWords == 0
	return unbounded || filled/lake.PrintWidth <= t.arguments*argumentWords+t.variables*max(argumentWords, variableWords)
}
