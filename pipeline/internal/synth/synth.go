// Package synth makes up span logs, traces, transcripts and archives, for the demo, the benchmark and tests.
package synth

import (
	"bufio"
	"fmt"
	"io"
	"time"
)

// Skill is a made-up skill's behaviour.
type Skill struct {
	Name        string
	FailureRate float64
	// Reasons are what its failures say. In them, {n} becomes a number and {w} a word.
	Reasons []string
	Tools   []string
}

// Instructions is the body of the skill's file.
func (s Skill) Instructions() string {
	return "Read the request.\nDo the work of " + s.Name + " with its tools.\nReport the result.\n"
}

// Outage is a period in which every attempt fails with Reason.
type Outage struct {
	Start, End time.Time
	Reason     string
}

// Plan describes a log. The same plan gives the same bytes.
type Plan struct {
	Seed       uint64
	Start, End time.Time
	// Traces are spread evenly over the period. Each holds one or two steps, and a step may be retried.
	Traces   int
	Contexts []string
	Skills   []Skill
	// DebugShare is the share of traces that carry debug events.
	DebugShare float64
	Outage     Outage
}

// Count is what a log holds of one skill.
type Count struct {
	Runs, Failures int
}

// Truth is what a log holds, counted while it was written.
type Truth struct {
	Spans, Events int
	Skills        map[string]Count
}

// BytesPerTrace is about what one trace with debug events takes.
const BytesPerTrace = 10_600

// Sized plans about size bytes over the days before end, with the standard skills in three contexts.
func Sized(seed uint64, size int64, end time.Time, days int) Plan {
	return Plan{
		Seed: seed, Start: end.AddDate(0, 0, -days), End: end, Traces: int(size / BytesPerTrace),
		Contexts: []string{"context-a", "context-b", "context-c"}, Skills: StandardSkills(), DebugShare: 1,
	}
}

// StandardSkills returns twelve skills, of which the first two are broken.
func StandardSkills() []Skill {
	var skills []Skill
	for i := range 12 {
		skill := Skill{Name: fmt.Sprintf("skill-%02d", i), FailureRate: 0.06, Reasons: []string{"The answer never mentions {w}", "Step {n} gave no result"}}
		if i < 2 {
			skill.FailureRate = 0.55
			skill.Reasons = []string{fmt.Sprintf("Called %s for item {n} too early", defaultTools[i]), "Gave up on '{w}' after {n} turns"}
		}
		skills = append(skills, skill)
	}
	return skills
}

// Write writes the planned log.
func (p Plan) Write(out io.Writer) (Truth, error) {
	buffered := bufio.NewWriterSize(out, 1<<20)
	g := newGenerator(buffered, p.Seed)
	truth := Truth{Skills: map[string]Count{}}
	// The last minute stays free, so that every trace ends inside the period.
	gap := (p.End.Sub(p.Start) - time.Minute) / time.Duration(max(p.Traces, 1))
	for i := 0; i < p.Traces && g.err == nil; i++ {
		g.begin(p.Start.Add(time.Duration(i) * gap))
		for range 1 + g.rng.IntN(2) {
			skill := pick(g.rng, p.Skills)
			for retried := false; ; retried = true {
				outcome, reason := p.verdict(g, skill, retried)
				g.attempt(skill, outcome, reason)
				count := truth.Skills[skill.Name]
				count.Runs++
				if outcome == "replan" || outcome == "abort" {
					count.Failures++
				}
				truth.Skills[skill.Name] = count
				if outcome != "retry" {
					break
				}
			}
		}
		g.end(pick(g.rng, p.Contexts), g.rng.Float64() < p.DebugShare)
	}
	truth.Spans, truth.Events = g.totals.Records, g.eventsWritten
	if g.err != nil {
		return truth, g.err
	}
	return truth, buffered.Flush()
}

func (p Plan) verdict(g *generator, skill Skill, retried bool) (outcome, reason string) {
	reasons := skill.Reasons
	if !g.now.Before(p.Outage.Start) && g.now.Before(p.Outage.End) {
		reasons = []string{p.Outage.Reason}
	} else if g.rng.Float64() >= skill.FailureRate {
		return "success", "The step reached its goal"
	}
	outcomes := []string{"replan", "replan", "replan", "abort", "retry"}
	if retried {
		outcomes = outcomes[:4]
	}
	return pick(g.rng, outcomes), g.fill(pick(g.rng, reasons))
}

// Series is an exact number of runs of one skill, one a trace, for tests that tell a story.
type Series struct {
	Context, Skill string
	// Reason is what the failures say, as in Skill.Reasons.
	Reason     string
	Start, End time.Time
	// Failures of the Runs are spread evenly among them.
	Runs, Failures int
}

// Write writes the series. Two series that differ in any field share no ids.
func (s Series) Write(out io.Writer) error {
	g := newGenerator(out, seedOf(fmt.Sprint(s)))
	gap := (s.End.Sub(s.Start) - time.Minute) / time.Duration(max(s.Runs, 1))
	for i := range s.Runs {
		g.begin(s.Start.Add(time.Duration(i) * gap))
		if (i+1)*s.Failures/s.Runs > i*s.Failures/s.Runs {
			g.attempt(Skill{Name: s.Skill}, "replan", g.fill(s.Reason))
		} else {
			g.attempt(Skill{Name: s.Skill}, "success", "The step reached its goal")
		}
		g.end(s.Context, true)
	}
	return g.err
}
