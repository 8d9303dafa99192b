package ingest

import (
	"io"
	"strings"
	"testing"
	"time"

	"github.com/skillmend/skillmend/pipeline/lake"
	"github.com/skillmend/skillmend/pipeline/runner"
)

func (s *site) compact(keepFrom time.Time) Compacted {
	data := must(lake.OpenWriter(s.cfg.Data))
	defer data.Close()
	return must(Compact(s.Context(), data, keepFrom, runner.NewLog(io.Discard, false)))
}

func TestCompact(t *testing.T) {
	s := newSite(t)
	old := strings.ReplaceAll(log(10, 10), "03-01", "02-28")
	for _, text := range []string{log(1, 1), log(2, 2), old, `{"name": "no time"}` + "\n"} {
		s.append(text)
		s.ingest(1, 0, 0)
	}
	before := s.spans()
	done := s.compact(time.Time{})
	s.same([]int{7, 5, 2, 0}, []int{done.FilesBefore, done.FilesAfter, done.PartitionsMerged, done.PartitionsDropped})
	s.same(before, s.spans())

	// A day stays for as long as any of it is to be kept.
	midnight := time.Date(2026, 3, 1, 0, 0, 0, 0, time.UTC)
	files := s.files("")
	s.compact(midnight.Add(-time.Second))
	s.same(files, s.files(""))
	s.same(2, s.compact(midnight).PartitionsDropped)
	s.same(3, len(s.spans()))

	// The log that is still there does not bring the day back, but its keys are gone with it.
	s.ingest(0, 0, 0)
	s.append(log(1, 2) + old)
	s.ingest(1, 2, 0)
}
