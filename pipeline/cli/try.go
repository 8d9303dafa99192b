package cli

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"github.com/skillmend/skillmend/internal/cases"
	"github.com/skillmend/skillmend/internal/policy"
	"github.com/skillmend/skillmend/internal/runtext"
	"github.com/skillmend/skillmend/internal/search"
	"github.com/skillmend/skillmend/pipeline/config"
	"github.com/skillmend/skillmend/pipeline/llm"
	"github.com/skillmend/skillmend/pipeline/program"
	"github.com/skillmend/skillmend/pipeline/proposal"
	"github.com/skillmend/skillmend/skills"
)

// tryResult is what `try` prints.
type tryResult struct {
	SkillName string `json:"skill_name"`
	// Verdict is unchanged where the two texts are the same, and else gain, loss or not_proven.
	Verdict string `json:"verdict"`
	// Replay is of the logged runs, and Evaluations are of the cases file.
	Replay      *proposal.Replay      `json:"replay"`
	Evaluations []proposal.Evaluation `json:"evaluations"`
	// Loss says what the edit does worse.
	Loss string `json:"loss,omitempty"`
}

func (a *app) tryCommand() *cobra.Command {
	var base string
	var limit int
	cmd := &cobra.Command{
		Use:   "try SKILL",
		Short: "Replay a skill's text in the working tree against the committed one; exit with 1 on a real loss",
		Args:  cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			cfg, err := a.loadConfig()
			if err != nil {
				return err
			}
			if limit < 1 {
				return usageErrorf("--cases must be at least 1")
			} else if !cfg.ReplayLLM().Configured() {
				return usageErrorf("try needs the agents' model: set replay.base_url and replay.model")
			}
			result, err := a.try(cmd.Context(), cfg, args[0], base, limit)
			if err != nil {
				return err
			}
			if err := a.printTryResult(result, base); err != nil || result.Loss == "" {
				return err
			}
			return errors.New(result.Loss)
		},
	}
	cmd.Flags().StringVar(&base, "base", "HEAD", "the `commit` whose text is the old one")
	cmd.Flags().IntVar(&limit, "cases", 40, "replay at most this `many` logged runs on each text")
	return cmd
}

func (a *app) try(ctx context.Context, cfg *config.Config, name, base string, limit int) (tryResult, error) {
	registry, err := a.loadSkills(cfg)
	if err != nil {
		return tryResult{}, err
	}
	edited, err := findNamedSkill(registry, name)
	if err != nil {
		return tryResult{}, err
	}
	old, err := committedSkill(ctx, edited.Path, base)
	if err != nil {
		return tryResult{}, err
	}
	result := tryResult{SkillName: edited.Name, Verdict: "unchanged", Evaluations: []proposal.Evaluation{}}
	if old.Instructions == edited.Instructions && old.MaxTurns == edited.MaxTurns && slices.Equal(old.Tools, edited.Tools) {
		return result, nil
	}
	a.warnOfPassedTokens(cfg)
	model := a.newReplayModel(cfg, nil)
	written, err := a.replayGate(cfg, model).Evaluate(ctx, old, edited)
	if err != nil {
		return tryResult{}, err
	}
	result.Verdict, result.Evaluations, result.Loss = "not_proven", append(result.Evaluations, written...), policy.WorseOnCases(written)
	if err := a.tryOnRuns(ctx, cfg, model, old, edited, limit, &result); err != nil {
		return tryResult{}, err
	}
	switch {
	case result.Replay == nil && len(written) == 0:
		return tryResult{}, exitError{fmt.Errorf("%s has no case, so nothing was tried: that needs a cases file, or replay.model and runs with steps in the window", edited.Name), exitCheck}
	case result.Loss != "":
		result.Verdict = "loss"
	case result.Replay != nil && result.Replay.Proven:
		result.Verdict = "gain"
	case len(written) == 0:
		if unknown := tooManyUnknown(result.Replay); unknown != "" {
			return tryResult{}, exitError{fmt.Errorf("replay cannot tell how %s does: %s, since the record could not answer a call or the conversation was too long; a cases file can answer such calls",
				edited.Name, unknown), exitCheck}
		}
	}
	return result, nil
}

