package improve

import (
	"slices"
	"strconv"

	"github.com/skillmend/skillmend/internal/policy"
	"github.com/skillmend/skillmend/internal/runtext"
	"github.com/skillmend/skillmend/pipeline/finding"
	"github.com/skillmend/skillmend/pipeline/redact"
)

// runWords are the texts of the runs in a target's evidence, by who wrote them.
type runWords struct {
	// given is what users and tools said, and the expected answers.
	given []string
	// agent is the agent's messages and arguments.
	agent      []string
	toolErrors []string
	// errorKinds are the masked tool errors that a pull request lists.
	errorKinds []string
	// names are the skill's own text, and the names of runs and tools. They are never private.
	names []string
}

func wordsOf(target policy.Target) runWords {
	skill := target.Skill
	w := runWords{names: slices.Concat([]string{skill.Name, skill.Description, skill.Instructions}, skill.Tools)}
	for _, kind := range first(target.Evidence.ToolErrors, maxPatterns) {
		w.errorKinds = append(w.errorKinds, kind.Pattern)
	}
	runs := slices.Concat(target.Evidence.FailedRuns, target.Evidence.PassedRuns)
	if target.Search != nil {
		for _, c := range target.Search.Cases {
			runs = append(runs, finding.RunDetail{RunSummary: c.Run.RunSummary, Steps: c.Run.Steps})
		}
	}
	for _, run := range runs {
		w.given, w.names = append(w.given, redact.Head(run.Expected)), append(w.names, run.RunID)
		for _, step := range run.Steps {
			w.agent, w.names = append(w.agent, step.Arguments), append(w.names, step.ToolName)
			switch {
			case step.Kind == finding.AssistantStep:
				w.agent = append(w.agent, step.Content)
			case step.IsError:
				w.toolErrors = append(w.toolErrors, step.Result)
			default:
				w.given = append(w.given, step.Content, step.Result)
			}
		}
	}
	return w
}

// inProse finds what a pull request may not quote. The agent's words count too, since they repeat what it was told.
func (w runWords) inProse() *runtext.Quotes {
	return runtext.NewQuotes(slices.Concat(w.given, w.agent), slices.Concat(w.names, w.errorKinds))
}

// inEdits finds what an edit may not copy. The agent's own calls and replies are allowed, since an edit may show one as an example.
func (w runWords) inEdits() *runtext.Quotes {
	return runtext.NewQuotes(w.given, slices.Concat(w.names, w.errorKinds))
}

// withheld stands in a prompt for text that evidence.content keeps from the model.
const withheld = "(withheld)"

// withoutContent returns a copy of the evidence that holds no message, argument, result or expected answer.
// Reasons and explanations stay, without their quotes of those. An inferred reason is itself a person's message.
func withoutContent(target policy.Target) finding.Evidence {
	e, w := target.Evidence, wordsOf(target)
	quotes := runtext.NewQuotes(slices.Concat(w.given, w.agent, w.toolErrors), w.names)
	reason := func(text string) string {
		if text != "" && e.Rate.InferredCount > 0 {
			return withheld
		}
		text = redact.Head(text)
		return runtext.Omit(text, quotes.Find(text))
	}
	e.Clusters = mapped(e.Clusters, func(c *finding.Cluster) { c.Pattern, c.Examples, c.ToolErrors = reason(c.Pattern), nil, nil })
	e.ToolErrors = mapped(e.ToolErrors, func(t *finding.ToolError) { t.Pattern, t.Example = withheld, "" })
	sample := func(run *finding.Run) { run.Reason = reason(run.Reason) }
	e.Failures, e.Successes = mapped(e.Failures, sample), mapped(e.Successes, sample)
	outline := func(run *finding.RunDetail) {
		run.Reason, run.Expected, run.Diagnosis = reason(run.Reason), "", nil
		run.Scores = mapped(run.Scores, func(s *finding.Score) { s.Explanation = reason(s.Explanation) })
		run.Steps = mapped(run.Steps, func(s *finding.Step) { s.Content, s.Arguments, s.Result = withheld, "", withheld })
	}
	e.FailedRuns, e.PassedRuns = mapped(e.FailedRuns, outline), mapped(e.PassedRuns, outline)
	// A task may be named by its request, so tasks are numbered instead.
	numberTasks(e.FailedRuns, e.PassedRuns)
	return e
}

func numberTasks(lists ...[]finding.RunDetail) {
	numbers := map[string]string{"": ""}
	for _, runs := range lists {
		for i, run := range runs {
			if _, known := numbers[run.TaskID]; !known {
				numbers[run.TaskID] = strconv.Itoa(len(numbers))
			}
			runs[i].TaskID = numbers[run.TaskID]
		}
	}
}

// mapped returns a copy of items with change applied to each.
func mapped[T any](items []T, change func(*T)) []T {
	items = slices.Clone(items)
	for i := range items {
		change(&items[i])
	}
	return items
}
