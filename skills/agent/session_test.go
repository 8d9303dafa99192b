package agent

import (
	"context"
	"errors"
	"os"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/skillmend/skillmend/pipeline/llm"
	"github.com/skillmend/skillmend/skills"
)

func TestRouteSumsLengthsAndBreaksTiesByOrder(t *testing.T) {
	available := []*skills.Skill{
		{Name: "first", Triggers: []string{"run", "RUN", "ééé"}},
		{Name: "second", Triggers: []string{"web", "Page"}},
		{Name: "third", Triggers: []string{"run test"}},
	}
	for text, want := range map[string]string{
		"web run": "first", "rerun the WEB page": "second", "run tests on a web page": "third", "ÉÉÉ page": "second", "ÉÉÉ": "first", "hello": "",
	} {
		got := ""
		if match := Route(available, text); match.Skill != nil {
			got = match.Skill.Name
		}
		check(t, text+": "+got, text+": "+want)
	}
}

func TestDirectivesAsModelsWriteThem(t *testing.T) {
	for text, want := range map[string]string{
		"LOAD SKILL repair": "repair", "Sure.\n**Load skill: `a-b`**.\r\n": "a-b", "I will LOAD SKILL repair now.": "repair", "`UNLOAD SKILL`": "",
		"Load skill files from disk": "none", "You can UNLOAD SKILL x later": "none", "LOAD SKILLS": "none",
	} {
		order, _ := cutDirective(text, true)
		if !order.given {
			order.load = "none"
		}
		check(t, text+": "+order.load, text+": "+want)
	}
}

func TestASkillReplacesTheRouterAndCanBeSwitched(t *testing.T) {
	l := newLab(t, script("LOAD SKILL repair", "!restart", "Mended.", "Still fine.", "UNLOAD SKILL", "LOAD SKILL survey", "!lab_count", "Three.", "Again.", "Hello."))
	s := l.NewSession(l.agents[0], "")
	var said []string
	for _, message := range []string{"It is stuck", "And now?", "How many are there?", "Another crash", "unload skill", "Hi", "LOAD SKILL secret"} {
		result, err := s.Send(t.Context(), message)
		must(t, err)
		said = append(said, result.SkillName+": "+result.Answer)
	}
	check(t, said, []string{
		"repair: Mended.", "repair: Still fine.", "survey: Three.", "repair: Again.", ": No skill is loaded now.", ": Hello.", ": There is no skill secret among mine.",
	})
	router, repair := l.requests[0], l.requests[1]
	if prompt := router.Messages[0].Content; !strings.Contains(prompt, "- repair: Mends a device\n") || strings.Contains(prompt, "Repair:") || strings.Contains(prompt, "secret") {
		t.Errorf("the router's prompt is %q", prompt)
	}
	check(t, toolNames(router), []string{"look"})
	check(t, repair.Messages, []llm.Message{{Role: llm.System, Content: "Repair: It is stuck\n\n" + switchingNote}, {Role: llm.User, Content: "It is stuck"}})
	check(t, toolNames(repair), []string{"look", "restart"})
	check(t, l.executed, []string{"restart", "lab.count"})
	check(t, l.verdicts(t), []string{"repair success", "repair success", "repair unknown", "survey success", "repair success"})
}

func TestOutcomes(t *testing.T) {
	const bad = `!restart {"device": "bad"}`
	for name, c := range map[string]struct {
		replies  []string
		outcome  Outcome
		reason   string
		executed int
	}{
		"a clean run":            {[]string{"!look", "Done."}, Success, "", 1},
		"isError":                {[]string{bad, "!look", "All is well."}, Replan, "Tool restart failed: no such device", 2},
		"an error made good":     {[]string{bad, "!restart", "Done."}, Retry, "Tool restart failed: no such device", 2},
		"another skill's tool":   {[]string{"!lab_count", "Done."}, Replan, "Refused the tool lab_count: it is not among the tools that are loaded", 0},
		"a missing permission":   {[]string{"!wipe", "Done."}, Replan, "Refused the tool wipe: it needs the permission devices.wipe, which the agent lacks", 0},
		"a tool without server":  {[]string{"!absent", "Done."}, Replan, "Refused the tool absent: no server offers it", 0},
		"broken arguments":       {[]string{"!look {", "Done."}, Replan, "Tool look failed: the arguments are not a JSON object", 0},
		"max_turns":              {[]string{"!look"}, Abort, "Stopped after 4 turns without an answer", 4},
		"max_turns after a load": {[]string{"!look", "LOAD SKILL repair", "!look"}, Abort, "Stopped after 4 turns without an answer", 3},
		"an empty reply":         {[]string{""}, Abort, "The reply was empty", 0},
		"endless switching":      {[]string{"LOAD SKILL secret"}, Abort, "Kept switching skills without an answer", 0},
		"a lost server":          {[]string{`!look {"a": "down"}`}, Abort, "Supervisor unavailable: server gone", 1},
	} {
		t.Run(name, func(t *testing.T) {
			l := newLab(t, script(c.replies...))
			result, err := l.NewSession(l.agents[0], "").Send(t.Context(), "crash")
			check(t, err != nil, strings.HasPrefix(c.reason, unavailable))
			check(t, result.Outcome, c.outcome)
			check(t, result.Reason, c.reason)
			check(t, len(l.executed), c.executed)
		})
	}
}

