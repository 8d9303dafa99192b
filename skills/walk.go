package skills

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// file is a Markdown or YAML file that may be a skill or an agent.
type file struct {
	path string
	// rel is its path from its root's parent, with slashes.
	rel string
}

// walker finds files. It follows links, and visits each real file and folder once.
type walker struct {
	files    []file
	problems []Problem
	visited  map[string]bool
}

var skippedFolders = []string{"_deprecated", ".git", "node_modules"}

// find lists what roots hold. A root is a folder, a file or a glob, and must exist.
func find(roots []string) ([]file, []Problem, error) {
	w := &walker{visited: map[string]bool{}}
	for _, root := range roots {
		matches := []string{root}
		if _, err := os.Stat(root); err != nil {
			if matches, _ = doublestar.FilepathGlob(root); len(matches) == 0 {
				return nil, nil, fmt.Errorf("read %s: %w", root, errors.Unwrap(err))
			}
			base, _ := doublestar.SplitPattern(filepath.ToSlash(root))
			matches = slices.DeleteFunc(matches, func(match string) bool {
				return slices.ContainsFunc(strings.Split(strings.TrimPrefix(match, base), "/"), isSkipped)
			})
		}
		for _, match := range matches {
			rel := filepath.Base(match)
			if formatOf(match) == AgentSkills {
				rel = path.Join(filepath.Base(filepath.Dir(match)), rel)
			}
			if info, err := os.Stat(match); err == nil && match == root && !info.IsDir() && formatOf(match) == "" {
				return nil, nil, fmt.Errorf("read %s: it is neither a folder nor a .md, .yaml or .yml file", root)
			}
			w.visit(file{match, rel}, false)
		}
	}
	return w.files, w.problems, nil
}

func isSkipped(name string) bool { return slices.Contains(skippedFolders, name) }

// visit takes bundled to mean that f is inside a SKILL.md's folder, where only another SKILL.md is a skill.
func (w *walker) visit(f file, bundled bool) {
	info, err := os.Stat(f.path)
	if err != nil {
		if !bundled {
			w.unreadable(f, err)
		}
		return
	}
	name, format := filepath.Base(f.path), formatOf(f.path)
	// Editors and macOS leave hidden copies beside the files that they save.
	candidate := format != "" && (!bundled || format == AgentSkills) && !strings.HasPrefix(name, ".") && !strings.HasSuffix(name, casesSuffix)
	if !info.IsDir() && (!candidate || !info.Mode().IsRegular()) {
		return
	}
	target, err := filepath.EvalSymlinks(f.path)
	if err != nil || w.visited[target] {
		return
	}
	w.visited[target] = true
	if !info.IsDir() {
		w.files = append(w.files, f)
		return
	}
	entries, err := os.ReadDir(f.path)
	if err != nil {
		w.unreadable(f, err)
	}
	bundled = bundled || slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return formatOf(e.Name()) == AgentSkills })
	// Links come last, so that a file is known by its own path where it has one here.
	slices.SortStableFunc(entries, func(a, b fs.DirEntry) int { return int(a.Type()&fs.ModeSymlink) - int(b.Type()&fs.ModeSymlink) })
	for _, entry := range entries {
		if !isSkipped(entry.Name()) {
			w.visit(file{filepath.Join(f.path, entry.Name()), path.Join(f.rel, entry.Name())}, bundled)
		}
	}
}

func (w *walker) unreadable(f file, err error) {
	w.problems = append(w.problems, notLoaded(f.path, Error, errors.Unwrap(err)))
}

func notLoaded(path string, severity Severity, cause error) Problem {
	return Problem{path, 1, severity, "not-loaded", "not loaded: " + cause.Error()}
}
