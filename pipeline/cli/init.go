package cli

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/google/renameio/v2"
	"github.com/spf13/cobra"

	"github.com/skillmend/skillmend/internal/gaps"
	"github.com/skillmend/skillmend/pipeline/config"
	"github.com/skillmend/skillmend/pipeline/inert"
	"github.com/skillmend/skillmend/pipeline/internal/doctor"
	"github.com/skillmend/skillmend/pipeline/internal/setup"
	"github.com/skillmend/skillmend/skills/library"
	"github.com/skillmend/skillmend/stages/ingest"
)

func (a *app) initCommand() *cobra.Command {
	var force, template bool
	cmd := &cobra.Command{
		Use:   "init",
		Short: "Look around this directory and write " + config.FileName,
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			name := a.configName()
			if _, err := os.Lstat(name); err == nil && !force {
				return usageErrorf("%s exists; --force replaces it", name)
			}
			// The redact.patterns of a file that is replaced still hold for this run. That file may well be broken.
			_, _ = a.loadConfig()
			dir, err := filepath.Abs(filepath.Dir(name))
			if err != nil {
				return err
			}
			if template {
				if err := copyTemplate(dir); err != nil {
					return err
				}
			}
			project := setup.Survey(cmd.Context(), dir)
			a.addOutsideInputs(cmd.Context(), &project, dir)
			if err := writeConfig(name, project); err != nil {
				return err
			}
			if wrote, err := project.WritePolicy(dir); err != nil {
				return err
			} else if wrote {
				a.log.Infof("wrote %s, which turns off gemini's tools", setup.GeminiPolicyFile)
			}
			// The telemetry is read with the settings just written, which are kept even if reading fails.
			if project.Suggested, err = a.suggestSettings(cmd.Context()); err != nil {
				a.log.Warnf("no settings were taken from the telemetry: %v", err)
			} else if err := writeConfig(name, project); err != nil {
				return err
			}
			if a.flags.json {
				return printJSON(a.stdout, project)
			}
			a.printProject(name, project)
			return nil
		},
	}
	cmd.Flags().BoolVar(&force, "force", false, "replace an existing configuration file")
	cmd.Flags().BoolVar(&template, "template", false, "also copy the bundled QA agents and skills to agents/ and skills/")
	return cmd
}

func writeConfig(name string, project setup.Project) error {
	var text bytes.Buffer
	if err := project.Render(&text); err != nil {
		return err
	}
	return renameio.WriteFile(name, text.Bytes(), 0o644)
}

// suggestSettings returns the lines that doctor would suggest, with the doubtful ones as comments.
func (a *app) suggestSettings(ctx context.Context) (string, error) {
	cfg, err := a.loadConfig()
	if err != nil || len(cfg.Spans)+len(cfg.Scores) == 0 {
		return "", err
	}
	report := doctor.NewReport()
	if err := report.CheckTelemetry(ctx, a.warehouseOptions(cfg), a.log); err != nil {
		return "", err
	}
	return gaps.CertainLines(report.Settings()), nil
}

// copyTemplate copies all of the bundled library or, where a file is in its way, none.
func copyTemplate(dir string) error {
	err := fs.WalkDir(library.Template, ".", func(name string, entry fs.DirEntry, err error) error {
		if _, absent := os.Lstat(filepath.Join(dir, name)); err == nil && !entry.IsDir() && !errors.Is(absent, fs.ErrNotExist) {
			return usageErrorf("%s exists, and --template replaces nothing", name)
		}
		return err
	})
	if err != nil {
		return err
	}
	return os.CopyFS(dir, library.Template)
}

// addOutsideInputs adds what a survey of dir cannot see: the coding agents' transcripts, and paths given as flags.
func (a *app) addOutsideInputs(ctx context.Context, p *setup.Project, dir string) {
	home, _ := os.UserHomeDir()
	set := func(setting *[]string, paths ...string) {
		if len(paths) > 0 {
			*setting = nil
		}
		for _, path := range paths {
			*setting = append(*setting, portablePath(path, dir, home))
		}
	}
	if len(a.flags.transcripts) == 0 {
		own := config.Config{TranscriptsOf: setup.Checkouts(ctx, dir)}
		folders, advice := ingest.FindTranscripts(ctx, home, os.Getenv, own.TranscriptProjects())
		for _, line := range advice {
			a.log.Infof("%s", line)
		}
		if len(folders) > 0 {
			set(&p.Transcripts, folders...)
			set(&p.TranscriptsOf, own.TranscriptsOf...)
		}
	}
	set(&p.Spans, a.flags.spans...)
	set(&p.Archives, a.flags.archives...)
	set(&p.Transcripts, a.flags.transcripts...)
	set(&p.Scores, a.flags.scores...)
	set(&p.Skills, a.flags.skills...)
	set(&p.Agents, a.flags.agents...)
}

// portablePath spells path so that it still holds when the project or the home directory moves.
func portablePath(path, dir, home string) string {
	abs, _ := filepath.Abs(path)
	if rel, err := filepath.Rel(dir, abs); err == nil && filepath.IsLocal(rel) {
		return rel
	}
	if rel, err := filepath.Rel(home, abs); err == nil && filepath.IsLocal(rel) {
		return "~/" + rel
	}
	return abs
}

func (a *app) printProject(name string, p setup.Project) {
	fmt.Fprintf(a.stdout, "Wrote %s.\n", name)
	found := func(label string, paths []string) {
		fmt.Fprintf(a.stdout, "  %-12s %s\n", label, inert.Line(cmp.Or(strings.Join(paths, ", "), "none found")))
	}
	found("spans", p.Spans)
	found("archives", p.Archives)
	found("transcripts", p.Transcripts)
	found("scores", p.Scores)
	found("skills", p.Skills)
	found("agents", p.Agents)
	if len(p.Transcripts) > 0 {
		fmt.Fprintf(a.stdout, "Skills are judged by their runs of the last %d days (analyze.days).\n", p.Days())
	}
	if p.Suggested != "" {
		fmt.Fprintf(a.stdout, "Taken from your telemetry, with what is not certain as comments:\n\n%s\n", p.Suggested)
	}
	fmt.Fprintln(a.stdout, "Once llm names a model, it reads what failed runs said, with secrets redacted. The section evidence turns that off.")
	if len(p.AgentCommand) > 0 {
		fmt.Fprintf(a.stdout, "%s is installed. To have it write the edits, with no API key, turn on llm.command in %s.\n", p.AgentCommand[0], name)
	}
	if p.Repo != "" {
		fmt.Fprintf(a.stdout, "For pull requests on %s, turn on publish.repo in it.\n", p.Repo)
	}
	if len(slices.Concat(p.Spans, p.Archives, p.Transcripts)) == 0 && os.Getenv("TRACE_SPAN_LOG_PATH") == "" {
		fmt.Fprintln(a.stdout, "Next: name your telemetry under spans, archives or transcripts, then: skillmend run")
		fmt.Fprintln(a.stdout, "No coding agent has transcripts of this directory yet. Once you have used a skill here, init --force finds them.")
		return
	}
	fmt.Fprintln(a.stdout, "Next: skillmend run, or first skillmend doctor to check the setup")
}
