package agent

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/skillmend/skillmend/pipeline/llm"
)

func (l *lab) dispatch(ctx context.Context, input io.Reader, stream bool) ([]string, error) {
	var seen []string
	d := Dispatcher{Runtime: l.Runtime, Agents: l.agents, Stream: stream, Report: func(h Handling) {
		if h.Result == nil {
			seen = append(seen, fmt.Sprintf("%d %.12v", h.Line, h.Err))
		} else {
			seen = append(seen, fmt.Sprintf("%d %s %s/%s %s", h.Line, h.Priority, h.AgentID, h.SkillName, h.Outcome))
		}
	}}
	err := d.Run(ctx, input)
	return seen, err
}

func TestEventsGoToEnabledAgentsByPriority(t *testing.T) {
	input := "\uFEFF" + strings.Join([]string{
		`{"type": "note", "pool": "shared.alerts", "priority": "LOW"}`,
		`{"type": "schedule.health", "last": "crash"}`,
		``,
		`{"type": "alert.smoke", "detail": "a crash", "context_id": 7}`,
		`{"type": "alert.crash", "priority": "low"}`,
		`{"type": "other"}`,
		`{"type": `,
		`[1]`,
		`{"type": "` + strings.Repeat("x", 3<<20) + `"}`,
		`{"type": "alert.crash"}`,
	}, "\r\n")
	for _, stream := range []bool{false, true} {
		synctest.Test(t, func(t *testing.T) {
			seen, err := newLab(t, script("Done.")).dispatch(t.Context(), strings.NewReader(input), stream)
			must(t, err)
			check(t, seen, []string{
				"6 <nil>", "7 invalid JSON", "8 an event is ", "9 longer than ",
				"5 critical monitor/repair success", "10 critical monitor/repair success", "4 high monitor/repair success",
				"2 normal monitor/survey success", "1 low monitor/ success",
			})
		})
	}
}

func TestTasksStayWithinMaxParallelTasks(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		l := newLab(t, func(context.Context, llm.Request) (llm.Reply, error) {
			time.Sleep(time.Second) // The bubble's clock.
			return llm.Reply{Content: "Done."}, nil
		})
		start := time.Now()
		seen, err := l.dispatch(t.Context(), strings.NewReader(strings.Repeat("{\"type\": \"job\"}\n", 12)), false)
		must(t, err)
		check(t, len(seen), 12)
		check(t, time.Since(start), 4*time.Second)
	})
}

func TestAutoRetryTriesOnceMoreFromTheStart(t *testing.T) {
	for retry, want := range map[bool][]string{true: {"repair abort", "repair abort"}, false: {"repair abort"}} {
		l := newLab(t, script(""))
		l.agents[0].AutoRetry = retry
		_, err := l.dispatch(t.Context(), strings.NewReader(`{"type": "alert.crash"}`), false)
		must(t, err)
		check(t, l.verdicts(t), want)
		check(t, len(l.requests[len(l.requests)-1].Messages), 2)
	}
}

func TestAStreamIsServedWhileOpenAndEndsOnAnInterrupt(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	l := newLab(t, func(context.Context, llm.Request) (llm.Reply, error) {
		cancel()
		return llm.Reply{}, context.Canceled
	})
	reader, writer := io.Pipe()
	defer writer.Close()
	go fmt.Fprint(writer, strings.Repeat("{\"type\": \"alert.crash\"}\n", 3))
	seen, err := l.dispatch(ctx, reader, true)
	check(t, errors.Is(err, context.Canceled), true)
	check(t, seen, []string{"1 critical monitor/repair unknown"})
}

func FuzzReadEvents(f *testing.F) {
	f.Add("{\"type\": \"a\", \"context_id\": 1}\r\n\nnull\n{")
	f.Fuzz(func(t *testing.T, input string) {
		last := 0
		for e, err := range readEvents(strings.NewReader(input)) {
			if err != nil || e.line <= last || (e.kind == "") != (e.err != nil) {
				t.Fatalf("after line %d: %+v, %v", last, e, err)
			}
			last = e.line
		}
	})
}
