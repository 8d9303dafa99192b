package cli_test

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/skillmend/skillmend/pipeline/internal/modeltest"
	"github.com/skillmend/skillmend/pipeline/internal/testkit"
	"github.com/skillmend/skillmend/pipeline/proposal"
	"github.com/skillmend/skillmend/pipeline/runner"
)

const echoSkill = "---\nname: echo\ndescription: Repeats a word.\n---\nRepeat the word.\n"

var wordNumber = regexp.MustCompile(`word(\d+)`)

// echoAgent repeats every third word as it should. It wraps the others in a sentence, unless its instructions have cure.
func echoAgent(cure string) func(modeltest.Request) modeltest.Response {
	return func(r modeltest.Request) modeltest.Response {
		instructions, word := r.Messages[0].Content, r.Messages[1].Content
		var n int
		_, _ = fmt.Sscanf(word, "word%d", &n)
		if strings.Contains(instructions, "Look it up") || strings.Contains(instructions, "Look up easy words") && n%3 == 0 {
			return modeltest.Call("dictionary", "{}")
		} else if strings.Contains(instructions, "Be chatty") || n%3 != 0 && !strings.Contains(instructions, cure) {
			return modeltest.Say("The word is " + word)
		}
		return modeltest.Say(word)
	}
}

// echoProject has so many runs of echoAgent, two to a task, and a server for it.
func echoProject(t *testing.T, runs int, agent func(modeltest.Request) modeltest.Response, settings string) (*testkit.Project, *modeltest.Server) {
	t.Parallel()
	p, server := testkit.NewProject(t), modeltest.Start(t, agent)
	p.Write("skills/echo.md", echoSkill)
	p.Git("init")
	p.Git("add", ".")
	p.Git("commit", "-m", "Add the skill")
	var log strings.Builder
	for n := range runs {
		reply := map[bool]string{false: "The word is "}[n%3 == 0] + fmt.Sprint("word", n)
		fmt.Fprintf(&log, `{"id": "r%d", "skill": "echo", "context": "red", "task": "t%d", "time": "2026-02-27T10:00:00Z", "passed": %t, "expected": "word%[1]d", `+
			`"reason": "Expected word%[1]d", "messages": [{"role": "user", "content": "word%[1]d"}, {"role": "assistant", "content": %[4]q}]}`+"\n", n, n/2, n%3 == 0, reply)
	}
	p.Write("runs.jsonl", log.String())
	p.Write("skillmend.yaml", fmt.Sprintf("spans: [runs.jsonl]\nreplay: {base_url: %s, model: agent, temperature: 0, max_runs: 120}\n%s", server.URL, settings))
	return p, server
}

func TestWorkedExamplesAreProvenWithNoEditor(t *testing.T) {
	agent, outageAt := echoAgent("Output: word"), 50
	p, server := echoProject(t, 72, func(r modeltest.Request) modeltest.Response {
		if outageAt--; outageAt == 0 {
			return modeltest.Fail(401, "invalid_api_key", "")
		}
		return agent(r)
	}, "publish: {overlay_dir: overlays}\n")
	p.Env = append(p.Env, "OPENAI_API_KEY=the-editors-key")

	wantText(t, p.Exec("skillmend", "run", improveAsOf, "--dry-run"), "a search would race up to 4 edits on 36 cases and test the best on 30 unseen ones", "for replays", "!Proposals")
	if len(server.Requests()) > 0 {
		t.Error("the dry run replayed")
	}
	_, stderr := p.Exit(1, "skillmend", "improve", improveAsOf)
	wantText(t, stderr, "the search stopped", "set replay.api_key_env")
	made := testkit.JSON[runner.Summary](p, "run", improveAsOf, "--json").Proposals[0]
	// The outage cost one request, and at most one other that was under way.
	requests := server.Requests()
	if !made.Proven() || made.Status != proposal.Applied || made.Replay.Conversations > 120 || len(requests) > made.Replay.Conversations+2 {
		t.Fatalf("%d requests for %+v: %+v", len(requests), made, made.Replay)
	}
	if first := requests[0]; first.Header.Get("Authorization") != "" || string(first.Fields["model"]) != `"agent"` || string(first.Fields["temperature"]) != "0" {
		t.Errorf("the agents' server got %v and %s", first.Header, first.Fields)
	}
	// Of the two texts that cure it, the shorter won.
	wantText(t, p.Read("overlays/red/skills/echo.md"), "Input: word", "!answer alone")
	wantText(t, p.Exec("skillmend", "proposals", "show", made.ID), "Proven in replay: 10 of 30 unseen cases passed before, 30 after.", "It fixed 20 and broke 0, and adds about",
		"!not evaluated")
	wantText(t, p.Read(reportHTML), "Case by case", "<b>Chosen</b>")
}

