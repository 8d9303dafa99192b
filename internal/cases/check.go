package cases

import (
	"encoding/json"
	"regexp"
	"slices"
	"strings"

	"github.com/skillmend/skillmend/pipeline/finding"
)

// The kinds of Check.
const (
	// Unchanged checks a passed run: the agent must give the same answer or make the same calls.
	Unchanged = "unchanged"
	// ByGrader asks verify.grader.
	ByGrader = "grader"
	// ByExpected compares the whole reply with the run's expected answer.
	ByExpected = "expected"
	// LikePassedRun has the agent make the calls of a passed run of the task, and none that only the failed run made.
	LikePassedRun = "passed_run"
	// ErrorGone has the agent finish its turn without the call failing again.
	ErrorGone = "error_gone"
)

// Check says whether a turn is right.
type Check struct {
	Kind string
	// answers are the accepted replies.
	answers        []string
	calls, avoided []Call
	// graded lets the grader pass a turn that differs from a passed run's.
	graded bool
}

// Turn is what an agent did between two user messages.
type Turn struct {
	Calls []Call
	// Answer is its last reply.
	Answer string
}

// Call is a call of a tool with its result.
type Call struct {
	Tool, Arguments, Result string
	IsError                 bool
}

func callOf(s finding.Step) Call { return Call{s.ToolName, s.Arguments, s.Result, s.IsError} }

func turnOf(steps []finding.Step) (turn Turn) {
	for _, step := range steps {
		switch step.Kind {
		case finding.ToolStep:
			turn.Calls, turn.Answer = append(turn.Calls, callOf(step)), ""
		case finding.AssistantStep:
			turn.Answer = step.Content
		}
	}
	return turn
}

// key is the same for calls that differ only in the spacing of their arguments, or in the order of those.
func (c Call) key() string {
	var arguments map[string]any
	decoder := json.NewDecoder(strings.NewReader(c.Arguments))
	decoder.UseNumber()
	if err := decoder.Decode(&arguments); err != nil && strings.TrimSpace(c.Arguments) != "" {
		return c.Tool + " " + c.Arguments
	} else if len(arguments) == 0 {
		return c.Tool
	}
	sorted, _ := json.Marshal(arguments) // It was just decoded from JSON, so this cannot fail.
	return c.Tool + " " + string(sorted)
}

func indexOf(calls []Call, call Call) int {
	key := call.key()
	return slices.IndexFunc(calls, func(c Call) bool { return c.Tool == call.Tool && c.key() == key })
}

func has(calls []Call, call Call) bool { return indexOf(calls, call) >= 0 }

// succeeded returns each call that gave no error, once.
func succeeded(calls []Call) (kept []Call) {
	for _, call := range calls {
		if !call.IsError && !has(kept, call) {
			kept = append(kept, call)
		}
	}
	return kept
}

// A number keeps its sign and its decimal point, since -1.5 is not 15. Symbols such as € and + count too.
var significant = regexp.MustCompile(`(?:\B-\p{Sc}?)?(?:\d+(?:\.\d+)?|\B\.\d+)|[\pL\pM\pN\pS]`)

// SameAnswer tells whether two replies are equal but for case, spacing and punctuation.
func SameAnswer(a, b string) bool {
	plain := func(s string) string {
		return strings.ReplaceAll(strings.Join(significant.FindAllString(strings.ToLower(s), -1), ""), "`", "")
	}
	if plain(a) == "" {
		return strings.TrimSpace(a) != "" && strings.TrimSpace(a) == strings.TrimSpace(b)
	}
	return plain(a) == plain(b)
}

// unmet says how a turn falls short, or nothing. It quotes nothing of the turn, and does not ask the grader.
func (c Check) unmet(turn Turn) string {
	answered := slices.ContainsFunc(c.answers, func(answer string) bool { return SameAnswer(answer, turn.Answer) })
	made := func(call Call) bool { return has(turn.Calls, call) }
	switch c.Kind {
	case Unchanged:
		if answered || len(c.calls) > 0 && !slices.ContainsFunc(c.calls, func(call Call) bool { return !made(call) }) {
			return ""
		}
		return "it gave neither the answer nor the calls of the passed run"
	case ByExpected:
		if !answered {
			return "the whole reply is not the expected answer"
		}
	case ErrorGone:
		if slices.ContainsFunc(turn.Calls, func(call Call) bool { return call.IsError && call.Tool == c.avoided[0].Tool }) {
			return "the call failed again"
		} else if turn.Answer == "" {
			return "it gave no answer"
		}
	case LikePassedRun:
		switch {
		case slices.ContainsFunc(c.avoided, made):
			return "it made a call of the failed run that the passed run did not make"
		case !inOrder(c.calls, turn.Calls):
			return "it did not make the passed run's calls, in their order"
		case len(c.answers) > 0 && !answered || len(c.calls) == 0 && turn.Answer == "":
			return "it did not give the passed run's answer"
		}
	}
	return ""
}

// metByAbstaining tells whether a turn that meets the check does so only by what it leaves out.
func (c Check) metByAbstaining(turn Turn) bool {
	switch c.Kind {
	case ErrorGone:
		return !slices.ContainsFunc(turn.Calls, func(call Call) bool { return call.Tool == c.avoided[0].Tool })
	case LikePassedRun:
		return len(c.calls)+len(c.answers) == 0
	}
	return false
}

// inOrder tells whether each wanted call was made, and first made after the one before it.
func inOrder(wanted, made []Call) bool {
	last := -1
	for _, call := range wanted {
		at := indexOf(made, call)
		if at <= last {
			return false
		}
		last = at
	}
	return true
}

// settled tells whether the calls so far decide the check, whatever the agent would do next.
func (c Check) settled(calls []Call) bool {
	turn := Turn{Calls: calls}
	switch c.Kind {
	case Unchanged:
		return c.unmet(turn) == ""
	case ErrorGone:
		return slices.ContainsFunc(calls, func(call Call) bool { return call.IsError && call.Tool == c.avoided[0].Tool })
	case LikePassedRun:
		return slices.ContainsFunc(c.avoided, func(call Call) bool { return has(calls, call) }) || len(c.avoided) == 0 && c.unmet(turn) == ""
	}
	return false
}
