package ingest

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/skillmend/skillmend/pipeline/config"
	"github.com/skillmend/skillmend/pipeline/lake"
	"github.com/skillmend/skillmend/pipeline/runner"
	"github.com/skillmend/skillmend/stages/ingest/internal/table"
)

var now = time.Date(2026, 3, 2, 0, 0, 0, 0, time.UTC)

// site is a directory with logs and a lake.
type site struct {
	*testing.T
	cfg   *config.Config
	shard Shard
	log   bytes.Buffer
	last  runner.Ingested
}

// newSite reads spans.jsonl, unless the test says otherwise.
func newSite(t *testing.T) *site {
	s := &site{T: t, cfg: config.Default(t.TempDir())}
	s.cfg.Spans = []string{s.path("spans.jsonl")}
	return s
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func (s *site) path(name string) string { return filepath.Join(s.cfg.Dir, name) }

func (s *site) write(name, text string) {
	must(0, os.MkdirAll(filepath.Dir(s.path(name)), 0o755))
	must(0, os.WriteFile(s.path(name), []byte(text), 0o644))
}

func (s *site) append(text string) {
	file := must(os.OpenFile(s.path("spans.jsonl"), os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o644))
	must(file.WriteString(text))
	must(0, file.Close())
}

func (s *site) run() error {
	data := must(lake.OpenWriter(s.cfg.Data))
	defer data.Close()
	s.log.Reset()
	run := &runner.Run{Config: s.cfg, Data: data, AsOf: now, Log: runner.NewLog(&s.log, false)}
	err := Run(s.Context(), run, s.shard)
	s.last = *run.Summary.Ingested
	return err
}

func (s *site) counts(loaded, duplicates, rejected int64) {
	s.Helper()
	s.same([]int64{loaded + duplicates + rejected, loaded, duplicates, rejected}, []int64{s.last.Read, s.last.Loaded, s.last.Duplicates, s.last.Rejected})
}

// ingest must succeed with these counts.
func (s *site) ingest(loaded, duplicates, rejected int64) {
	s.Helper()
	if err := s.run(); err != nil {
		s.Fatal(err)
	}
	s.counts(loaded, duplicates, rejected)
}

// fails requires an error that says each of parts.
func (s *site) fails(parts ...string) {
	s.Helper()
	err := s.run()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			s.Fatalf("got %v, want an error with %q", err, part)
		}
	}
}

func (s *site) same(want, got any) {
	s.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		s.Fatalf("-want +got:\n%s", diff)
	}
}

func (s *site) files(name string) (paths []string) {
	_ = filepath.WalkDir(filepath.Join(s.cfg.Data, "lake", name), func(path string, _ fs.DirEntry, _ error) error {
		if filepath.Ext(path) == ".parquet" {
			paths = append(paths, path)
		}
		return nil
	})
	return paths
}

func rowsOf[T any](s *site, name string) (rows []T) {
	for _, path := range s.files(name) {
		must(0, table.Read(path, func(row *T) error { rows = append(rows, *row); return nil }))
	}
	return rows
}

func (s *site) spans() []lake.Span {
	spans := rowsOf[lake.Span](s, lake.SpansTable)
	slices.SortFunc(spans, func(a, b lake.Span) int { return strings.Compare(a.SpanID+a.Name, b.SpanID+b.Name) })
	return spans
}

// rejects lists them as "line cause".
func (s *site) rejects() (list []string) {
	for _, row := range rowsOf[lake.Reject](s, lake.RejectsTable) {
		list = append(list, fmt.Sprint(row.Line, " ", row.Cause))
	}
	slices.Sort(list)
	return list
}

func spanWith(id int, attributes string) string {
	return fmt.Sprintf(`{"name": "é", "context": {"trace_id": "t", "span_id": "%06d"}, "start_time": "2026-03-01T10:00:00", "attributes": %s, `+
		`"events": [{"name": "e", "timestamp": "2026-03-01T10:00:01", "attributes": {}}]}`+"\n", id, attributes)
}

// log is the spans with ids from first to last.
func log(first, last int) string {
	var text strings.Builder
	for id := first; id <= last; id++ {
		text.WriteString(spanWith(id, `{"k":1}`))
	}
	return text.String()
}

func gzipped(text string) string {
	var out bytes.Buffer
	writer := gzip.NewWriter(&out)
	must(writer.Write([]byte(text)))
	must(0, writer.Close())
	return out.String()
}
