package ingest

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"net/http"
	"os"
	"slices"
	"strings"

	"github.com/skillmend/skillmend/pipeline/lake"
	"github.com/skillmend/skillmend/stages/ingest/internal/format"
	"github.com/skillmend/skillmend/stages/ingest/internal/frame"
	"github.com/skillmend/skillmend/stages/ingest/internal/logfile"
	"github.com/skillmend/skillmend/stages/ingest/internal/sources/unsupported"
	"github.com/skillmend/skillmend/stages/ingest/internal/transcript"
)

// logLoader loads files that grow at their end: span logs and transcripts.
type logLoader struct {
	*job
	// earlier are the checkpoints that the run began with, and current those of the files that it has reached.
	earlier []logfile.Checkpoint
	history logfile.History
	current map[string]logfile.Checkpoint
	// table describes the last Parquet or CSV file that was passed over.
	table string
}

func (j *job) loadLogs(ctx context.Context, inputs []input) error {
	l := &logLoader{job: j, earlier: j.store.Logs, history: logfile.NewHistory(j.store.Logs), current: map[string]logfile.Checkpoint{}}
	err := decodeInOrder(ctx, func(c *decoder) error {
		for _, in := range inputs {
			if err := l.send(c, in); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return err
	}
	if err := l.dropParts(maxPartBytes); err != nil {
		return err
	}
	if count := len(l.store.Parts.ByID); count > 0 {
		l.log.Infof("spans that have only their start or their end, and load once they have both: %d", count)
	}
	// Until now, an earlier checkpoint could have been that of a file yet to come, under a new name.
	l.earlier = slices.DeleteFunc(slices.Clone(l.earlier), func(c logfile.Checkpoint) bool {
		if _, replaced := l.current[c.Path]; replaced {
			return true
		}
		_, err := os.Stat(c.Path)
		return err != nil
	})
	return l.commitLogs()
}

func (l *logLoader) commitLogs() error {
	l.store.Logs = slices.AppendSeq(slices.Clone(l.earlier), maps.Values(l.current))
	slices.SortStableFunc(l.store.Logs, func(a, b logfile.Checkpoint) int { return strings.Compare(a.Path, b.Path) })
	return l.commit()
}

// send runs on the reading goroutine, so it changes the loader only through c.
func (l *logLoader) send(c *decoder, in input) error {
	fail := func(err error) error {
		return c.then(func() error { l.failures = append(l.failures, err); return nil })
	}
	file, err := logfile.Open(c.ctx, in.Path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil // It was rotated since it was found, and the next run finds it under its new name.
	}
	if err != nil {
		return fail(err)
	}
	defer file.Close()
	if checkpoint, unchanged := l.history.Unchanged(file); unchanged {
		if err := l.sendSkippedRecords(c, in, checkpoint.Place); err != nil {
			return err
		}
		checkpoint.Format, checkpoint.Rules = lake.Format, in.formats.Rules
		l.progress.Add(in.Size)
		return c.then(func() error { l.current[in.Path] = checkpoint; return nil })
	}
	file.AsJSON = in.formats.AsJSON
	if err := file.Start(); err != nil {
		return fail(err)
	}
	if in.Guessed && !frame.StartsAsJSON(file.Head) {
		return c.then(func() error { l.skipFile(in, file.Head); return nil })
	}
	if err := checkLooksLikeJSON(in, file.Head); err != nil {
		return fail(err)
	}
	start, err := l.history.Resume(file)
	if err != nil {
		return fail(err)
	}
	if err := l.sendSkippedRecords(c, in, start); err != nil {
		return err
	}
	r := &logReading{logLoader: l, in: in, file: file, place: start, whole: start.Position.Offset == 0}
	formats := in.formats
	if in.keepsTexts && r.whole {
		formats, r.foundSessions = findingSessions()
	}
	formats = formats.ForFile(in.Path, file.Head)
	if err := restoreFormatState(formats, file, start); err != nil {
		return fail(err)
	}
	stopped, err := c.sendAll(formats, file, frame.NewLog(file, file.Head, start.Position), l.progress, r.take)
	if err != nil {
		return err
	}
	return c.then(func() error { return r.finish(stopped) })
}

// skipFile leaves out a file that only lay in a named folder. It warns when that leaves none, since the folder may hold the wrong export.
func (l *logLoader) skipFile(in input, head []byte) {
	if table := unsupported.TableRefusal(head); table != "" {
		l.table = in.name + ": " + table
	}
	source := &l.tally.Sources[in.source]
	if source.Files--; source.Files == 0 && l.table != "" {
		l.log.Warnf("no file of %s could be read; %s", source.Kind, l.table)
	}
}

// logReading is the part of one file that a run reads.
type logReading struct {
	*logLoader
	in         input
	file       *logfile.File
	place      logfile.Place
	whole      bool
	fileCounts fileCounts
	// foundSessions, when set, is filled as the file is decoded.
	foundSessions transcript.Sessions
}

func (r *logReading) take(chunk frame.Chunk, batch *format.Batch) error {
	knownParts, err := r.joinParts(r.in, batch)
	if err != nil {
		return err
	}
	memory := batch.Finish(r.place.Memory)
	var loaded int64
	for _, record := range batch.Records {
		isNew, err := r.store.add(record)
		if err != nil {
			return err
		}
		if isNew && record.Kind != format.Annotation {
			loaded++
			r.tally.countKind(r.in, record.Kind)
		}
	}
	r.tally.count(r.in, loaded, int64(batch.Count())-loaded+knownParts)
	for _, row := range batch.Rejects {
		if err := r.reject(r.in, row, row.Line); err != nil {
			return err
		}
	}
	r.fileCounts.add(batch)
	switch {
	case batch.Waiting && r.whole && r.fileCounts.good+r.fileCounts.rejected == 0 && !startsAsRecord(r.file.Head):
		r.fileCounts.rejected, r.fileCounts.first = 1, lake.Reject{Line: chunk.Records[0].Line, Reason: "this is not the start of a record"}
	case batch.Waiting:
		r.log.Infof("%s:%d: half a record, which loads once it is finished", r.in.name, chunk.Records[0].Line)
	}
	// The text after the last line end is read again unless all of it loaded, since more of it may come.
	if !chunk.Open || !batch.Waiting && len(batch.Rejects) == 0 {
		r.place = logfile.Place{Position: chunk.End, Memory: memory}
	}
	if err := r.store.hold(chunk.Size); err != nil || !r.store.full() {
		return err
	}
	r.setCheckpoint(false)
	return r.commitLogs()
}

// startsAsRecord tells the first part of a record from other bytes that are merely not yet invalid JSON.
func startsAsRecord(head []byte) bool {
	return frame.StartsAsJSON(head) && http.DetectContentType(bytes.Trim(head, frame.Filler)) != "application/octet-stream"
}

// setCheckpoint records the file's checkpoint.
// A file that gave no record gets none, so that every run reports it, and a later version can read it.
func (r *logReading) setCheckpoint(done bool) {
	if r.file.Stamp != (logfile.Stamp{}) && (!r.whole || !r.fileCounts.nothing()) {
		r.place.Format, r.place.Rules = lake.Format, r.in.formats.Rules
		r.current[r.in.Path] = r.file.Checkpoint(r.place, done)
	}
}

func (r *logReading) finish(stopped error) error {
	if errors.Is(stopped, logfile.ErrDamaged) {
		r.failures = append(r.failures, fmt.Errorf("%s: %w after line %d; what came before is loaded", r.in.name, stopped, r.place.Position.Lines))
		r.setCheckpoint(r.fileCounts.good > 0)
		return nil
	}
	r.setCheckpoint(stopped == nil)
	if stopped == nil && r.foundSessions != nil {
		r.sessions[r.in.Path] = textsState{r.file.Stamp, r.foundSessions, r.in.formats.Rules}
	}
	if err := cmp.Or(stopped, r.fileCounts.failure(r.in, r.whole)); err != nil {
		r.failures = append(r.failures, err)
	}
	return nil
}
