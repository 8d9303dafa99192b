//go:build integration

package integration

import (
	"bytes"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/skillmend/skillmend/pipeline/internal/synth"
	"github.com/skillmend/skillmend/pipeline/internal/testkit"
)

// compareReaders prints each table's size and undated rows, having checked that three readers agree on every value.
const compareReaders = `
import subprocess, sys, polars as pl, pyarrow.dataset as ds
from polars.testing import assert_frame_equal

for table in "spans", "span_events", "run_signals", "archive_entries", "rejects":
    folder = f"skillmend-data/lake/{table}"
    subprocess.run([sys.argv[1], "-c", f"copy (from read_parquet('{folder}/**/*.parquet')) to 'copy.parquet'"], check=True)
    by_duckdb = pl.read_parquet("copy.parquet")
    arrow = ds.dataset(folder, partitioning="hive").to_table()
    arrow.validate(full=True)
    for other in pl.from_arrow(arrow), pl.read_parquet(folder):
        assert_frame_equal(by_duckdb.cast({pl.Date: pl.String}), other.cast({pl.Date: pl.String}))
    print(table, len(by_duckdb), by_duckdb["date"].null_count() if "date" in by_duckdb.columns else 0)
`

// Ingest assembles Parquet pages itself, and compact writes them through the library, so outside readers check both.
func TestOutsideReadersAgreeOnEveryValue(t *testing.T) {
	p := testkit.NewProject(t)
	end := time.Date(2026, 3, 1, 0, 0, 0, 0, time.UTC)
	var archive bytes.Buffer
	if err := (synth.Archive{Seed: 1, Skill: "task", Phases: []string{"a", "b", "c"}, Start: end.AddDate(0, 0, -9), End: end, Entries: 500}).Write(&archive); err != nil {
		t.Fatal(err)
	}
	p.Write("archive.json", archive.String())
	spans := 0
	for seed := range uint64(2) {
		var log bytes.Buffer
		truth, err := synth.Sized(seed, 6e6, end, 2).Write(&log)
		if err != nil {
			t.Fatal(err)
		}
		fmt.Fprintf(&log, "bad \xff %d\n"+`{"name": "undated %d \ud83e"}`+"\n", seed, seed)
		p.Write("spans.jsonl", log.String())
		p.Exec("skillmend", "ingest", "--spans", "spans.jsonl", "--archive", "archive.json")
		spans += truth.Spans + 1
	}
	read := func() string {
		return p.Exec(testkit.Tool(t, "python"), "-c", compareReaders, testkit.Tool(t, "duckdb"))
	}
	before := read()
	p.Exec("skillmend", "compact")
	after := read()
	if !strings.HasPrefix(before, fmt.Sprintf("spans %d 2\n", spans)) || !strings.HasSuffix(before, "archive_entries 500 0\nrejects 2 0\n") || after != before {
		t.Errorf("of %d spans, before compact:\n%safter:\n%s", spans, before, after)
	}
}
