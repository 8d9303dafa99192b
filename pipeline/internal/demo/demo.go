// Package demo makes a sample repository for the pipeline to mend: the bundled skills, and made-up telemetry about them.
package demo

import (
	"cmp"
	"context"
	_ "embed"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"time"

	"github.com/skillmend/skillmend/pipeline/config"
	"github.com/skillmend/skillmend/pipeline/internal/synth"
	"github.com/skillmend/skillmend/skills"
	"github.com/skillmend/skillmend/skills/library"
)

//go:embed skillmend.yaml
var configuration []byte

// Base is the sample repository's first branch.
const Base = "main"

// faults are the gaps in two of the bundled skills, as a supervisor would describe them.
var faults = map[string][]string{
	"execution": {
		"execute_testcase refused TC_{n}: take_control was never called for the device",
		"execute_testcase refused TC_{n}: take_control was never called for the device",
		"Reported a pass after {n} ms, while get_execution_status still said running",
	},
	"exploration-web": {
		"Clicked button #{n} while the page was still loading, so the element was missing",
		"create_node failed: a node '{w}' exists, and list_nodes had not been called",
	},
}

// Create fills the empty directory dir with a git repository, and with the telemetry of the ten days before now.
func Create(ctx context.Context, dir string, now time.Time) error {
	err := errors.Join(
		os.CopyFS(dir, library.Template),
		os.WriteFile(filepath.Join(dir, config.FileName), configuration, 0o644),
		os.WriteFile(filepath.Join(dir, ".gitignore"), []byte("/logs/\n"), 0o644),
		os.Mkdir(filepath.Join(dir, "logs"), 0o755),
	)
	if err != nil {
		return err
	}
	// The made-up spans are about the bundled skills alone, so the refund skill comes after them.
	err = cmp.Or(
		writeTelemetry(dir, now),
		os.WriteFile(filepath.Join(dir, "skills", ReadSkill+".md"), []byte(refundSkill), 0o644),
		create(filepath.Join(dir, ReadLog), func(out io.Writer) error { return writeRefunds(out, now) }),
	)
	if err != nil {
		return err
	}
	for _, args := range [][]string{
		{"init", "--quiet", "--template="},
		{"symbolic-ref", "HEAD", "refs/heads/" + Base},
		// The sample's commits must not ask for the user's signing key.
		{"config", "commit.gpgSign", "false"},
		{"add", "--all"},
		{"-c", "user.name=skillmend demo", "-c", "user.email=demo@example.com", "commit", "--quiet", "--no-verify", "-m", "Add the QA skills"},
	} {
		if _, err := git(ctx, dir, args...); err != nil {
			return err
		}
	}
	return nil
}

// Diff returns what a branch of the sample repository changes.
func Diff(ctx context.Context, dir, branch string) (string, error) {
	return git(ctx, dir, "diff", "--no-color", "--no-ext-diff", Base+".."+branch, "--")
}

func writeTelemetry(dir string, now time.Time) error {
	registry, err := skills.Load([]string{filepath.Join(dir, "skills")})
	if err != nil {
		return err
	}
	start := now.AddDate(0, 0, -10)
	log := synth.Plan{
		Seed: 1, Start: start, End: now, Traces: 1500, Contexts: []string{"team-web", "team-tv"}, DebugShare: 0.5,
		Outage: synth.Outage{Start: now.Add(-70 * time.Hour), End: now.Add(-58 * time.Hour), Reason: "device gateway: connection refused after {n} ms"},
	}
	for _, skill := range registry.All() {
		behaviour := synth.Skill{Name: skill.Name, Tools: skill.Tools, FailureRate: 0.06, Reasons: []string{"The answer does not cover '{w}', which was asked for"}}
		if reasons, broken := faults[skill.Name]; broken {
			behaviour.FailureRate, behaviour.Reasons = 0.55, reasons
		}
		log.Skills = append(log.Skills, behaviour)
	}
	archive := synth.Archive{Seed: 1, Skill: "release", Phases: []string{"plan", "build", "test", "ship"}, Start: start, End: now, Entries: 300}
	return errors.Join(
		create(filepath.Join(dir, "logs", "spans.jsonl"), func(out io.Writer) error { _, err := log.Write(out); return err }),
		create(filepath.Join(dir, "logs", "archive_index.json"), archive.Write),
	)
}

func create(path string, write func(io.Writer) error) error {
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	return errors.Join(write(file), file.Close())
}

func git(ctx context.Context, dir string, args ...string) (string, error) {
	out, err := exec.CommandContext(ctx, "git", append([]string{"-C", dir}, args...)...).CombinedOutput()
	if err != nil {
		return "", fmt.Errorf("run git in %s: %w\n%s", dir, err, out)
	}
	return string(out), nil
}
