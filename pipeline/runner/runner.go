// Package runner executes the stages of one run in order and collects what they report. It imports none of them.
package runner

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/skillmend/skillmend/pipeline/config"
	"github.com/skillmend/skillmend/pipeline/finding"
	"github.com/skillmend/skillmend/pipeline/lake"
)

// Run is what the stages of one run share. They pass their results on through the data directory.
type Run struct {
	Config *config.Config
	// Data holds the write lock for the whole run.
	Data *lake.Writer
	// AsOf is the run's clock.
	AsOf time.Time
	// ContextID, when set, limits the run to one context.
	ContextID string
	// DryRun makes drafts and delivers nothing.
	DryRun  bool
	Log     *Log
	Summary Summary
}

// Scopes returns the configured scopes, limited to the run's context where it has one.
func (r *Run) Scopes() finding.Scopes {
	scopes := r.Config.Scopes()
	scopes.OnlyContextID = r.ContextID
	return scopes
}

// Phase says whether a step's failure stops the run, and which time limit applies to it.
type Phase int

const (
	// Prepare steps may fail without stopping the run, which goes on with what the data directory holds.
	Prepare Phase = iota
	// Analyze steps stop the run when they fail: later steps would act on stale results.
	Analyze
	// Mend steps share the configured timeout.
	Mend
	// Report steps always run, and see the status of the run so far.
	Report
)

// Step is one stage, or one part of a stage.
type Step struct {
	Name  string
	Phase Phase
	// Do finishes what it can, and returns the rest as errors joined by errors.Join.
	Do func(context.Context, *Run) error
}

// Execute runs the steps, fills in the summary, and returns an error if any step failed.
func (r *Run) Execute(ctx context.Context, steps []Step) error {
	r.Summary.begin(newID(), r.AsOf, r.DryRun)
	var failures []error
	var deadline time.Time
	halted := false
	for _, step := range steps {
		if step.Phase != Report && (halted || ctx.Err() != nil) {
			continue
		}
		if step.Phase == Mend && deadline.IsZero() {
			deadline = time.Now().Add(r.Config.Timeout)
		}
		for _, err := range split(r.do(ctx, step, deadline)) {
			err = fmt.Errorf("%s: %w", step.Name, err)
			failures = append(failures, err)
			r.Summary.fail(err)
			halted = halted || step.Phase == Analyze
		}
		if ctx.Err() != nil && len(failures) == 0 {
			failures = append(failures, context.Cause(ctx))
			r.Summary.fail(context.Cause(ctx))
		}
		r.Summary.DurationMS = time.Since(r.Summary.StartedAt).Milliseconds()
	}
	return errors.Join(failures...)
}

// reportGrace is how long a Report step may take, also after an interrupt or the timeout.
const reportGrace = 2 * time.Minute

func (r *Run) do(ctx context.Context, step Step, deadline time.Time) error {
	cancel := func() {}
	switch step.Phase {
	case Mend:
		ctx, cancel = context.WithDeadlineCause(ctx, deadline, fmt.Errorf("the timeout of %s passed", r.Config.Timeout))
	case Report:
		ctx, cancel = context.WithTimeout(context.WithoutCancel(ctx), reportGrace)
	case Prepare, Analyze:
	}
	defer cancel()
	return step.Do(ctx, r)
}

// split undoes errors.Join, so that each failure is reported on its own line.
func split(err error) []error {
	if err == nil {
		return nil
	}
	joined, ok := err.(interface{ Unwrap() []error })
	if !ok || errors.Join(joined.Unwrap()...).Error() != err.Error() {
		return []error{err}
	}
	var parts []error
	for _, part := range joined.Unwrap() {
		parts = append(parts, split(part)...)
	}
	return parts
}

// newID sorts by the real time at which runs began, whatever their clocks say.
func newID() string {
	return time.Now().UTC().Format("20060102T150405.000Z") + "-" + strings.ToLower(rand.Text()[:4])
}
