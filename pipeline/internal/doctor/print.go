package doctor

import (
	"fmt"
	"io"
	"text/tabwriter"

	"github.com/skillmend/skillmend/internal/gaps"
)

// Print writes the report for a person. The lines to add come last and unindented, so that they can be pasted into configFile.
func (r *Report) Print(out io.Writer, configFile string) {
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	if len(r.Sources) > 0 {
		fmt.Fprintf(out, "From %s to %s:\n\n", formatTime(r.Window.Start), formatTime(r.Window.End))
		fmt.Fprintln(table, "SOURCE\tRUNS\tFAILED\tVERDICTS\tSTEPS\tCONTEXTS")
		for _, s := range r.Sources {
			fmt.Fprintf(table, "%s\t%4d\t%6d\t%8d\t%5d\t%8d\n", s.Name, s.RunCount, s.FailureCount, s.VerdictCount, s.StepCount, s.ContextCount)
		}
		fmt.Fprintln(table)
	}
	for _, f := range r.Findings {
		fmt.Fprintf(table, "%s\t%s\t%s\n", f.Level, f.Check, f.Message)
	}
	_ = table.Flush()
	gaps.PrintLines(out, configFile, r.LinesToAdd)
}
