package crashtest

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"math/rand/v2"
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

// history is a log that is written, rotated and ingested at random.
type history struct {
	random *rand.Rand
	dir    string
	// written is all that the writer wrote, and pending the rest of a line that it is in the middle of.
	written, pending string
	next, rotated    int
}

func (h *history) log() string { return h.dir + "/logs/spans.jsonl" }

func (h *history) write(text string) {
	h.written += text
	appendTo(h.log(), text)
}

func (h *history) grow() {
	count := 4 + h.random.IntN(20)
	text := h.pending + spans(max(h.next-h.random.IntN(3), 0), h.next+count)
	if h.next += count; h.random.IntN(3) == 0 {
		text += fmt.Sprintln("bad", h.next) + span(h.next)
	}
	cut := len(text) - h.random.IntN(2)*h.random.IntN(100)
	h.write(text[:cut])
	h.pending = text[cut:]
}

// shift makes room for a new spans.jsonl.1. A writer rotates between lines.
func (h *history) shift() {
	h.write(h.pending)
	h.pending = ""
	for n := h.rotated; n > 0; n-- {
		for _, suffix := range []string{"", ".gz"} {
			_ = os.Rename(fmt.Sprint(h.log(), ".", n, suffix), fmt.Sprint(h.log(), ".", n+1, suffix))
		}
	}
	h.rotated++
}

func (h *history) act(t *testing.T) {
	switch h.random.IntN(12) {
	case 0:
		h.shift()
		must(0, os.Rename(h.log(), h.log()+".1"))
	case 1:
		h.shift()
		appendTo(h.log()+".1", string(must(os.ReadFile(h.log()))))
		must(0, os.Truncate(h.log(), 0))
	case 2:
		h.shift()
		var packed bytes.Buffer
		writer := gzip.NewWriter(&packed)
		must(writer.Write(must(os.ReadFile(h.log()))))
		must(0, writer.Close())
		appendTo(h.log()+".1.gz", packed.String())
		must(0, os.Remove(h.log()))
	case 3, 4:
		must(task{Dir: h.dir}.run())
	case 5, 6, 7:
		killed := task{Dir: h.dir, Step: 1 + h.random.Int64N(16), Compact: h.random.IntN(3) == 0}
		if _, err := watched(killed, true, func(content) error { return nil }); err != nil {
			t.Fatal(err)
		}
	default:
		h.grow()
	}
}

func TestAnyHistoryEndsAsOneCleanIngest(t *testing.T) {
	for seed := range uint64(6) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			t.Parallel()
			h := &history{random: rand.New(rand.NewPCG(seed, 0)), dir: t.TempDir()}
			h.grow()
			for range 40 {
				h.act(t)
			}
			h.write(h.pending)
			must(task{Dir: h.dir}.run())

			clean := task{Dir: t.TempDir()}
			appendTo(clean.Dir+"/logs/spans.jsonl", h.written)
			must(clean.run())
			want := must(glob(clean.Dir))
			if diff := cmp.Diff(want, must(glob(h.dir))); diff != "" || len(want) != 4*(h.next+1)+strings.Count(h.written, "bad") {
				t.Errorf("%d rows for %d spans, or:\n%s", len(want), h.next+1, diff)
			}
		})
	}
}
