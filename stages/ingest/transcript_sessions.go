package ingest

import (
	"context"
	"os"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/skillmend/skillmend/stages/ingest/internal/format"
	"github.com/skillmend/skillmend/stages/ingest/internal/logfile"
	"github.com/skillmend/skillmend/stages/ingest/internal/sources"
	"github.com/skillmend/skillmend/stages/ingest/internal/transcript"
)

// findingSessions returns sources.Transcripts for one file, and the sessions that decoding it fills in. That spares a reading of the file.
func findingSessions() (format.Input, transcript.Sessions) {
	var mu sync.Mutex
	sessions := transcript.Sessions{}
	return sources.Clients.Input(func(b *format.Batch, l *transcript.Line) {
		transcript.Store(b, l)
		mu.Lock()
		defer mu.Unlock()
		sessions.Add(b, l)
	}, sources.Transcripts.Hint), sessions
}

// findAllSessions reads several files at once. It leaves out those that cannot be read, which loadLogs has reported.
func (j *job) findAllSessions(ctx context.Context, inputs []input) []*transcriptFile {
	files := make([]*transcriptFile, len(inputs))
	var readers errgroup.Group
	readers.SetLimit(transcriptReaders())
	for i, in := range inputs {
		if info, err := os.Stat(in.Path); err == nil && !info.Mode().IsRegular() {
			j.log.Warnf("%s can be read only once, so the words of its runs are not kept; name a file", in.name)
			continue
		}
		readers.Go(func() error { files[i] = j.findSessions(ctx, in); return nil })
	}
	_ = readers.Wait()
	return slices.DeleteFunc(files, func(f *transcriptFile) bool { return f == nil })
}

// findSessions finds the sessions in a file. It returns nil for a file that cannot be read.
func (j *job) findSessions(ctx context.Context, in input) *transcriptFile {
	file, err := logfile.Open(ctx, in.Path)
	if err != nil {
		return nil
	}
	defer file.Close()
	f := &transcriptFile{input: in, textsState: j.store.Texts[in.Path]}
	if f.changed = f.Stamp != file.Stamp || f.Rules < in.formats.Rules; !f.changed {
		return f
	}
	if f.textsState = j.sessions[in.Path]; f.Stamp != file.Stamp {
		f.textsState = textsState{file.Stamp, transcript.Sessions{}, in.formats.Rules}
		if read, _ := f.decode(ctx, pass{visit: f.Sessions.Add}); !read {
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
