// Package plain reads plain runs: one run a record, with its messages and its verdict.
// A run is stored whole, as the attributes of one row of spans.
package plain

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/skillmend/skillmend/internal/schema"
	"github.com/skillmend/skillmend/pipeline/lake"
	"github.com/skillmend/skillmend/pipeline/redact"
	"github.com/skillmend/skillmend/stages/ingest/internal/chat"
	"github.com/skillmend/skillmend/stages/ingest/internal/derive"
	"github.com/skillmend/skillmend/stages/ingest/internal/format"
	"github.com/skillmend/skillmend/stages/ingest/internal/jsonview"
)

// Format is a plain run.
var Format = format.Format{Name: "plain runs", Recognize: recognize, Decode: decode}

// Convention reads the runs that Format stored.
var Convention = derive.Convention{Span: deriveRun}

func recognize(v jsonview.Value) format.Match {
	switch {
	case v.Get("skill").Raw() == "":
		return format.No
	case v.First("messages", "passed", "scores").Kind() != jsonview.Null:
		return format.Sure
	}
	return format.Maybe
}

func decode(b *format.Batch, v jsonview.Value) error {
	at, err := format.Time("time", v.Get("time"))
	if err := cmp.Or(check(v), err); err != nil {
		return err
	}
	skill, id := skillOf(v), v.Get("id").Text()
	var identity string
	switch text := v.Compact(); {
	case id != "":
		// Ids are often only unique within one skill, context or batch.
		identity = fmt.Sprintf("%q %q %q %d", id, skill, v.Get("context").Text(), at)
	case at != 0 && v.Get("messages").Truthy():
		identity = text
	default:
		// Two runs can well have the same few fields, so only their places tell them apart.
		identity = fmt.Sprintln(text, b.Line(), b.Repeats(text))
	}
	hash := format.Hash(identity)
	row := &lake.Span{TraceID: hash, SpanID: hash[:16], Name: "run " + skill, StartAt: at, ContextID: v.Get("context").Text(), Kind: schema.PlainRun}
	if err := b.AddSpan(&derive.Span{Row: row, Attributes: v}); err != nil {
		return err
	}
	b.Records[len(b.Records)-1].Kind = format.RunRecord
	return nil
}

func skillOf(v jsonview.Value) string { return strings.TrimSpace(v.Get("skill").Text()) }

// check rejects a run with a field that would otherwise be silently dropped.
func check(v jsonview.Value) error {
	for _, key := range []string{"id", "skill", "context", "conversation", "model", "version"} {
		if field := v.Get(key); field.Kind() == jsonview.Object || field.Kind() == jsonview.Array {
			return format.WrongType(key, field, jsonview.String)
		} else if err := format.CheckIDs(field.Text()); err != nil {
			return format.BadField(key + " is longer than 1 KiB")
		}
	}
	if skillOf(v) == "" {
		return format.BadField("the run's skill is empty")
	}
	if _, known := outcomeOf(v.Get("passed")); !known {
		return format.BadField("passed is neither true nor false")
	}
	if scores := v.Get("scores"); scores.Kind() != jsonview.Object && scores.Truthy() {
		return format.WrongType("scores", scores, jsonview.Object)
	}
	for name, score := range v.Get("scores").All() {
		if score.Kind() == jsonview.Array || score.Kind() == jsonview.Object && score.First("value", "label").Kind() == jsonview.Null {
			return format.BadField("the score " + redact.Line(name, 60) + " has neither a value nor a label")
		}
	}
	messages := v.Get("messages")
	if messages.Kind() != jsonview.Array && messages.Truthy() {
		return format.WrongType("messages", messages, jsonview.Array)
	}
	for _, message := range messages.All() {
		if message.Kind() != jsonview.Object {
			return format.WrongType("a message", message, jsonview.Object)
		}
		if !chat.IsMessage(message) {
			return format.BadField(fmt.Sprintf("a message's role is %q, not user, assistant, tool or system", redact.Line(message.Get("role").Text(), 30)))
		}
		if calls := message.Get("tool_calls"); calls.Kind() == jsonview.Object && calls.Truthy() {
			return format.WrongType("tool_calls", calls, jsonview.Array)
		}
	}
	return nil
}

// outcomeOf reads the field passed, also as a spreadsheet or a database exports it.
func outcomeOf(passed jsonview.Value) (outcome string, known bool) {
	switch strings.ToLower(strings.TrimSpace(passed.Text())) {
	case "":
		return "", true
	case "true", "1", "1.0", "yes", "pass", "passed":
		return "success", true
	case "false", "0", "0.0", "no", "fail", "failed":
		return "abort", true
	}
	return "", false
}

func deriveRun(s *derive.Span, out *derive.Output) {
	if s.Row.Kind != schema.PlainRun || skillOf(s.Attributes) == "" {
		return
	}
	run, at := s.Attributes, s.Start()
	outcome, _ := outcomeOf(run.Get("passed"))
	out.Signal(at, &lake.RunSignal{
		Kind: schema.SignalRun, RecordID: s.Attribute("id"), SkillName: skillOf(run), Outcome: outcome, Reason: s.Attribute("reason"),
		ContextID: s.Row.ContextID, ConversationID: s.Attribute("conversation"),
		TaskID: s.Attribute("task"), Model: s.Attribute("model"), SkillVersion: s.Attribute("version"), Expected: s.Attribute("expected"),
	})
	out.Conversation(at, schema.RoleHistory, out.Chat.Messages(run.Get("messages"), chat.User))
	out.ToolSignalsOfResults(at)
	for name, given := range run.Get("scores").All() {
		value := given
		if given.Kind() == jsonview.Object {
			value = given.Get("value")
		}
		score := &schema.SpanScore{Name: name, Value: value.Float(), Label: given.Get("label").Text(), Explanation: given.Get("explanation").Text()}
		if score.Value == nil {
			score.Label = cmp.Or(score.Label, value.Text())
		}
		out.Score(at, score)
	}
}
