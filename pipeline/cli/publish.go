package cli

import (
	"context"
	"errors"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/skillmend/skillmend/internal/policy"
	"github.com/skillmend/skillmend/pipeline/config"
	"github.com/skillmend/skillmend/pipeline/finding"
	"github.com/skillmend/skillmend/pipeline/lake"
	"github.com/skillmend/skillmend/pipeline/runner"
	"github.com/skillmend/skillmend/pipeline/warehouse"
	"github.com/skillmend/skillmend/skills"
	"github.com/skillmend/skillmend/stages/publish"
)

func (a *app) publishCommands() []*cobra.Command {
	steps := func() []runner.Step { return slices.Concat(a.syncSteps(), a.settleSteps(), a.publishSteps()) }
	return []*cobra.Command{a.stageCommand("publish", "Deliver verified drafts, and revert or promote live edits by their impact", &runOptions{}, steps)}
}

func (a *app) publisher(cfg *config.Config) *publish.Publisher {
	return &publish.Publisher{
		Config:  cfg,
		Token:   strings.TrimSpace(os.Getenv(cfg.Publish.TokenEnv)),
		APIURL:  os.Getenv("GITHUB_API_URL"),
		Log:     a.log,
		Now:     a.now,
		Skills:  func() (*skills.Registry, error) { return a.loadSkills(cfg) },
		Impacts: func(ctx context.Context) ([]finding.Impact, error) { return lastImpacts(ctx, cfg) },
	}
}

// lastImpacts returns none where nothing was analyzed yet.
func lastImpacts(ctx context.Context, cfg *config.Config) ([]finding.Impact, error) {
	results, err := warehouse.OpenResultsOfAll(ctx, lake.Dir{Path: cfg.Data})
	if errors.Is(err, warehouse.ErrNoResults) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	defer results.Close()
	return results.Impacts(ctx)
}

func (a *app) publisherStep(name string, phase runner.Phase, do func(*publish.Publisher, context.Context, *runner.Run) error) []runner.Step {
	return []runner.Step{{Name: name, Phase: phase, Do: func(ctx context.Context, run *runner.Run) error {
		return do(a.publisher(run.Config), ctx, run)
	}}}
}

func (a *app) syncSteps() []runner.Step {
	return a.publisherStep("sync", runner.Prepare, (*publish.Publisher).Sync)
}

func (a *app) settleSteps() []runner.Step {
	return a.publisherStep("settle", runner.Mend, (*publish.Publisher).Settle)
}

func (a *app) publishSteps() []runner.Step {
	return a.publisherStep("publish", runner.Mend, (*publish.Publisher).Publish)
}

// publishAfterAnalysisSteps also tells the stage which skills the run's analysis flags, or finds a chosen concern in.
func (a *app) publishAfterAnalysisSteps() []runner.Step {
	return a.publisherStep("publish", runner.Mend, func(publisher *publish.Publisher, ctx context.Context, run *runner.Run) error {
		publisher.Flagged = func(ctx context.Context) ([]finding.Rate, error) {
			results, err := warehouse.OpenResults(ctx, run.Data.Dir)
			if err != nil {
				return nil, err
			}
			defer results.Close()
			return policy.StillOfConcern(ctx, results, run)
		}
		return publisher.Publish(ctx, run)
	})
}

func (a *app) lastChange(run *runner.Run) func(ctx context.Context, path string) (time.Time, error) {
	return a.publisher(run.Config).LastChange(run)
}