func TestTheEditorSeesNoHeldOutTaskAndGetsASecondRound(t *testing.T) {
	editor := modeltest.Start(t, func(r modeltest.Request) modeltest.Response {
		switch text := r.Text(); {
		case strings.Contains(text, "did best in replay"):
			return modeltest.Edit("", "Say nothing else.")
		case strings.Contains(text, "will be tried beside yours"):
			return modeltest.Edit("", "Be chatty.")
		}
		return modeltest.Edit("", "Try.")
	})
	p, _ := echoProject(t, 72, echoAgent("nothing else"), "diagnose: {max_runs: 0}\nllm: {model: editor, base_url: "+editor.URL+"}\n")
	made := testkit.JSON[runner.Summary](p, "run", improveAsOf, "--json").Proposals[0]
	if !made.Proven() || len(made.Replay.Candidates) != 5 || len(editor.Requests()) != 3 {
		t.Fatalf("%d prompts for %+v: %+v", len(editor.Requests()), made, made.Replay)
	}
	wantText(t, p.Git("log", "-1", "--format=%b", "-p", made.Branch)[:60], "Proven in replay: 10 of 30 unseen cases")
	shownTasks := map[string]bool{}
	for _, request := range editor.Requests() {
		for _, word := range wordNumber.FindAllStringSubmatch(request.Text(), -1) {
			var n int
			_, _ = fmt.Sscan(word[1], &n)
			shownTasks[fmt.Sprint("r", n/2*2)], shownTasks[fmt.Sprint("r", n/2*2+1)] = true, true
		}
	}
	for _, c := range made.Replay.Cases {
		if shownTasks[c.RunID] || len(shownTasks) < 10 {
			t.Fatalf("the editor saw the task of %s, among %v", c.RunID, shownTasks)
		}
	}
}

func TestWhatBecomesOfAnEditThatIsNotProven(t *testing.T) {
	for name, c := range map[string]struct {
		runs       int
		edit, says string
	}{
		"no gain on many cases": {72, "Try.", "refused: the edit gains nothing in replay: 10 of 30 unseen"},
		"no gain on few cases":  {12, "Try.", "The edit is not proven: 3 of 6 unseen cases passed before, 3 after."},
		"harm on few cases":     {12, "Be chatty.", "refused: the edit does worse in replay"},
		"passes become unknown": {12, "Look up easy words.", "refused: replay cannot rule out harm: 3 of 6 unseen cases passed before, 0 after"},
	} {
		t.Run(name, func(t *testing.T) {
			editor := modeltest.Start(t, modeltest.Script(modeltest.Edit("", c.edit)))
			p, _ := echoProject(t, c.runs, echoAgent("no cure"), "diagnose: {max_runs: 0}\nimprove: {candidates: 1}\nllm: {base_url: "+editor.URL+"}\n")
			wantText(t, p.Exec("skillmend", "run", improveAsOf), c.says)
		})
	}
	t.Run("no gain on the few cases that the budget covers", func(t *testing.T) {
		editor := modeltest.Start(t, modeltest.Script(modeltest.Edit("", "Try.")))
		p, _ := echoProject(t, 72, echoAgent("no cure"), "diagnose: {max_runs: 0}\nimprove: {candidates: 1}\nllm: {base_url: "+editor.URL+"}\n")
		p.Write("skillmend.yaml", strings.Replace(p.Read("skillmend.yaml"), "max_runs: 120", "max_runs: 40", 1))
		wantText(t, p.Exec("skillmend", "run", improveAsOf), "refused: the edit shows no gain in replay", "of the 20 failed ones")
	})
	t.Run("the only task is not held out", func(t *testing.T) {
		editor := modeltest.Start(t, modeltest.Script(modeltest.Edit("", "Try.")))
		p, _ := echoProject(t, 12, echoAgent("no cure"), "diagnose: {max_runs: 0}\nllm: {base_url: "+editor.URL+"}\n")
		p.Write("runs.jsonl", regexp.MustCompile(`"t\d+"`).ReplaceAllString(p.Read("runs.jsonl"), `"one"`))
		wantText(t, p.Exec("skillmend", "run", improveAsOf), "not proven: no logged run was replayed")
		wantText(t, editor.Requests()[0].Text(), "The word is word1")
	})
	t.Run("examples on few cases", func(t *testing.T) {
		p, _ := echoProject(t, 24, echoAgent("no cure"), "")
		wantText(t, p.Exec("skillmend", "run", improveAsOf), "refused: the best candidate is the built-in editor's, which ships only when proven")
	})
}

