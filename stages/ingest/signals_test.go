package ingest

import (
	"fmt"
	"strings"
	"testing"

	"github.com/skillmend/skillmend/pipeline/lake"
)

func TestRunSignals(t *testing.T) {
	event := func(kind, data string) string {
		return fmt.Sprintf(`{"name": "debug.%s", "attributes": {"debug.event_data": %q}}`, kind, data)
	}
	var text strings.Builder
	for i, span := range [][]string{
		{"agent.request", `{"context_id": "c"}`,
			event("supervisor", `{"skill_name": "a", "outcome": "REPLAN", "step_label": "l", "reason": "cut at 4,000 char`),
			event("supervisor", `{"outcome": "abort", "reason": "r", "skill_name": "half-a-na`),
			event("skill_step", `{"skill_name": "b", "outcome": "success"}`),
			event("tool_call", `{"tool_name": "fine", "error": null}`),
			event("tool_call", `{"tool_name": "x", "args": {"error": null}, "error": "boom"}`),
			event("plan", `{"skill_name": "none"}`)},
		{"skill.execution.general/a", `{}`},
		{"supervisor.step_review", `{"step_tool": "a", "outcome": "retry", "reason": "r", "step_label": "l"}`},
		{"auto_replan.check", `{"triggered": "True", "reason": "r"}`},
		{"auto_replan.check", `{"triggered": false}`},
		{"skill.tool.x", `{"tool.status": "error", "tool.error": "boom"}`},
		{"skill.turn.1", `{"skill.name": "a"}`},
	} {
		fmt.Fprintf(&text, `{"name": %q, "context": {"trace_id": "t", "span_id": "%d"}, "end_time": 5, "attributes": %s, "events": [%s]}`+"\n",
			span[0], i, span[1], strings.Join(span[2:], ","))
	}
	s := newSite(t)
	s.write("spans.jsonl", text.String())
	s.ingest(7, 0, 0)
	var got []string
	for _, r := range rowsOf[lake.RunSignal](s, lake.RunSignalsTable) {
		s.same(int64(5e6), r.SignalAt)
		got = append(got, fmt.Sprintf("%s.%d %s|%s|%s|%s|%s|%s", r.SpanID, r.Seq, r.Kind, r.ContextID, r.SkillName, r.Outcome, r.StepLabel, r.Reason))
	}
	s.same([]string{
		"0.0 context|c||||", "0.1 supervisor||a|REPLAN|l|cut at 4,000 char", "0.2 supervisor|||abort||r", "0.3 skill_step||b|success||", "0.4 tool|||error|x|boom",
		"1.0 execution||general/a|||", "2.0 step_review||a|retry|l|r", "3.0 replan_check|||replan||r", "4.0 replan_check|||||", "5.0 tool|||error|x|boom",
	}, got)
}
