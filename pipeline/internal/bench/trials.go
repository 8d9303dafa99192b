package main

import (
	_ "embed"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"strconv"
	"time"

	"github.com/skillmend/skillmend/pipeline/internal/synth"
	"github.com/skillmend/skillmend/pipeline/runner"
)

var (
	//go:embed peer.sql
	duckdbPeer string
	//go:embed peer.py
	polarsPeer string
)

// asOf is where the standard log and the large log end.
var asOf = time.Date(2026, time.March, 1, 0, 0, 0, 0, time.UTC)

// generate appends to a log, and returns the number of spans.
func (b *bench) generate(log string, plan synth.Plan) (spans int, err error) {
	err = b.appendTo(log, func(out io.Writer) error {
		truth, err := plan.Write(out)
		spans = truth.Spans
		return err
	})
	return spans, err
}

func (b *bench) runStage(data string, args ...string) (cost, runner.Summary, error) {
	var summary runner.Summary
	c, out, err := b.measure(b.dir, nil, b.skillmend, append(args, "--data", data, "--as-of", asOf.Format(time.RFC3339), "--json")...)
	if err == nil {
		err = json.Unmarshal(out, &summary)
	}
	return c, summary, err
}

// ingest fails unless it reads just the records that it should, and loads them all.
func (b *bench) ingest(data, flag, input string, want int) (cost, error) {
	c, summary, err := b.runStage(data, "ingest", flag, input)
	if err == nil && (summary.Ingested.Loaded != int64(want) || summary.Ingested.Read != int64(want)) {
		err = fmt.Errorf("ingest of %s read %d and loaded %d, not %d", input, summary.Ingested.Read, summary.Ingested.Loaded, want)
	}
	return c, err
}

func (b *bench) firstIngest(data, flag, input string, want int) func() (cost, error) {
	return func() (cost, error) {
		if err := os.RemoveAll(b.path(data)); err != nil {
			return cost{}, err
		}
		return b.ingest(data, flag, input, want)
	}
}

func (b *bench) analyze(data string, days int) func() (cost, error) {
	return func() (cost, error) {
		c, summary, err := b.runStage(data, "analyze", "--days", strconv.Itoa(days))
		if err == nil && summary.Analyzed.Flagged == 0 {
			err = fmt.Errorf("the analysis of %s flagged nothing", data)
		}
		return c, err
	}
}

// peer runs a script that writes its tables in the directory out.
func (b *bench) peer(out, log, program, script string) func() (cost, error) {
	return func() (cost, error) {
		if err := os.RemoveAll(b.path(out)); err != nil {
			return cost{}, err
		}
		if err := os.Mkdir(b.path(out), 0o700); err != nil {
			return cost{}, err
		}
		c, _, err := b.measure(b.path(out), []string{"LOG=" + b.path(log)}, program, "-c", script)
		return c, err
	}
}

func (b *bench) archiveNight(archive string, entries int) func() (cost, error) {
	return func() (cost, error) {
		total, err := b.firstIngest("archive-data", "--archive", archive, entries)()
		for _, tool := range []string{"sbs_skill_stats", "sbs_phase_transition_health", "sbs_interruption_analysis", "sbs_gate_failures", "sbs_tag_effectiveness"} {
			if err != nil {
				break
			}
			var c cost
			c, _, err = b.measure(b.dir, nil, b.skillmend, "stats", tool, "--data", "archive-data", "--json")
			total = total.plus(c)
		}
		return total, err
	}
}
