package transcript

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/skillmend/skillmend/stages/ingest/internal/format"
)

// WorkDir is the folder in which a session began.
type WorkDir string

// HashedWorkDir stands for a folder of which a client records only the SHA-256 of the path, in hex. It lies below no other.
func HashedWorkDir(hash string) WorkDir { return WorkDir("sha256:" + hash) }

// Add sets an empty WorkDir from a line. It is not safe for concurrent use.
func (w *WorkDir) Add(_ *format.Batch, l *Line) {
	*w = cmp.Or(*w, WorkDir(strings.Clone(string(l.WorkDir))))
}

// In tells whether the folder is one of some projects' folders, or lies below one.
func (w WorkDir) In(projects []string) bool {
	return slices.ContainsFunc(projects, func(project string) bool {
		return strings.HasPrefix(string(w)+"/", strings.TrimSuffix(project, "/")+"/") ||
			w == HashedWorkDir(fmt.Sprintf("%x", sha256.Sum256([]byte(project))))
	})
}

// Search holds what is needed to find the transcripts of a project.
type Search struct {
	// Home is the user's folder, and Projects are the project's checkouts.
	Home     string
	Projects []string
	Getenv   func(string) string
	// WorkDirOf is empty for a file that is no transcript, or does not say.
	WorkDirOf func(path string) WorkDir
}

// Found is what a search found of one client.
type Found struct {
	// Paths are folders and globs for the setting transcripts.
	Paths []string
	// Advice tells the user what to do about sessions that cannot be read where they are.
	Advice string
}

// Dir returns the folder that an environment variable names, or else one in the user's.
func (s Search) Dir(variable, inHome string) string {
	return cmp.Or(s.Getenv(variable), filepath.Join(s.Home, inHome))
}

// IsOwn tells whether a file is a transcript of the project.
func (s Search) IsOwn(path string) bool { return s.WorkDirOf(path).In(s.Projects) }

// HasOwn tells whether a glob matches a transcript of the project in a folder.
func (s Search) HasOwn(dir, glob string) bool {
	matches, _ := doublestar.Glob(os.DirFS(dir), glob)
	return slices.ContainsFunc(matches, func(name string) bool { return s.IsOwn(filepath.Join(dir, name)) })
}
