package main

import (
	"errors"
	"fmt"
	"os"
	"strings"
)

func printHeader() {
	fmt.Println("| Measure | Result | Target | Met |\n|---|---|---|---|")
}

// report prints a row that has no target.
func report(measure, result string) {
	fmt.Printf("| %s | %s | | |\n", measure, result)
}

func check(measure, result, target string, met bool) {
	verdict := "NO"
	if met {
		verdict = "yes"
	}
	fmt.Printf("| %s | %s | %s | %s |\n", measure, result, target, verdict)
}

func checkIngestMemory(measure string, c cost) {
	check(measure, c.String(), fmt.Sprintf("%d MiB", ingestMemory), c.peak <= ingestMemory)
}

// missed prints a missed target for a process that failed or ran out of time. It returns any other error.
func missed(measure, target string, err error) error {
	failed, ok := errors.AsType[*processError](err)
	if !ok {
		return err
	}
	fmt.Fprintf(os.Stderr, "bench: %s: %v\n", measure, err)
	check(measure, fmt.Sprintf("Failed after %s: %s", failed.cost, strings.Join(strings.Fields(failed.cause.Error()), " ")), target, false)
	return nil
}

// timesAsLong describes a cost beside another.
func timesAsLong(c, other cost) string {
	return fmt.Sprintf("%s: %.2f times as long", c, c.wall/other.wall)
}

func megabytes(size int64) string {
	return fmt.Sprintf("%.0f MB", float64(size)/1e6)
}
