package verify

import (
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/skillmend/skillmend/pipeline/config"
	"github.com/skillmend/skillmend/pipeline/program"
	"github.com/skillmend/skillmend/pipeline/proposal"
	"github.com/skillmend/skillmend/pipeline/redact"
)

// evaluation is verify.command on one draft. docs/prove-edits.md has its protocol.
type evaluation struct {
	config *config.Config
	env    []string
	draft  *proposal.Proposal
	// path is the skill's real file.
	path string
}

// result is one run of the command.
type result struct {
	passed, scored bool
	score          float64
	// said is the last line of a run that failed.
	said string
}

// compare runs the command on both texts, and objects where the new one does worse.
func (e evaluation) compare(ctx context.Context) (proposal.Evaluation, string, error) {
	settings := e.config.Verify
	report := proposal.Evaluation{Kind: "command", Name: redact.Line(strings.Join(settings.Command, " "), 100)}
	before, err := e.run(ctx, "old", e.draft.OriginalContent)
	if err != nil {
		return report, "", err
	}
	after, err := e.run(ctx, "new", e.draft.ProposedContent)
	if err != nil {
		return report, "", err
	}
	if before.scored && after.scored {
		report.OldScore, report.NewScore = before.score, after.score
		if after.score < before.score-settings.Tolerance {
			return report, fmt.Sprintf("the edit does worse in the evaluation: verify.command scores %g against %g before", after.score, before.score), nil
		}
		return report, "", nil
	}
	// A failure on both texts may be a crash of the command, so it lets no edit through.
	report.Trials = 1
	if before.passed {
		report.OldScore = 1
	}
	if !after.passed {
		return report, "the edit fails the evaluation: verify.command " + after.said, nil
	}
	if before.scored {
		return report, "", errors.New("verify.command printed a score for the old file and none for the new one")
	}
	report.NewScore = 1
	return report, "", nil
}

func (e evaluation) run(ctx context.Context, variant, content string) (result, error) {
	dir, err := os.MkdirTemp("", "skillmend-verify-")
	if err != nil {
		return result{}, err
	}
	defer os.RemoveAll(dir)
	file, err := e.stage(dir, content)
	if err != nil {
		return result{}, err
	}
	settings := e.config.Verify
	ctx, cancel := context.WithTimeoutCause(ctx, settings.Timeout, fmt.Errorf("still running after verify.timeout of %s", settings.Timeout))
	defer cancel()
	out, err := program.Command{
		Args: append(slices.Clone(settings.Command), file),
		Dir:  e.config.Dir,
		Env: append(slices.Clone(e.env), "SKILLMEND_SKILL_FILE="+file, "SKILLMEND_SKILLS_DIR="+dir, "SKILLMEND_VARIANT="+variant,
			"SKILLMEND_SKILL_NAME="+e.draft.SkillName, "SKILLMEND_CONTEXT_ID="+e.draft.ContextID),
	}.Run(ctx, "")
	if exit, ok := errors.AsType[*exec.ExitError](err); err != nil && (!ok || exit.ExitCode() != 1) {
		return result{}, fmt.Errorf("verify.command on the %s file: %w", variant, err)
	}
	lastLine := program.LastLine(out)
	score, notNumber := strconv.ParseFloat(lastLine, 64)
	if math.IsNaN(score) || math.IsInf(score, 0) {
		return result{}, fmt.Errorf("verify.command on the %s file: its score is %g", variant, score)
	}
	r := result{passed: err == nil, scored: notNumber == nil, score: score}
	if err != nil {
		r.said = strings.TrimSuffix(err.Error()+": "+lastLine, ": ")
	}
	return r, nil
}

// stage writes the text under dir by the skill's own file name. A skill that is a folder gets links to its other files.
func (e evaluation) stage(dir, content string) (string, error) {
	name := filepath.FromSlash(e.draft.SkillFileName)
	if !filepath.IsLocal(name) {
		return "", fmt.Errorf("%q is no skill's file name", name)
	}
	file := filepath.Join(dir, name)
	if err := os.MkdirAll(filepath.Dir(file), 0o700); err != nil {
		return "", err
	}
	if err := os.WriteFile(file, []byte(content), 0o600); err != nil || !strings.EqualFold(filepath.Base(name), "SKILL.md") {
		return file, err
	}
	siblings, _ := os.ReadDir(filepath.Dir(e.path)) // The folder may be gone since the draft was made.
	for _, sibling := range siblings {
		if name := sibling.Name(); name != filepath.Base(file) {
			if err := os.Symlink(filepath.Join(filepath.Dir(e.path), name), filepath.Join(filepath.Dir(file), name)); err != nil {
				return "", err
			}
		}
	}
	return file, nil
}
