package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/skillmend/skillmend/internal/display"
	"github.com/skillmend/skillmend/pipeline/lake"
	"github.com/skillmend/skillmend/pipeline/runlog"
	"github.com/skillmend/skillmend/pipeline/runner"
)

// executeRecorded runs steps, sends the news, and keeps the run's record from its start to its end.
func (a *app) executeRecorded(ctx context.Context, run *runner.Run, steps []runner.Step) error {
	entry := runlog.NewEntry(lake.Dir{Path: run.Config.Data})
	defer entry.Close()
	begin := runner.Step{Name: "record", Phase: runner.Prepare, Do: func(_ context.Context, run *runner.Run) error {
		return entry.Save(a.recordOf(&run.Summary, runlog.Running))
	}}
	failure := run.Execute(ctx, slices.Concat([]runner.Step{begin}, steps, noticeSteps(steps), a.notifySteps()))
	if err := entry.Save(a.recordOf(&run.Summary, runlog.Status(run.Summary.Status))); err != nil {
		return errors.Join(failure, fmt.Errorf("record: %w", err))
	}
	return failure
}

// failToStart reports a run that could not open the data directory, and returns cause with whatever else went wrong.
// It is recorded only where another run has the lock: after any other error, the directory may not be safe to write to.
func (a *app) failToStart(ctx context.Context, run *runner.Run, cause error) error {
	steps := []runner.Step{{Name: "start", Phase: runner.Prepare, Do: func(context.Context, *runner.Run) error { return cause }}}
	if errors.Is(cause, lake.ErrLocked) {
		return a.executeRecorded(ctx, run, steps)
	}
	return run.Execute(ctx, slices.Concat(steps, a.notifySteps()))
}

func (a *app) recordOf(s *runner.Summary, status runlog.Status) runlog.Record {
	r := runlog.Record{
		RunID: s.RunID, Command: a.command, Status: status, AsOf: s.AsOf, StartedAt: s.StartedAt, DurationMS: s.DurationMS, DryRun: s.DryRun,
		ProposalCount: len(s.Proposals), SkippedCount: len(s.Skipped), TokenCount: s.Tokens.Total,
		Errors: display.FirstLines(s.Errors, maxRecordedErrors),
	}
	if in := s.Ingested; in != nil {
		r.ReadCount, r.LoadedCount, r.DuplicateCount, r.RejectedCount = in.Read, in.Loaded, in.Duplicates, in.Rejected
	}
	if found := s.Analyzed; found != nil {
		r.SkillRunCount, r.FlaggedCount = found.Runs, found.Flagged
	}
	return r
}

// maxRecordedErrors keeps a record small on a night when every one of a thousand contexts fails alike.
const maxRecordedErrors = 20
