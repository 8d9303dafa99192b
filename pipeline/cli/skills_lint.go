package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"
	"github.com/spf13/cobra"

	"github.com/skillmend/skillmend/pipeline/config"
	"github.com/skillmend/skillmend/pipeline/inert"
	"github.com/skillmend/skillmend/pipeline/redact"
	"github.com/skillmend/skillmend/skills"
	"github.com/skillmend/skillmend/skills/replay"
)

func (a *app) skillsLintCommand() *cobra.Command {
	var format string
	var noServers bool
	cmd := &cobra.Command{
		Use:   "lint",
		Short: "Check skills, agents and replay cases; exit with 1 on an error",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if a.flags.json {
				format = "json"
			}
			if !slices.Contains([]string{"text", "json", "github"}, format) {
				return usageErrorf("--format must be text, json or github, not %q", format)
			}
			cfg, registry, err := a.loadSkillView()
			if err != nil {
				return err
			}
			if noServers {
				cfg.Agent.MCPServers = nil
			}
			return a.lintSkills(cmd.Context(), cfg, registry, format)
		},
	}
	cmd.Flags().StringVar(&format, "format", "text", "text, json, or github for annotations in GitHub Actions")
	cmd.Flags().BoolVar(&noServers, "no-servers", false, "do not start or ask the MCP servers, and leave tools unchecked")
	return cmd
}

func (a *app) lintSkills(ctx context.Context, cfg *config.Config, registry *skills.Registry, format string) error {
	roster, err := registry.LoadAgents(cfg.Agents)
	if err != nil {
		return fmt.Errorf("agents: %w", err)
	}
	offered, failure := offeredTools(ctx, cfg)
	problems := append([]skills.Problem{}, registry.Lint(roster, offered)...)
	for _, s := range registry.All() {
		problems = append(problems, replay.Lint(s)...)
	}
	errorCount := 0
	for i, problem := range problems {
		problems[i].Path = relativePath(problem.Path)
		if problem.Severity == skills.Error {
			errorCount++
		}
	}
	slices.SortStableFunc(problems, func(a, b skills.Problem) int { return cmp.Compare(a.Path, b.Path) })
	failure = errors.Join(failure, a.printLintProblems(problems, format))
	tally := fmt.Sprintf("%s and %s: %s, %s", english.Plural(len(registry.All()), "skill", ""), english.Plural(len(roster.Agents), "agent", ""),
		english.Plural(errorCount, "error", ""), english.Plural(len(problems)-errorCount, "warning", ""))
	switch {
	case errorCount > 0:
		return errors.Join(failure, errors.New(tally))
	case len(registry.All())+len(roster.Agents) == 0:
		// A check that looked in the wrong place must not pass.
		return errors.Join(failure, fmt.Errorf("no skills in %s; name their folder with --skills", strings.Join(cfg.Skills, ", ")))
	}
	a.log.Infof("%s", tally)
	return failure
}

// offeredTools returns nil where the tools cannot be checked.
func offeredTools(ctx context.Context, cfg *config.Config) (func(string) bool, error) {
	if len(cfg.Agent.MCPServers) == 0 {
		return nil, nil
	}
	servers, err := connectToolServers(ctx, cfg)
	if err != nil {
		return nil, fmt.Errorf("tools were not checked (--no-servers skips them): %w", err)
	}
	defer servers.Close()
	return func(tool string) bool {
		_, ok := servers.Describe(tool)
		return ok
	}, nil
}

// The escapes of a workflow command's message and of its properties.
var (
	annotationMessage  = strings.NewReplacer("%", "%25")
	annotationProperty = strings.NewReplacer("%", "%25", ":", "%3A", ",", "%2C")
)

func (a *app) printLintProblems(problems []skills.Problem, format string) error {
	if format == "json" {
		return printRedactedJSON(a.stdout, problems)
	}
	for _, p := range problems {
		path, message := inert.Line(p.Path), redact.Line(p.Message, 500)
		if format == "github" {
			fmt.Fprintf(a.stdout, "::%s file=%s,line=%d,title=%s::%s\n", p.Severity, annotationProperty.Replace(path), p.Line, p.Rule, annotationMessage.Replace(message))
		} else {
			fmt.Fprintf(a.stdout, "%s:%d: %s: %s [%s]\n", path, p.Line, p.Severity, message, p.Rule)
		}
	}
	return nil
}
