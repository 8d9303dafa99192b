package git

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"
)

// Revision is a commit that changed a file's text.
type Revision struct {
	ID, Email, Subject string
	At                 time.Time
	// Added tells that the commit created the file, as far as this clone can see.
	Added bool
}

// History lists the revisions of a file that the tips reach, newest first. It follows renames, which are not revisions.
func (r Repo) History(ctx context.Context, name string, tips ...string) ([]Revision, error) {
	args := []string{"log", "--follow", "--no-merges", "--no-show-signature", "--root", "--raw", "--no-abbrev", "--no-color", "--format=%x00%H %ct %ae%n%s"}
	out, err := r.run(ctx, slices.Concat(args, tips, []string{"--", ":(literal)" + name})...)
	if err != nil {
		return nil, err
	}
	var revisions []Revision
	for _, record := range strings.Split(out, "\x00")[1:] {
		lines := strings.Split(strings.TrimSpace(record), "\n")
		// The last line is ":<mode> <mode> <blob> <blob> <status> <names>".
		head, change := append(strings.Fields(lines[0]), ""), strings.Fields(lines[len(lines)-1])
		if len(lines) < 3 || len(change) < 5 || change[2] == change[3] {
			continue
		}
		seconds, err := strconv.ParseInt(head[1], 10, 64)
		if err != nil {
			return nil, fmt.Errorf("read the time of commit %s: %w", head[0], err)
		}
		added := change[4] == "A" || strings.HasPrefix(change[4], "C")
		revisions = append(revisions, Revision{ID: head[0], At: time.Unix(seconds, 0).UTC(), Email: head[2], Subject: lines[1], Added: added})
		if strings.HasPrefix(change[4], "C") {
			// What follows is the history of the file that this one was copied from.
			break
		}
	}
	return revisions, nil
}

// ReflogEntry is one entry of a ref's reflog.
type ReflogEntry struct {
	Commit string
	At     time.Time
	// Reason is git's note of what moved the ref, such as "merge topic: Fast-forward".
	Reason string
}

// Reflog returns a ref's reflog, newest first. It is empty where git keeps none.
func (r Repo) Reflog(ctx context.Context, ref string) ([]ReflogEntry, error) {
	out, err := r.run(ctx, "log", "--walk-reflogs", "--no-show-signature", "--date=unix", "--format=%H %gd %gs", ref, "--")
	if err != nil {
		return nil, err
	}
	var entries []ReflogEntry
	for line := range strings.Lines(out) {
		// A line is "<commit> <ref>@{<seconds>} <reason>".
		commit, rest, _ := strings.Cut(strings.TrimSpace(line), " ")
		selector, reason, _ := strings.Cut(rest, " ")
		_, stamp, _ := strings.Cut(selector, "@{")
		seconds, err := strconv.ParseInt(strings.TrimSuffix(stamp, "}"), 10, 64)
		if err != nil {
			return nil, fmt.Errorf("read the log of %s: %w", ref, err)
		}
		entries = append(entries, ReflogEntry{commit, time.Unix(seconds, 0).UTC(), reason})
	}
	return entries, nil
}

// IsShallowBoundary tells whether a commit lies on the boundary of a shallow clone, where every file looks newly added.
func (r Repo) IsShallowBoundary(ctx context.Context, commit string) (bool, error) {
	object, err := r.run(ctx, "cat-file", "commit", commit)
	if header, _, _ := strings.Cut(object, "\n\n"); err != nil || !strings.Contains(header, "\nparent ") {
		return false, err
	}
	parent, err := r.Resolve(ctx, commit+"^")
	return parent == "", err
}

// Author returns the address of a commit's author.
func (r Repo) Author(ctx context.Context, commit string) (string, error) {
	return r.run(ctx, "log", "-1", "--no-show-signature", "--format=%ae", commit, "--")
}

// Reaches tells whether commit is tip or one of its ancestors.
func (r Repo) Reaches(ctx context.Context, tip, commit string) (bool, error) {
	common, err := r.optional(ctx, "merge-base", tip, commit)
	return common == commit, err
}

// Merge carries the change from one text to another over to current. The result is unusable unless clean.
func Merge(ctx context.Context, current, from, to string) (merged string, clean bool, err error) {
	dir, err := os.MkdirTemp("", "skillmend-merge-")
	if err != nil {
		return "", false, err
	}
	defer os.RemoveAll(dir)
	for name, text := range map[string]string{"current": current, "from": from, "to": to} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
			return "", false, err
		}
	}
	merged, err = Repo{Root: dir}.do(ctx, call{args: []string{"merge-file", "--stdout", "--quiet", "current", "from", "to"}})
	// The status counts the conflicts, or says that the text is binary to git.
	if _, failed := errors.AsType[*exec.ExitError](err); failed {
		return "", false, nil
	}
	return merged, err == nil, err
}
