package cli

import (
	"cmp"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/skillmend/skillmend/internal/gaps"
	"github.com/skillmend/skillmend/pipeline/config"
	"github.com/skillmend/skillmend/pipeline/internal/doctor"
	"github.com/skillmend/skillmend/pipeline/lake"
	"github.com/skillmend/skillmend/skills"
)

func (a *app) doctorCommand() *cobra.Command {
	var offline bool
	cmd := &cobra.Command{
		Use:   "doctor",
		Short: "Say what the telemetry holds and lacks, and check the skills, the model and the forge",
		Long: "Says what each source holds, what is missing, and which lines to add to " + config.FileName + ".\n" +
			"It needs no earlier ingest and changes nothing. The exit status is 3 when it finds a problem.",
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			cfg, err := a.loadConfig()
			if err != nil {
				return err
			}
			ctx, report := cmd.Context(), doctor.NewReport()
			if err := report.CheckTelemetry(ctx, a.warehouseOptions(cfg), a.log); err != nil {
				return err
			}
			report.CheckProposals(lake.Dir{Path: cfg.Data})
			report.CheckSkills(cfg, func() (*skills.Registry, error) { return a.loadSkills(cfg) })
			if !offline {
				cfg.LLM.MaxRetries = min(cfg.LLM.MaxRetries, 1)
				report.CheckModel(ctx, a.newModel(cfg))
				report.CheckForge(ctx, cfg.Publish, a.publisher(cfg))
			}
			if !a.flags.json {
				report.Print(a.stdout, a.configName())
			} else if err := printJSON(a.stdout, report); err != nil {
				return err
			}
			if report.ProblemCount > 0 {
				return exitError{fmt.Errorf("doctor found %s", gaps.Count(report.ProblemCount, "problem")), exitCheck}
			}
			return nil
		},
	}
	cmd.Flags().BoolVar(&offline, "offline", false, "ask neither the model nor the forge")
	return cmd
}

// configName is the configuration file as the user names it, whether or not it exists.
func (a *app) configName() string { return cmp.Or(a.flags.config, config.FileName) }
