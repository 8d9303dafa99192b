package synth

import (
	"encoding/json"
	"fmt"
	"io"
	"math/rand/v2"
	"time"
)

// Totals is what an input holds, counted while it was written.
type Totals struct {
	// Records are spans, or lines of transcripts.
	Records        int
	Runs, Failures int
	// Steps are those of the runs, and ToolErrors are the failed calls among them.
	Steps, ToolErrors int
	Bytes             int64
}

// generator has what all formats need: a seeded source of text and ids, a clock, and an output of JSON lines.
type generator struct {
	out    io.Writer
	err    error
	rng    *rand.Rand
	words  []string
	totals Totals

	now, began                           time.Time
	trace, conversation, requestID, root string
	events                               []event
	eventsWritten                        int
}

func newGenerator(out io.Writer, seed uint64) *generator {
	return &generator{out: out, rng: rand.New(rand.NewPCG(seed, 0)), words: vocabulary()}
}

func (g *generator) id() string {
	return fmt.Sprintf("%016x", g.rng.Uint64())
}

// wait moves the clock on by up to limit.
func (g *generator) wait(limit time.Duration) time.Time {
	g.now = g.now.Add(time.Microsecond + time.Duration(g.rng.Int64N(int64(limit))).Truncate(time.Microsecond))
	return g.now
}

func (g *generator) jsonText(value any) string {
	text, err := json.Marshal(value)
	if err != nil {
		g.err = err
	}
	return string(text)
}

// writeLine writes a line that holds the given number of records. It does nothing after an error.
func (g *generator) writeLine(value any, records int) {
	line := g.jsonText(value) + "\n"
	if g.err != nil {
		return
	}
	_, g.err = io.WriteString(g.out, line)
	g.totals.Records += records
	g.totals.Bytes += int64(len(line))
}

func (g *generator) write(s span) {
	g.writeLine(s, 1)
}
