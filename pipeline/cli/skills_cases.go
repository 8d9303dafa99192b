package cli

import (
	"context"
	"fmt"

	"github.com/dustin/go-humanize/english"
	"github.com/spf13/cobra"

	"github.com/skillmend/skillmend/pipeline/inert"
	"github.com/skillmend/skillmend/pipeline/warehouse"
	"github.com/skillmend/skillmend/skills/replay"
	views "github.com/skillmend/skillmend/sql"
)

// caseCandidates is how many failed runs are read for each draft that is wanted, since some repeat a known case.
const caseCandidates = 20

type draftedCases struct {
	Path    string `json:"path"`
	Drafted int    `json:"drafted"`
	YAML    string `json:"yaml"`
}

func (a *app) skillsCasesCommand() *cobra.Command {
	var limit int
	var dryRun bool
	cmd := &cobra.Command{
		Use:   "cases SKILL",
		Short: "Draft replay cases from a skill's failed runs, redacted, and add them to its cases file",
		Args:  cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if limit < 1 || limit > 100 {
				return usageErrorf("--limit must be from 1 to 100")
			}
			drafted, err := a.draftCases(cmd.Context(), args[0], limit)
			if err == nil && !dryRun && drafted.Drafted > 0 {
				err = replay.Append(drafted.Path, drafted.YAML)
			}
			switch {
			case err != nil:
				return err
			case a.flags.json:
				return printJSON(a.stdout, drafted)
			case drafted.Drafted == 0:
				a.log.Infof("Nothing to draft: in the window, the lake holds no failure of %s that is its own and not yet a case. Ingest first, or raise --days.", args[0])
			case dryRun:
				fmt.Fprint(a.stdout, drafted.YAML)
			default:
				fmt.Fprintf(a.stdout, "Added %s to %s. Fill in what each expects, and remove its line \"draft: true\".\n",
					english.Plural(drafted.Drafted, "draft", ""), inert.Line(drafted.Path))
			}
			return nil
		},
	}
	cmd.Flags().IntVar(&limit, "limit", 5, "most drafts to add")
	cmd.Flags().BoolVar(&dryRun, "dry-run", false, "print the drafts and write nothing")
	return cmd
}

func (a *app) draftCases(ctx context.Context, name string, limit int) (drafted draftedCases, err error) {
	cfg, err := a.loadConfig()
	if err != nil {
		return drafted, err
	}
	registry, err := a.loadSkills(cfg)
	if err != nil {
		return drafted, err
	}
	s, err := findNamedSkill(registry, name)
	if err != nil {
		return drafted, err
	}
	drafted.Path = relativePath(s.CasesPath())
	file, err := replay.Read(drafted.Path)
	if err != nil {
		return drafted, err
	}
	db, err := a.openWindow(ctx, cfg)
	if err != nil {
		return drafted, err
	}
	defer db.Close()
	runs, err := warehouse.Select[replay.FailedRun](ctx, db, views.Read("queries/case_sources.sql"), s.Name, limit*caseCandidates)
	if err != nil {
		return drafted, err
	}
	drafted.YAML, drafted.Drafted, err = file.Draft(s, runs, limit)
	return drafted, err
}
