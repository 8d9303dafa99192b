package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"syscall"

	"github.com/skillmend/skillmend/pipeline/internal/synth"
)

const standardDays = 10

// platform measures the agent platform's span log.
func (b *bench) platform() error {
	standard, truth, err := b.standardLog()
	if err != nil {
		return err
	}
	ingest, err := b.measureStandardLog(standard, truth)
	if err != nil || b.scale <= 0 {
		return err
	}
	// Only its lake is needed from here on.
	if err := os.Remove(standard.input()); err != nil {
		return err
	}
	return b.measureLargeLog(standard, ingest)
}

func (b *bench) standardLog() (project, synth.Truth, error) {
	return b.platformProject("platform", synth.Sized(1, b.size, asOf, standardDays))
}

func (b *bench) platformProject(name string, plan synth.Plan) (project, synth.Truth, error) {
	p, err := b.newProject(name, spanSource)
	if err != nil {
		return p, synth.Truth{}, err
	}
	truth, err := generate(p.input(), plan.Write)
	return p, truth, err
}

// platformPeer is a peer for the span log. The targets are set against DuckDB.
type platformPeer struct {
	peer
	hasTargets bool
}

func (b *bench) platformPeers() ([]platformPeer, error) {
	duckdb, duckdbErr := b.tool("duckdb")
	polars, polarsErr := b.tool("python")
	chdb, chdbErr := b.tool("chdb-python")
	peers := []platformPeer{
		{peer{"The DuckDB peer", duckdb, duckdbScript}, true},
		{peer{"The polars peer", polars, polarsScript}, false},
		{peer{"The ClickHouse peer", chdb, chdbScript}, false},
	}
	if err := errors.Join(duckdbErr, polarsErr, chdbErr); err != nil || b.duckdbScript == "" {
		return peers, err
	}
	script, err := os.ReadFile(b.duckdbScript)
	return append(peers, platformPeer{peer{"DuckDB with " + filepath.Base(b.duckdbScript), duckdb, string(script)}, true}), err
}

// measureStandardLog leaves a lake in the project, and returns the cost of its ingest.
func (b *bench) measureStandardLog(p project, truth synth.Truth) (cost, error) {
	peers, err := b.platformPeers()
	if err != nil {
		return cost{}, err
	}
	trials := []trial{p.firstIngest(truth.Spans), p.ingest(0), p.analyze(windowDays), p.compress()}
	for _, other := range peers {
		trials = append(trials, p.runPeer(other.peer, truth.Spans, truth.Events))
	}
	costs, err := medians(b.repeats, trials...)
	if err != nil {
		return cost{}, err
	}
	ours, again, analysis, floor, peerCosts := costs[0], costs[1], costs[2], costs[3], costs[4:]
	log, logErr := sizeOf(p.input())
	lake, lakeErr := sizeOf(filepath.Join(p.data(), "lake"))
	keys, keysErr := sizeOf(filepath.Join(p.data(), "lake-state"))
	if err := errors.Join(logErr, lakeErr, keysErr); err != nil {
		return cost{}, err
	}
	report("The log", fmt.Sprintf("%s, %d spans, %d days", megabytes(log), truth.Spans, standardDays))
	checkIngestMemory("Ingest", ours)
	reportFloor("the log", floor, ours)
	report("Lake size", fmt.Sprintf("%.1f MB; keys take %.1f MB beside it", float64(lake)/1e6, float64(keys)/1e6))
	for i, other := range peers {
		size, err := sizeOf(p.outputOf(other.peer))
		if err != nil {
			return cost{}, err
		}
		other.printRows(peerCosts[i], ours, size, lake)
	}
	check("Ingest with nothing new", fmt.Sprintf("%.3f s: %.1f%% of the first", again.wall, 100*again.wall/ours.wall), "3%", again.wall <= 0.03*ours.wall)
	check(fmt.Sprintf("Analyze %d days", windowDays), analysis.String(), "no longer than ingest", analysis.wall <= ours.wall)
	return ours, nil
}

func (other platformPeer) printRows(theirs, ours cost, theirSize, lakeSize int64) {
	ratio := float64(lakeSize) / float64(theirSize)
	sizeMeasure, sizes := other.name+": size", fmt.Sprintf("%.1f MB: the lake is %.3f times that", float64(theirSize)/1e6, ratio)
	if !other.hasTargets {
		report(other.name, timesAsLong(theirs, ours))
		report(sizeMeasure, sizes)
		return
	}
	check(other.name, timesAsLong(theirs, ours), "1.6 times; the aim is 2.5", theirs.wall >= 1.6*ours.wall)
	check(sizeMeasure, sizes, "1.2 times", ratio <= 1.2)
}

// measureLargeLog uses a log with as many spans a day as the standard one, so a window of either holds as much.
func (b *bench) measureLargeLog(standard project, standardIngest cost) error {
	days, name := standardDays*b.scale, megabytes(b.largeSize())
	large, truth, err := b.platformProject("large", synth.Sized(2, b.largeSize(), asOf, days))
	if err != nil {
		return err
	}
	costs, err := medians(b.largeRepeats, large.firstIngest(truth.Spans), large.analyze(days), large.analyze(windowDays), standard.analyze(windowDays))
	if err != nil {
		return err
	}
	ours, whole, window, shortHistory := costs[0], costs[1], costs[2], costs[3]
	limit := 1.1 * float64(b.scale)
	check("Ingest of "+name, timesAsLong(ours, standardIngest),
		fmt.Sprintf("%.1f times, %d MiB", limit, ingestMemory), ours.wall <= limit*standardIngest.wall && ours.peak <= ingestMemory)
	check(fmt.Sprintf("Analyze all %d days of %s", days, name), whole.String(), "1,024 MiB", whole.peak <= nightMemory)
	check(fmt.Sprintf("Analyze %d days, with %d before them rather than %d", windowDays, days-windowDays, standardDays-windowDays),
		timesAsLong(window, shortHistory), "1.5 times", window.wall <= 1.5*shortHistory.wall)
	if err := errors.Join(standard.remove(), b.measureOneMoreDay(large)); err != nil {
		return err
	}
	return b.measureReads(large, name+" of spans")
}

// measureOneMoreDay appends to the large log, and ingests the same text into an empty lake too.
func (b *bench) measureOneMoreDay(large project) error {
	day := 0
	plan := func() synth.Plan { return synth.Sized(uint64(100+day), b.largeSize()/100, asOf.AddDate(0, 0, day), 1) }
	costs, err := medians(b.largeRepeats,
		func() (cost, error) {
			day++
			added, err := generate(large.input(), plan().Write)
			if err != nil {
				return cost{}, err
			}
			syscall.Sync()
			return large.ingest(added.Spans)()
		},
		func() (cost, error) {
			empty, added, err := b.platformProject("one-day", plan())
			if err != nil {
				return cost{}, err
			}
			return empty.firstIngest(added.Spans)()
		})
	if err != nil {
		return err
	}
	check("1% more on the lake of "+megabytes(b.largeSize()), fmt.Sprintf("%s; on an empty lake %.2f s", costs[0], costs[1].wall),
		"1.5 times that, plus 0.5 s", costs[0].wall <= 1.5*costs[1].wall+0.5)
	return nil
}
