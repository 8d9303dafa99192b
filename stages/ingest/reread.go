package ingest

import (
	"errors"
	"io"

	"github.com/skillmend/skillmend/pipeline/lake"
	"github.com/skillmend/skillmend/stages/ingest/internal/format"
	"github.com/skillmend/skillmend/stages/ingest/internal/frame"
	"github.com/skillmend/skillmend/stages/ingest/internal/logfile"
)

// sendSkippedRecords reads a log again if an older version read it up to place, to load the records that the older version skipped.
// It takes nothing else, so the records of days that were dropped do not come back.
func (j *job) sendSkippedRecords(d *decoder, in input, place logfile.Place) error {
	switch {
	case place.Position.Offset == 0:
	case place.Rules < in.formats.Rules:
		var memory string
		var stored bool
		return j.sendAgain(d, in, func(batch *format.Batch) (err error) {
			memory = batch.Finish(memory)
			stored, err = j.addAnnotations(batch, stored)
			return err
		})
	case place.Format < lake.Format && len(in.formats.Conventions) > 0:
		j.log.Infof("reading %s again, for the records that the last version could not read", in.name)
		return j.sendAgain(d, in, func(batch *format.Batch) error { return j.addNewKinds(in, batch) })
	}
	return nil
}

// addAnnotations stores those that follow a record of which the lake holds rows. stored says so of the last such record before the batch, and then of its own.
func (j *job) addAnnotations(batch *format.Batch, stored bool) (_ bool, err error) {
	for _, record := range batch.Records {
		switch {
		case record.Kind != format.Annotation && len(record.Rows) > 0:
			stored, err = j.store.keys.Has(record.Key)
		case record.Kind == format.Annotation && stored:
			_, err = j.store.add(record)
		}
		if err != nil {
			return false, err
		}
	}
	return stored, nil
}

// addNewKinds stores the kinds of record that data format 1 did not know.
func (j *job) addNewKinds(in input, batch *format.Batch) error {
	for _, record := range batch.Records {
		if record.Kind == format.UsualRecord {
			continue
		}
		if isNew, err := j.store.add(record); err != nil {
			return err
		} else if isNew {
			j.tally.count(in, 1, 0)
			j.tally.countKind(in, record.Kind)
		}
	}
	return nil
}

func (j *job) sendAgain(d *decoder, in input, take func(*format.Batch) error) error {
	file, err := logfile.Open(d.ctx, in.Path)
	if err != nil {
		return nil
	}
	defer file.Close()
	if file.AsJSON = in.formats.AsJSON; file.Start() != nil {
		return nil
	}
	progress := j.log.Progress("upgrade", in.Size)
	defer progress.Done()
	_, err = d.sendAll(in.formats.ForFile(in.Path, file.Head), file, frame.NewLog(file, file.Head, frame.Position{}), progress, func(chunk frame.Chunk, batch *format.Batch) error {
		if err := take(batch); err != nil {
			return err
		}
		if err := j.store.hold(chunk.Size); err != nil || !j.store.full() {
			return err
		}
		return j.commit()
	})
	return err
}

// restoreFormatState restores the state of an ordered format, by decoding the file again up to place.
// It drops the rows, which the lake already has.
func restoreFormatState(formats format.Input, file *logfile.File, place logfile.Place) error {
	if !formats.Ordered || place.Position.Offset == 0 {
		return nil
	}
	if err := file.Start(); err != nil {
		return err
	}
	chunks := frame.NewLog(io.LimitReader(file, place.Position.Offset), file.Head, frame.Position{})
	for {
		chunk, err := chunks.Next()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
		format.Decode(chunk, formats)
	}
}
