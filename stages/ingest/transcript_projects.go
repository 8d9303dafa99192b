package ingest

import (
	"context"
	"errors"
	"os"
	"slices"

	"github.com/skillmend/skillmend/stages/ingest/internal/format"
	"github.com/skillmend/skillmend/stages/ingest/internal/frame"
	"github.com/skillmend/skillmend/stages/ingest/internal/logfile"
	"github.com/skillmend/skillmend/stages/ingest/internal/sources"
	"github.com/skillmend/skillmend/stages/ingest/internal/transcript"
)

// FindTranscripts returns the folders and globs in which the coding agents keep transcripts of some projects,
// and advice on those that must be exported first. Folders that do not exist yet are left out.
func FindTranscripts(ctx context.Context, home string, getenv func(string) string, projects []string) (paths, advice []string) {
	search := transcript.Search{Home: home, Getenv: getenv, Projects: projects, WorkDirOf: func(path string) transcript.WorkDir { return workDirOf(ctx, path) }}
	for _, client := range sources.Clients {
		found := client.Sessions(search)
		if paths = append(paths, found.Paths...); found.Advice != "" {
			advice = append(advice, found.Advice)
		}
	}
	return paths, advice
}

// SkillFolders returns the folders of a project in which the coding agents look for skills.
func SkillFolders() (folders []string) {
	for _, client := range sources.Clients {
		folders = append(folders, client.SkillFolders...)
	}
	return folders
}

// withoutOtherJSON leaves out the .json files that only lay in a named folder, and are no client's transcripts.
func (j *job) withoutOtherJSON(ctx context.Context, transcripts []input) []input {
	return slices.DeleteFunc(transcripts, func(in input) bool {
		other := in.Guessed && isOtherJSON(ctx, in.Path)
		if other {
			j.tally.Sources[in.source].Files--
		}
		return other
	})
}

// isOtherJSON is false for a file that cannot be read, so that its reading reports why.
func isOtherJSON(ctx context.Context, path string) bool {
	file, err := logfile.Open(ctx, path)
	if err != nil {
		return false
	}
	defer file.Close()
	if file.Start() != nil {
		return false
	}
	_, sure := sources.Clients.Of(file.Head)
	return !sure
}

// workDirOf is empty for a transcript that does not say, cannot be read, or can be read only once.
func workDirOf(ctx context.Context, path string) (dir transcript.WorkDir) {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return ""
	}
	found := errors.New("found")
	f := &transcriptFile{input: input{Input: logfile.Input{Path: path}}}
	_, _ = f.decode(ctx, pass{visit: dir.Add, take: func(frame.Chunk, *format.Batch) error {
		if dir != "" {
			return found
		}
		return nil
	}})
	return dir
}

// ofProjects leaves out the transcripts of sessions that began outside transcripts_of, so that none of their words is stored.
// Those that the lake has a part of stay, and SQL leaves out their runs.
func (j *job) ofProjects(ctx context.Context, transcripts []input) (kept []input) {
	projects := j.config.TranscriptProjects()
	if len(projects) == 0 {
		return transcripts
	}
	begun := map[string]bool{}
	for _, checkpoint := range j.store.Logs {
		begun[checkpoint.Path] = true
	}
	var other transcript.WorkDir
	for _, in := range transcripts {
		if !begun[in.Path] {
			if dir := workDirOf(ctx, in.Path); dir != "" && !dir.In(projects) {
				other = dir
				j.tally.Sources[in.source].Files--
				j.progress.Add(in.Size)
				continue
			}
		}
		kept = append(kept, in)
	}
	switch left := len(transcripts) - len(kept); {
	case left > 0 && len(kept) == 0:
		j.log.Warnf("no transcript was read: each began outside transcripts_of, such as in %s; add that folder to the setting", other)
	case left > 0:
		j.log.Infof("left out %d of %d transcripts, which began outside transcripts_of, such as in %s", left, len(transcripts), other)
	}
	return kept
}
