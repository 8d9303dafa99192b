package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/skillmend/skillmend/pipeline/config"
	"github.com/skillmend/skillmend/pipeline/lake"
	"github.com/skillmend/skillmend/pipeline/runner"
	"github.com/skillmend/skillmend/stages/analyze/stats"
)

func (a *app) statsCommand() *cobra.Command {
	var asFindings bool
	var names []string
	help := "Runs one analysis over all archive entries in the lake, after ingesting any that --archive names:\n"
	for _, tool := range stats.Tools() {
		names = append(names, tool.Name)
		help += fmt.Sprintf("\n  %-28s %s", tool.Name, tool.Description)
	}
	cmd := &cobra.Command{
		Use:       "stats TOOL",
		Short:     "Analyse the sessions, gates and tags of archives",
		Long:      help,
		ValidArgs: names,
		RunE: func(cmd *cobra.Command, args []string) error {
			index := slices.Index(names, strings.Join(args, " "))
			if index < 0 {
				return usageErrorf("stats takes one of %s", strings.Join(names, ", "))
			}
			cfg, err := a.loadConfig()
			if err != nil {
				return err
			}
			if err := a.ingestNamedArchives(cmd.Context(), *cfg); err != nil {
				return err
			}
			db, err := a.openWarehouse(cmd.Context(), cfg)
			if err != nil {
				return err
			}
			defer db.Close()
			result, err := stats.Tools()[index].Run(cmd.Context(), db, asFindings)
			if err != nil {
				return err
			}
			if a.flags.json {
				return printRedactedJSON(a.stdout, result)
			}
			return stats.Print(a.stdout, result)
		},
	}
	cmd.Flags().BoolVar(&asFindings, "as-findings", false, "add findings, with recommendations")
	return cmd
}

// ingestNamedArchives loads the archives of --archive, so that the answer includes them.
// If another process holds the write lock, it only warns.
func (a *app) ingestNamedArchives(ctx context.Context, cfg config.Config) error {
	if len(a.flags.archives) == 0 {
		return nil
	}
	data, err := lake.OpenWriter(cfg.Data)
	if errors.Is(err, lake.ErrLocked) {
		a.log.Warnf("another skillmend is writing, so --archive is not ingested; this is the lake as it stands")
		return nil
	} else if err != nil {
		return err
	}
	cfg.Spans, cfg.Transcripts = nil, nil
	run := &runner.Run{Config: &cfg, Data: data, AsOf: a.now(), Log: a.log}
	err = errors.Join(run.Execute(ctx, a.ingestSteps()), data.Close())
	if in := run.Summary.Ingested; in != nil && in.Rejected > 0 {
		printIngested(a.stderr, in)
	}
	return err
}
