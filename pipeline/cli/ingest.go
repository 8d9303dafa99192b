package cli

import (
	"context"
	"fmt"
	"io"
	"strings"

	"github.com/dustin/go-humanize/english"
	"github.com/spf13/cobra"

	"github.com/skillmend/skillmend/pipeline/runner"
	"github.com/skillmend/skillmend/stages/ingest"
)

func (a *app) ingestCommands() []*cobra.Command {
	cmd := a.stageCommand("ingest", "Load what is new in span logs, archives, transcripts and scores into the lake", &runOptions{}, a.ingestSteps)
	registerShard(cmd, &a.flags.shard)
	return []*cobra.Command{cmd, a.compactCommand(), a.rebuildCommand()}
}

func registerShard(cmd *cobra.Command, shard *ingest.Shard) {
	cmd.Flags().Func("shard", "read only part `I/N` of the files, for one of N hosts", func(value string) (err error) {
		*shard, err = ingest.ParseShard(value)
		return err
	})
}

func (a *app) ingestSteps() []runner.Step {
	return []runner.Step{{Name: "ingest", Phase: runner.Prepare, Do: func(ctx context.Context, run *runner.Run) error {
		return ingest.Run(ctx, run, a.flags.shard)
	}}}
}

func printIngested(out io.Writer, in *runner.Ingested) {
	if len(in.Sources) == 0 {
		fmt.Fprintln(out, "No input is configured: name some with --spans, --archive or --transcripts, or run 'skillmend init'.")
		return
	}
	var parts []string
	for _, source := range in.Sources {
		files := "files"
		if source.Files == 1 {
			files = "file"
		}
		parts = append(parts, fmt.Sprintf("%s from %d %s", describeLoaded(source), source.Files, files))
	}
	fmt.Fprintf(out, "%s (%d read, %d already in the lake, %d rejected)\n", strings.Join(parts, ", "), in.Read, in.Duplicates, in.Rejected)
	for _, r := range in.Rejects {
		fmt.Fprintf(out, "  %s\n", redactedLine(fmt.Sprintf("%d %s, first at %s:%d: %s", r.Count, r.Cause, r.Path, r.Line, r.Reason)))
	}
	if in.Rejected > 0 {
		fmt.Fprintln(out, `  To see them all: skillmend query "from rejects"`)
	}
}

// describeLoaded gives, for example, "12 new spans and 2 new log records".
func describeLoaded(source runner.IngestedSource) string {
	var parts []string
	if rest := source.Loaded - source.Runs - source.LogRecords; rest > 0 || source.Loaded == 0 {
		parts = append(parts, fmt.Sprintf("%d new %s", rest, source.Kind))
	}
	if source.Runs > 0 {
		parts = append(parts, fmt.Sprintf("%d new runs", source.Runs))
	}
	if source.LogRecords > 0 {
		parts = append(parts, fmt.Sprintf("%d new log records", source.LogRecords))
	}
	return english.WordSeries(parts, "and")
}