func TestTryComparesTheWorkingTreeWithACommit(t *testing.T) {
	p, _ := echoProject(t, 30, echoAgent("nothing else"), "")
	wantText(t, p.Exec("skillmend", "try", "echo"), "nothing to try")
	p.Write("skills/echo.md", echoSkill+"Be chatty.\n")
	_, stderr := p.Exit(3, "skillmend", "try", "echo", improveAsOf)
	wantText(t, stderr, "nothing was tried")
	p.Exec("skillmend", "ingest")
	stdout, _ := p.Exit(1, "skillmend", "try", "echo", improveAsOf)
	wantText(t, stdout, "echo does worse", "10 of 30 cases passed before, 0 after", "skillmend runs show r3")
	p.Write("skills/echo.md", echoSkill+"Look it up.\n")
	_, stderr = p.Exit(3, "skillmend", "try", "echo", improveAsOf, "--cases", "2")
	wantText(t, stderr, "in every case a trial is unknown")
	p.Write("skills/echo.md", echoSkill+"Look up easy words.\n")
	_, stderr = p.Exit(3, "skillmend", "try", "echo", improveAsOf)
	wantText(t, stderr, "10 of the 10 cases that passed before are now unknown")
	p.Write("skills/echo.md", echoSkill+"Say nothing else.\n")
	p.Git("commit", "-am", "Ask for the word alone")
	wantText(t, p.Exec("skillmend", "try", "echo", improveAsOf, "--base", "HEAD~"), "gains beyond chance", "10 of 30 cases passed before, 30 after")
	p.Exit(2, "skillmend", "try", "echo", "--base", "nowhere")
}

func TestExamplesLeaveTheirContextOnlyByAPersonsDecision(t *testing.T) {
	for want, context := range map[proposal.Status]string{proposal.Draft: `"context": "red", `, proposal.Proposed: ""} {
		t.Run(string(want), func(t *testing.T) {
			p, _ := echoProject(t, 72, echoAgent("Output: word"), "")
			p.Write("runs.jsonl", strings.ReplaceAll(p.Read("runs.jsonl"), `"context": "red", `, context))
			made := testkit.JSON[runner.Summary](p, "run", improveAsOf, "--json").Proposals[0]
			if branches := p.Git("branch", "--list", "skillmend/*"); !made.Proven() || made.Status != want || (branches == "") != (want == proposal.Draft) {
				t.Fatalf("got %+v and the branches %q", made, branches)
			}
			if want == proposal.Draft {
				wantText(t, p.Exec("skillmend", "run", improveAsOf), "leave their context only by `skillmend proposals apply "+made.ID, "waits for you to apply or decline it")
				p.Exec("skillmend", "proposals", "apply", made.ID)
			}
			wantText(t, p.Git("log", "-p", "--branches=skillmend/*"), "+Input: word")
		})
	}
}

// lookupProject has passed runs that all open with the same message, and differ in what their tool said.
func lookupProject(t *testing.T, runs int, agent func(modeltest.Request) modeltest.Response) *testkit.Project {
	p, _ := echoProject(t, 0, agent, "")
	p.Write("skills/echo.md", strings.Replace(echoSkill, "---\nRepeat", "tools: [dictionary, clock]\n---\nRepeat", 1))
	p.Git("commit", "-am", "List the tools")
	var log strings.Builder
	for n := range runs {
		fmt.Fprintf(&log, `{"id": "r%d", "skill": "echo", "time": "2026-02-27T10:00:00Z", "passed": true, "messages": [{"role": "user", "content": "Next"}, `+
			`{"role": "assistant", "tool_calls": [{"id": "1", "function": {"name": "dictionary", "arguments": "{}"}}]}, `+
			`{"role": "tool", "tool_call_id": "1", "content": "word%[1]d"}, {"role": "assistant", "content": "word%[1]d"}]}`+"\n", n)
	}
	p.Write("runs.jsonl", log.String())
	p.Exec("skillmend", "ingest")
	return p
}

