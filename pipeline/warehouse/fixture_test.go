package warehouse_test

import (
	"crypto/rand"
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/parquet-go/parquet-go"

	"github.com/skillmend/skillmend/pipeline/config"
	"github.com/skillmend/skillmend/pipeline/lake"
	"github.com/skillmend/skillmend/pipeline/warehouse"
)

var windowEnd = time.Date(2026, 3, 1, 0, 0, 0, 0, time.UTC)

// ago returns the lake's time for so many hours before the window's end.
func ago(hours float64) int64 {
	return windowEnd.Add(-time.Duration(hours * float64(time.Hour))).UnixMicro()
}

// fixture is a lake that a test fills row by row.
type fixture struct {
	t       *testing.T
	options warehouse.Options
	spans   int
}

func newFixture(t *testing.T) *fixture {
	t.Helper()
	// The folder's name would mislead a reader that took it for a pattern, a partition or SQL.
	dir := filepath.Join(t.TempDir(), "it's [x]*", "kind=odd")
	return &fixture{t: t, options: warehouse.Options{Config: config.Default(dir), AsOf: windowEnd}}
}

func (f *fixture) data() lake.Dir { return lake.Dir{Path: f.options.Config.Data} }

// signals adds rows, each of a span of its own unless it names one.
func (f *fixture) signals(rows ...lake.RunSignal) {
	f.t.Helper()
	days := map[string][]lake.RunSignal{}
	for _, row := range rows {
		if f.spans++; row.SpanID == "" && row.RecordHash == "" {
			row.SpanID = fmt.Sprintf("s%06d", f.spans)
		}
		days[lake.Partition(row.SignalAt)] = append(days[lake.Partition(row.SignalAt)], row)
	}
	for partition, rows := range days {
		writeRows(f.t, filepath.Join(f.data().Lake(), lake.RunSignalsTable, partition, rand.Text()+".parquet"), rows)
	}
}

func writeRows[Row any](t *testing.T, path string, rows []Row) {
	t.Helper()
	must(t, os.MkdirAll(filepath.Dir(path), 0o750))
	file, err := os.Create(path + ".new")
	must(t, err)
	writer := parquet.NewWriter(file, parquet.SchemaOf(new(Row)))
	for _, row := range rows {
		must(t, writer.Write(&row))
	}
	must(t, writer.Close())
	must(t, file.Close())
	must(t, os.Rename(path+".new", path))
}

func (f *fixture) open() *warehouse.DB {
	f.t.Helper()
	db, err := warehouse.Open(f.t.Context(), f.options)
	must(f.t, err)
	f.t.Cleanup(func() { must(f.t, db.Close()) })
	return db
}

func verdictAt(trace string, at int64, skill, outcome, reason string) lake.RunSignal {
	return lake.RunSignal{TraceID: trace, Kind: lake.SignalSupervisor, SignalAt: at, SkillName: skill, Outcome: outcome, Reason: reason}
}

func contextAt(trace string, at int64, id string) lake.RunSignal {
	return lake.RunSignal{TraceID: trace, Kind: lake.SignalContext, SignalAt: at, ContextID: id}
}

// wantLines requires that a query gives these rows, in any order, each with its values between bars and "-" for null.
func wantLines(t *testing.T, db *warehouse.DB, query string, want ...string) {
	t.Helper()
	rows, err := warehouse.Select[struct{ Line string }](t.Context(), db,
		"select concat_ws('|', unpack(coalesce(columns(*)::varchar, '-'))) as line from ("+query+")")
	must(t, err)
	count := func(lines []string) map[string]int {
		counts := map[string]int{}
		for _, line := range lines {
			counts[line]++
		}
		return counts
	}
	var got []string
	for _, row := range rows {
		got = append(got, row.Line)
	}
	if diff := cmp.Diff(count(want), count(got)); diff != "" {
		t.Errorf("%s (-want +got):\n%s", query, diff)
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
