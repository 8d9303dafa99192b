// Package testkit runs skillmend as a real process for the command-line and integration tests.
package testkit

import (
	"bytes"
	"encoding/json"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
)

// Environ keeps a process away from the developer's home, git identity, tokens and CI variables.
func Environ(home string) []string {
	return []string{"HOME=" + home, "PATH=" + os.Getenv("PATH"), "GIT_CONFIG_NOSYSTEM=1"}
}

// ExitStatus describes the result of a finished process: its status, or why it has none.
func ExitStatus(err error) string {
	if err == nil {
		return "0"
	}
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		return strconv.Itoa(exit.ExitCode())
	}
	return err.Error()
}

// Root is the checkout.
func Root() string {
	dir, _ := os.Getwd()
	for {
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil || dir == filepath.Dir(dir) {
			return dir
		}
		dir = filepath.Dir(dir)
	}
}

// Shared returns a path in the reference folder beside the checkout, and skips the test where that is absent.
func Shared(t testing.TB, name string) string {
	t.Helper()
	path := filepath.Join(Root(), "..", "shared", name)
	if _, err := os.Stat(path); err != nil {
		t.Skipf("skipped: the reference file ../shared/%s is absent", name)
	}
	return path
}

// Project is a scratch working directory of a user.
type Project struct {
	T   testing.TB
	Dir string
	// Env is the whole environment of its processes.
	Env []string
}

// NewProject makes an empty project with an empty home.
func NewProject(t testing.TB) *Project {
	return &Project{T: t, Dir: t.TempDir(), Env: Environ(t.TempDir())}
}

// Path joins name to the project's directory.
func (p *Project) Path(name string) string {
	return filepath.Join(p.Dir, name)
}

// Write saves a file, making its folders.
func (p *Project) Write(name, content string) {
	p.T.Helper()
	if err := errors.Join(os.MkdirAll(filepath.Dir(p.Path(name)), 0o755), os.WriteFile(p.Path(name), []byte(content), 0o644)); err != nil {
		p.T.Fatal(err)
	}
}

// Read returns a file's content.
func (p *Project) Read(name string) string {
	p.T.Helper()
	content, err := os.ReadFile(p.Path(name))
	if err != nil {
		p.T.Fatal(err)
	}
	return string(content)
}

// Command prepares a program to run in the project. It is killed when the test ends.
func (p *Project) Command(program string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(p.T.Context(), program, args...)
	cmd.Dir, cmd.Env = p.Dir, p.Env
	return cmd
}

// Exit runs a program and requires its exit status.
func (p *Project) Exit(want int, program string, args ...string) (stdout, stderr string) {
	p.T.Helper()
	var out, errOut bytes.Buffer
	cmd := p.Command(program, args...)
	cmd.Stdout, cmd.Stderr = &out, &errOut
	if got := ExitStatus(cmd.Run()); got != strconv.Itoa(want) {
		p.T.Fatalf("%s %s: exit status %s, want %d\n%s%s", program, strings.Join(args, " "), got, want, &out, &errOut)
	}
	return out.String(), errOut.String()
}

// Exec runs a program that must succeed, and returns its output.
func (p *Project) Exec(program string, args ...string) string {
	p.T.Helper()
	stdout, _ := p.Exit(0, program, args...)
	return stdout
}

// Git runs git as a person with an identity, which the project's own processes lack.
func (p *Project) Git(args ...string) string {
	p.T.Helper()
	settings := []string{"-c", "user.name=Maintainer", "-c", "user.email=maintainer@example.com", "-c", "init.defaultBranch=main"}
	return strings.TrimSpace(p.Exec("git", append(settings, args...)...))
}

// JSON runs skillmend, which must succeed, and decodes what it prints.
func JSON[T any](p *Project, args ...string) T {
	p.T.Helper()
	var value T
	out := p.Exec("skillmend", args...)
	if err := json.Unmarshal([]byte(out), &value); err != nil {
		p.T.Fatalf("skillmend %s: %v\n%s", strings.Join(args, " "), err, out)
	}
	return value
}

// Query returns the rows of a query.
func Query[Row any](p *Project, sql string, flags ...string) []Row {
	p.T.Helper()
	return JSON[[]Row](p, append([]string{"query", sql, "--format", "json"}, flags...)...)
}
