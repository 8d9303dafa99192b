package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"text/tabwriter"
	"time"

	"github.com/dustin/go-humanize/english"
	"github.com/spf13/cobra"

	"github.com/skillmend/skillmend/internal/history"
	"github.com/skillmend/skillmend/pipeline/config"
	"github.com/skillmend/skillmend/pipeline/redact"
	"github.com/skillmend/skillmend/pipeline/warehouse"
	"github.com/skillmend/skillmend/skills"
)

// skillTexts reads the history of all skills for an analysis, and warns of what git hides from it.
func (a *app) skillTexts(cfg *config.Config, registry *skills.Registry) (texts []history.Text, err error) {
	// Of the files that share a name, runs count for one.
	list := slices.DeleteFunc(registry.All(), func(listed *skills.Skill) bool {
		skill, _ := registry.Find(listed.Name)
		return skill != listed
	})
	// A session can outlive the request that opened it. History sets its own timeout.
	found, err := a.publisher(cfg).History(context.Background(), list)
	var unread []history.Skill
	var hiddenUntil time.Time
	for _, skill := range found {
		texts = append(texts, skill.Texts...)
		if skill.Missing != nil && !errors.Is(skill.Missing, history.ErrUntracked) {
			unread = append(unread, skill)
		} else if skill.Shallow && len(skill.Texts) > 0 && skill.Texts[0].LiveAt.After(hiddenUntil) {
			hiddenUntil = skill.Texts[0].LiveAt
		}
	}
	if len(unread) > 0 {
		a.log.Warnf("the changes to %s are not measured, since git's history cannot be read; for %s: %v", english.Plural(len(unread), "skill", ""), unread[0].Name, unread[0].Missing)
	}
	if hiddenUntil.After(a.now().AddDate(0, 0, -cfg.Impact.Days)) {
		a.warnOfShallowClone(hiddenUntil)
	}
	return texts, err
}

func (a *app) warnOfShallowClone(until time.Time) {
	a.log.Warnf("the clone is shallow, so changes to skills up to %s are not known or measured; run git fetch --unshallow", until.Format(time.DateOnly))
}

func (a *app) skillsHistoryCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "history NAME",
		Short: "List the texts that a skill has had in git, each with its verdict against the one before",
		Args:  cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			cfg, err := a.loadConfig()
			if err != nil {
				return err
			}
			registry, err := a.loadSkills(cfg)
			if err != nil {
				return err
			}
			skill, found := registry.Find(args[0])
			if !found {
				return usageErrorf("no skill is named %q; skillmend skills list shows them", args[0])
			}
			versions, err := a.skillVersions(cmd.Context(), cfg, skill)
			if err != nil {
				return err
			}
			if a.flags.json {
				return printJSON(a.stdout, versions)
			}
			return printVersions(a.stdout, versions)
		},
	}
}

func (a *app) skillVersions(ctx context.Context, cfg *config.Config, skill *skills.Skill) ([]history.Version, error) {
	found, err := a.publisher(cfg).History(ctx, []*skills.Skill{skill})
	if err != nil {
		return nil, err
	}
	past := found[0]
	if past.Missing != nil {
		return nil, fmt.Errorf("no history of %s in %s: %w", skill.Name, relativePath(skill.Path), past.Missing)
	}
	if past.Shallow && len(past.Texts) > 0 {
		a.warnOfShallowClone(past.Texts[0].LiveAt)
	}
	options := a.warehouseOptions(cfg)
	options.History = func() ([]history.Text, error) { return past.Texts, nil }
	db, err := warehouse.OpenAnalysis(ctx, options)
	if err != nil {
		return nil, err
	}
	defer db.Close()
	if err := a.checkContext(ctx, cfg, db); err != nil {
		return nil, err
	}
	return warehouse.Select[history.Version](ctx, db, "from skill_versions order by text_number")
}

func printVersions(out io.Writer, versions []history.Version) error {
	if len(versions) == 0 {
		_, err := fmt.Fprintln(out, "No text of the skill was live yet.")
		return err
	}
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "COMMIT\tLIVE\tVERSION\tBY\tFAILED BEFORE\tFAILED AFTER\tVERDICT\tSUBJECT")
	var reasons []string
	for _, v := range versions {
		by := v.Author
		if v.ProposalID != nil {
			by = "proposal " + *v.ProposalID
		}
		fmt.Fprintf(table, "%.7s\t%s\t%s\t%s\t%s\t%s\t%s\t%s\n", v.Commit, v.LiveAt.UTC().Format(minuteLayout), redact.Line(orDash(v.SkillVersion), 24),
			redact.Line(by, 32), v.Before(), v.After(), orDash(v.Verdict), redact.Line(v.Subject, 60))
		if v.VerdictReason != nil {
			reasons = append(reasons, fmt.Sprintf("%.7s: %s", v.Commit, *v.VerdictReason))
		}
	}
	err := table.Flush()
	printSection(out, "Why no effect is shown", reasons)
	return err
}

func orDash[T ~string](value *T) string {
	if value == nil {
		return "-"
	}
	return string(*value)
}
