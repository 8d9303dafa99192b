// Package git commits to a repository through the user's git, without touching its working tree, index or current branch.
package git

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"
)

// ErrNoRepository means that no repository holds a path.
var ErrNoRepository = errors.New("not in a git repository")

// Repo is one working tree.
type Repo struct {
	// Root is its top folder.
	Root string
}

// Locate returns the repository that holds a file, and the file's name in it. Links are followed, and the file need not exist.
func Locate(ctx context.Context, path string) (Repo, string, error) {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	out, err := Repo{Root: filepath.Dir(path)}.run(ctx, "rev-parse", "--show-toplevel", "--show-prefix")
	if err != nil && strings.Contains(err.Error(), "not a git repository") {
		return Repo{}, "", ErrNoRepository
	} else if err != nil {
		return Repo{}, "", err
	}
	root, prefix, _ := strings.Cut(out, "\n")
	return Repo{Root: root}, prefix + filepath.Base(path), nil
}

// Resolve returns the commit that a ref or an id names, or "" where the repository has none.
func (r Repo) Resolve(ctx context.Context, name string) (string, error) {
	return r.optional(ctx, "rev-parse", "--verify", "--quiet", name+"^{commit}")
}

// Follow returns the ref that a symbolic ref such as HEAD points at, or "".
func (r Repo) Follow(ctx context.Context, name string) (string, error) {
	return r.optional(ctx, "symbolic-ref", "--quiet", name)
}

// CreateBranch fails where the branch exists.
func (r Repo) CreateBranch(ctx context.Context, branch, commit string) error {
	_, err := r.run(ctx, "update-ref", "refs/heads/"+branch, commit, "")
	return err
}

// call is one start of git.
type call struct {
	args  []string
	stdin string
	env   []string
}

// A hook or a wrapper that starts skillmend may have set these for another repository.
var foreignVariable = regexp.MustCompile(`^GIT_(DIR|WORK_TREE|INDEX_FILE|COMMON_DIR|PREFIX|OBJECT_DIRECTORY|\w+_PATHSPECS)=`)

var urlCredentials = regexp.MustCompile(`://[^/\s]+@`)

func (r Repo) do(ctx context.Context, c call) (string, error) {
	cmd := exec.CommandContext(ctx, "git", append([]string{"-C", r.Root}, c.args...)...)
	cmd.Env = slices.Concat(slices.DeleteFunc(cmd.Environ(), foreignVariable.MatchString), []string{"LC_ALL=C", "GIT_TERMINAL_PROMPT=0"}, c.env)
	// A killed git can leave a transport behind that holds its pipes.
	cmd.WaitDelay = 5 * time.Second
	var stdout, stderr bytes.Buffer
	cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader(c.stdin), &stdout, &stderr
	if err := cmd.Run(); ctx.Err() != nil {
		return "", fmt.Errorf("git %s: %w", c.args[0], context.Cause(ctx))
	} else if err != nil && !errors.Is(err, exec.ErrWaitDelay) {
		said := urlCredentials.ReplaceAllString(strings.Join(strings.Fields(stderr.String()), " "), "://")
		return "", fmt.Errorf("git %s: %s (%w)", c.args[0], said, err)
	}
	return stdout.String(), nil
}

// line is do for a command that answers with a line.
func (r Repo) line(ctx context.Context, c call) (string, error) {
	out, err := r.do(ctx, c)
	return strings.TrimSuffix(out, "\n"), err
}

func (r Repo) run(ctx context.Context, args ...string) (string, error) {
	return r.line(ctx, call{args: args})
}

// optional is run for a command whose status 1 means that there is no answer.
func (r Repo) optional(ctx context.Context, args ...string) (string, error) {
	out, err := r.run(ctx, args...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok && exit.ExitCode() == 1 {
		return "", nil
	}
	return out, err
}
