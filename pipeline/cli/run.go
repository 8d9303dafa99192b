package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/skillmend/skillmend/pipeline/config"
	"github.com/skillmend/skillmend/pipeline/lake"
	"github.com/skillmend/skillmend/pipeline/runner"
)

// runOptions are the flags that only the pipeline's commands have.
type runOptions struct {
	dryRun, failOnFlagged, failOnEmpty bool
}

func (o *runOptions) registerChecks(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&o.failOnFlagged, "fail-on-flagged", false, "exit with status 3 when a skill is flagged")
	cmd.Flags().BoolVar(&o.failOnEmpty, "fail-on-empty", false, "exit with status 3 when the window holds no run")
}

func (o runOptions) check(found *runner.Analyzed) error {
	switch {
	case found == nil:
		return nil
	case o.failOnEmpty && found.Runs == 0:
		return exitError{errors.New("--fail-on-empty: the window holds no run"), exitCheck}
	case o.failOnFlagged && found.Flagged > 0:
		return exitError{fmt.Errorf("--fail-on-flagged: %d flagged", found.Flagged), exitCheck}
	}
	return nil
}

func (a *app) runCommand() *cobra.Command {
	var options runOptions
	cmd := a.stageCommand("run", "Run every stage: telemetry in, pull request or overlay out", &options, a.allSteps)
	cmd.Flags().BoolVar(&options.dryRun, "dry-run", false, "make drafts, deliver nothing, and say how many tokens the night needs")
	options.registerChecks(cmd)
	registerShard(cmd, &a.flags.shard)
	return cmd
}

// allSteps is a whole night. The forge is asked before the analysis, so that an edit merged today is measured today.
func (a *app) allSteps() []runner.Step {
	m := &modelSteps{app: a, improves: true, verifyAtOnce: true}
	return slices.Concat(a.ingestSteps(), a.syncSteps(), []runner.Step{m.judgeStep()}, a.analyzeSteps(), a.settleSteps(),
		[]runner.Step{m.diagnoseStep(), m.improveStep(), m.verifyStep()}, a.publishAfterAnalysisSteps(), a.reportSteps())
}

// stageCommand makes a command that runs steps and prints their summary. The caller may bind flags to options.
func (a *app) stageCommand(name, short string, options *runOptions, steps func() []runner.Step) *cobra.Command {
	return &cobra.Command{
		Use:   name,
		Short: short,
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			cfg, err := a.loadConfig()
			if err != nil {
				return err
			}
			summary, err := a.executeAndPrint(cmd.Context(), cfg, options.dryRun, steps())
			if err != nil {
				return err
			}
			return options.check(summary.Analyzed)
		},
	}
}

// executeAndPrint prints the summary of a failed run too, since some steps may have finished.
func (a *app) executeAndPrint(ctx context.Context, cfg *config.Config, dryRun bool, steps []runner.Step) (*runner.Summary, error) {
	summary, err := a.execute(ctx, cfg, dryRun, steps)
	if summary == nil {
		return nil, err
	}
	return summary, errors.Join(err, a.printSummary(summary))
}

// execute runs steps under the data directory's write lock. The summary is nil when no step could start.
func (a *app) execute(ctx context.Context, cfg *config.Config, dryRun bool, steps []runner.Step) (*runner.Summary, error) {
	data, err := lake.OpenWriter(cfg.Data)
	run := &runner.Run{Config: cfg, Data: data, AsOf: a.now(), ContextID: a.flags.context, DryRun: dryRun, Log: a.log}
	if err != nil {
		return nil, a.failToStart(ctx, run, err)
	}
	err = a.executeRecorded(ctx, run, steps)
	return &run.Summary, errors.Join(err, data.Close())
}
