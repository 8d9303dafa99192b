package cli

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/skillmend/skillmend/pipeline/config"
	"github.com/skillmend/skillmend/pipeline/inert"
	"github.com/skillmend/skillmend/pipeline/internal/demo"
	"github.com/skillmend/skillmend/pipeline/runner"
)

func (a *app) demoCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "demo [DIR]",
		Short: "Run the whole pipeline on a sample repository, with no key and no network",
		Long:  "Makes a sample repository with telemetry in DIR, or in a new temporary directory, and runs the whole pipeline on it.",
		Args:  cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			dir, err := demoDir(args)
			if err != nil {
				return err
			}
			a.log.Infof("Making a sample repository and ten days of telemetry in %s", dir)
			if err := demo.Create(cmd.Context(), dir, a.now()); err != nil {
				return err
			}
			cfg, err := config.Load(filepath.Join(dir, config.FileName))
			if err != nil {
				return err
			}
			summary, err := a.executeAndPrint(cmd.Context(), cfg, false, a.allSteps())
			if err != nil || a.flags.json {
				return err
			}
			if err := a.printDemoBranches(cmd.Context(), dir, summary); err != nil {
				return err
			}
			if summary, err = a.runDemoWithModel(cmd.Context(), *cfg); err != nil {
				return err
			}
			if err := a.printDemoWithModel(cmd.Context(), cfg, summary); err != nil {
				return err
			}
			a.printDemoTips(dir)
			return nil
		},
	}
}

func demoDir(args []string) (string, error) {
	if len(args) == 0 {
		return os.MkdirTemp("", "skillmend-demo-")
	}
	if entries, _ := os.ReadDir(args[0]); len(entries) > 0 {
		return "", usageErrorf("%s is not empty; name a new directory", args[0])
	}
	if err := os.MkdirAll(args[0], 0o755); err != nil {
		return "", err
	}
	return filepath.Abs(args[0])
}

func (a *app) printDemoBranches(ctx context.Context, dir string, summary *runner.Summary) error {
	for _, p := range summary.Proposals {
		if p.Branch == "" {
			continue
		}
		diff, err := demo.Diff(ctx, dir, p.Branch)
		if err != nil {
			return err
		}
		fmt.Fprintf(a.stdout, "\nBranch %s:\n\n%s", p.Branch, inert.Text(diff))
	}
	return nil
}

func (a *app) printDemoTips(dir string) {
	fmt.Fprintf(a.stdout, "\nWhat to try next:\n\n  cd '%s'\n", dir)
	if self, err := os.Executable(); err == nil {
		if onPath, _ := exec.LookPath("skillmend"); onPath != self {
			fmt.Fprintf(a.stdout, "  export PATH='%s':\"$PATH\"\n", filepath.Dir(self))
		}
	}
	fmt.Fprint(a.stdout, `  git log --branches              # each commit carries its evidence
  skillmend run                   # another night proposes nothing twice
  skillmend serve                 # the review page
  skillmend stats sbs_phase_transition_health
  skillmend query 'select skill_name, cause, count(*) from skill_runs group by all order by all'

Then, in your own repository: skillmend init && skillmend run
`)
}
