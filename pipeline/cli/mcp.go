package cli

import (
	"cmp"
	"context"
	"time"

	"github.com/spf13/cobra"

	"github.com/skillmend/skillmend/output/mcp"
	"github.com/skillmend/skillmend/pipeline/warehouse"
	"github.com/skillmend/skillmend/stages/analyze/stats"
)

func (a *app) mcpCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "mcp",
		Short: "Let agents read the analyses, as an MCP server on standard input and output",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			cfg, data, err := a.openData()
			if err != nil {
				return err
			}
			options := mcp.Options{Version: thisBuild().Version, Data: data, Lakes: a.flags.analysis.lakes, ContextID: a.flags.context}
			options.Open = func(ctx context.Context, days int) (*warehouse.DB, error) {
				asked := *cfg
				asked.Analyze.Days = cmp.Or(days, cfg.Analyze.Days)
				if err := asked.Validate(); err != nil {
					return nil, err
				}
				db, err := a.openWindow(ctx, &asked)
				if err == nil {
					db.ReuseResults(a.maxWindowLag())
				}
				return db, err
			}
			options.OpenAllDays = func(ctx context.Context) (*warehouse.DB, error) { return a.openWarehouse(ctx, cfg) }
			for _, tool := range stats.Tools() {
				options.Analyses = append(options.Analyses, mcp.Analysis{
					Name: tool.Name, Description: tool.Description, Result: tool.Type,
					Run: func(ctx context.Context, db *warehouse.DB, asFindings bool) (any, error) {
						return tool.Run(ctx, db, asFindings)
					},
				})
			}
			return mcp.Serve(cmd.Context(), options)
		},
	}
}

// maxWindowLag is how old the last analysis may be to answer for the window. A night's results serve until the next night.
func (a *app) maxWindowLag() time.Duration {
	if !a.flags.asOf.IsZero() {
		return 0
	}
	return 24 * time.Hour
}