// tooManyUnknown says how unknown trials could hide a loss, or nothing.
func tooManyUnknown(r *proposal.Replay) string {
	switch lost, passed := r.Count(proposal.CaseResult.BecameUnknown), r.Count(proposal.CaseResult.PassedBefore); {
	case r.Count(proposal.CaseResult.Unknown) == len(r.Cases):
		return "in every case a trial is unknown"
	case 2*lost > passed:
		return fmt.Sprintf("%d of the %d cases that passed before are now unknown", lost, passed)
	}
	return ""
}

// committedSkill reads a skill as a commit has it.
func committedSkill(ctx context.Context, path, commit string) (*skills.Skill, error) {
	resolved, err := filepath.EvalSymlinks(path)
	if err != nil {
		return nil, err
	}
	show := program.Command{Args: []string{"git", "show", "--end-of-options", commit + ":./" + filepath.Base(resolved)}, Dir: filepath.Dir(resolved)}
	content, err := show.Run(ctx, "")
	if err != nil {
		return nil, usageErrorf("%s has no text at %s to compare with: %w", relativePath(path), commit, err)
	}
	return skills.Parse(path, content)
}

// tryOnRuns adds the comparison on the window's runs, where there are any.
func (a *app) tryOnRuns(ctx context.Context, cfg *config.Config, model *llm.Client, old, edited *skills.Skill, limit int, result *tryResult) error {
	if !cfg.ReplaysRuns() {
		return nil
	}
	db, err := a.openWindow(ctx, cfg)
	if err != nil {
		return err
	}
	defer db.Close()
	runs, err := db.SkillCaseRuns(ctx, edited.Name)
	if err != nil {
		return err
	}
	for i := range runs {
		runs[i].HeldOut = true // No editor sees any of them.
	}
	set := cases.Build(runs, cases.Options{Graded: len(cfg.Verify.Grader) > 0})
	all := cases.Mix(set.HeldOut, limit, 0.5)
	if len(all) == 0 {
		return nil
	}
	a.log.Infof("replaying %d runs of %s on both texts with %s", len(all), edited.Name, model.Name())
	replayer := newReplayer(cfg, model)
	replayer.OldTools = old.Tools
	// With this rate, every case weighs the same.
	comparison, err := search.Compare(ctx, replayer, old, edited, all, float64(cases.CountFailed(all))/float64(len(all)))
	if err != nil {
		return err
	}
	if comparison.Count(proposal.CaseResult.PassedBefore) == 0 {
		a.log.Warnf("no logged run passes on the old text, so none could show a loss; check replay.model, or set verify.grader")
	}
	comparison.Model, comparison.UncheckedRuns, comparison.Candidates = model.Name(), set.Unchecked, []proposal.RacedEdit{}
	if result.Replay = &comparison.Replay; comparison.IsLoss() {
		result.Loss = "the edit does worse in replay: " + comparison.Passes("")
	}
	return nil
}

func (a *app) printTryResult(result tryResult, base string) error {
	if a.flags.json {
		return printRedactedJSON(a.stdout, result)
	}
	headline := map[string]string{
		"unchanged": "is as " + base + " has it, so there is nothing to try", "gain": "gains beyond chance",
		"loss": "does worse", "not_proven": "shows no real loss, and a gain is not proven",
	}[result.Verdict]
	fmt.Fprintln(a.stdout, redactedLine(result.SkillName+" "+headline+"."))
	if r := result.Replay; r != nil {
		printSection(a.stdout, "Logged runs", append([]string{r.Passes("") + "."}, r.Notes()...))
		printSection(a.stdout, "Broken", brokenCases(r))
	}
	var lines []string
	for _, e := range result.Evaluations {
		lines = append(lines, fmt.Sprintf("%s: %g of %d trials passed before, %g after", e.Name, e.OldScore, e.Trials, e.NewScore))
	}
	printSection(a.stdout, "The cases file", lines)
	return nil
}

func brokenCases(r *proposal.Replay) (lines []string) {
	for _, id := range r.BrokenRuns() {
		lines = append(lines, runtext.ShowCommand(id))
	}
	return lines
}
