package format

import (
	"cmp"
	"strings"

	"github.com/skillmend/skillmend/pipeline/lake"
	"github.com/skillmend/skillmend/stages/ingest/internal/jsonview"
)

// addSignals adds the run_signals of a span and of its events.
func (b *Batch) addSignals(s *Span) {
	var seq int32
	add := func(signal *lake.RunSignal, at int64) {
		if signal == nil {
			return
		}
		signal.TraceID, signal.SpanID, signal.RecordHash = s.Row.TraceID, s.Row.SpanID, s.Row.RecordHash
		signal.Seq, signal.SignalAt = seq, at
		b.Add(signals.Row(at, signal))
		seq++
	}
	if conversation := s.Attributes.Get("conversation_id").Text(); conversation != "" || s.Row.ContextID != "" {
		add(&lake.RunSignal{Kind: lake.SignalContext, ContextID: s.Row.ContextID, ConversationID: conversation}, timeOf(s.Row))
	}
	add(spanSignal(s), timeOf(s.Row))
	for _, event := range s.Events {
		add(b.eventSignal(event), event.At)
	}
}

func spanSignal(s *Span) *lake.RunSignal {
	text := func(key string) string { return s.Attributes.Get(key).Text() }
	name := s.Row.Name
	if skill, found := strings.CutPrefix(name, "skill.execution."); found {
		return &lake.RunSignal{Kind: lake.SignalExecution, SkillName: skill, EndAt: s.Row.EndAt}
	}
	tool, found := strings.CutPrefix(name, "skill.tool.")
	if !found {
		tool, found = strings.CutPrefix(name, "execute_tool ")
	}
	if found {
		signal := &lake.RunSignal{Kind: lake.SignalTool, StepLabel: tool, Outcome: "success"}
		reason := cmp.Or(text("tool.error"), text("error.message"))
		if status := strings.ToLower(text("tool.status")); s.Row.Status == "ERROR" || reason != "" || failedStatus[status] {
			signal.Outcome, signal.Reason = "error", cmp.Or(reason, s.Row.StatusMessage, text("error"), text("tool.output_preview"))
		}
		return signal
	}
	switch name {
	case "supervisor.step_review":
		return &lake.RunSignal{
			Kind: lake.SignalStepReview, SkillName: text("step_tool"), StepLabel: text("step_label"), Outcome: text("outcome"), Reason: text("reason"),
		}
	case "auto_replan.check":
		signal := &lake.RunSignal{Kind: lake.SignalReplanCheck, StepLabel: text("step_label"), Reason: text("reason")}
		if triggered := text("triggered"); strings.EqualFold(triggered, "true") || triggered == "1" {
			signal.Outcome = "replan"
		}
		return signal
	}
	return nil
}

var failedStatus = map[string]bool{"error": true, "failed": true, "failure": true, "timeout": true}

func (b *Batch) eventSignal(event Event) *lake.RunSignal {
	kind, isDebug := strings.CutPrefix(event.Name, "debug.")
	if !isDebug {
		kind = event.Attributes.Get("debug.event_type").Text()
	}
	if kind != "skill_step" && kind != "supervisor" && kind != "tool_call" {
		return nil
	}
	data := event.Attributes.Get("debug.event_data")
	if kind == "tool_call" && strings.HasSuffix(data.Raw(), `\"error\": null}"`) {
		return nil // Most calls end so, and their data is long.
	}
	var cutKey, cutText string
	if data.Kind() == jsonview.String {
		data, cutKey, cutText = b.data.ParseCut(data.Text())
	}
	// Half a reason is still a reason, while half a name would be another skill's.
	reason := func(key string) string {
		if key == cutKey {
			return cutText
		}
		return data.Get(key).Text()
	}
	if kind == "tool_call" {
		if cutKey != "error" && !data.Get("error").Truthy() {
			return nil
		}
		return &lake.RunSignal{Kind: lake.SignalTool, StepLabel: data.Get("tool_name").Text(), Outcome: "error", Reason: reason("error")}
	}
	return &lake.RunSignal{
		Kind: kind, ConversationID: event.Attributes.Get("debug.conversation_id").Text(),
		SkillName: data.Get("skill_name").Text(), StepLabel: data.Get("step_label").Text(), Outcome: data.Get("outcome").Text(), Reason: reason("reason"),
	}
}
