package main

import (
	"errors"
	"fmt"
	"os"
	"syscall"

	"github.com/skillmend/skillmend/pipeline/internal/synth"
)

const (
	standardDays = 10
	windowDays   = 7
)

// standardLog leaves its lake in "data", and returns the cost of its ingest.
func (b *bench) standardLog() (cost, error) {
	duckdb, duckdbErr := b.tool("duckdb")
	python, pythonErr := b.tool("python")
	spans, err := b.generate("spans.jsonl", synth.Sized(1, b.size, asOf, standardDays))
	if err := errors.Join(duckdbErr, pythonErr, err); err != nil {
		return cost{}, err
	}
	costs, err := b.medians(
		b.firstIngest("data", "--spans", "spans.jsonl", spans),
		func() (cost, error) { return b.ingest("data", "--spans", "spans.jsonl", 0) },
		b.peer("duckdb", "spans.jsonl", duckdb, duckdbPeer),
		b.peer("polars", "spans.jsonl", python, polarsPeer),
		b.analyze("data", windowDays))
	if err != nil {
		return cost{}, err
	}
	ours, again, byDuckDB, byPolars, analysis := costs[0], costs[1], costs[2], costs[3], costs[4]
	size := map[string]float64{}
	for _, name := range []string{"spans.jsonl", "data/lake", "data/lake-state", "duckdb", "polars"} {
		if size[name], err = b.megabytes(name); err != nil {
			return cost{}, err
		}
	}
	report("The log", fmt.Sprintf("%.0f MB, %d spans, %d days", size["spans.jsonl"], spans, standardDays))
	check("Ingest", ours.String(), "300 MiB", ours.peak <= 300)
	check("The DuckDB peer", fmt.Sprintf("%s: %.2f times as long", byDuckDB, byDuckDB.wall/ours.wall), "1.5 times", byDuckDB.wall >= 1.5*ours.wall)
	report("The polars peer", fmt.Sprintf("%s: %.2f times as long", byPolars, byPolars.wall/ours.wall))
	check("Lake size", fmt.Sprintf("%.1f MB: %.2f times DuckDB's, %.2f times polars'; keys take %.1f MB beside it",
		size["data/lake"], size["data/lake"]/size["duckdb"], size["data/lake"]/size["polars"], size["data/lake-state"]),
		"1.2 times DuckDB's", size["data/lake"] <= 1.2*size["duckdb"])
	check("Ingest with nothing new", fmt.Sprintf("%.3f s: %.1f%% of the first", again.wall, 100*again.wall/ours.wall), "3%", again.wall <= 0.03*ours.wall)
	check(fmt.Sprintf("Analyze %d days", windowDays), analysis.String(), "no longer than ingest", analysis.wall <= ours.wall)
	return ours, os.Remove(b.path("spans.jsonl"))
}

// largeLog has as many spans a day as the standard log, so a window of either holds as much.
func (b *bench) largeLog(standard cost) error {
	size, days, name := b.size*int64(b.scale), standardDays*b.scale, fmt.Sprintf("%d MB", b.size*int64(b.scale)/1e6)
	spans, err := b.generate("large.jsonl", synth.Sized(2, size, asOf, days))
	if err != nil {
		return err
	}
	costs, err := b.medians(
		b.firstIngest("large", "--spans", "large.jsonl", spans), b.analyze("large", days), b.analyze("large", windowDays), b.analyze("data", windowDays))
	if err != nil {
		return err
	}
	ours, whole, window, shortHistory := costs[0], costs[1], costs[2], costs[3]
	limit := 1.1 * float64(b.scale)
	check("Ingest of "+name, fmt.Sprintf("%s: %.1f times as long", ours, ours.wall/standard.wall),
		fmt.Sprintf("%.1f times, 300 MiB", limit), ours.wall <= limit*standard.wall && ours.peak <= 300)
	check(fmt.Sprintf("Analyze all %d days of %s", days, name), whole.String(), "1,024 MiB", whole.peak <= 1024)
	check(fmt.Sprintf("Analyze %d days, with %d before them rather than %d", windowDays, days-windowDays, standardDays-windowDays),
		fmt.Sprintf("%s: %.2f times as long", window, window.wall/shortHistory.wall), "1.5 times", window.wall <= 1.5*shortHistory.wall)

	night := 0
	plan := func() synth.Plan { return synth.Sized(uint64(100+night), size/100, asOf.AddDate(0, 0, night), 1) }
	costs, err = b.medians(
		func() (cost, error) {
			night++
			added, err := b.generate("large.jsonl", plan())
			if err != nil {
				return cost{}, err
			}
			syscall.Sync()
			return b.ingest("large", "--spans", "large.jsonl", added)
		},
		func() (cost, error) {
			log := fmt.Sprintf("night-%d.jsonl", night)
			added, err := b.generate(log, plan())
			if err != nil {
				return cost{}, err
			}
			syscall.Sync()
			return b.firstIngest("night", "--spans", log, added)()
		})
	if err != nil {
		return err
	}
	check("1% more on the lake of "+name, fmt.Sprintf("%s; on an empty lake %.2f s", costs[0], costs[1].wall),
		"1.5 times that, plus 0.5 s", costs[0].wall <= 1.5*costs[1].wall+0.5)
	return os.Remove(b.path("large.jsonl"))
}

func (b *bench) archive() error {
	const part = 4
	var trials []func() (cost, error)
	for _, entries := range []int{b.entries, b.entries / part} {
		name := fmt.Sprintf("archive-%d.json", entries)
		archive := synth.Archive{
			Seed: 1, Skill: "task", Phases: []string{"alignment", "planning", "execution", "finalization"},
			Start: asOf.AddDate(-1, 0, 0), End: asOf, Entries: entries,
		}
		if err := b.appendTo(name, archive.Write); err != nil {
			return err
		}
		trials = append(trials, b.archiveNight(name, entries))
	}
	costs, err := b.medians(trials...)
	if err != nil {
		return err
	}
	check(fmt.Sprintf("Archive of %d entries: ingest and five analyses", b.entries),
		fmt.Sprintf("%s: %.1f times a quarter of it", costs[0], costs[0].wall/costs[1].wall), "4.4 times", costs[0].wall <= 1.1*part*costs[1].wall)
	return nil
}
