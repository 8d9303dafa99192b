package cli_test

import (
	"bytes"
	"os"
	"runtime"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/skillmend/skillmend/pipeline/internal/synth"
	"github.com/skillmend/skillmend/pipeline/internal/testkit"
	"github.com/skillmend/skillmend/pipeline/runner"
)

// The first ingest reads a pipe, so the test decides for how long it runs.
func TestIngestBesideAnotherAndInterrupted(t *testing.T) {
	if runtime.GOOS == "darwin" {
		t.Skip("skipped: on macOS, Go cannot interrupt the read of a named pipe")
	}
	t.Parallel()
	p := testkit.NewProject(t)
	var log bytes.Buffer
	truth, err := synth.Sized(1, 3e6, time.Date(2026, 3, 1, 0, 0, 0, 0, time.UTC), 2).Write(&log)
	if err != nil {
		t.Fatal(err)
	}
	p.Write("spans.jsonl", log.String())
	if err := syscall.Mkfifo(p.Path("pipe"), 0o600); err != nil {
		t.Fatal(err)
	}
	var said bytes.Buffer
	first := p.Command("skillmend", "ingest", "--spans", "pipe")
	first.Stderr = &said
	if err := first.Start(); err != nil {
		t.Fatal(err)
	}
	pipe, err := os.OpenFile(p.Path("pipe"), os.O_WRONLY, 0)
	if err != nil {
		t.Fatal(err)
	}
	defer pipe.Close()
	if _, err := pipe.Write(log.Bytes()); err != nil {
		t.Fatal(err)
	}

	if _, stderr := p.Exit(1, "skillmend", "ingest", "--spans", "spans.jsonl"); !strings.Contains(stderr, "another skillmend is writing") {
		t.Errorf("the second writer said: %s", stderr)
	}
	type count struct{ N int }
	const countSpans = "select count(*) as n from spans"
	if n := testkit.Query[count](p, countSpans)[0].N; n != 0 {
		t.Errorf("a reader saw %d spans that are not committed", n)
	}

	if err := first.Process.Signal(os.Interrupt); err != nil {
		t.Fatal(err)
	}
	if status := testkit.ExitStatus(first.Wait()); status != "1" || !strings.Contains(said.String(), "nothing is lost") {
		t.Errorf("after Ctrl-C: status %s, %s", status, &said)
	}
	loaded := testkit.JSON[runner.Summary](p, "ingest", "--spans", "spans.jsonl", "--json").Ingested.Loaded
	if n := testkit.Query[count](p, countSpans)[0].N; n != truth.Spans || int(loaded) != n {
		t.Errorf("loaded %d and found %d of %d spans", loaded, n, truth.Spans)
	}
}
