package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"
	"github.com/spf13/cobra"

	"github.com/skillmend/skillmend/internal/faults"
	"github.com/skillmend/skillmend/pipeline/runner"
	"github.com/skillmend/skillmend/pipeline/warehouse"
	"github.com/skillmend/skillmend/stages/diagnose"
)

func (a *app) diagnoseCommand() *cobra.Command {
	return a.stageCommand("diagnose", "Analyze, and have the model read the failed runs and name their faults", &runOptions{}, func() []runner.Step {
		m := &modelSteps{app: a}
		needsModel := runner.Step{Name: "diagnose", Phase: runner.Analyze, Do: func(_ context.Context, run *runner.Run) error {
			if !run.Config.Diagnoses() {
				return errors.New("no model may read runs: it needs llm.base_url or llm.command, evidence.content, and diagnose.max_runs above 0")
			}
			return nil
		}}
		return slices.Concat([]runner.Step{needsModel}, a.repairSteps(), []runner.Step{m.judgeStep()}, a.analyzeSteps(), []runner.Step{m.diagnoseStep()})
	})
}

// judgeStep goes before the analysis, so that its verdicts count in the same night.
func (m *modelSteps) judgeStep() runner.Step {
	step := m.step("judge", func(ctx context.Context, run *runner.Run) error {
		stage, err := m.diagnoseStage(run)
		if err != nil {
			return err
		}
		options := m.app.warehouseOptions(run.Config)
		options.AsOf, options.ContextID, options.MemoryMB = run.AsOf, run.ContextID, run.Config.Analyze.MemoryMB
		options.Days, options.TempDir = options.WindowDays(), run.Data.Path
		window, err := warehouse.Open(ctx, options)
		if err != nil {
			return err
		}
		defer window.Close()
		return stage.Judge(ctx, run, window)
	})
	return runner.Step{Name: step.Name, Phase: runner.Prepare, Do: func(ctx context.Context, run *runner.Run) error {
		if !run.Config.Diagnose.Judge || !run.Config.Diagnoses() {
			return nil
		}
		return step.Do(ctx, run)
	}}
}

func (m *modelSteps) diagnoseStep() runner.Step {
	return m.step("diagnose", func(ctx context.Context, run *runner.Run) error {
		if m.model == nil {
			return nil
		}
		// The improve step reports what is wrong with the skills or the results.
		stage, err := m.diagnoseStage(run)
		if err != nil && m.improves {
			return nil
		} else if err != nil {
			return err
		}
		results, err := warehouse.OpenResults(ctx, run.Data.Dir)
		if err != nil && m.improves {
			return nil
		} else if err != nil {
			return err
		}
		defer results.Close()
		return errors.Join(stage.Run(ctx, run, results), saveDiagnosesOfAll(ctx, run))
	})
}

// saveDiagnosesOfAll brings the diagnoses of a run for one context into the results that the review page reads.
func saveDiagnosesOfAll(ctx context.Context, run *runner.Run) error {
	if run.ContextID == "" || len(run.Summary.Diagnosed) == 0 {
		return nil
	}
	results, err := warehouse.OpenResultsOfAll(ctx, run.Data.Dir)
	if err != nil {
		return err
	}
	return errors.Join(results.SaveDiagnoses(ctx), results.Close())
}

func (m *modelSteps) diagnoseStage(run *runner.Run) (diagnose.Stage, error) {
	registry, err := m.app.loadSkills(run.Config)
	return diagnose.Stage{Skills: registry, Model: m.model, LastChange: m.app.lastChange(run)}, err
}

// printJudgedAndDiagnosed prints what the judge and the diagnosis found.
func printJudgedAndDiagnosed(out io.Writer, s *runner.Summary) {
	var verdicts, found, shortfalls []string
	for _, j := range s.Judged {
		name := skillInScope(j.SkillName, j.ContextID)
		if j.Passed+j.Failed+j.Unclear > 0 {
			verdicts = append(verdicts, fmt.Sprintf("%s: %d passed, %d failed, %d unclear", name, j.Passed, j.Failed, j.Unclear))
		}
		if j.Shortfall != "" {
			shortfalls = append(shortfalls, name+", by the judge: "+j.Shortfall)
		}
	}
	for _, d := range s.Diagnosed {
		name := skillInScope(d.SkillName, d.ContextID)
		for _, line := range faults.Lines(d.Faults) {
			found = append(found, name+": "+line)
		}
		if d.Shortfall != "" {
			shortfalls = append(shortfalls, name+": "+d.Shortfall)
		}
	}
	printSection(out, "A judge's verdicts on new runs (a model's opinion)", firstLines(verdicts))
	printSection(out, "Faults (a model's opinion)", firstLines(found))
	printSection(out, "Not read", firstLines(shortfalls))
}

func firstLines(lines []string) []string {
	if more := len(lines) - shownFlagged; more > 0 {
		return append(lines[:shownFlagged], fmt.Sprintf("and %d more, which --json has", more))
	}
	return lines
}

// neededTokens formats the estimate of a night's tokens.
func neededTokens(n runner.NeededTokens) string {
	count := func(tokens int) string { return humanize.Comma(int64(tokens)) }
	var parts []string
	add := func(tokens int, use string) {
		if tokens > 0 {
			parts = append(parts, count(tokens)+" "+use)
		}
	}
	add(n.Judge, "to judge")
	add(n.Diagnosis, "to diagnose")
	add(n.Edits, "for edits")
	add(n.Replays, "for replays")
	if len(parts) == 0 {
		return "This night needs no tokens."
	}
	text := fmt.Sprintf("This night needs about %s tokens: %s. llm.max_run_tokens is %s", count(n.Total()), english.WordSeries(parts, "and"), count(n.Limit))
	if n.Total() > n.Limit || 2*n.Judge > n.Limit {
		return text + ", which is too few."
	}
	return text + "."
}
