package ingest

import (
	"cmp"
	"context"
	"errors"
	"io"
	"maps"
	"math"
	"os"

	"github.com/skillmend/skillmend/stages/ingest/internal/format"
	"github.com/skillmend/skillmend/stages/ingest/internal/frame"
	"github.com/skillmend/skillmend/stages/ingest/internal/logfile"
	"github.com/skillmend/skillmend/stages/ingest/internal/sources"
	"github.com/skillmend/skillmend/stages/ingest/internal/transcript"
)

// textsState lets a run pass over a transcript whose texts the lake has.
type textsState struct {
	Stamp    logfile.Stamp       `json:"stamp"`
	Sessions transcript.Sessions `json:"sessions"`
	Rules    int                 `json:"rules"`
}

// transcriptFile is a transcript, and what this run knows of it.
type transcriptFile struct {
	input
	textsState
	changed bool
	// length is how much of its text has been read, in bytes.
	length int64
}

// loadTexts keeps the words of skill runs. Whether a line is inside a run can depend on later lines and on other files,
// so a session is read whole whenever one of its files has changed. No word is held over from one ingest to the next.
func (j *job) loadTexts(ctx context.Context, inputs []input) error {
	if !j.config.Evidence.Transcripts || len(inputs) == 0 {
		return nil
	}
	var files []*transcriptFile
	for _, in := range inputs {
		if f := j.findSessions(ctx, in); f != nil {
			files = append(files, f)
		}
	}
	for _, group := range groupBySession(files) {
		if err := cmp.Or(ctx.Err(), j.loadSessionTexts(ctx, group)); err != nil {
			return err
		}
	}
	maps.DeleteFunc(j.store.Texts, func(path string, _ textsState) bool {
		_, err := os.Stat(path)
		return err != nil
	})
	return j.commit()
}

// findSessions finds the sessions in a file. It returns nil for a file that cannot be read, which loadLogs has reported.
func (j *job) findSessions(ctx context.Context, in input) *transcriptFile {
	if info, err := os.Stat(in.Path); err == nil && !info.Mode().IsRegular() {
		j.log.Warnf("%s can be read only once, so the words of its runs are not kept; name a file", in.name)
		return nil
	}
	file, err := logfile.Open(ctx, in.Path)
	if err != nil {
		return nil
	}
	defer file.Close()
	f := &transcriptFile{input: in, textsState: j.store.Texts[in.Path]}
	if f.changed = f.Stamp != file.Stamp || f.Rules < in.formats.Rules; f.changed {
		f.textsState = textsState{file.Stamp, transcript.Sessions{}, in.formats.Rules}
		if read, _ := f.decode(ctx, math.MaxInt64, f.Sessions.Add, nil); !read {
			return nil
		}
	}
	return f
}

// groupBySession puts files that share a session in one group, as those of a session and its subagents do.
func groupBySession(files []*transcriptFile) (groups [][]*transcriptFile) {
	bySession := map[string][]*transcriptFile{}
	for _, f := range files {
		for session := range f.Sessions {
			bySession[session] = append(bySession[session], f)
		}
	}
	grouped := map[*transcriptFile]bool{}
	for _, first := range files {
		if grouped[first] {
			continue
		}
		group := []*transcriptFile{first}
		grouped[first] = true
		for i := 0; i < len(group); i++ {
			for session := range group[i].Sessions {
				for _, f := range bySession[session] {
					if !grouped[f] {
						group, grouped[f] = append(group, f), true
					}
				}
				delete(bySession, session)
			}
		}
		groups = append(groups, group)
	}
	return groups
}

func (j *job) loadSessionTexts(ctx context.Context, group []*transcriptFile) error {
	var changed, hasRuns bool
	for _, f := range group {
		changed = changed || f.changed
		for _, starts := range f.Sessions {
			hasRuns = hasRuns || starts
		}
	}
	if changed && hasRuns {
		if read, err := j.addTexts(ctx, group); !read || err != nil {
			return cmp.Or(err, ctx.Err())
		}
	}
	for _, f := range group {
		j.store.Texts[f.Path] = f.textsState
	}
	return nil
}

// addTexts reads files once for where their runs are, and then for the words. It tells whether all could be read.
func (j *job) addTexts(ctx context.Context, group []*transcriptFile) (read bool, err error) {
	timeline := transcript.NewTimeline()
	for _, f := range group {
		if read, _ := f.decode(ctx, math.MaxInt64, timeline.Add, nil); !read {
			return false, nil
		}
	}
	runs := timeline.Runs()
	if left, err := runs.KeepStored(j.store.keys.Has); !left || err != nil {
		return true, err
	}
	for _, f := range group {
		// Lines that were written since may lie past the end of a run.
		read, err := f.decode(ctx, f.length, runs.AddTexts, func(chunk frame.Chunk, batch *format.Batch) error {
			for _, record := range batch.Records {
				if _, err := j.store.add(record); err != nil {
					return err
				}
			}
			if err := j.store.hold(chunk.Size); err != nil || !j.store.full() {
				return err
			}
			return j.commit()
		})
		if !read || err != nil {
			return false, err
		}
	}
	return true, nil
}

// decode reads at most limit bytes of the text, and gives each line to visit and each batch to take, if there is one. Its error is take's.
func (f *transcriptFile) decode(ctx context.Context, limit int64, visit func(*format.Batch, *transcript.Line), take func(frame.Chunk, *format.Batch) error) (read bool, err error) {
	file, err := logfile.Open(ctx, f.Path)
	if err != nil {
		return false, nil
	}
	defer file.Close()
	if file.Start() != nil {
		return false, nil
	}
	formats := sources.Clients.Input(visit, sources.Transcripts.Hint).ForFile(f.Path, file.Head)
	chunks := frame.NewLog(io.LimitReader(file, limit), file.Head, frame.Position{})
	for {
		chunk, stopped := chunks.Next()
		if stopped != nil {
			return errors.Is(stopped, io.EOF) || errors.Is(stopped, logfile.ErrDamaged), nil
		}
		f.length = chunk.End.Offset
		if batch := format.Decode(chunk, formats); take != nil {
			if err := take(chunk, batch); err != nil {
				return false, err
			}
		}
	}
}
