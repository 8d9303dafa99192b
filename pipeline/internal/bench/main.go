// Command bench measures ingest and analysis beside DuckDB and polars, and prints a Markdown table. Run it with make bench.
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
	"syscall"
)

// bench holds the settings and the scratch directory.
type bench struct {
	ctx       context.Context
	skillmend string
	dir       string
	// size is that of the standard log, in bytes. The large log is scale times as long, in bytes and in days.
	size           int64
	scale, entries int
	repeats        int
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
	parent := flag.String("dir", os.TempDir(), "where to put the logs and lakes, which take about 15 times -mb")
	megabytes := flag.Int64("mb", 500, "size of the standard log, in MB")
	flag.IntVar(&b.scale, "scale", 10, "how many times larger the large log is; 0 leaves it out")
	flag.IntVar(&b.entries, "entries", 136_000, "entries in the archive; 0 leaves it out")
	flag.IntVar(&b.repeats, "repeats", 3, "runs of each measure, of which the median counts")
	flag.Parse()
	b.size = *megabytes * 1e6
	if b.size <= 0 || b.repeats <= 0 {
		return errors.New("-mb and -repeats must be positive")
	}

	var stop func()
	b.ctx, stop = signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	var err error
	if b.skillmend, err = filepath.Abs(*program); err != nil {
		return err
	}
	if b.dir, err = os.MkdirTemp(*parent, "skillmend-bench-"); err != nil {
		return err
	}
	defer os.RemoveAll(b.dir)
	if b.dir, err = filepath.Abs(b.dir); err != nil {
		return err
	}

	fmt.Printf("%s/%s, %d cores. Times are wall clock, the median of %d runs.\n\n", runtime.GOOS, runtime.GOARCH, runtime.NumCPU(), b.repeats)
	fmt.Println("| Measure | Result | Target | Met |\n|---|---|---|---|")
	standard, err := b.standardLog()
	if err == nil && b.scale > 0 {
		err = b.largeLog(standard)
	}
	if err == nil && b.entries > 0 {
		err = b.archive()
	}
	return err
}

// report prints a row that has no target.
func report(measure, result string) {
	fmt.Printf("| %s | %s | | |\n", measure, result)
}

func check(measure, result, target string, met bool) {
	fmt.Printf("| %s | %s | %s | %s |\n", measure, result, target, map[bool]string{true: "yes", false: "NO"}[met])
}
