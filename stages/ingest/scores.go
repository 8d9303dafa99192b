package ingest

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"strings"

	"github.com/skillmend/skillmend/internal/schema"
	"github.com/skillmend/skillmend/stages/ingest/internal/format"
	"github.com/skillmend/skillmend/stages/ingest/internal/logfile"
	"github.com/skillmend/skillmend/stages/ingest/internal/sources/scorefile"
	"github.com/skillmend/skillmend/stages/ingest/internal/table"
)

var fileScores = table.New[schema.FileScore](schema.FileScoresTable)

// scoresState lets a run pass over a file of scores that has not changed.
type scoresState struct {
	Stamp    logfile.Stamp `json:"stamp"`
	Timezone string        `json:"timezone"`
}

// loadScores reads a file of scores whole, since any row may have changed, and commits it.
func (j *job) loadScores(ctx context.Context, in input) error {
	defer j.progress.Add(in.Size)
	name, err := filepath.Rel(j.config.Dir, in.Path)
	if err != nil {
		return err
	}
	name = strings.ToValidUTF8(name, "\uFFFD")
	file, err := logfile.Open(ctx, in.Path)
	if err != nil {
		j.failures = append(j.failures, err)
		return nil
	}
	defer file.Close()
	lakeName := filepath.Join(schema.FileScoresTable, format.Hash(name)+".parquet")
	current := scoresState{file.Stamp, j.config.Timezone}
	if file.Stamp != (logfile.Stamp{}) && j.store.Scores[name] == current {
		return nil
	}

	found, err := j.readScores(file)
	if in.Guessed && errors.Is(err, scorefile.ErrNoHeader) {
		j.tally.Sources[in.source].Files--
		return j.commit()
	}
	if err != nil {
		j.failures = append(j.failures, fmt.Errorf("%s: %w", in.name, err))
		return ctx.Err()
	}
	for _, score := range found.Scores {
		score.File, score.LoadedAt = name, j.now.UnixMicro()
	}
	if err := cmp.Or(j.mergeScores(ctx, in, lakeName, found.Scores), j.rejectScores(in, found)); err != nil {
		return err
	}
	if found.Unscored > 0 {
		j.log.Infof("%s: rows without a value or a label yet: %d", in.name, found.Unscored)
	}
	y := fileCounts{good: int64(len(found.Scores) + found.Unscored)}
	y.add(&format.Batch{Rejects: found.Rejects})
	if failure := y.failure(in, true); failure != nil {
		j.failures = append(j.failures, failure)
	} else {
		j.store.Scores[name] = current
	}
	return j.commit()
}

func (j *job) readScores(file *logfile.File) (scorefile.File, error) {
	zone, err := j.config.Location()
	if err := cmp.Or(err, file.Start()); err != nil {
		return scorefile.File{}, err
	}
	return scorefile.Read(file, zone)
}

// rejectScores tells equal rejects apart by their count. Their lines would not do, since sorting a sheet moves them.
func (j *job) rejectScores(in input, found scorefile.File) error {
	repeats := map[string]int64{}
	for _, row := range found.Rejects {
		repeats[row.RecordHash]++
		if err := j.reject(in, row, repeats[row.RecordHash]); err != nil {
			return err
		}
	}
	return nil
}

// mergeScores stages a new file for a name in the lake, unless the one there has all the scores.
func (j *job) mergeScores(ctx context.Context, in input, lakeName string, scores []*schema.FileScore) error {
	path := filepath.Join(j.store.data.Lake(), lakeName)
	var stored []*schema.FileScore
	err := table.Read(path, func(row *schema.FileScore) error {
		stored = append(stored, row)
		return ctx.Err()
	})
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	merged, changed := scorefile.Merge(stored, scores)
	j.tally.count(in, changed, int64(len(scores))-changed)
	if changed == 0 {
		return nil
	}
	sink := table.NewSink(j.store.tx.Stage)
	defer sink.Discard()
	for _, row := range merged {
		sink.Add(fileScores.Row(0, row))
		if err := sink.Hold(len(row.Explanation) + len(row.Expected)); err != nil {
			return err
		}
	}
	files, err := sink.Close()
	if err != nil {
		return err
	}
	return j.store.replace(path, files[0])
}
