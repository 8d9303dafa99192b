package publish

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/skillmend/skillmend/pipeline/config"
	"github.com/skillmend/skillmend/pipeline/finding"
	"github.com/skillmend/skillmend/pipeline/lake"
	"github.com/skillmend/skillmend/pipeline/proposal"
	"github.com/skillmend/skillmend/pipeline/runner"
	"github.com/skillmend/skillmend/skills"
)

// No test sees the developer's git settings or identity.
func TestMain(m *testing.M) {
	path := os.Getenv("PATH")
	os.Clearenv()
	if err := errors.Join(os.Setenv("PATH", path), os.Setenv("GIT_CONFIG_NOSYSTEM", "1")); err != nil {
		panic(err)
	}
	m.Run()
}

func march(n int) time.Time { return time.Date(2026, 3, n, 0, 0, 0, 0, time.UTC) }

func skillText(name string) string {
	return "---\nname: " + name + "\ndescription: Does " + name + ".\n---\nRead the request.\n\nPick a device.\n\nRun the test.\n\nSay what happened.\n"
}

const (
	deployFile = "skills/deploy.md"
	oldStep    = "Run the test."
	newStep    = "Take control, then run the test."
)

// world is a user's folder with the skills deploy, review and triage.
type world struct {
	t           *testing.T
	dir, origin string
	publisher   *Publisher
	store       *proposal.Store
	hub         *hub
	log         bytes.Buffer
	now         time.Time
	impacts     []finding.Impact
}

// newFolder makes a world outside any repository.
func newFolder(t *testing.T) *world {
	t.Parallel()
	w := &world{t: t, dir: t.TempDir(), now: march(1)}
	for _, name := range []string{"deploy", "review", "triage"} {
		w.write("skills/"+name+".md", skillText(name))
	}
	cfg := config.Default(w.dir)
	cfg.Data = filepath.Join(t.TempDir(), "data")
	w.store = proposal.NewStore(lake.Dir{Path: cfg.Data})
	w.publisher = &Publisher{
		Config: cfg, Log: runner.NewLog(&w.log, false),
		Now:     func() time.Time { return w.now },
		Skills:  func() (*skills.Registry, error) { return skills.Load(cfg.Skills) },
		Impacts: func(context.Context) ([]finding.Impact, error) { return w.impacts, nil },
	}
	return w
}

// newRepo makes a world in a repository without a remote.
func newRepo(t *testing.T) *world {
	w := newFolder(t)
	w.git(w.dir, "init", "--template=")
	w.commit(w.dir, march(-30), "Add skills")
	return w
}

// newClone makes a world as CI has it: a shallow clone without an identity, whose forge wants a token.
func newClone(t *testing.T) *world {
	w := newRepo(t)
	w.origin = filepath.Join(t.TempDir(), "skills.git")
	w.git(w.dir, "clone", "--template=", "--bare", ".", w.origin)
	w.hub = newHub(w)
	w.publisher.Token, w.publisher.APIURL, w.publisher.Config.Publish.Repo = token, w.hub.URL+"/api/v3", "acme/skills"
	w.checkOut()
	return w
}

// checkOut replaces the clone by a fresh one.
func (w *world) checkOut() {
	w.must(os.RemoveAll(w.dir))
	w.git(w.origin, "clone", "--template=", "--depth=1", "file://"+w.origin, w.dir)
	w.git(w.dir, "remote", "set-url", "origin", w.hub.URL+"/acme/skills.git")
}

func (w *world) withOverlays() *world {
	w.publisher.Config.Publish.OverlayDir = w.t.TempDir()
	return w
}

func (w *world) must(err error) {
	w.t.Helper()
	if err != nil {
		w.t.Fatalf("%v\n%s", err, &w.log)
	}
}

func (w *world) gitAt(dir string, at time.Time, args ...string) string {
	w.t.Helper()
	settings := []string{"-c", "user.name=Maintainer", "-c", "user.email=maintainer@example.com", "-c", "init.defaultBranch=main", "-c", "maintenance.auto=false"}
	cmd := exec.Command("git", append(settings, args...)...)
	var stderr bytes.Buffer
	cmd.Dir, cmd.Stderr, cmd.Env = dir, &stderr, append(os.Environ(), "GIT_COMMITTER_DATE="+at.Format(time.RFC3339))
	out, err := cmd.Output()
	if err != nil {
		w.t.Errorf("git %v: %v\n%s", args, err, &stderr)
	}
	return string(out)
}

func (w *world) git(dir string, args ...string) string {
	w.t.Helper()
	return strings.TrimSpace(w.gitAt(dir, march(1), args...))
}

// show returns the stored bytes of deploy's file on a branch.
func (w *world) show(dir, branch string) string {
	w.t.Helper()
	return w.gitAt(dir, march(1), "cat-file", "blob", branch+":"+deployFile)
}

func (w *world) commit(dir string, at time.Time, message string) {
	w.t.Helper()
	w.git(dir, "add", "--all")
	w.gitAt(dir, at, "commit", "--message", message)
}

// upstream has a person commit to the remote's main branch from another clone.
func (w *world) upstream(at time.Time, message string, change func(dir string)) {
	w.t.Helper()
	dir := w.t.TempDir()
	w.git(dir, "clone", "--template=", w.origin, ".")
	change(dir)
	w.commit(dir, at, message)
	w.git(dir, "push", "origin", "HEAD")
}

