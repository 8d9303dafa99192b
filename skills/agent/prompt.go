package agent

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"

	"github.com/skillmend/skillmend/pipeline/inert"
	"github.com/skillmend/skillmend/skills"
)

func routerPrompt(a *skills.Agent, available []*skills.Skill) string {
	var prompt strings.Builder
	fmt.Fprintf(&prompt, "You are %s. %s\n\nYou can load one of these skills:\n", cmp.Or(a.Nickname, a.Name), a.Description)
	for _, s := range available {
		fmt.Fprintf(&prompt, "- %s: %s\n", s.Name, inert.Line(s.Description))
	}
	prompt.WriteString("\nIf a skill fits the request, reply with only this line, and you will get its instructions and tools:\n" +
		"LOAD SKILL <name>\nOtherwise answer the request yourself.")
	return prompt.String()
}

func skillPrompt(s *skills.Skill, arguments string) string {
	return strings.ReplaceAll(s.Instructions, "$ARGUMENTS", arguments)
}

const switchingNote = "If a request is outside this skill, reply with only the line UNLOAD SKILL."

// directive is an order to switch skills.
type directive struct {
	given bool
	// load is the skill's name, and empty for UNLOAD SKILL.
	load string
}

// A directive is a line of its own, in any letter case and whatever emphasis a model puts around it.
// Within a sentence, only capitals count.
var (
	directiveLine  = regexp.MustCompile(`(?im)^[^\w\n]*(?:UNLOAD SKILL|LOAD SKILL\b[^\w\n]+(\w(?:[\w./:-]*\w)?))[^\w\n]*$`)
	directiveWords = regexp.MustCompile(`\bLOAD SKILL\b[^\w\n]+(\w(?:[\w./:-]*\w)?)`)
)

// cutDirective returns the directive in text, if any, and the rest of the text.
func cutDirective(text string, withinSentence bool) (directive, string) {
	m := directiveLine.FindStringSubmatch(text)
	if m == nil && withinSentence {
		m = directiveWords.FindStringSubmatch(text)
	}
	if m == nil {
		return directive{}, text
	}
	return directive{given: true, load: m[1]}, strings.TrimSpace(strings.Replace(text, m[0], "", 1))
}
