package synth

import (
	"fmt"
	"io"
	"strings"
	"time"
)

// DistinctReasons describes a platform log in which every run of one skill fails, each for a reason of its own.
type DistinctReasons struct {
	Seed       uint64
	Skill      string
	Start, End time.Time
	Runs       int
	// Words is the length of a reason. A word and its space take seven bytes.
	Words int
}

// Write writes the log, in no order of time. It counts no steps.
func (p DistinctReasons) Write(out io.Writer) (Totals, error) {
	g := newGenerator(out, p.Seed)
	for i := 0; i < p.Runs && g.err == nil; i++ {
		g.loneEvent(g.id()+g.id(), p.Start, p.End, "supervisor", eventData{SkillName: p.Skill, Outcome: "replan", Reason: g.distinctReason(i, p.Words)})
		g.totals.Runs++
		g.totals.Failures++
	}
	return g.totals, g.err
}

// OneTrace describes a platform log of a single trace. Half of its spans are verdicts on one skill, and the rest are failed tool calls.
// No reason and no error is repeated.
type OneTrace struct {
	Seed       uint64
	Skill      string
	Start, End time.Time
	Spans      int
}

// Write writes the log, in no order of time. It counts no steps.
func (p OneTrace) Write(out io.Writer) (Totals, error) {
	const failureRate, reasonWords = 0.4, 6
	g := newGenerator(out, p.Seed)
	trace := g.id() + g.id()
	for i := 0; i < p.Spans && g.err == nil; i++ {
		if i%2 == 1 {
			g.loneEvent(trace, p.Start, p.End, "tool_call", eventData{ToolName: "search", Error: fmt.Sprintf("request %d failed", i)})
			continue
		}
		verdict := eventData{SkillName: p.Skill, Outcome: "success", Reason: g.distinctReason(i, reasonWords)}
		if g.rng.Float64() < failureRate {
			verdict.Outcome = "replan"
			g.totals.Failures++
		}
		g.loneEvent(trace, p.Start, p.End, "supervisor", verdict)
		g.totals.Runs++
	}
	return g.totals, g.err
}

// distinctReason starts with a word that no other number gives. It has no digits, so it stays distinct when values are masked.
func (g *generator) distinctReason(number, words int) string {
	const commonWords = 20_000
	var text strings.Builder
	text.WriteString(spell(commonWords + number))
	for range words - 1 {
		text.WriteByte(' ')
		text.WriteString(spell(g.rng.IntN(commonWords)))
	}
	return text.String()
}

// loneEvent writes a span with one debug event, at a random time in the period and in a conversation of its own.
func (g *generator) loneEvent(trace string, start, end time.Time, kind string, data eventData) {
	at := start.Add(time.Duration(g.rng.Int64N(int64(end.Sub(start) - time.Minute)))).UTC()
	g.now, g.trace, g.conversation, g.events = at, trace, g.id(), nil
	g.event(kind, data)
	request := g.newSpan("agent.request", g.id(), "", at, attributes{ContextID: "context-a", ConversationID: g.conversation})
	request.Events = g.events
	g.write(request)
}
