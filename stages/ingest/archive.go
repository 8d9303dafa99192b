package ingest

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"strings"

	"github.com/zeebo/xxh3"

	"github.com/skillmend/skillmend/pipeline/lake"
	"github.com/skillmend/skillmend/stages/ingest/internal/format"
	"github.com/skillmend/skillmend/stages/ingest/internal/frame"
	"github.com/skillmend/skillmend/stages/ingest/internal/logfile"
	"github.com/skillmend/skillmend/stages/ingest/internal/table"
)

var archiveEntries = table.New[lake.ArchiveEntry](lake.ArchiveEntriesTable)

// archiveState lets a run pass over an archive that has not changed.
type archiveState struct {
	Stamp    logfile.Stamp `json:"stamp"`
	Timezone string        `json:"timezone"`
	// Local and Zoned count the times without an offset and with one.
	Local int `json:"local"`
	Zoned int `json:"zoned"`
}

// loadArchive reads an archive whole, since any entry may have changed, and commits it.
func (j *job) loadArchive(ctx context.Context, in input) error {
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
	known, ok := j.store.Archives[name]
	if ok && known.Stamp == file.Stamp && known.Timezone == j.config.Timezone {
		j.progress.Add(in.Size)
	} else {
		if err = file.Start(); err == nil {
			err = checkLooksLikeJSON(in, file.Head)
		}
		if err != nil {
			j.failures = append(j.failures, err)
			return ctx.Err()
		}
		r := &archiveReading{
			job: j, in: in, name: name, path: filepath.Join(j.store.data.Lake(), lake.ArchiveEntriesTable, format.Hash(name)+".parquet"),
			state: archiveState{Stamp: file.Stamp, Timezone: j.config.Timezone}, entries: map[xxh3.Uint128]version{}, repeats: map[string]int64{},
		}
		if err := r.load(ctx, file); err != nil {
			return err
		}
		known = r.state
	}
	if j.config.Timezone == "" && known.Local > 0 && known.Zoned > 0 {
		j.log.Warnf("%s mixes times with an offset (%d) and without (%d); those without are read as UTC: set timezone to the zone of their writer",
			in.name, known.Zoned, known.Local)
	}
	return nil
}

// archiveReading merges one archive into its file in the lake.
type archiveReading struct {
	*job
	in         input
	name, path string
	state      archiveState
	fileCounts fileCounts
	// entries holds hashes only, by the hash of the id.
	entries map[xxh3.Uint128]version
	// repeats tells equal rejects apart. Their lines would not do, since a rewrite moves them.
	repeats map[string]int64
	// changes takes the entries that differ from the lake's.
	changes *table.Sink
}

// version holds hashes of an entry's content in the lake and at its last place in the source. 0 means none.
type version struct {
	stored, newest uint64
	position       int64
}

func contentOf(row *lake.ArchiveEntry) uint64 {
	return xxh3.HashStringSeed(row.Entry, uint64(row.CreatedAt)) | 1
}

func (r *archiveReading) load(ctx context.Context, file *logfile.File) error {
	err := readEntries(r.path, func(row *lake.ArchiveEntry) error {
		r.entries[xxh3.HashString128(row.EntryID)] = version{contentOf(row), contentOf(row), row.Position}
		return ctx.Err()
	})
	if err != nil {
		return err
	}
	r.changes = table.NewSink(r.store.tx.Stage)
	defer r.changes.Discard()
	var stopped error
	err = decodeInOrder(ctx, func(c *decoder) (err error) {
		stopped, err = c.sendAll(r.in.formats, file, frame.NewArchive(file), r.progress, r.take)
		return err
	})
	if err != nil {
		return err
	}
	if err := r.merge(ctx); err != nil {
		return err
	}
	if stopped != nil {
		stopped = fmt.Errorf("%s: %w; its whole entries are loaded, and the rest will be once the file is whole", r.in.name, stopped)
	}
	if failure := cmp.Or(stopped, r.fileCounts.failure(r.in, true)); failure != nil {
		r.failures = append(r.failures, failure)
	} else if file.Stamp != (logfile.Stamp{}) {
		r.store.Archives[r.name] = r.state
	}
	return r.commit()
}

func (r *archiveReading) take(chunk frame.Chunk, batch *format.Batch) error {
	r.fileCounts.add(batch)
	for _, entry := range batch.Entries {
		if entry.Local {
			r.state.Local++
		} else {
			r.state.Zoned++
		}
		id := xxh3.HashString128(entry.Row.EntryID)
		v, known := r.entries[id]
		if !known {
			v.position = int64(len(r.entries))
		}
		entry.Row.Archive, entry.Row.Position = r.name, v.position
		if v.newest = contentOf(entry.Row); v.newest != v.stored {
			r.changes.Add(archiveEntries.Row(0, entry.Row))
		}
		r.entries[id] = v
	}
	for _, row := range batch.Rejects {
		r.repeats[row.RecordHash]++
		if err := r.reject(r.in, row, r.repeats[row.RecordHash]); err != nil {
			return err
		}
	}
	if batch.Waiting {
		r.log.Infof("%s:%d: half an entry, which loads once it is finished", r.in.name, chunk.Records[0].Line)
	}
	return cmp.Or(r.changes.Hold(chunk.Size), r.store.hold(chunk.Size))
}

// merge stages the archive's new file: the newest content of each entry, also of those that left the source.
func (r *archiveReading) merge(ctx context.Context) error {
	var changed int64
	for _, v := range r.entries {
		if v.newest != v.stored {
			changed++
		}
	}
	r.tally.count(r.in, changed, r.fileCounts.good-changed)
	changes, err := r.changes.Close()
	if err != nil || changed == 0 {
		return err
	}
	merged := table.NewSink(r.store.tx.Stage)
	defer merged.Discard()
	for _, path := range []string{r.path, changes[0].Staged} {
		err := readEntries(path, func(row *lake.ArchiveEntry) error {
			if id := xxh3.HashString128(row.EntryID); r.entries[id].newest == contentOf(row) {
				delete(r.entries, id)
				merged.Add(archiveEntries.Row(0, row))
			}
			return cmp.Or(merged.Hold(len(row.Entry)), ctx.Err())
		})
		if err != nil {
			return err
		}
	}
	files, err := merged.Close()
	if err != nil {
		return err
	}
	return r.store.replace(r.path, files[0])
}

// readEntries reads a file that need not exist.
func readEntries(path string, each func(*lake.ArchiveEntry) error) error {
	if err := table.Read(path, each); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}
