package cli

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"text/tabwriter"

	"github.com/dustin/go-humanize/english"
	"github.com/spf13/cobra"

	"github.com/skillmend/skillmend/pipeline/config"
	"github.com/skillmend/skillmend/pipeline/llm"
	"github.com/skillmend/skillmend/pipeline/proposal"
	"github.com/skillmend/skillmend/pipeline/redact"
	"github.com/skillmend/skillmend/pipeline/runner"
	"github.com/skillmend/skillmend/skills"
	"github.com/skillmend/skillmend/skills/replay"
	"github.com/skillmend/skillmend/stages/verify"
)

// replayGate is verify's evaluator. The model may be nil.
func (a *app) replayGate(cfg *config.Config, model *llm.Client) verify.Evaluator {
	return replayEvaluator{cfg, model, a.log}
}

func newGate(cfg *config.Config, model *llm.Client) replay.Gate {
	return replay.Gate{Model: model, Settings: cfg.Replay, MaxTurns: cfg.Agent.MaxTurns, ListedToolsOnly: cfg.ReplayLLM().BaseURL == ""}
}

type replayEvaluator struct {
	cfg   *config.Config
	model *llm.Client
	log   *runner.Log
}

// Evaluate leaves an edit unevaluated, and says so, where the configured model could never run its cases.
func (r replayEvaluator) Evaluate(ctx context.Context, before, after *skills.Skill) ([]proposal.Evaluation, error) {
	if _, err := os.Stat(before.CasesPath()); errors.Is(err, fs.ErrNotExist) || r.cfg.Replay.Trials == 0 {
		return nil, nil
	}
	if r.model == nil || r.cfg.ReplayLLM().BaseURL == "" && len(before.Tools) > 0 {
		r.log.Infof("the cases of %s are not replayed: that needs a model at replay.base_url or llm.base_url", before.Name)
		return nil, nil
	}
	r.log.Infof("replaying the cases of %s", before.Name)
	cases, err := newGate(r.cfg, r.model).Evaluate(ctx, before, after)
	if len(cases) > 0 && !slices.ContainsFunc(cases, func(c proposal.Evaluation) bool { return c.OldScore+c.NewScore > 0 }) {
		r.log.Warnf("no trial of %s passed, before or after the edit, so replay cannot tell whether it does harm", before.Name)
	}
	return cases, err
}

func findNamedSkill(registry *skills.Registry, name string) (*skills.Skill, error) {
	if s, ok := registry.Find(name); ok {
		return s, nil
	}
	return nil, usageErrorf("there is no skill %q; 'skillmend skills list' shows those there are", name)
}

type skillScore struct {
	SkillName string `json:"skill_name"`
	replay.Score
}

func (a *app) skillsEvalCommand() *cobra.Command {
	var trials int
	cmd := &cobra.Command{
		Use:   "eval [SKILL...]",
		Short: "Run skills on their replay cases, with no live tool; exit with 1 when a trial fails",
		RunE: func(cmd *cobra.Command, names []string) error {
			cfg, err := a.loadConfig()
			if err != nil {
				return err
			}
			if cmd.Flags().Changed("trials") {
				cfg.Replay.Trials = trials
			}
			if cfg.Replay.Trials < 1 || cfg.Replay.Trials > 1000 {
				return usageErrorf("--trials must be from 1 to 1000")
			}
			if !cfg.ReplayLLM().Configured() {
				return usageErrorf("replay needs a model: set replay.base_url and replay.model")
			}
			scores, err := a.evaluateSkills(cmd.Context(), cfg, names)
			if len(scores) == 0 && err != nil {
				return err
			}
			return errors.Join(err, a.printSkillScores(scores))
		},
	}
	cmd.Flags().IntVar(&trials, "trials", 0, "how often to run each case (default: replay.trials)")
	return cmd
}

// evaluateSkills finishes the skills that it can. With --context it runs the overlay's text on the global skill's cases.
func (a *app) evaluateSkills(ctx context.Context, cfg *config.Config, names []string) ([]skillScore, error) {
	global, err := a.loadSkills(cfg)
	if err != nil {
		return nil, err
	}
	view, err := global.ForContext(cfg.Publish.OverlayDir, a.flags.context)
	if err != nil {
		return nil, err
	}
	named := len(names) > 0
	if !named {
		for _, s := range global.All() {
			names = append(names, s.Name)
		}
	}
	gate := newGate(cfg, a.newReplayModel(cfg, nil))
	var scores []skillScore
	var failures []error
	for _, name := range slices.Compact(names) {
		s, err := findNamedSkill(global, name)
		if err != nil {
			return scores, err
		}
		file, err := replay.Read(s.CasesPath())
		if err != nil {
			failures = append(failures, err)
			continue
		}
		ready, drafts := file.Counts()
		if drafts > 0 {
			a.log.Infof("%s: passed over %s", s.Name, english.Plural(drafts, "draft", ""))
		}
		if ready > 0 {
			a.log.Infof("%s: running %s, %s each", s.Name, english.Plural(ready, "case", ""), english.Plural(cfg.Replay.Trials, "trial", ""))
		} else if named {
			failures = append(failures, fmt.Errorf("%s has no case to run in %s", s.Name, relativePath(s.CasesPath())))
		}
		s, _ = view.Find(s.Name)
		found, err := gate.Run(ctx, s, file)
		if err != nil {
			return scores, errors.Join(append(failures, err)...)
		}
		for _, score := range found {
			scores = append(scores, skillScore{s.Name, score})
		}
	}
	if len(scores)+len(failures) == 0 {
		return nil, errors.New("no skill has a case to run; 'skillmend skills cases SKILL' drafts some from failed runs")
	}
	return scores, errors.Join(failures...)
}

// printSkillScores returns an error when a trial failed.
func (a *app) printSkillScores(scores []skillScore) error {
	table := tabwriter.NewWriter(a.stdout, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "SKILL\tCASE\tPASSED\tFIRST FAILURE")
	failed := 0
	for _, s := range scores {
		first := "-"
		for i, failure := range s.Failures {
			s.Failures[i] = redact.Line(failure, 200)
		}
		if len(s.Failures) > 0 {
			first = s.Failures[0]
			failed++
		}
		fmt.Fprintf(table, "%s\t%s\t%d/%d\t%s\n", redactedLine(s.SkillName), redactedLine(s.Case), s.Passed, s.Trials, first)
	}
	show := table.Flush
	if a.flags.json {
		show = func() error { return printRedactedJSON(a.stdout, scores) }
	}
	if err := show(); err != nil || failed == 0 {
		return err
	}
	return fmt.Errorf("%d of %s failed a trial", failed, english.Plural(len(scores), "case", ""))
}
