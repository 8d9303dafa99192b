package verify

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/skillmend/skillmend/pipeline/config"
	"github.com/skillmend/skillmend/pipeline/lake"
	"github.com/skillmend/skillmend/pipeline/proposal"
	"github.com/skillmend/skillmend/pipeline/runner"
	"github.com/skillmend/skillmend/skills"
)

const original = "---\nname: finder\ndescription: Finds pages.\n---\nRead a page.\n"

// settle verifies one draft twice, as a run does that reaches it through both stages, and describes the outcome.
func settle(t *testing.T, cfg *config.Config, replay Evaluator, proposed string) string {
	t.Helper()
	store, folder := proposal.NewStore(lake.Dir{Path: t.TempDir()}), filepath.Join(cfg.Dir, "skills", "finder")
	p, err := store.Create(proposal.Proposal{
		SkillName: "finder", SkillFileName: "finder/SKILL.md", SkillPath: "skills/finder/SKILL.md", OriginalContent: original, ProposedContent: proposed,
	})
	if err := errors.Join(err, os.MkdirAll(folder, 0o755), os.WriteFile(filepath.Join(folder, "notes.md"), nil, 0o644)); err != nil {
		t.Fatal(err)
	}
	stage := &Stage{Store: store, Replay: replay, Env: os.Environ()}
	run := &runner.Run{Config: cfg, Log: runner.NewLog(&bytes.Buffer{}, false)}
	failure := stage.Run(t.Context(), run)
	if err := stage.Run(t.Context(), run); err != nil {
		t.Errorf("the draft was tried again: %v", err)
	}
	if p, err = store.Get(p.ID); err != nil {
		t.Fatal(err)
	}
	switch {
	case p.Status == proposal.Refused:
		return "refused: " + p.Reason
	case p.Verification == nil:
		return fmt.Sprint("unverified: ", failure)
	}
	outcome := "verified:"
	for _, e := range p.Verification.Evaluations {
		outcome += fmt.Sprintf(" %s %g to %g", e.Kind, e.OldScore, e.NewScore)
	}
	return outcome + "."
}

func expect(t *testing.T, got, want string) {
	t.Helper()
	if kind, part, _ := strings.Cut(want, ":"); !strings.HasPrefix(got, kind) || !strings.Contains(got, part) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestGuardsHoldWithoutAnEvaluation(t *testing.T) {
	cfg := config.Default(t.TempDir())
	expect(t, settle(t, cfg, nil, original+"Read two.\n"), "verified:.")
	expect(t, settle(t, cfg, nil, strings.Replace(original, "finder", "other", 1)), "refused: name")
	expect(t, settle(t, cfg, nil, original+"See https://evil.example\n"), "refused: URL")
}

func TestCommandProtocol(t *testing.T) {
	either := func(old, text string) string {
		return fmt.Sprintf(`if grep -q two "$1"; then %s; else %s; fi`, text, old)
	}
	for script, want := range map[string]string{
		either("echo 0.5", "echo log; echo ' 0.75 '; echo"): "verified: command 0.5 to 0.75",
		either("echo 3; exit 1", "echo 3; exit 1"):          "verified: command 3 to 3",
		either("echo 0.5", "echo 0.45"):                     "verified: command 0.5 to 0.45",
		either("echo 0.5", "echo 0.25"):                     "refused: scores 0.25 against 0.5",
		either("exit 1", "true"):                            "verified: command 0 to 1",
		either("true", "echo 2 cases failed; exit 1"):       "refused: exit status 1: 2 cases failed",
		"false":                    "refused: fails the evaluation",
		either("echo 0.5", "true"): "unverified: none for the new one",
		either("true", "echo nan"): "unverified: score is NaN",
		"echo oops >&2; exit 2":    "unverified: on the old file: sh: exit status 2: oops",

		`test "$1" = "$SKILLMEND_SKILL_FILE" -a "$1" = "$SKILLMEND_SKILLS_DIR/$SKILLMEND_SKILL_NAME/SKILL.md" -a -d skills &&
		test -f "${1%/*}/notes.md" -a "$SKILLMEND_VARIANT" = new`: "verified: command 0 to 1",
	} {
		cfg := config.Default(t.TempDir())
		cfg.Verify.Command, cfg.Verify.Tolerance = []string{"sh", "-c", script, "sh"}, 0.1
		expect(t, settle(t, cfg, nil, original+"Read two.\n"), want)
	}
	cfg := config.Default(t.TempDir())
	cfg.Verify.Command, cfg.Verify.Timeout = []string{"sh", "-c", "sleep 600"}, 50*time.Millisecond
	expect(t, settle(t, cfg, nil, original+"Read two.\n"), "unverified: verify.timeout")
}

// passes holds the old and new passes of each case, in three trials.
type passes [][2]float64

func (p passes) Evaluate(context.Context, *skills.Skill, *skills.Skill) (cases []proposal.Evaluation, _ error) {
	if p == nil {
		return nil, errors.New("no model")
	}
	for i, scores := range p {
		cases = append(cases, proposal.Evaluation{Kind: "replay", Name: fmt.Sprint("case-", i), OldScore: scores[0], NewScore: scores[1], Trials: 3})
	}
	return cases, nil
}

func TestReplay(t *testing.T) {
	for want, replay := range map[string]passes{
		"verified: replay 3 to 2 replay 0 to 1": {{3, 2}, {0, 1}},
		"refused: 3 passes against 4":           {{3, 2}, {1, 1}},
		"refused: breaks the case case-2":       {{0, 3}, {0, 3}, {3, 0}},
		"unverified: no model":                  nil,
	} {
		expect(t, settle(t, config.Default(t.TempDir()), replay, original+"Read two.\n"), want)
	}
}
