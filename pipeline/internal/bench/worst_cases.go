package main

import (
	"errors"
	"fmt"
	"io"

	"github.com/skillmend/skillmend/pipeline/internal/synth"
)

// worstCase is a log whose shape could make a night take more than linear time or memory.
type worstCase struct {
	// name has a place for the count, which is given for the full size.
	name  string
	count int
	write func(out io.Writer, count int) (synth.Totals, error)
}

func (b *bench) worstCases() error {
	skill := synth.StandardSkills()[0].Name
	reasons := func(words int) func(io.Writer, int) (synth.Totals, error) {
		return func(out io.Writer, runs int) (synth.Totals, error) {
			return synth.DistinctReasons{Seed: 1, Skill: skill, Start: windowStart, End: asOf, Runs: runs, Words: words}.Write(out)
		}
	}
	oneTrace := func(out io.Writer, spans int) (synth.Totals, error) {
		return synth.OneTrace{Seed: 1, Skill: skill, Start: windowStart, End: asOf, Spans: spans}.Write(out)
	}
	for _, c := range []worstCase{
		{"%d distinct reasons", 250_000, reasons(6)},
		{"one trace of %d spans with tool errors", 200_000, oneTrace},
		{"%d distinct reasons of 49 KB", 10_000, reasons(7000)},
	} {
		if err := b.measureWorstCase(c); err != nil {
			return err
		}
	}
	return nil
}

// measureWorstCase compares a whole night with one on a quarter of the input. Neither has to propose anything, since no reason recurs.
func (b *bench) measureWorstCase(c worstCase) error {
	const target = "5 times, 1,024 MiB"
	count := b.scaled(c.count)
	quarter, quarterNight, quarterErr := b.worstCaseNight("quarter", c, count/4)
	full, fullNight, fullErr := b.worstCaseNight("full", c, count)
	if err := errors.Join(quarterErr, fullErr); err != nil {
		return err
	}
	measure := "A whole night on " + fmt.Sprintf(c.name, count)
	costs, err := medians(b.largeRepeats, quarterNight, fullNight)
	if err != nil {
		return errors.Join(missed(measure, target, err), quarter.remove(), full.remove())
	}
	small, large := costs[0], costs[1]
	check(measure, fmt.Sprintf("%s as on a quarter, which takes %s", timesAsLong(large, small), small),
		target, large.wall <= 5*small.wall && max(large.peak, small.peak) <= nightMemory)
	return errors.Join(quarter.remove(), full.remove())
}

func (b *bench) worstCaseNight(name string, c worstCase, count int) (project, trial, error) {
	p, err := b.newProject(name, spanSource)
	if err != nil {
		return p, nil, err
	}
	totals, err := generate(p.input(), func(out io.Writer) (synth.Totals, error) { return c.write(out, count) })
	return p, func() (cost, error) {
		night, _, err := p.firstNight(totals)
		if err != nil {
			err = fmt.Errorf("%s: %w", fmt.Sprintf(c.name, count), err)
		}
		return night, err
	}, err
}
