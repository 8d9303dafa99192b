package warehouse_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/skillmend/skillmend/pipeline/lake"
	"github.com/skillmend/skillmend/pipeline/warehouse"
)

func TestSeveralLakes(t *testing.T) {
	own, other := newFixture(t), newFixture(t)
	shared := verdictAt("both", ago(1), "web", "abort", "")
	shared.SpanID = "same"
	hashed := lake.RunSignal{RecordHash: "h", Kind: lake.SignalSupervisor, SkillName: "web", Outcome: "retry"}
	own.signals(shared, hashed, verdictAt("split", ago(2), "web", "success", ""))
	other.signals(shared, hashed, contextAt("split", ago(30), "from the other lake"))
	for _, f := range []*fixture{own, other} {
		spans := []lake.Span{{TraceID: "both", SpanID: "same"}, {RecordHash: "h"}, {RecordHash: f.data().Path}}
		writeRows(t, filepath.Join(f.data().Lake(), lake.SpansTable, lake.NoDate, "a.parquet"), spans)
	}
	own.options.Lakes = []string{other.data().Lake()}
	db := own.open()
	wantLines(t, db, "select trace_id, outcome, context_id from skill_runs", "both|ABORT|-", "-|RETRY|-", "split|SUCCESS|from the other lake")
	wantLines(t, db, "select count(*), count(date) from spans", "4|0")

	for dir, want := range map[string]string{
		other.data().Path:                    "holds no table of a lake",
		filepath.Join(t.TempDir(), "absent"): "no such file",
		"s3a://bucket/lake":                  "--engine spark",
	} {
		own.options.Lakes = []string{dir}
		if _, err := warehouse.Open(t.Context(), own.options); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("lake %s: got %v, want %q", dir, err, want)
		}
	}
}

func TestFilesWithOlderAndNewerColumns(t *testing.T) {
	type span struct {
		TraceID string `parquet:"trace_id"`
		Later   string `parquet:"added_later"`
	}
	f := newFixture(t)
	dir := filepath.Join(f.data().Lake(), lake.SpansTable, "date=2026-02-28")
	writeRows(t, filepath.Join(dir, "a.parquet"), []span{{"old", "x"}})
	writeRows(t, filepath.Join(dir, "b.parquet"), []lake.Span{{TraceID: "new", Kind: "SERVER"}})
	wantLines(t, f.open(), "select trace_id, kind, date from spans", "old|-|2026-02-28", "new|SERVER|2026-02-28")
}

func TestReadingBesideAWriter(t *testing.T) {
	f := newFixture(t)
	archive := filepath.Join(f.data().Lake(), lake.ArchiveEntriesTable, "a.parquet")
	writeRows(t, archive, []lake.ArchiveEntry{{EntryID: "1"}})
	day := filepath.Join(f.data().Lake(), lake.SpansTable, "date=2026-02-28")
	writeRows(t, filepath.Join(day, "small.parquet"), []lake.Span{{Name: "kept"}})
	db := f.open()
	wantLines(t, db, "select entry_id, name from archive_entries, spans", "1|kept")

	// A session keeps the archive that it first saw, and follows spans into a compacted file.
	writeRows(t, archive, []lake.ArchiveEntry{{EntryID: "1"}, {EntryID: "2"}})
	wantLines(t, db, "select entry_id from archive_entries", "1")
	must(t, os.Rename(filepath.Join(day, "small.parquet"), filepath.Join(day, "merged.parquet")))
	wantLines(t, db, "select name from spans", "kept")
}
