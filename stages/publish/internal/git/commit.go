package git

import (
	"context"
	"fmt"
	"io/fs"
	"strings"
	"time"
)

// Email is the author's address on every commit that this package makes.
const Email = "skillmend@noreply.invalid"

// File is a file of a commit.
type File struct {
	Commit, Name string
	// Text is what a checkout would write, so it has the line ends that the attributes ask for.
	Text string
	// filtered tells that the stored bytes differ from Text.
	filtered bool
}

// Read returns a commit's file, or fs.ErrNotExist.
func (r Repo) Read(ctx context.Context, commit, name string) (File, error) {
	entry, err := r.run(ctx, "ls-tree", commit, "--", ":(literal)"+name)
	if err != nil {
		return File{}, err
	}
	// Other modes are links, folders and submodules.
	if !strings.HasPrefix(entry, "100") {
		return File{}, fmt.Errorf("%s in commit %.12s: %w", name, commit, fs.ErrNotExist)
	}
	stored, err := r.do(ctx, call{args: []string{"cat-file", "blob", commit + ":" + name}})
	if err != nil {
		return File{}, err
	}
	text, err := r.do(ctx, call{args: []string{"cat-file", "--filters", commit + ":" + name}})
	return File{Commit: commit, Name: name, Text: text, filtered: text != stored}, err
}

// Commit makes a child of the file's commit in which the file and its named copies hold text, and returns its id. No ref moves.
// The commit is signed where git is set to sign commits.
func (r Repo) Commit(ctx context.Context, file File, text, message string, at time.Time, copies ...string) (string, error) {
	// A file that was stored as it is must be so again, or a blob with CRLF under text=auto would change on every line.
	filter := "--no-filters"
	if file.filtered {
		filter = "--path=" + file.Name
	}
	blob, err := r.line(ctx, call{args: []string{"hash-object", "-w", "--stdin", filter}, stdin: text})
	if err != nil {
		return "", err
	}
	tree := file.Commit
	for _, name := range append([]string{file.Name}, copies...) {
		if tree, err = r.replaceBlob(ctx, tree, name, blob); err != nil {
			return "", err
		}
	}
	date := fmt.Sprintf("@%d +0000", max(at.Unix(), 0))
	env := []string{"GIT_AUTHOR_NAME=skillmend", "GIT_AUTHOR_EMAIL=" + Email, "GIT_AUTHOR_DATE=" + date, "GIT_COMMITTER_DATE=" + date}
	// Some servers take only commits from the pusher's own address, so a configured identity stays the committer.
	if _, err := r.run(ctx, "-c", "user.useConfigOnly=true", "var", "GIT_COMMITTER_IDENT"); err != nil {
		env = append(env, "GIT_COMMITTER_NAME=skillmend", "GIT_COMMITTER_EMAIL="+Email)
	}
	// Unlike git commit, commit-tree does not read this setting.
	sign, err := r.run(ctx, "config", "--type=bool", "--default=false", "commit.gpgSign")
	if err != nil {
		return "", err
	}
	if sign != "true" {
		return r.line(ctx, call{args: []string{"commit-tree", "-p", file.Commit, tree}, stdin: message, env: env})
	}
	commit, err := r.line(ctx, call{args: []string{"commit-tree", "--gpg-sign", "-p", file.Commit, tree}, stdin: message, env: env})
	if err != nil {
		return "", fmt.Errorf("%w; commit.gpgSign is set, so git needs a signing key that works without a prompt", err)
	}
	return commit, nil
}

// replaceBlob returns tree with blob in place of the file at name. It needs no index, and reads only the folders on the way.
func (r Repo) replaceBlob(ctx context.Context, tree, name, blob string) (string, error) {
	listing, err := r.do(ctx, call{args: []string{"ls-tree", "-z", tree}})
	if err != nil {
		return "", err
	}
	first, rest, nested := strings.Cut(name, "/")
	entries := strings.Split(listing, "\x00")
	for i, entry := range entries {
		about, entryName, _ := strings.Cut(entry, "\t")
		if entryName != first {
			continue
		}
		old, replacement := about[strings.LastIndexByte(about, ' ')+1:], blob
		if nested {
			if replacement, err = r.replaceBlob(ctx, old, rest, blob); err != nil {
				return "", err
			}
		}
		entries[i] = strings.Replace(entry, old, replacement, 1)
	}
	return r.line(ctx, call{args: []string{"mktree", "-z", "--missing"}, stdin: strings.Join(entries, "\x00")})
}