func TestTheRouterCannotCallASkillsTool(t *testing.T) {
	l := newLab(t, script("!restart", "Sorry."))
	result, err := l.NewSession(l.agents[0], "").Send(t.Context(), "Hello")
	must(t, err)
	check(t, result.Attempts[0].Calls[0].Refused, true)
	check(t, l.executed, nil)
	check(t, l.verdicts(t), nil)
}

func TestTimeoutsHold(t *testing.T) {
	for message, want := range map[string]timeout{"crash": {"skill", 60}, "health": {"agent", 90}} {
		synctest.Test(t, func(t *testing.T) {
			l := newLab(t, func(ctx context.Context, _ llm.Request) (llm.Reply, error) {
				<-ctx.Done()
				return llm.Reply{}, ctx.Err()
			})
			start := time.Now()
			result, err := l.NewSession(l.agents[0], "").Send(t.Context(), message)
			must(t, err)
			check(t, time.Since(start), time.Duration(want.seconds)*time.Second)
			check(t, string(result.Outcome)+result.Reason, "abort"+want.Error())
		})
	}
}

func TestAnInterruptIsLoggedAndNotHeldAgainstTheSkill(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	l := newLab(t, func(context.Context, llm.Request) (llm.Reply, error) {
		cancel()
		return llm.Reply{}, context.Canceled
	})
	_, err := l.NewSession(l.agents[0], "").Send(ctx, "crash")
	check(t, errors.Is(err, context.Canceled), true)
	check(t, l.verdicts(t), []string{"repair unknown"})
}

func TestALongConversationForgetsItsStart(t *testing.T) {
	l := newLab(t, func(_ context.Context, r llm.Request) (llm.Reply, error) {
		if len(r.Messages) > 4 {
			return llm.Reply{}, llm.ErrTooLong
		}
		return llm.Reply{Content: r.Messages[1].Content}, nil
	})
	s := l.NewSession(l.agents[0], "")
	for _, step := range [][2]string{{"1", "1"}, {"2", "1"}, {"3", "2"}} {
		result, _ := s.Send(t.Context(), step[0])
		check(t, result.Answer, step[1])
	}
}

func TestAContextGetsItsOverlay(t *testing.T) {
	for contextID, want := range map[string]string{"team": "The team's way.", "other": "Repair: crash", "../overlays/team": "Repair: crash"} {
		l := newLab(t, script("Done."))
		_, err := l.NewSession(l.agents[0], contextID).Send(t.Context(), "crash")
		must(t, err)
		check(t, l.requests[0].Messages[0].Content, want+"\n\n"+switchingNote)
	}
}

func TestSpansComeChildrenFirstAndRedacted(t *testing.T) {
	l := newLab(t, script(`!restart {"device": "bad"}`, "Sorry."))
	_, err := l.NewSession(l.agents[0], "team-2").Send(t.Context(), "crash for pat@example.org")
	must(t, err)
	spans, parents := l.spans(t), map[string]string{}
	var tree []string
	for i := len(spans) - 1; i >= 0; i-- {
		s, parent := spans[i], ""
		if s.Context.ParentID != nil {
			parent = parents[*s.Context.ParentID]
		}
		parents[s.Context.SpanID] = s.Name
		tree = append(tree, parent+" > "+s.Name)
		check(t, strings.Contains(s.Attributes.Goal, "pat@"), false)
	}
	check(t, tree, []string{
		" > agent.request", "agent.request > supervisor.step_review", "agent.request > skill.execution.repair",
		"skill.execution.repair > skill.turn.2", "skill.execution.repair > skill.turn.1", "skill.turn.1 > skill.tool.restart",
	})
	check(t, spans[0].Attributes.ToolError, "no such device")
	check(t, spans[5].Attributes.ContextID+" "+spans[5].EndTime, "team-2 2026-03-01T10:00:00.000000")
}

func TestTheLogRotatesAndSurvivesHalfALine(t *testing.T) {
	path := t.TempDir() + "/spans.jsonl"
	log, err := OpenSpanLog(path)
	must(t, err)
	for _, mark := range []string{"a", "b", "c", "d"} {
		must(t, errors.Join(os.WriteFile(path, []byte(mark), 0o600), os.Truncate(path, rotateAt), log.write([]byte("half"))))
	}
	must(t, log.write([]byte("whole\n")))
	var starts []string
	for _, suffix := range []string{"", ".1", ".2", ".3", ".4"} {
		content, _ := os.ReadFile(path + suffix)
		starts = append(starts, strings.TrimRight(string(content[:min(len(content), 20)]), "\x00"))
	}
	check(t, starts, []string{"half\nwhole\n", "d", "c", "b", ""})
}
