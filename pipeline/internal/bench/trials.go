package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"slices"
	"strconv"
	"syscall"

	"github.com/skillmend/skillmend/pipeline/internal/synth"
	"github.com/skillmend/skillmend/pipeline/proposal"
	"github.com/skillmend/skillmend/pipeline/runner"
)

// runJSON runs a command of the product, and reads what it prints.
func runJSON[Output any](p project, args ...string) (cost, Output, error) {
	var output Output
	c, text, err := p.b.measure(p.skillmend(append(args, "--json")...))
	if err == nil {
		err = json.Unmarshal(text, &output)
	}
	return c, output, err
}

// requireLoaded fails unless an ingest read just the records that it should, and loaded them all.
func requireLoaded(got *runner.Ingested, records int) error {
	if got.Read != int64(records) || got.Loaded != int64(records) {
		return fmt.Errorf("ingest read %d records and loaded %d, not %d", got.Read, got.Loaded, records)
	}
	return nil
}

// ingest adds to the lake as it is.
func (p project) ingest(records int) trial {
	return func() (cost, error) {
		c, summary, err := runJSON[runner.Summary](p, "ingest")
		if err != nil {
			return c, err
		}
		return c, requireLoaded(summary.Ingested, records)
	}
}

func (p project) firstIngest(records int) trial {
	return func() (cost, error) {
		if err := os.RemoveAll(p.data()); err != nil {
			return cost{}, err
		}
		syscall.Sync()
		return p.ingest(records)()
	}
}

func (p project) analyze(days int) trial {
	return func() (cost, error) {
		c, summary, err := runJSON[runner.Summary](p, "analyze", "--days", strconv.Itoa(days))
		if err == nil && summary.Analyzed.Flagged == 0 {
			err = fmt.Errorf("the analysis of %d days flagged nothing", days)
		}
		return c, err
	}
}

// firstNight runs every stage on an empty data directory. All the input's runs must be in the window.
func (p project) firstNight(want synth.Totals) (cost, runner.Summary, error) {
	if err := p.reset(); err != nil {
		return cost{}, runner.Summary{}, err
	}
	syscall.Sync()
	c, summary, err := runJSON[runner.Summary](p, "run")
	if err != nil {
		return c, summary, err
	}
	if summary.Analyzed.Runs != int64(want.Runs) {
		return c, summary, fmt.Errorf("the night found %d runs, not %d", summary.Analyzed.Runs, want.Runs)
	}
	return c, summary, requireLoaded(summary.Ingested, want.Records)
}

// nightWithProposal is a first night that must deliver an edit.
func (p project) nightWithProposal(want synth.Totals) trial {
	return func() (cost, error) {
		c, summary, err := p.firstNight(want)
		if err == nil && !slices.ContainsFunc(summary.Proposals, func(made *proposal.Proposal) bool { return made.Status == proposal.Proposed }) {
			err = errors.New("the night proposed nothing")
		}
		return c, err
	}
}
