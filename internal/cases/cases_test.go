package cases_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/skillmend/skillmend/internal/cases"
	"github.com/skillmend/skillmend/pipeline/finding"
	"github.com/skillmend/skillmend/pipeline/llm"
	"github.com/skillmend/skillmend/pipeline/program"
	"github.com/skillmend/skillmend/skills"
)

// runOf reads steps such as "> a request; lock(1); !restart(1); an answer". A call with ! failed.
func runOf(outcome, steps string) finding.CaseRun {
	run := finding.CaseRun{RunSummary: finding.RunSummary{RunID: outcome + steps, Outcome: outcome}, HeldOut: true}
	for i, text := range strings.Split(steps, "; ") {
		step := finding.Step{Index: i + 1, Kind: finding.AssistantStep, Content: text}
		if said, isUser := strings.CutPrefix(text, "> "); isUser {
			step.Kind, step.Content = finding.UserStep, said
		} else if tool, id, isCall := strings.Cut(strings.TrimSuffix(text, ")"), "("); isCall {
			step = finding.Step{Index: i + 1, Kind: finding.ToolStep, Arguments: `{"id": ` + id + `, "x": true}`, Result: "result of " + text}
			step.ToolName, step.IsError = strings.CutPrefix(tool, "!")
		}
		run.Steps = append(run.Steps, step)
	}
	return run
}

// actor takes the steps that the instructions list, and keeps its first request. Calls that + joins are made in one reply.
type actor struct {
	first *llm.Request
	turns int
}

func (a *actor) Chat(_ context.Context, r llm.Request) (llm.Reply, error) {
	if a.first == nil {
		a.first = &r
	}
	step := strings.Split(strings.TrimSpace(r.Messages[0].Content), "; ")[a.turns]
	a.turns++
	if err := map[string]error{"outage": llm.ErrUnavailable, "overflow": llm.ErrTooLong}[step]; err != nil {
		return llm.Reply{}, err
	}
	if !strings.Contains(step, "(") {
		return llm.Reply{Content: step}, nil
	}
	var reply llm.Reply
	for call := range strings.SplitSeq(step, "+") {
		tool, id, _ := strings.Cut(strings.TrimSuffix(call, ")"), "(")
		reply.ToolCalls = append(reply.ToolCalls, llm.ToolCall{ID: call, Name: tool, Arguments: `{"x":true,"id":` + id + `}`})
	}
	return reply, nil
}

func replay(t *testing.T, c cases.Case, steps string, grader *cases.Grader) (cases.Trial, *llm.Request, error) {
	a := &actor{}
	skill := &skills.Skill{Name: "s", Path: filepath.Join(t.TempDir(), "s.md"), Instructions: steps}
	trials, err := cases.Replayer{Model: a, Grader: grader, MaxTurns: 6}.Run(t.Context(), skill, []cases.Case{c})
	return trials[0], a.first, err
}

func TestEachKindOfRunGetsItsCheck(t *testing.T) {
	const talk = "> hi; who are you?; > Sam; find(1); found you; > cancel it; "
	for name, c := range map[string]struct {
		failed, passed, expected, friction string
		wrongStep                          int
		check                              string
		history                            int
		// trials maps what the agent does to the result.
		trials map[string]string
	}{
		"a passed answer": {passed: "> 2+2; Four.", check: cases.Unchanged, history: 1, trials: map[string]string{"four": "passed", "It is four": "failed"}},
		"passed calls": {passed: "> go; a(1); !b(1); b(2); done", check: cases.Unchanged, history: 1,
			trials: map[string]string{"b(2); a(1)": "passed", "done": "passed", "a(1); fine": "failed", "a(2)": "unknown", "z(1); done": "unknown", "a(1)+b(2)+b(3)": "unknown"}},
		"a passed conversation": {passed: talk + "cancel(1); done; > thanks; bye", check: cases.Unchanged, history: 6, trials: map[string]string{"cancel(1)": "passed", "bye": "failed"}},
		"an expected answer": {failed: "> 1-3; It is 2", expected: "-2", check: cases.ByExpected, history: 1,
			trials: map[string]string{" -2.": "passed", "2": "failed", "It is -2": "failed", "overflow": "unknown"}},
		"an expected last reply": {failed: talk + "No; > bye", expected: "Yes", check: cases.ByExpected, history: 6, trials: map[string]string{"YES": "passed"}},
		"a missing call": {failed: "> go; !restart(1); sorry", passed: "> go; lock(1); restart(1); done", check: cases.LikePassedRun, history: 1,
			trials: map[string]string{"lock(1); restart(1)": "passed", "restart(1); lock(1); restart(1); done": "failed", "lock(1); done": "failed"}},
		"a forbidden call": {failed: talk + "look(1); sure; cancel(1); done", passed: talk + "look(1); I cannot", check: cases.LikePassedRun, history: 7,
			trials: map[string]string{"That is not allowed": "passed", "cancel(1)": "failed"}},
		"a diagnosed step": {failed: talk + "items(1); !address(1); sorry", passed: talk + "address(1); items(1); done", wrongStep: 7, check: cases.LikePassedRun, history: 6,
			trials: map[string]string{"address(1); items(1)": "passed", "items(1); done": "failed", "items(1); address(1); done": "failed"}},
		"another answer": {failed: "> go; a(1); red", passed: "> go; a(1); blue", check: cases.LikePassedRun, history: 1,
			trials: map[string]string{"a(1); blue": "passed", "a(1); green": "failed"}},
		"a failed call": {failed: "> go; !pay(1); sorry", check: cases.ErrorGone, history: 1,
			trials: map[string]string{"Which card?": "passed", "pay(1)": "failed", "pay(2)": "unknown", "pay(no JSON); sorry": "unknown"}},
		"friction": {passed: "> go; !pay(1); pay(2); done", friction: "pay", check: cases.ErrorGone, history: 1,
			trials: map[string]string{"pay(2); done": "passed", "pay(1)": "failed"}},
	} {
		var runs []finding.CaseRun
		for _, side := range [][2]string{{"ABORT", c.failed}, {"SUCCESS", c.passed}} {
			if run := runOf(side[0], side[1]); side[1] != "" {
				run.TaskID, run.Expected, run.WrongStep = "one", c.expected, c.wrongStep
				runs = append(runs, run)
			}
		}
		made := cases.Build(runs, cases.Options{FrictionTool: c.friction}).HeldOut[0]
		if made.Check.Kind != c.check || len(made.History) != c.history {
			t.Errorf("%s: the check %s after %d steps", name, made.Check.Kind, len(made.History))
			continue
		}
		for steps, want := range c.trials {
			if trial, _, err := replay(t, made, steps, nil); string(trial.Result) != want || err != nil {
				t.Errorf("%s, %q: got %+v and %v, want %s", name, steps, trial, err, want)
			}
		}
	}
}