func TestCasesThatOpenAlikeAreTrialsOfTheirOwn(t *testing.T) {
	// The agent ignores its instructions, and makes the call in every other conversation.
	asked := 0
	p := lookupProject(t, 11, func(modeltest.Request) modeltest.Response {
		if asked++; asked%2 == 0 {
			return modeltest.Call("dictionary", "{}")
		}
		return modeltest.Say("No")
	})
	p.Write("skills/echo.md", p.Read("skills/echo.md")+"Try.\n")
	for range 2 {
		wantText(t, p.Exec("skillmend", "try", "echo", improveAsOf), "5 of 11 cases passed before, 6 after", "a gain is not proven")
	}
}

func TestTryNoticesAToolThatTheEditTakesOffTheList(t *testing.T) {
	p := lookupProject(t, 6, func(r modeltest.Request) modeltest.Response {
		if strings.Contains(string(r.Fields["tools"]), "dictionary") {
			return modeltest.Call("dictionary", "{}")
		}
		return modeltest.Say("I cannot look it up.")
	})
	p.Write("skills/echo.md", strings.Replace(p.Read("skills/echo.md"), "dictionary, ", "", 1))
	stdout, _ := p.Exit(1, "skillmend", "try", "echo", improveAsOf)
	wantText(t, stdout, "6 of 6 cases passed before, 0 after")
}

func TestTheSplitOfConversationsWithSeveralTasks(t *testing.T) {
	type split struct {
		HeldOut int `json:"held_out"`
		Units   int `json:"units"`
		Tasks   int `json:"tasks"`
		Shared  int `json:"shared"`
	}
	for name, c := range map[string]struct {
		// These take the number of one of 120 runs.
		task, conversation func(int) int
		heldOut            int
	}{
		"tasks of their own":       {func(n int) int { return n / 2 }, func(n int) int { return n / 10 }, 60},
		"one task that all have":   {func(n int) int { return n * min(n%10, 1) }, func(n int) int { return n / 10 }, 54},
		"tasks that recur, singly": {func(n int) int { return n / 10 }, func(n int) int { return n }, 60},
		"one long conversation":    {func(n int) int { return n / 2 }, func(int) int { return 0 }, 0},
	} {
		t.Run(name, func(t *testing.T) {
			p, _ := echoProject(t, 120, echoAgent("no cure"), "")
			lines := strings.SplitAfter(p.Read("runs.jsonl"), "\n")
			for n := range 120 {
				lines[n] = strings.Replace(lines[n], fmt.Sprintf(`"t%d"`, n/2), fmt.Sprintf(`"t%d", "conversation": "c%d"`, c.task(n), c.conversation(n)), 1)
			}
			p.Write("runs.jsonl", strings.Join(lines, ""))
			p.Write("skillmend.yaml", strings.Replace(p.Read("skillmend.yaml"), "max_runs: 120", "max_runs: 400", 1))
			p.Exec("skillmend", "ingest")
			got := testkit.JSON[[]split](p, "query", improveAsOf, "--json", `
				with c as (select held_out, unit, c.task_id, conversation_id from case_runs as c join skill_runs using (run_id))
				select count(*) as held_out, count(distinct unit) as units, count(distinct task_id) as tasks, count(*) filter (exists(
					from c as seen where not seen.held_out and (seen.task_id = c.task_id or seen.conversation_id = c.conversation_id))) as shared
				from c where c.held_out`)[0]
			if got.HeldOut != c.heldOut || got.Units != got.Tasks || got.Shared > 0 {
				t.Errorf("got %+v, want %d held out", got, c.heldOut)
			}
		})
	}
}

func TestACommandReplaysCasesWithResultsOfASkillThatListsNoTools(t *testing.T) {
	p, _ := echoProject(t, 0, echoAgent("no cure"), "")
	p.Write("skillmend.yaml", "llm: {command: [sh, -c, 'cat >/dev/null; echo word1']}\n")
	p.Write("skills/echo.cases.yaml", "cases: [{name: n, message: word1, results: [{tool: dictionary, result: ok}], expect: {contains: word1}}]\n")
	wantText(t, p.Exec("skillmend", "skills", "eval"), "3/3")
}
