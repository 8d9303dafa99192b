package runner

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/skillmend/skillmend/pipeline/config"
)

// night runs one step of each phase, and returns the names of those that ran.
func night(ctx context.Context, run *Run, behave map[string]func(context.Context) error) (string, error) {
	var ran []string
	var steps []Step
	for i, name := range []string{"ingest", "analyze", "improve", "publish", "report"} {
		steps = append(steps, Step{Name: name, Phase: []Phase{Prepare, Analyze, Mend, Mend, Report}[i], Do: func(ctx context.Context, _ *Run) error {
			ran = append(ran, name)
			if do := behave[name]; do != nil {
				return do(ctx)
			}
			return nil
		}})
	}
	err := run.Execute(ctx, steps)
	return strings.Join(ran, " "), err
}

func TestOnlyAFailedAnalysisStopsLaterStages(t *testing.T) {
	broken := errors.New("broken")
	for failing, want := range map[string]string{
		"ingest":  "ingest analyze improve publish report",
		"analyze": "ingest analyze report",
		"improve": "ingest analyze improve publish report",
	} {
		run := &Run{Config: config.Default("/")}
		ran, err := night(t.Context(), run, map[string]func(context.Context) error{failing: func(context.Context) error { return broken }})
		if ran != want || !errors.Is(err, broken) || run.Summary.Status != "failed" {
			t.Errorf("%s failing: ran %q, error %v, status %s", failing, ran, err, run.Summary.Status)
		}
	}
}

func TestJoinedFailuresAreListedApart(t *testing.T) {
	run := &Run{Config: config.Default("/")}
	_, _ = night(t.Context(), run, map[string]func(context.Context) error{"improve": func(context.Context) error {
		return errors.Join(errors.New("a"), fmt.Errorf("%w, as %w", errors.New("b"), errors.New("c")))
	}})
	if diff := cmp.Diff([]string{"improve: a", "improve: b, as c"}, run.Summary.Errors); diff != "" {
		t.Error(diff)
	}
}

func TestTheTimeoutCoversMendingOnly(t *testing.T) {
	run := &Run{Config: config.Default("/")}
	run.Config.Timeout = time.Millisecond
	_, _ = night(t.Context(), run, map[string]func(context.Context) error{
		"improve": func(ctx context.Context) error { <-ctx.Done(); return context.Cause(ctx) },
		"publish": context.Cause,
		"report":  context.Cause,
	})
	if diff := cmp.Diff([]string{"improve: the timeout of 1ms passed", "publish: the timeout of 1ms passed"}, run.Summary.Errors); diff != "" {
		t.Error(diff)
	}
}

func TestAnInterruptedRunIsReportedAsFailed(t *testing.T) {
	ctx, interrupt := context.WithCancel(t.Context())
	run := &Run{Config: config.Default("/")}
	// The step ends well, as one does that is interrupted at its last moment.
	finish := func(ctx context.Context) error { defer interrupt(); return ctx.Err() }
	ran, err := night(ctx, run, map[string]func(context.Context) error{"ingest": finish})
	if ran != "ingest report" || !errors.Is(err, context.Canceled) || !run.Summary.Failed() {
		t.Errorf("ran %q, error %v", ran, err)
	}
}

func TestProgressIsPlainLinesOffATerminal(t *testing.T) {
	var out strings.Builder
	progress := NewLog(&out, false).Progress("reading", 200)
	progress.shownAt = time.Now().Add(-lineInterval)
	progress.Add(50)
	progress.Done()
	if got := out.String(); got != "reading: 25%\n" {
		t.Errorf("got %q", got)
	}
}