func TestRunsWithoutACheckAreCountedAndTwinsAreOneCase(t *testing.T) {
	right := runOf("ABORT", "> 1+1; 2")
	right.Expected = "2"
	seenTwin := runOf("SUCCESS", "> 2+2; 4")
	seenTwin.HeldOut = false
	set := cases.Build([]finding.CaseRun{
		runOf("ABORT", "> go; no"), runOf("ABORT", "> go; !a(1); a(2); wrong"), runOf("ABORT", "!a(1); no request"), right, seenTwin, runOf("SUCCESS", "> 2+2; four"),
	}, cases.Options{})
	if set.Unchecked != 4 || len(set.HeldOut) != 1 || len(set.Seen) != 0 {
		t.Errorf("got %+v", set)
	}
}

func TestOfHeldOutTwinsTheFailedOneIsKept(t *testing.T) {
	failed, passed := runOf("ABORT", "> 2+2; 5"), runOf("SUCCESS", "> 2+2; 4")
	failed.Expected = "4"
	for _, runs := range [][]finding.CaseRun{{failed, passed}, {passed, failed}} {
		if kept := cases.Build(runs, cases.Options{}).HeldOut; len(kept) != 1 || !kept[0].Failed {
			t.Errorf("got %+v", kept)
		}
	}
}

func TestTheAgentGetsTheHistoryAndTheRecordedTools(t *testing.T) {
	c := cases.Build([]finding.CaseRun{runOf("ABORT", "> hi; looking; my.find(1); found; > pay; !pay(1)")}, cases.Options{}).HeldOut[0]
	_, request, _ := replay(t, c, "ok", nil)
	got := fmt.Sprint(request.Messages[1:], request.Tools[0].Name, string(request.Tools[0].Parameters))
	for _, want := range []string{"{assistant looking [{call00002 my_find", "{tool result of my.find(1) [] call00002", "{user pay", `"id":{"type":"number"},"x":{"type":"boolean"}`} {
		if !strings.Contains(got, want) {
			t.Errorf("%s lacks %s", got, want)
		}
	}
	for _, steps := range []string{"outage", "invented(1); outage"} {
		if _, _, err := replay(t, c, steps, nil); !errors.Is(err, llm.ErrUnavailable) {
			t.Errorf("%s gave %v", steps, err)
		}
	}
}

func TestAPassThatGivingUpWouldEarnIsMarked(t *testing.T) {
	failed, passed := runOf("ABORT", "> go; cancel(1); done"), runOf("SUCCESS", "> go; I cannot")
	failed.TaskID, passed.TaskID = "one", "one"
	all := cases.Build([]finding.CaseRun{failed, passed, runOf("ABORT", "> pay; !pay(1); sorry"), runOf("SUCCESS", "> buy; pay(2); done")}, cases.Options{}).HeldOut
	for _, c := range []struct {
		at        int
		steps     string
		abstained bool
	}{{0, "No", true}, {1, "I cannot", false}, {2, "No", true}, {2, "pay(2); done", false}} {
		if trial, _, err := replay(t, all[c.at], c.steps, nil); trial.Result != "passed" || trial.Abstained != c.abstained {
			t.Errorf("%+v: got %+v and %v", c, trial, err)
		}
	}
}

