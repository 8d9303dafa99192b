// Package ingest loads span logs, archives, transcripts and scores into the lake: nothing lost, and nothing twice.
//
// One goroutine reads and frames, every core decodes, one goroutine drops duplicates in the order of the input,
// and every core encodes Parquet. Each of these waits when the next is behind.
package ingest

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/skillmend/skillmend/pipeline/config"
	"github.com/skillmend/skillmend/pipeline/lake"
	"github.com/skillmend/skillmend/pipeline/runner"
	"github.com/skillmend/skillmend/stages/ingest/internal/format"
	"github.com/skillmend/skillmend/stages/ingest/internal/logfile"
	"github.com/skillmend/skillmend/stages/ingest/internal/sources"
)

// Run loads the configured inputs that belong to shard, and reports in run's summary what was committed.
// A file that cannot be read does not stop the others. A failure to write does.
func Run(ctx context.Context, run *runner.Run, shard Shard) error {
	cfg := run.Config
	run.Summary.Ingested = &runner.Ingested{}
	zone, err := cfg.Location()
	if err != nil {
		return err
	}
	j := &job{config: cfg, log: run.Log, now: run.AsOf, sessions: map[string]textsState{}}
	spanFormats := sources.Spans
	spanFormats.IngestedAt = j.now.UnixMicro()
	spans := j.find("spans", cfg.Spans, logfile.Spans, spanFormats, shard)
	transcripts := j.withoutOtherJSON(ctx, j.find("transcript lines", cfg.Transcripts, logfile.Transcripts, sources.Transcripts, shard))
	archives := j.find("archive entries", cfg.Archives, logfile.Archives, sources.Archives(zone), shard)
	scores := j.find("scores", cfg.Scores, logfile.Scores, sources.Scores, shard)
	defer func() { *run.Summary.Ingested = j.committed }()
	j.committed = j.tally.snapshot()
	defer limitMemory()()
	if err := Repair(ctx, run.Data, run.Log); err != nil {
		// What is new can still be loaded, before the logs are rotated away.
		j.failures = append(j.failures, err)
	}
	if len(j.tally.Sources) == 0 || ctx.Err() != nil {
		return cmp.Or(errors.Join(j.failures...), explain(ctx.Err()))
	}

	j.progress = run.Log.Progress("ingest", sizeOf(slices.Concat(spans, transcripts, archives, scores)))
	defer j.progress.Done()
	if j.store, err = openStore(ctx, run.Data, run.Log); err != nil {
		return err
	}
	defer j.store.close()
	transcripts = j.ofProjects(ctx, transcripts)
	for i := range transcripts {
		transcripts[i].keepsTexts = cfg.Evidence.Transcripts
	}
	if err = j.loadLogs(ctx, slices.Concat(spans, transcripts)); err == nil {
		err = j.loadTexts(ctx, transcripts)
	}
	for _, archive := range archives {
		if err == nil {
			err = j.loadArchive(ctx, archive)
		}
	}
	for _, file := range scores {
		if err == nil {
			err = j.loadScores(ctx, file)
		}
	}
	return errors.Join(append(j.failures, explain(err))...)
}

// limitMemory sets Go's soft memory limit, and has the collector run seldom below it. restore undoes both.
func limitMemory() (restore func()) {
	before, percent := debug.SetMemoryLimit(-1), debug.SetGCPercent(800)
	debug.SetMemoryLimit(min(before, int64(176+8*min(runtime.GOMAXPROCS(0), 12))<<20))
	return func() {
		debug.SetMemoryLimit(before)
		debug.SetGCPercent(percent)
		// The analysis that follows takes its memory outside the Go heap, so the two would add up.
		debug.FreeOSMemory()
	}
}

// job is one ingest.
type job struct {
	config   *config.Config
	log      *runner.Log
	progress *runner.Progress
	now      time.Time
	store    *store
	// tally counts all that was read, and committed what the lake holds of that.
	tally     tally
	committed runner.Ingested
	// failures are those of single files.
	failures []error
	// sessions holds, by path, those of the transcripts that loadLogs read whole.
	sessions map[string]textsState
}

// input is a file, and how to read it.
type input struct {
	logfile.Input
	// name is the path as people see it.
	name    string
	formats format.Input
	// source is its kind's place in the tally.
	source int
	// keepsTexts marks a transcript that loadTexts will read.
	keepsTexts bool
}

func (j *job) find(what string, paths []string, kind logfile.Kind, formats format.Input, shard Shard) []input {
	if len(paths) == 0 {
		return nil
	}
	found, failures := logfile.Find(paths, kind, j.config.Data)
	j.failures = append(j.failures, failures...)
	var inputs []input
	for _, file := range found {
		if shard.holds(file.Log) {
			inputs = append(inputs, input{Input: file, name: j.nameOf(file.Path), formats: formats, source: len(j.tally.Sources)})
		}
	}
	j.tally.Sources = append(j.tally.Sources, runner.IngestedSource{Kind: what, Files: len(inputs)})
	return inputs
}

func (j *job) nameOf(path string) string {
	if name, err := filepath.Rel(j.config.Dir, path); err == nil && filepath.IsLocal(name) {
		return name
	}
	return path
}

func sizeOf(inputs []input) (size int64) {
	for _, in := range inputs {
		size += in.Size
	}
	return size
}

func (j *job) commit() error {
	if err := j.store.commit(); err != nil {
		return err
	}
	j.committed = j.tally.snapshot()
	return nil
}

// reject stores a row unless the lake has it. Rejects with one text differ by their log and by place.
func (j *job) reject(in input, row lake.Reject, place int64) error {
	row.Path, row.RejectedAt = strings.ToValidUTF8(in.name, "\uFFFD"), j.now.UnixMicro()
	row.RecordHash = format.Hash(fmt.Sprintln(logfile.Unrotated(row.Path), place, row.RecordHash))
	j.tally.reject(row)
	_, err := j.store.add(format.RejectRecord(&row))
	return err
}

// explain adds the remedy to the errors that stop an ingest.
func explain(err error) error {
	switch {
	case errors.Is(err, syscall.ENOSPC), errors.Is(err, syscall.EDQUOT), errors.Is(err, syscall.EFBIG):
		return fmt.Errorf("%w; nothing is lost: make room, and run again", err)
	case errors.Is(err, context.Canceled):
		return errors.New("interrupted; nothing is lost, and the next run goes on from the last commit")
	}
	return err
}
