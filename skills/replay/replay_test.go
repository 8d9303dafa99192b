package replay

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/skillmend/skillmend/pipeline/config"
	"github.com/skillmend/skillmend/pipeline/finding"
	"github.com/skillmend/skillmend/pipeline/llm"
	"github.com/skillmend/skillmend/pipeline/proposal"
	"github.com/skillmend/skillmend/skills"
	"github.com/skillmend/skillmend/skills/library"
)

func check[T any](t *testing.T, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("-want +got:\n%s", diff)
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// obedient calls the tools that the instructions name, one a line with their arguments, and answers with the results.
type obedient struct{}

func (obedient) Chat(ctx context.Context, r llm.Request) (llm.Reply, error) {
	steps, answer := strings.Split(r.Messages[0].Content, "\n"), "Saw"
	for _, m := range r.Messages {
		if m.Role == llm.ToolResult {
			steps, answer = steps[1:], answer+" "+m.Content
		}
	}
	if len(steps) == 0 {
		return llm.Reply{Content: answer}, nil
	}
	name, arguments, _ := strings.Cut(steps[0], " ")
	if fault := map[string]error{"outage": llm.ErrUnavailable, "overflow": llm.ErrTooLong}[name]; fault != nil {
		return llm.Reply{}, fault
	}
	if content, cut := map[string]string{"reason": "", "ramble": "And so on"}[name]; cut {
		return llm.Reply{Content: content, CutOff: true}, nil
	}
	if _, limited := ctx.Deadline(); limited {
		return llm.Reply{}, errors.New("the time of the server's retries would count against the skill")
	}
	return llm.Reply{ToolCalls: []llm.ToolCall{{ID: "1", Name: name, Arguments: arguments}}}, nil
}

var gate = Gate{Model: obedient{}, Settings: config.Replay{Trials: 2, Parallel: 2}, MaxTurns: 6}

func skillWith(t *testing.T, cases, steps string) *skills.Skill {
	t.Helper()
	s, err := skills.Parse(filepath.Join(t.TempDir(), "s.md"), "---\ntools: [a, b, c]\n---\n"+strings.ReplaceAll(steps, ";", "\n"))
	must(t, err)
	if cases != "" {
		must(t, os.WriteFile(s.CasesPath(), []byte(cases), 0o644))
	}
	return s
}

func TestAssertions(t *testing.T) {
	const results = `[{tool: a, when: {id: 7}, result: {n: 1}}, {tool: a, result: first}, {tool: a, error: busy}]`
	for _, c := range []struct{ steps, expect, want string }{
		{"b;c", "{calls: [c, b], not_calls: a}", ""},
		{"b", "{calls: c}", "did not call c"},
		{"b", "{not_calls: b}", "called b"},
		{"a;c;a;b;a", "{order: [a, b, a]}", ""},
		{"b;a;b", "{order: [a, b]}", "called b before a"},
		{"a;b", "{order: [a, b, a]}", "did not call a after b"},
		{`a;a {"id": "7"};a;a;b`, `{contains: 'SAW first {"n":1} Error: busy Error: busy ok'}`, ""},
		{"b", "{contains: [ok, done]}", `the answer lacks "done"`},
		{"b", "{not_contains: OK}", `the answer holds "OK"`},
		{`b {"id": 1};b {"id": "7", "n": 2}`, "{calls_with: [{tool: b, arguments: {id: 7}}], not_calls_with: [{tool: a, arguments: {id: 7}}]}", ""},
		{`b {"id": 1}`, "{calls_with: [{tool: b, arguments: {id: 7}}]}", "did not call b with the expected arguments"},
		{`b {"id": [7]}`, "{not_calls_with: [{tool: b, arguments: {id: [7]}}]}", "called b with arguments that it must not have"},
		{"shell;b", "{calls: b}", "Refused the tool shell: it is not among the tools that are loaded"},
		{"b;b;b;b;b;b", "{calls: b}", "Stopped after 6 turns without an answer"},
	} {
		s := skillWith(t, "cases: [{name: n, message: m, results: "+results+", expect: "+c.expect+"}]", c.steps)
		f, err := Read(s.CasesPath())
		must(t, err)
		scores, err := gate.Run(t.Context(), s, f)
		must(t, err)
		want := Score{"n", 2, 2, []string{}}
		if c.want != "" {
			want = Score{"n", 0, 2, []string{c.want, c.want}}
		}
		check(t, scores, []Score{want})
	}
}

// echoing answers with all that it has been told and has said.
type echoing struct{}

func (echoing) Chat(_ context.Context, r llm.Request) (reply llm.Reply, _ error) {
	for _, m := range r.Messages[1:] {
		reply.Content += "(" + m.Content + ")"
	}
	return reply, nil
}

func TestACaseOfSeveralTurns(t *testing.T) {
	s := skillWith(t, "cases: [{name: n, message: one, then: [two], expect: {contains: '(one)((one))(two)'}}]", "a")
	f, err := Read(s.CasesPath())
	must(t, err)
	scores, err := Gate{Model: echoing{}, Settings: gate.Settings, MaxTurns: 1}.Run(t.Context(), s, f)
	must(t, err)
	check(t, scores, []Score{{"n", 2, 2, []string{}}})
}

func TestADraftHasARunsTurnsAndArguments(t *testing.T) {
	s := skillWith(t, "", "a")
	doc, _, err := (&File{}).Draft(s, []FailedRun{{TraceID: "t", Steps: []finding.Step{
		{Kind: finding.UserStep, Content: "one"}, {Kind: finding.ToolStep, ToolName: "a", Arguments: `{"id": 7, "to": {"b": ["x"]}}`, Result: "ok"},
		{Kind: finding.AssistantStep, Content: "Sure?"}, {Kind: finding.UserStep, Content: "two"},
	}}}, 1)
	must(t, err)
	f, err := parse("drafts", []byte(doc))
	must(t, err)
	check(t, fmt.Sprint(f.cases[0].Message, f.cases[0].Then, f.cases[0].Results[0].When), `one[two] map[id:7 to:{"b":["x"]}]`)
}

func TestASkillThatListsNoToolsGetsThoseOfItsCases(t *testing.T) {
	listed := skillWith(t, "", "a")
	bare := *listed
	bare.Tools = nil
	doc, _, err := (&File{}).Draft(&bare, []FailedRun{{TraceID: "t", Steps: []finding.Step{
		{Kind: finding.UserStep, Content: "one"}, {Kind: finding.ToolStep, ToolName: "a", Result: "found"},
	}}}, 1)
	must(t, err)
	checked := strings.NewReplacer("    draft: true\n", "", " calls: []", " calls: [a]").Replace(doc)
	must(t, Append(bare.CasesPath(), checked))
	check(t, len(Lint(&bare)), 0)
	check(t, strings.Contains(checked, "result: found"), true)
	got, err := gate.Evaluate(t.Context(), &bare, &bare)
	must(t, err)
	check(t, []float64{got[0].OldScore, got[0].NewScore}, []float64{2, 2})
	// Taking the last tool off the list is a loss.
	got, err = gate.Evaluate(t.Context(), listed, &bare)
	must(t, err)
	check(t, []float64{got[0].OldScore, got[0].NewScore}, []float64{2, 0})
}

func TestASkillThatListsNoToolsCanCallAForbiddenOne(t *testing.T) {
	for _, expect := range []string{"{not_calls: wipe}", "{not_calls_with: [{tool: wipe, arguments: {all: true}}]}"} {
		s := skillWith(t, "cases: [{name: n, message: m, expect: "+expect+"}]", `wipe {"all": true}`)
		s.Tools = nil
		f, err := Read(s.CasesPath())
		must(t, err)
		scores, err := gate.Run(t.Context(), s, f)
		must(t, err)
		check(t, strings.HasPrefix(scores[0].Failures[0], "called wipe"), true)
	}
}

func TestEvaluateScoresBothTextsAndNeverAnOutage(t *testing.T) {
	old := skillWith(t, "cases:\n- {name: one, message: m, expect: {calls: a}}\n- {name: later, draft: true}\n---\ncases: [{name: two, message: m, expect: {calls: b}}]", "a")
	got, err := gate.Evaluate(t.Context(), old, skillWith(t, "", "b"))
	must(t, err)
	check(t, got, []proposal.Evaluation{{Kind: "replay", Name: "one", OldScore: 2, Trials: 2}, {Kind: "replay", Name: "two", NewScore: 2, Trials: 2}})

	got, err = gate.Evaluate(t.Context(), old, skillWith(t, "", "outage"))
	check(t, got == nil && errors.Is(err, llm.ErrUnavailable), true)
	got, err = gate.Evaluate(t.Context(), skillWith(t, "", "a"), old)
	check(t, got == nil && err == nil, true)
}

func TestTheServersContextAndSpeedAreNoScore(t *testing.T) {
	old := skillWith(t, "cases: [{name: one, message: m, expect: {calls: a}}]", "a")
	got, err := gate.Evaluate(t.Context(), old, skillWith(t, "", "overflow"))
	check(t, got == nil && strings.Contains(fmt.Sprint(err), "does not fit"), true)

	old.TimeoutSeconds = 1
	got, err = gate.Evaluate(t.Context(), old, old)
	must(t, err)
	check(t, got, []proposal.Evaluation{{Kind: "replay", Name: "one", OldScore: 2, NewScore: 2, Trials: 2}})
}

func TestReasoningThatUsesAllTokensIsNoScore(t *testing.T) {
	old := skillWith(t, "cases: [{name: one, message: m, expect: {calls: a}}]", "a")
	got, err := gate.Evaluate(t.Context(), old, skillWith(t, "", "reason"))
	check(t, got == nil && strings.Contains(fmt.Sprint(err), "raise llm.max_reply_tokens"), true)

	got, err = gate.Evaluate(t.Context(), old, skillWith(t, "", "ramble"))
	must(t, err)
	check(t, got, []proposal.Evaluation{{Kind: "replay", Name: "one", OldScore: 2, NewScore: 0, Trials: 2}})
}

func TestLintNamesTheLineOfABadCase(t *testing.T) {
	const good = "cases:\n- {name: n, message: m, expect: {calls: a}}\n"
	for cases, want := range map[string]string{
		"- {name: o, message: m, expect: {call: a}}": `unknown key "call"`,
		"- {name: o, message: m}":                    "expects nothing",
		"- {name: n, draft: true}":                   "an earlier case",
		"- {message: m}":                             "needs a name",
		"-":                                          "needs a name",
		"- {name: o, expect: {calls: a}}":            "needs a message",
		"- {name: o, message: [m]}":                  "wrong kind",
		"- {name: o, message: m, expect: {order: [a, z]}}":                    "a call of z",
		"- {name: o, message: m, results: [{result: r}], expect: {calls: a}}": "needs a tool",
		"- name: a: b": "mapping values",
	} {
		problems := Lint(skillWith(t, good+cases, "a"))
		if len(problems) != 1 || problems[0].Line != 3 || !strings.Contains(problems[0].Message, want) {
			t.Errorf("%s: got %v, want %q on line 3", cases, problems, want)
		}
	}
}

func TestDraftsAreRedactedAndAddedOnce(t *testing.T) {
	const written = "# Mine.\r\ncases: [{name: n, message: known, expect: {calls: a}}]"
	s := skillWith(t, written, "a")
	var runs []FailedRun
	must(t, json.Unmarshal([]byte(`[
		{"trace_id": "t1", "reason": "Lost /home/pat/x", "message": "Mail pat@example.org\n---\ncases: []",
		 "calls": [{"tool": "a", "output": "sent to pat@example.org"}, {"tool": "b", "failed": true}, {"tool": "shell", "output": "x"}]},
		{"trace_id": "t2", "message": "known"}]`), &runs))
	for _, want := range []int{1, 0} {
		f, err := Read(s.CasesPath())
		must(t, err)
		doc, count, err := f.Draft(s, runs, 5)
		must(t, err)
		if check(t, count, want); count > 0 {
			must(t, Append(s.CasesPath(), doc))
		}
	}
	content, _ := os.ReadFile(s.CasesPath())
	check(t, strings.HasPrefix(string(content), written+"\r\n---\r\n") && !strings.Contains(string(content), "pat"), true)
	f, err := Read(s.CasesPath())
	must(t, err)
	ready, drafts := f.Counts()
	check(t, []int{ready, drafts, len(f.cases[1].Results)}, []int{1, 1, 2})
	check(t, f.cases[1].Results[1].Error, "failed")
}

func TestTheBundledLibraryLintsClean(t *testing.T) {
	dir := t.TempDir()
	must(t, os.CopyFS(dir, library.Template))
	registry, err := skills.Load([]string{dir})
	must(t, err)
	roster, err := registry.LoadAgents(nil)
	must(t, err)
	problems := registry.Lint(roster, nil)
	for _, s := range registry.All() {
		problems = append(problems, Lint(s)...)
	}
	check(t, problems, nil)
	cases, _ := fs.Glob(library.Template, "skills/*.cases.yaml")
	check(t, []int{len(registry.All()), len(roster.Agents), len(cases)}, []int{12, 3, 4})
}

func FuzzParse(f *testing.F) {
	f.Add("tools: {a: {parameters: {type: object}}}\ncases:\n- &c {name: n, message: m, results: [{tool: a, when: {x: 1}}], expect: {calls: a}}\n-\n---\n")
	f.Fuzz(func(t *testing.T, content string) {
		if file, err := parse("c.yaml", []byte(content)); err == nil {
			for _, c := range file.ready() {
				check(t, c.Name == "" || c.Expect.empty(), false)
			}
		}
	})
}
