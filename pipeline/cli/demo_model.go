package cli

import (
	"context"
	"fmt"
	"path/filepath"

	"github.com/skillmend/skillmend/internal/runlist"
	"github.com/skillmend/skillmend/pipeline/config"
	"github.com/skillmend/skillmend/pipeline/internal/demo"
	"github.com/skillmend/skillmend/pipeline/runner"
)

// runDemoWithModel runs the demo's second night, in which a scripted model reads one skill's runs and replay proves an edit.
func (a *app) runDemoWithModel(ctx context.Context, cfg config.Config) (*runner.Summary, error) {
	baseURL, stop, err := demo.ServeScript()
	if err != nil {
		return nil, err
	}
	defer stop() //nolint:errcheck // Nothing is lost where closing fails.
	cfg.Spans = append(cfg.Spans, filepath.Join(cfg.Dir, demo.ReadLog))
	cfg.LLM.BaseURL, cfg.LLM.Model, cfg.LLM.APIKeyEnv, cfg.Replay.Model = baseURL, "a-script", "", "a-script"
	registry, err := a.loadSkills(&cfg)
	if err != nil {
		return nil, err
	}
	for _, skill := range registry.All() {
		if skill.Name != demo.ReadSkill {
			cfg.Improve.Exclude = append(cfg.Improve.Exclude, skill.Name)
		}
	}
	return a.execute(ctx, &cfg, false, a.allSteps())
}

func (a *app) printDemoWithModel(ctx context.Context, cfg *config.Config, summary *runner.Summary) error {
	db, err := a.openWindow(ctx, cfg)
	if err != nil {
		return err
	}
	defer db.Close()
	run, err := runlist.Show(ctx, db, demo.ReadRun, maxShownText)
	if err != nil {
		return err
	}
	fmt.Fprintf(a.stdout, "\nThat night had no model. In a second one, a model read the runs of %s, whose failures give no reason.\n"+
		"The demo needs no key, so a script played that model and the agent. The checks, the race and the test are the real ones.\n\n", demo.ReadSkill)
	printRun(a.stdout, run)
	printJudgedAndDiagnosed(a.stdout, summary)
	for _, p := range summary.Proposals {
		var lines []string
		for _, c := range p.Replay.Candidates {
			lines = append(lines, fmt.Sprintf("passed %d of %d: %s", c.Passed, c.Cases, c.Summary))
		}
		printSection(a.stdout, "The race of candidates", lines)
		printSection(a.stdout, "The test of the winner", append([]string{p.Replay.Headline()}, p.Replay.Notes()...))
	}
	return a.printDemoBranches(ctx, cfg.Dir, summary)
}
