package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/skillmend/skillmend/internal/concerns"
	"github.com/skillmend/skillmend/internal/display"
	"github.com/skillmend/skillmend/internal/gaps"
	"github.com/skillmend/skillmend/internal/headline"
	"github.com/skillmend/skillmend/internal/history"
	"github.com/skillmend/skillmend/pipeline/config"
	"github.com/skillmend/skillmend/pipeline/finding"
	"github.com/skillmend/skillmend/pipeline/redact"
	"github.com/skillmend/skillmend/pipeline/runner"
	"github.com/skillmend/skillmend/pipeline/warehouse"
	"github.com/skillmend/skillmend/stages/analyze"
)

func (a *app) analyzeCommands() []*cobra.Command {
	var options runOptions
	cmd := a.stageCommand("analyze", "Work out failure rates, kinds of failure, concerns and outages from the lake", &options, func() []runner.Step {
		return slices.Concat(a.repairSteps(), a.analyzeSteps())
	})
	options.registerChecks(cmd)
	return []*cobra.Command{cmd}
}

func (a *app) analyzeSteps() []runner.Step {
	return []runner.Step{{Name: "analyze", Phase: runner.Analyze, Do: func(ctx context.Context, run *runner.Run) error {
		options := a.warehouseOptions(run.Config)
		options.AsOf, options.ContextID = run.AsOf, run.ContextID
		return analyze.Run(ctx, run, options, a.flags.analysis.engine)
	}}}
}

// openWarehouse starts a session over all days of the live lakes, as the flags see them.
func (a *app) openWarehouse(ctx context.Context, cfg *config.Config) (*warehouse.DB, error) {
	return warehouse.Open(ctx, a.warehouseOptions(cfg))
}

// openWindow is openWarehouse for questions about the window alone. It reads only the days that those need.
func (a *app) openWindow(ctx context.Context, cfg *config.Config) (*warehouse.DB, error) {
	options := a.warehouseOptions(cfg)
	options.Days = options.WindowDays()
	return warehouse.Open(ctx, options)
}

func (a *app) warehouseOptions(cfg *config.Config) warehouse.Options {
	options := warehouse.Options{Config: cfg, Lakes: a.flags.analysis.lakes, AsOf: a.now(), ContextID: a.flags.context}
	options.Derive = a.deriveIfStale
	options.Warn = func(damage error) { a.log.Warnf("%v", damage) }
	// The analysis works without the skills' files.
	registry, err := a.loadSkills(cfg)
	if err != nil {
		a.log.Warnf("%v; runs are counted under the names that were logged", err)
		return options
	}
	options.History = func() ([]history.Text, error) { return a.skillTexts(cfg, registry) }
	options.Aliases, options.Instructions = registry.Aliases(), map[string]string{}
	for _, listed := range registry.All() {
		if skill, ok := registry.Find(listed.Name); ok {
			options.Instructions[skill.Name] = skill.Instructions
		}
	}
	return options
}

const (
	// shownHealthy is how many skills that are not flagged the failure table shows, and shownFlagged how many that are.
	shownHealthy = 15
	shownFlagged = 50
	minuteLayout = "2006-01-02 15:04"
)

func printAnalyzed(out io.Writer, found *runner.Analyzed) {
	if found.Runs > 0 {
		fmt.Fprintf(out, "%s %s of %s from %s to %s UTC\n\n", humanize.Comma(found.Runs), english.PluralWord(int(found.Runs), "run", ""),
			english.Plural(len(found.Skills), "skill", ""), found.Window.Start.Format(minuteLayout), found.Window.End.Format(minuteLayout))
		printRates(out, found, found.Skills, false)
	}
	if len(found.FlaggedByContext) > 0 {
		fmt.Fprint(out, "\nFlagged in single contexts:\n")
		printRates(out, found, found.FlaggedByContext, true)
	}
	for _, r := range found.Skills {
		if r.OlderTextCount > 0 {
			fmt.Fprintf(out, "%s: not counting %s of an older text (%d failed).\n", redactedLine(r.SkillName), english.Plural(r.OlderTextCount, "run", ""), r.OlderTextFailureCount)
		}
	}
	for _, outage := range found.Incidents {
		fmt.Fprintf(out, "\nOutage from %s to %s UTC: %s of %s, not held against them: %s\n",
			outage.StartAt.Format(minuteLayout), outage.EndAt.Format(minuteLayout), english.Plural(outage.RunCount, "failure", ""),
			english.Plural(outage.SkillCount, "skill", ""), redact.Line(outage.Pattern, 80))
	}
	printConcerns(out, found.Concerns)
	if found.Idle != "" {
		if found.Runs > 0 {
			fmt.Fprintln(out)
		}
		fmt.Fprintln(out, redactedLine(found.Idle))
	}
}