// reword returns a change to deploy's file.
func (w *world) reword(from, to string) func(dir string) {
	return func(dir string) {
		path := filepath.Join(dir, deployFile)
		w.write(path, strings.Replace(w.read(path), from, to, 1))
	}
}

func (w *world) path(name string) string {
	if filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(w.dir, name)
}

func (w *world) write(name, text string) {
	w.t.Helper()
	w.must(os.MkdirAll(filepath.Dir(w.path(name)), 0o755))
	w.must(os.WriteFile(w.path(name), []byte(text), 0o644))
}

// read returns "" for no file.
func (w *world) read(name string) string {
	text, _ := os.ReadFile(w.path(name))
	return string(text)
}

// overlay is the file of deploy in the context acme.
func (w *world) overlay() string {
	return filepath.Join(w.publisher.Config.Publish.OverlayDir, "acme", deployFile)
}

// draft leaves a verified draft as the earlier stages would, a minute after the last. Changes come before the edits are made.
func (w *world) draft(name string, changes ...func(*proposal.Proposal)) *proposal.Proposal {
	w.t.Helper()
	w.now = w.now.Add(time.Minute)
	p := proposal.Proposal{
		SkillName: name, Edits: []proposal.Edit{{Old: oldStep, New: newStep}}, Author: "test-model", CreatedAt: w.now,
		Diagnosis: "The device is never taken.", ChangeSummary: "Take control first.",
		Evidence: proposal.Evidence{
			WindowStart: march(-6), WindowEnd: march(1), TotalExecutions: 20, FailedExecutions: 10, FailureRate: 0.5, RateLow: 0.3, RateHigh: 0.7,
			FailurePatterns: []proposal.Pattern{{Pattern: "ran <n> without control", FailureCount: 9}},
			FailureSignals:  []proposal.Signal{{TraceID: "abc123", Outcome: "ABORT", Reason: "ran TC_4 without control", StepLabel: "run"}},
		},
	}
	p.Decisions = []proposal.Decision{{By: systemActor, At: w.now, Verification: &proposal.Verification{Guards: []string{"size", "lint"}}}}
	for _, change := range changes {
		change(&p)
	}
	registry, err := w.publisher.Skills()
	w.must(err)
	global, _ := registry.Find(name)
	registry, err = registry.ForContext(w.publisher.Config.Publish.OverlayDir, p.ContextID)
	w.must(err)
	skill, _ := registry.Find(name)
	p.SkillPath, _ = filepath.Rel(w.dir, global.Path)
	p.SkillFileName, p.FromOverlay, p.OriginalContent = skill.FileName, skill.Overlay, skill.Content
	p.ProposedContent, err = edit(skill.Path, skill.Content, p.Edits, nil)
	w.must(err)
	saved, err := w.store.Create(p)
	w.must(err)
	return saved
}

func in(contextID string) func(*proposal.Proposal) {
	return func(p *proposal.Proposal) { p.ContextID = contextID }
}

func anotherEdit(p *proposal.Proposal) {
	p.Edits = []proposal.Edit{{Old: "Pick a device.", New: "Pick one."}}
}

// try runs this package's steps of a night.
func (w *world) try() (*runner.Summary, error) {
	run := &runner.Run{AsOf: w.now}
	ctx := w.t.Context()
	return &run.Summary, errors.Join(w.publisher.Sync(ctx, run), w.publisher.Settle(ctx, run), w.publisher.Publish(ctx, run))
}

// night runs a night that must succeed, and returns its events as "kind: message" lines.
func (w *world) night() string {
	w.t.Helper()
	summary, err := w.try()
	w.must(err)
	var lines strings.Builder
	for _, e := range summary.Events {
		fmt.Fprintf(&lines, "%s: %s\n", e.Kind, e.Message)
	}
	return lines.String()
}

// expect returns a proposal as it stands now, which must be in that status.
func (w *world) expect(p *proposal.Proposal, status proposal.Status) *proposal.Proposal {
	w.t.Helper()
	p, err := w.store.Get(p.ID)
	w.must(err)
	if p.Status != status {
		w.t.Fatalf("%s is %s (%s), want %s\n%s", p.SkillName, p.Status, p.Reason, status, &w.log)
	}
	return p
}

func (w *world) loseData() { w.must(os.RemoveAll(w.publisher.Config.Data)) }

func (w *world) judge(p *proposal.Proposal, verdict finding.Verdict) {
	w.impacts = slices.DeleteFunc(w.impacts, func(i finding.Impact) bool { return i.ID == p.ID })
	w.impacts = append(w.impacts, finding.Impact{ID: p.ID, Verdict: verdict, BeforeTotalCount: 20, BeforeFailureCount: 10, AfterTotalCount: 77, AfterFailureCount: 33})
}

func equal[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s:\n got %#v\nwant %#v", what, got, want)
	}
}

func contains(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is missing from:\n%s", part, text)
		}
	}
}

func lacks(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if strings.Contains(text, part) {
			t.Errorf("%q is in:\n%s", part, text)
		}
	}
}

// conflictIn returns the text of err, which must be a conflict.
func conflictIn(t *testing.T, err error) string {
	t.Helper()
	conflict, ok := errors.AsType[*proposal.ConflictError](err)
	if !ok {
		t.Fatalf("got %v, want a conflict", err)
	}
	return conflict.Error()
}

func runAt(day int) *runner.Run { return &runner.Run{AsOf: march(day)} }
