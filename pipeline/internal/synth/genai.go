package synth

import (
	"io"
	"strings"
	"time"
)

const (
	modelName = "model-a"
	// toolErrorRate is the share of calls that fail, in GenAI traces and in transcripts.
	toolErrorRate = 0.04
)

// GenAI describes traces in OpenTelemetry's GenAI conventions. Each is one run, and one OTLP/JSON request on a line of its own.
// Only the system instructions are the same in two conversations.
type GenAI struct {
	Seed       uint64
	Start, End time.Time
	// Size is in bytes. The last trace may go past it.
	Size   int64
	Skills []Skill
}

// Write writes the traces, spread evenly over the period.
func (p GenAI) Write(out io.Writer) (Totals, error) {
	g := newGenerator(out, p.Seed)
	preamble := g.prose(150)
	// The last minute stays free, so that every trace ends inside the period.
	period := p.End.Sub(p.Start) - time.Minute
	for g.totals.Bytes < p.Size && g.err == nil {
		g.now = p.Start.Add(time.Duration(float64(period) * float64(g.totals.Bytes) / float64(p.Size))).Truncate(time.Microsecond)
		skill := pick(g.rng, p.Skills)
		t := genAITrace{
			g: g, traceID: g.id() + g.id(), agentID: g.id(),
			system: g.jsonText([]chatPart{{Type: "text", Content: preamble + "\n" + skill.Instructions()}}),
		}
		t.write(skill)
	}
	return g.totals, g.err
}

// genAITrace is a trace that is being made.
type genAITrace struct {
	g                *generator
	traceID, agentID string
	// system and history hold JSON text.
	system  string
	history []string
	spans   []otlpSpan
}

func (t *genAITrace) write(skill Skill) {
	g := t.g
	start := g.now
	for range 1 + g.rng.IntN(3) {
		t.remember("user", chatPart{Type: "text", Content: g.prose(35)})
		g.totals.Steps++
		for range 1 + g.rng.IntN(3) {
			t.callTool(pick(g.rng, defaultTools))
		}
		t.chat(chatPart{Type: "text", Content: g.prose(70)}, "stop")
		g.totals.Steps++
	}
	t.spans = append(t.spans, otlpSpan{
		TraceID: t.traceID, SpanID: t.agentID, Name: "invoke_agent " + skill.Name, Kind: kindInternal, Start: start.UnixNano(), End: g.now.UnixNano(),
		Attributes: []keyValue{
			stringAttribute("gen_ai.operation.name", "invoke_agent"),
			stringAttribute("gen_ai.skill.name", skill.Name),
			stringAttribute("gen_ai.conversation.id", g.id()),
		},
		Events: []otlpEvent{t.evaluate(skill)},
	})
	g.totals.Runs++
	g.writeLine(otlpRequest{[]resourceSpans{{
		Resource:   resource{[]keyValue{stringAttribute("service.name", "agent")}},
		ScopeSpans: []scopeSpans{{t.spans}},
	}}}, len(t.spans))
}

func (t *genAITrace) evaluate(skill Skill) otlpEvent {
	g := t.g
	label, explanation := "pass", "The task was done"
	if g.rng.Float64() < skill.FailureRate {
		label, explanation = "fail", g.fill(pick(g.rng, skill.Reasons))
		g.totals.Failures++
	}
	return otlpEvent{Name: "gen_ai.evaluation.result", Time: g.now.UnixNano(), Attributes: []keyValue{
		stringAttribute("gen_ai.evaluation.name", "task_success"),
		stringAttribute("gen_ai.evaluation.score.label", label),
		stringAttribute("gen_ai.evaluation.explanation", explanation),
	}}
}

// chat adds a request to the model, which repeats the whole conversation so far.
func (t *genAITrace) chat(reply chatPart, finishReason string) {
	const bytesPerToken = 4
	input := "[" + strings.Join(t.history, ",") + "]"
	output := t.g.jsonText([]chatMessage{{Role: "assistant", Parts: []chatPart{reply}, FinishReason: finishReason}})
	t.addSpan("chat "+modelName, kindClient, otlpStatus{},
		stringAttribute("gen_ai.operation.name", "chat"),
		stringAttribute("gen_ai.request.model", modelName),
		stringAttribute("gen_ai.response.id", t.g.id()),
		intAttribute("gen_ai.usage.input_tokens", (len(t.system)+len(input))/bytesPerToken),
		intAttribute("gen_ai.usage.output_tokens", len(output)/bytesPerToken),
		stringAttribute("gen_ai.system_instructions", t.system),
		stringAttribute("gen_ai.input.messages", input),
		stringAttribute("gen_ai.output.messages", output))
	t.remember("assistant", reply)
}

func (t *genAITrace) callTool(tool string) {
	g := t.g
	call := chatPart{Type: "tool_call", ID: "call_" + g.id(), Name: tool, Arguments: toolArguments{g.prose(10), 1 + g.rng.IntN(50)}}
	t.chat(call, "tool_call")
	result, status := g.prose(130), otlpStatus{}
	if g.rng.Float64() < toolErrorRate {
		result = g.fill("Device {n} has no field '{w}'")
		status = otlpStatus{Code: statusError, Message: result}
		g.totals.ToolErrors++
	}
	t.addSpan("execute_tool "+tool, kindInternal, status,
		stringAttribute("gen_ai.operation.name", "execute_tool"),
		stringAttribute("gen_ai.tool.name", tool),
		stringAttribute("gen_ai.tool.call.id", call.ID),
		stringAttribute("gen_ai.tool.call.arguments", g.jsonText(call.Arguments)),
		stringAttribute("gen_ai.tool.call.result", result))
	t.remember("tool", chatPart{Type: "tool_call_response", ID: call.ID, Response: result})
	g.totals.Steps++
}

func (t *genAITrace) remember(role string, part chatPart) {
	t.history = append(t.history, t.g.jsonText(chatMessage{Role: role, Parts: []chatPart{part}}))
}

func (t *genAITrace) addSpan(name string, kind int, status otlpStatus, attrs ...keyValue) {
	start := t.g.wait(time.Millisecond)
	t.spans = append(t.spans, otlpSpan{
		TraceID: t.traceID, SpanID: t.g.id(), ParentID: t.agentID, Name: name, Kind: kind,
		Start: start.UnixNano(), End: t.g.wait(2 * time.Second).UnixNano(), Attributes: attrs, Status: status,
	})
}
