package main

import (
	"errors"
	"fmt"

	"github.com/skillmend/skillmend/pipeline/internal/synth"
)

// genAI measures OTLP traces with messages. Both sizes lie wholly in the window, so the large one gives a night more runs.
func (b *bench) genAI() error {
	night, err := b.measureStandardTraces()
	if err != nil || b.scale <= 0 {
		return err
	}
	return b.measureLargeTraces(night)
}

func (b *bench) genAIProject(size int64) (project, synth.Totals, error) {
	p, err := b.newProject("genai", spanSource)
	if err != nil {
		return p, synth.Totals{}, err
	}
	totals, err := generate(p.input(), synth.GenAI{Seed: 1, Start: windowStart, End: asOf, Size: size, Skills: synth.StandardSkills()}.Write)
	return p, totals, err
}

// measureStandardTraces returns the cost of a whole night.
func (b *bench) measureStandardTraces() (cost, error) {
	duckdb, duckdbErr := b.tool("duckdb")
	p, totals, err := b.genAIProject(b.size)
	if err := errors.Join(duckdbErr, err); err != nil {
		return cost{}, err
	}
	flatten := peer{"The DuckDB peer that flattens them", duckdb, flattenScript}
	// The ingest comes after the night, so that the lake which is checked is the work of ingest alone.
	costs, err := medians(b.repeats, p.nightWithProposal(totals), p.firstIngest(totals.Records), p.runPeer(flatten, totals.Records), p.compress())
	if err != nil {
		return cost{}, err
	}
	night, ours, theirs, floor := costs[0], costs[1], costs[2], costs[3]
	text, err := p.requireSteps(totals)
	if err := errors.Join(err, p.requireRuns(totals)); err != nil {
		return cost{}, err
	}
	report("The GenAI traces", fmt.Sprintf("%s, %d spans, %d runs, %d steps with %.1f MB of text",
		megabytes(totals.Bytes), totals.Records, totals.Runs, totals.Steps, float64(text)/1e6))
	checkIngestMemory("Ingest of the GenAI traces", ours)
	check(flatten.name, timesAsLong(theirs, ours), "2.5 times", theirs.wall >= 2.5*ours.wall)
	reportFloor("the GenAI traces", floor, ours)
	check("A whole night on the GenAI traces", timesAsLong(night, ours)+" as their ingest", "2 times, 1,024 MiB", night.wall <= 2*ours.wall && night.peak <= nightMemory)
	return night, p.remove()
}

func (b *bench) measureLargeTraces(standardNight cost) error {
	p, totals, err := b.genAIProject(b.largeSize())
	if err != nil {
		return err
	}
	name := megabytes(b.largeSize()) + " of GenAI traces"
	ours, err := median(b.largeRepeats, p.firstIngest(totals.Records))
	if err != nil {
		return err
	}
	checkIngestMemory("Ingest of "+name, ours)
	if err := p.requireRuns(totals); err != nil {
		return err
	}

	limit := 1.2 * float64(b.scale)
	measure, target := fmt.Sprintf("A whole night on %s, %d runs", name, totals.Runs), fmt.Sprintf("%.1f times, 1,024 MiB", limit)
	night, err := median(b.largeRepeats, p.nightWithProposal(totals))
	if err != nil {
		return missed(measure, target, err)
	}
	check(measure, timesAsLong(night, standardNight)+" as on "+megabytes(b.size), target, night.wall <= limit*standardNight.wall && night.peak <= nightMemory)
	return b.measureReads(p, name)
}
