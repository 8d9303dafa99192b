package rules

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/skillmend/skillmend/internal/cases"
	"github.com/skillmend/skillmend/pipeline/proposal"
)

// AnswerAlone is the line on the answer's form.
const AnswerAlone = "Reply with the answer alone, with no explanation and no other words."

// maxExampleText keeps examples short, since every later run pays for them.
const maxExampleText = 300

// Example is a request of a run, with its right answer. Both are redacted, and on one line.
type Example struct {
	RunID, Request, Answer string
}

// unfit matches a request or an answer that would not stay an example.
var unfit = regexp.MustCompile(strings.Join([]string{
	// A client would fill it in or hide it when it loads the skill.
	`\$[A-Z\d{]|\{\{|<!--|-->`,
	// It could end the examples: as a heading, a code block, a tag or a mark of a chat template.
	`^(?:#+(?: |$)|\x60{3}|~{3})|</?[A-Za-z][\w-]*(?:>|\s[^>]*=)|<\||\[/?INST\]`,
	// Redaction has changed it, so it would teach the agent to answer with the stand-in. That of a home folder is a tilde.
	`\[(?:secret|card|email)\]|\B~\B`,
}, "|"))

const examplesHeading = "Examples:\n\n"

// HasExamples tells whether a proposal adds worked examples, which are users' words.
func HasExamples(p *proposal.Proposal) bool {
	return p.Author == proposal.RulesAuthor && slices.ContainsFunc(p.Edits, func(e proposal.Edit) bool { return strings.HasPrefix(e.New, examplesHeading) })
}

// Examples returns those that the cases give and that fits accepts.
// Different answers are interleaved, so that the examples do not favour one label.
func Examples(all []cases.Case, fits func(Example) bool) (examples []Example) {
	turns, given := map[string]int{}, map[string]int{}
	for _, c := range all {
		request, answer, ok := c.Example()
		e := Example{c.Run.RunID, strings.Join(strings.Fields(request), " "), strings.TrimSpace(answer)}
		if ok && e.Request != "" && e.Answer != "" && !strings.Contains(e.Answer, "\n") && max(len(e.Request), len(e.Answer)) <= maxExampleText &&
			!unfit.MatchString(e.Request) && !unfit.MatchString(e.Answer) && fits(e) {
			key := strings.ToLower(e.Answer)
			turns[e.RunID], given[key] = given[key], given[key]+1
			examples = append(examples, e)
		}
	}
	slices.SortStableFunc(examples, func(a, b Example) int { return cmp.Compare(turns[a.RunID], turns[b.RunID]) })
	return examples
}

// Recipe is one way to show examples. Models differ in which they follow best, so a search tries several.
type Recipe struct {
	Examples []Example
	// Inline puts each example on one line.
	Inline bool
	// AnswerAlone adds that line.
	AnswerAlone bool
}

// Recipes returns the ways to use the examples, the most promising first.
func Recipes(examples []Example) []Recipe {
	if len(examples) < 2 {
		return nil
	}
	few, many := examples[:min(len(examples), 4)], examples[:min(len(examples), 8)]
	return []Recipe{
		{Examples: few, AnswerAlone: true},
		{Examples: few},
		{Examples: many, Inline: true, AnswerAlone: true},
		{Examples: many, AnswerAlone: true},
		{AnswerAlone: true},
	}
}

// Edit returns the edit that adds the recipe to the end of the instructions, and its summary.
func (r Recipe) Edit() (edit proposal.Edit, summary string) {
	var parts, what []string
	if len(r.Examples) > 0 {
		format, separator := "Input: %s\nOutput: %s", "\n\n"
		if r.Inline {
			format, separator = "%s -> %s", "\n"
		}
		var shown []string
		for _, e := range r.Examples {
			shown = append(shown, fmt.Sprintf(format, e.Request, e.Answer))
		}
		parts = append(parts, examplesHeading+strings.Join(shown, separator))
		what = append(what, fmt.Sprintf("%d worked examples from logged runs", len(r.Examples)))
		if r.Inline {
			what[0] += ", one to a line"
		}
	}
	if r.AnswerAlone {
		parts, what = append(parts, AnswerAlone), append(what, "a line that asks for the answer alone")
	}
	return proposal.Edit{New: strings.Join(parts, "\n\n")}, "Adds " + strings.Join(what, ", and ") + "."
}
