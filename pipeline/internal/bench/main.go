// Command bench measures skillmend beside its peers, and prints a Markdown table. Run it with make bench.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"time"
)

const (
	// fullSize is the size, in bytes, for which the targets are set.
	fullSize   = 500e6
	windowDays = 7
	// The limits on memory are in MiB.
	ingestMemory = 300
	nightMemory  = 1024
)

// Every input ends at asOf, and so does the window of an analysis.
var (
	asOf        = time.Date(2026, time.March, 1, 0, 0, 0, 0, time.UTC)
	windowStart = asOf.AddDate(0, 0, -windowDays)
)

// bench holds the settings and the scratch directory.
type bench struct {
	ctx       context.Context
	skillmend string
	dir       string
	// duckdbScript is the path of one more peer's script, or empty.
	duckdbScript string
	// size is that of a standard input, in bytes. A large input is scale times as long.
	size                  int64
	scale, entries        int
	repeats, largeRepeats int
	timeout               time.Duration
}

// part is a group of rows that needs no other group.
type part struct {
	name    string
	measure func(*bench) error
}

var parts = []part{
	{"platform", (*bench).platform},
	{"genai", (*bench).genAI},
	{"transcripts", (*bench).transcripts},
	{"worst-cases", (*bench).worstCases},
	{"archive", (*bench).archive},
}

func main() {
	if err := run(); err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func run() error {
	b := &bench{}
	program := flag.String("skillmend", filepath.Join("bin", "skillmend"), "the `program` to measure")
	parent := flag.String("dir", os.TempDir(), "where to put the inputs and lakes, which take about 20 times -mb")
	only := flag.String("only", partNames(), "the `parts` to measure, with commas between them")
	mb := flag.Int64("mb", fullSize/1e6, "size of a standard input, in MB; the other inputs are in proportion")
	flag.StringVar(&b.duckdbScript, "duckdb-script", "", "one more peer: a `file` of SQL that reads spans.jsonl in its working directory, and writes spans and events there as Parquet")
	flag.IntVar(&b.scale, "scale", 10, "how many times larger the large inputs are; 0 leaves them out")
	flag.IntVar(&b.entries, "entries", 0, "entries in the archive (default 136000 for each 500 of -mb)")
	flag.IntVar(&b.repeats, "repeats", 5, "runs of each measure, of which the median counts")
	flag.IntVar(&b.largeRepeats, "large-repeats", 3, "the most runs of a measure on a large input or a worst case")
	flag.DurationVar(&b.timeout, "timeout", 10*time.Minute, "how long one process may take")
	flag.Parse()
	b.size, b.largeRepeats = *mb*1e6, min(b.largeRepeats, b.repeats)
	if b.size <= 0 || b.largeRepeats <= 0 {
		return errors.New("-mb, -repeats and -large-repeats must be positive")
	}
	if b.entries <= 0 {
		b.entries = b.scaled(136_000)
	}
	chosen, err := chooseParts(*only)
	if err != nil {
		return err
	}

	var stop func()
	b.ctx, stop = signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	if b.skillmend, err = filepath.Abs(*program); err != nil {
		return err
	}
	if *parent, err = filepath.Abs(*parent); err != nil {
		return err
	}

	fmt.Printf("%s/%s, %d cores. Times are wall clock, the median of %d runs, or of %d for large inputs and worst cases.\n\n",
		runtime.GOOS, runtime.GOARCH, runtime.NumCPU(), b.repeats, b.largeRepeats)
	printHeader()
	// A part that fails does not cost the figures of the others.
	var failures error
	for _, p := range chosen {
		if err := b.measurePart(p, *parent); err != nil {
			failures = errors.Join(failures, fmt.Errorf("%s: %w", p.name, err))
		}
		if b.ctx.Err() != nil {
			break
		}
	}
	return failures
}

// measurePart gives a part a scratch directory of its own, and removes that afterwards.
func (b *bench) measurePart(p part, parent string) (err error) {
	if b.dir, err = os.MkdirTemp(parent, "skillmend-bench-"); err != nil {
		return err
	}
	return errors.Join(p.measure(b), os.RemoveAll(b.dir))
}

func partNames() string {
	var names []string
	for _, p := range parts {
		names = append(names, p.name)
	}
	return strings.Join(names, ",")
}

func chooseParts(names string) ([]part, error) {
	var chosen []part
	for name := range strings.SplitSeq(names, ",") {
		i := slices.IndexFunc(parts, func(p part) bool { return p.name == name })
		if i < 0 {
			return nil, fmt.Errorf("-only takes %s, not %q", partNames(), name)
		}
		chosen = append(chosen, parts[i])
	}
	return chosen, nil
}

// scaled takes a count at the full size to the chosen size.
func (b *bench) scaled(count int) int {
	return int(int64(count) * b.size / fullSize)
}

func (b *bench) largeSize() int64 { return b.size * int64(b.scale) }