// printConcerns prints those that the failure table does not show.
func printConcerns(out io.Writer, all []finding.Concern) {
	var lines []string
	others := concerns.Unflagged(all)
	for _, c := range others[:min(len(others), shownFlagged)] {
		lines = append(lines, fmt.Sprintf("%s: %s %s", c.Kind, concerns.Subject(c), concerns.Sentence(c)))
	}
	if more := len(others) - len(lines); more > 0 {
		lines = append(lines, fmt.Sprintf("and %d more: skillmend query 'from concerns'", more))
	}
	printSection(out, "Concerns", lines)
}

// printGaps prints the short form of what doctor would say.
func printGaps(out io.Writer, found *runner.Analyzed, configFile string) {
	printSection(out, "What may hide failures (skillmend doctor says more)", gaps.Messages(found.Gaps))
	gaps.PrintLines(out, configFile, found.LinesToAdd)
}

// printRates prints the failure table. Its counts leave out the environment's failures, as the flag does.
func printRates(out io.Writer, found *runner.Analyzed, rates []runner.SkillRate, byContext bool) {
	lackVerdicts := gaps.Skills(found.Gaps)
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	fmt.Fprint(table, "SKILL\tRUNS\tFAILED\tRATE\t95% RANGE\t\tMOST OFTEN\n")
	shown, healthy, inferred, judged := 0, 0, false, false
	for _, r := range rates {
		if healthy == shownHealthy || shown == shownFlagged {
			break
		}
		shown++
		name, rate, interval, flag := display.Name(r.SkillName, 48), "-", "-", "flagged"
		if byContext {
			name += " in " + display.Name(cmp.Or(r.ContextID, "(no context)"), 40)
		}
		if r.InferredCount > 0 {
			name, inferred = name+" *", true
		}
		if r.JudgeCount > 0 {
			name, judged = name+" +", true
		}
		if r.OwnTotal() > 0 {
			rate = strings.Replace(display.Rate(r.OwnFailureRate, found.MinFailureRate), ".0%", "%", 1)
			interval = fmt.Sprintf("%.0f-%.0f%%", 100*r.RateLow, 100*r.RateHigh)
		}
		if !r.Flagged {
			flag = headline.Caveat(r.Rate, found.MinRuns)
			if lackVerdicts[r.SkillName] && r.InferredCount == 0 {
				flag = "lacks verdicts"
			}
			healthy++
		}
		fmt.Fprintf(table, "%s\t%4d\t%6d\t%4s\t%9s\t%s\t%s\n", name, r.OwnTotal(), r.OwnFailures(), rate, interval, flag, redact.Line(r.TopPattern, 60))
	}
	_ = table.Flush()
	if shown < len(rates) {
		fmt.Fprintf(out, "and %d more: skillmend query 'from failure_rates'\n", len(rates)-shown)
	}
	if inferred {
		fmt.Fprintln(out, "* Outcomes inferred from transcripts, which hold no verdict.")
	}
	if judged {
		fmt.Fprintln(out, "+ Some outcomes are a judge's verdicts, which are a model's opinion.")
	}
}

// analysisFlags say which lakes are read, and by which engine.
type analysisFlags struct {
	lakes  []string
	engine analyze.Engine
}

func (f *analysisFlags) register(set *pflag.FlagSet) {
	set.Func("lake", "another data directory's lake `folder`, read beside this one's; repeatable", func(place string) (err error) {
		if !strings.Contains(place, ":/") {
			place, err = filepath.Abs(place)
		}
		f.lakes = append(f.lakes, place)
		return err
	})
	f.engine = analyze.DuckDB
	set.Func("engine", "the `engine` that reads the lakes in an analysis: duckdb or spark (default duckdb)", func(name string) error {
		if f.engine = analyze.Engine(name); f.engine != analyze.DuckDB && f.engine != analyze.Spark {
			return errors.New("it must be duckdb or spark")
		}
		return nil
	})
}
