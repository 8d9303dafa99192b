package cli

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/skillmend/skillmend/internal/display"
	"github.com/skillmend/skillmend/pipeline/config"
	"github.com/skillmend/skillmend/pipeline/inert"
	"github.com/skillmend/skillmend/skills"
	"github.com/skillmend/skillmend/skills/agent"
)

func (a *app) skillCommands() []*cobra.Command {
	cmd := &cobra.Command{Use: "skills", Short: "List, check, route and evaluate skills, and show their history"}
	cmd.AddCommand(a.skillsListCommand(), a.skillsLintCommand(), a.skillsRouteCommand(), a.skillsEvalCommand(), a.skillsCasesCommand(), a.skillsHistoryCommand())
	return []*cobra.Command{cmd, a.agentCommand()}
}

// loadSkills reads the global skills. The default folder may be missing, since analysis needs no skill files.
func (a *app) loadSkills(cfg *config.Config) (*skills.Registry, error) {
	roots := cfg.Skills
	if len(a.flags.skills) == 0 && slices.Equal(roots, config.Default(cfg.Dir).Skills) {
		if _, err := os.Stat(roots[0]); errors.Is(err, fs.ErrNotExist) {
			roots = nil
		}
	}
	registry, err := skills.LoadGlobal(roots, cfg.Publish.OverlayDir)
	if err != nil {
		return nil, fmt.Errorf("skills: %w", err)
	}
	return registry, nil
}

// loadSkillView reads the configuration, and the skills as the context of --context sees them.
func (a *app) loadSkillView() (*config.Config, *skills.Registry, error) {
	cfg, err := a.loadConfig()
	if err != nil {
		return nil, nil, err
	}
	registry, err := a.loadSkills(cfg)
	if err != nil {
		return nil, nil, err
	}
	registry, err = registry.ForContext(cfg.Publish.OverlayDir, a.flags.context)
	return cfg, registry, err
}

// relativePath returns an absolute path as seen from the working directory.
func relativePath(path string) string {
	cwd, _ := os.Getwd()
	if rel, err := filepath.Rel(cwd, path); err == nil {
		return rel
	}
	return path
}

func (a *app) warnOfProblems(problems []skills.Problem) {
	for _, p := range problems {
		a.log.Warnf("%s:%d: %s", relativePath(p.Path), p.Line, p.Message)
	}
}

type listedSkill struct {
	Name        string        `json:"name"`
	Path        string        `json:"path"`
	Format      skills.Format `json:"format"`
	Tools       []string      `json:"tools"`
	Description string        `json:"description"`
	Version     string        `json:"version"`
	Triggers    []string      `json:"triggers"`
	Overlay     bool          `json:"overlay"`
}

func (a *app) skillsListCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "list",
		Short: "List the skills; with --context, as that context's overlay changes them",
		Args:  cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			cfg, registry, err := a.loadSkillView()
			if err != nil {
				return err
			}
			a.warnOfProblems(registry.Skipped())
			listed := []listedSkill{}
			for _, s := range registry.All() {
				// What is listed for a file that is not valid YAML is a best reading of it.
				a.warnOfProblems(slices.DeleteFunc(s.Lint(), func(p skills.Problem) bool { return p.Rule != "syntax" }))
				listed = append(listed, listedSkill{
					s.Name, relativePath(s.Path), s.Format, s.Tools, s.Description, s.Version, append([]string{}, s.Triggers...), s.Overlay,
				})
			}
			if a.flags.json {
				return printJSON(a.stdout, listed)
			}
			if len(listed) == 0 {
				a.log.Infof("No skills in %s. Name their folder with --skills.", strings.Join(cfg.Skills, ", "))
				return nil
			}
			table := tabwriter.NewWriter(a.stdout, 0, 0, 2, ' ', 0)
			fmt.Fprintln(table, "NAME\tFORMAT\tTOOLS\tPATH")
			for _, s := range listed {
				fmt.Fprintf(table, "%s\t%s\t%d\t%s\n", display.Name(s.Name, 64), s.Format, len(s.Tools), inert.Line(s.Path))
			}
			return table.Flush()
		},
	}
}

type routedSkill struct {
	// SkillName is null when no trigger matches.
	SkillName *string  `json:"skill_name"`
	Score     int      `json:"score"`
	Triggers  []string `json:"triggers"`
}

func (a *app) skillsRouteCommand() *cobra.Command {
	var id string
	cmd := &cobra.Command{
		Use:   "route TEXT...",
		Short: "Show which skill a message's words would load, without a model",
		Args:  cobra.MinimumNArgs(1),
		RunE: func(_ *cobra.Command, args []string) error {
			cfg, registry, err := a.loadSkillView()
			if err != nil {
				return err
			}
			roster, err := a.loadRoster(cfg, registry)
			if err != nil {
				return err
			}
			available := registry.All()
			if id != "" || len(roster.Agents) > 0 {
				chosen, err := chooseAgent(roster, id)
				if err != nil {
					return err
				}
				available = registry.Available(chosen)
			}
			return a.printRoute(agent.Route(available, strings.Join(args, " ")))
		},
	}
	cmd.Flags().StringVar(&id, "agent", "", "route among the skills of the agent with this `id` (default: the default agent)")
	return cmd
}

func (a *app) printRoute(match agent.Match) error {
	routed := routedSkill{Score: match.Score, Triggers: append([]string{}, match.Triggers...)}
	if match.Skill != nil {
		routed.SkillName = &match.Skill.Name
	}
	switch {
	case a.flags.json:
		return printJSON(a.stdout, routed)
	case match.Skill == nil:
		a.log.Infof("No trigger matches; a running agent would ask the model.")
	default:
		fmt.Fprintln(a.stdout, inert.Line(match.Skill.Name))
		a.log.Infof("Score %d, from: %s", match.Score, strings.Join(match.Triggers, ", "))
	}
	return nil
}