func TestOnlyAHeldOutCaseGetsAHeldOutRunsResult(t *testing.T) {
	seen := runOf("SUCCESS", "> go; a(1); done")
	seen.HeldOut = false
	set := cases.Build([]finding.CaseRun{seen, runOf("SUCCESS", "> run; a(2); done")}, cases.Options{})
	raced, _, _ := replay(t, set.Seen[0], "a(2); done", nil)
	tested, _, _ := replay(t, set.HeldOut[0], "a(1); done", nil)
	if raced.Result != "unknown" || len(raced.Turn.Calls) > 0 || tested.Result != "passed" {
		t.Errorf("got %+v in the race, and %+v in the test", raced, tested)
	}
}

func TestOddRunsMakeValidConversations(t *testing.T) {
	random, made := rand.New(rand.NewPCG(1, 0)), 0
	pick := func(from ...string) string { return from[random.IntN(len(from))] }
	for range 1000 {
		runs := []finding.CaseRun{runOf("ABORT", ""), runOf("SUCCESS", "")}
		for i := range runs {
			runs[i].TaskID, runs[i].Expected, runs[i].WrongStep, runs[i].Steps = pick("", "one", "one"), pick("", "b"), random.IntN(14), nil
			for at := range random.IntN(14) {
				step := finding.Step{Index: at + 1, Kind: pick(finding.UserStep, finding.AssistantStep, finding.ToolStep), Content: pick("", "a", "b")}
				if step.Kind == finding.ToolStep {
					step.ToolName, step.Arguments, step.IsError = pick("", "a", "a.b"), pick("", "{}", `{"a": null}`, "[1]", `"a"`, "{"), random.IntN(3) == 0
				}
				runs[i].Steps = append(runs[i].Steps, step)
			}
		}
		for _, c := range cases.Build(runs, cases.Options{FrictionTool: pick("", "", "a")}).HeldOut {
			_, request, err := replay(t, c, "ok", nil)
			messages, asked := request.Messages, ""
			valid := err == nil && messages[len(messages)-1].Role != llm.Assistant
			for i, m := range messages {
				valid = valid && (m.Content != "" || len(m.ToolCalls) > 0)
				for _, call := range m.ToolCalls {
					valid = valid && call.Name != "" && call.Arguments[0] == '{' && json.Valid([]byte(call.Arguments)) && messages[i+1].ToolCallID == call.ID
				}
				if m.Role == llm.User {
					asked = m.Content
				}
			}
			if made++; !valid || asked != "a" && asked != "b" {
				t.Fatalf("%+v gave %+v and %v", c.Run, messages, err)
			}
		}
	}
	if made < 300 {
		t.Errorf("only %d runs became cases", made)
	}
}

func TestTheGradersProtocol(t *testing.T) {
	c, dir := cases.Build([]finding.CaseRun{runOf("ABORT", "> go; a(1); no")}, cases.Options{Graded: true}).HeldOut[0], t.TempDir()
	for script, want := range map[string]string{
		"cat >input": "passed", "echo 0.9": "passed", "echo 0.2": "failed", "exit 1": "failed", "echo too curt; exit 1": "failed",
		"exit 2": "error", "echo Traceback >&2; exit 1": "error", "echo NaN": "error",
	} {
		trial, _, err := replay(t, c, "a(1); yes", &cases.Grader{Program: program.Command{Args: []string{"sh", "-c", script}, Dir: dir}, Timeout: time.Minute})
		if got := map[bool]string{true: "error", false: string(trial.Result)}[err != nil]; got != want {
			t.Errorf("%s: got %s and %v, want %s", script, got, err, want)
		}
	}
	input, _ := os.ReadFile(filepath.Join(dir, "input"))
	for _, want := range []string{`"content":"go"`, `"result":"result of a(1)"`, `"first_replayed_step":2,"answer":"yes"`} {
		if !strings.Contains(string(input), want) {
			t.Errorf("%s lacks %s", input, want)
		}
	}
}

func TestSameAnswer(t *testing.T) {
	for pair, want := range map[[2]string]bool{
		{"Die  Tür.", "die tür"}: true, {"\"well-known\"", "well known"}: true, {"1,000", "1000"}: true, {"`b`", "B"}: true, {"?", " ? "}: true,
		{"-$4.", "-$4"}: true, {"No.5", "no 5"}: true, {"-$4", "$4"}: false, {".5", "5"}: false, {"-.5", ".5"}: false,
		{"1.5", "15"}: false, {"-3", "3"}: false, {"$5", "€5"}: false, {"", ""}: false, {"?", "!"}: false, {"yes", "yes, but no"}: false,
	} {
		if cases.SameAnswer(pair[0], pair[1]) != want {
			t.Errorf("%q: want %t", pair, want)
		}
	}
}
