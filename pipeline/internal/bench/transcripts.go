package main

import (
	"errors"
	"fmt"

	"github.com/skillmend/skillmend/pipeline/internal/synth"
)

const bytesPerTranscript = 1e6

// transcripts measures Claude Code's sessions, with the words of their runs kept.
func (b *bench) transcripts() error {
	if err := b.measureStandardTranscripts(); err != nil || b.scale <= 0 {
		return err
	}
	p, totals, err := b.transcriptProject(b.largeSize())
	if err != nil {
		return err
	}
	ours, err := median(b.largeRepeats, p.firstIngest(totals.Records))
	if err != nil {
		return err
	}
	checkIngestMemory(fmt.Sprintf("Ingest of %s of transcripts, in %d files", megabytes(b.largeSize()), b.largeSize()/bytesPerTranscript), ours)
	return p.requireRuns(totals)
}

func (b *bench) transcriptProject(size int64) (project, synth.Totals, error) {
	p, err := b.newProject("transcripts", transcriptSource)
	if err != nil {
		return p, synth.Totals{}, err
	}
	plan := synth.Transcripts{Seed: 1, Start: windowStart, End: asOf, Size: size, Files: int(size / bytesPerTranscript), Skills: synth.StandardSkills()}
	totals, err := plan.Write(p.input())
	return p, totals, err
}

// measureStandardTranscripts takes turns with the platform's log. The two differ a little in size, so their speeds are compared.
func (b *bench) measureStandardTranscripts() error {
	p, totals, transcriptsErr := b.transcriptProject(b.size)
	spans, truth, spansErr := b.standardLog()
	if err := errors.Join(transcriptsErr, spansErr); err != nil {
		return err
	}
	costs, err := medians(b.repeats, p.firstIngest(totals.Records), spans.firstIngest(truth.Spans))
	if err != nil {
		return err
	}
	text, stepsErr := p.requireSteps(totals)
	logSize, err := sizeOf(spans.input())
	if err := errors.Join(stepsErr, p.requireRuns(totals), err); err != nil {
		return err
	}
	report("The transcripts", fmt.Sprintf("%s in %d files, %d lines, %d runs, %d steps with %.1f MB of text",
		megabytes(totals.Bytes), b.size/bytesPerTranscript, totals.Records, totals.Runs, totals.Steps, float64(text)/1e6))
	checkIngestMemory("Ingest of the transcripts", costs[0])
	speed, spanSpeed := float64(totals.Bytes)/1e6/costs[0].wall, float64(logSize)/1e6/costs[1].wall
	check("Transcripts beside the platform's spans", fmt.Sprintf("%.0f and %.0f MB a second: %.2f times as long", speed, spanSpeed, spanSpeed/speed),
		"no slower", speed >= spanSpeed)
	return errors.Join(p.remove(), spans.remove())
}
