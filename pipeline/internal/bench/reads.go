package main

import (
	"errors"
	"fmt"
	"path/filepath"

	"github.com/skillmend/skillmend/pipeline/finding"
	"github.com/skillmend/skillmend/pipeline/internal/synth"
	"github.com/skillmend/skillmend/pipeline/runner"
)

// measureReads times what a person or an agent asks of a lake on the morning after a night.
func (b *bench) measureReads(p project, lake string) error {
	run, err := p.prepareReads()
	if err != nil {
		return err
	}
	tools, err := p.listTools()
	if err != nil {
		return err
	}
	if err := b.checkRead("`runs show` on the lake of "+lake, p.showRun(run)); err != nil {
		return err
	}
	for _, tool := range tools {
		if err := b.checkRead(fmt.Sprintf("First call of `%s` on the lake of %s", tool, lake), p.firstCall(tool, run)); err != nil {
			return err
		}
	}
	return nil
}

func (b *bench) checkRead(measure string, read trial) error {
	const target = "0.5 s"
	c, err := median(b.largeRepeats, read)
	if err != nil {
		return missed(measure, target, err)
	}
	check(measure, fmt.Sprintf("%.2f s (%.0f MiB)", c.wall, c.peak), target, c.wall <= 0.5)
	return nil
}

// prepareReads runs a night that adds an archive, so that the tools on archives and proposals have something to read.
// It returns a failed run of the window.
func (p project) prepareReads() (finding.RunSummary, error) {
	archive := filepath.Join(p.dir, archiveSource.file)
	if err := writeArchive(archive, p.b.entries); err != nil {
		return finding.RunSummary{}, err
	}
	_, night, err := runJSON[runner.Summary](p, "run", "--archive", archive)
	if err == nil {
		err = requireLoaded(night.Ingested, p.b.entries)
	}
	if err != nil {
		return finding.RunSummary{}, err
	}
	_, runs, err := runJSON[[]finding.RunSummary](p, "runs", "list", "--skill", synth.StandardSkills()[0].Name, "--outcome", "failed", "--limit", "1")
	if err != nil {
		return finding.RunSummary{}, err
	}
	if len(runs) == 0 || runs[0].StepCount == 0 {
		return finding.RunSummary{}, errors.New("the window has no failed run with steps to show")
	}
	return runs[0], nil
}

func (p project) showRun(run finding.RunSummary) trial {
	return func() (cost, error) {
		c, shown, err := runJSON[finding.RunDetail](p, "runs", "show", run.RunID)
		if err == nil && len(shown.Steps) != run.StepCount {
			err = fmt.Errorf("runs show printed %d steps, not %d", len(shown.Steps), run.StepCount)
		}
		return c, err
	}
}
