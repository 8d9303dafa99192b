package ingest

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/skillmend/skillmend/pipeline/lake"
)

// Each case starts with spans 1 to 20 in the lake and in spans.jsonl, and leaves 1 to 30 to be had.
func TestRotation(t *testing.T) {
	for name, c := range map[string]struct {
		change     func(*site)
		duplicates int64
	}{
		"growth": {func(s *site) { s.append(log(21, 30)) }, 0},
		"rename": {func(s *site) {
			s.append(log(21, 25))
			must(0, os.Rename(s.path("spans.jsonl"), s.path("spans.jsonl.1")))
			s.write("spans.jsonl", log(26, 30))
		}, 0},
		"rename, no new log yet": {func(s *site) {
			s.append(log(21, 30))
			must(0, os.Rename(s.path("spans.jsonl"), s.path("spans.jsonl-20260301")))
		}, 0},
		"copytruncate": {func(s *site) {
			s.write("spans.jsonl.1", log(1, 25))
			s.write("spans.jsonl", log(26, 30))
		}, 0},
		"copytruncate leaves a hole": {func(s *site) {
			s.write("spans.jsonl.1", log(1, 25))
			s.write("spans.jsonl", strings.Repeat("\x00", len(log(1, 25)))+log(26, 30))
		}, 0},
		"gzip": {func(s *site) {
			s.write("spans.jsonl.2.gz", gzipped(log(1, 25)))
			s.write("spans-2026-03-01T10-00-00.000.jsonl", log(26, 28))
			s.write("spans.jsonl", log(29, 30))
		}, 0},
		"shortened":            {func(s *site) { s.write("spans.jsonl", log(21, 30)) }, 0},
		"same size and ends":   {func(s *site) { s.write("spans.jsonl", log(1, 8)+log(21, 30)+log(19, 20)) }, 10},
		"replaced by a longer": {func(s *site) { s.write("spans.jsonl", log(21, 30)+log(1, 20)) }, 20},
		"overlapping copies": {func(s *site) {
			s.write("spans.jsonl.1", log(15, 27))
			s.write("spans.jsonl.2", log(24, 30))
		}, 10},
		"state lost": {func(s *site) {
			must(0, os.RemoveAll(lake.Dir{Path: s.cfg.Data}.State()))
			s.append(log(21, 30))
		}, 20},
		"keys damaged": {func(s *site) {
			must(0, os.Truncate(must(filepath.Glob(s.path("*/*/keys/*")))[0], 20))
			s.append(log(11, 30))
		}, 10},
	} {
		t.Run(name, func(t *testing.T) {
			s := newSite(t)
			s.write("spans.jsonl", log(1, 20))
			s.ingest(20, 0, 0)
			c.change(s)
			s.ingest(10, c.duplicates, 0)
			s.ingest(0, 0, 0)
			s.same(30, len(s.spans()))
		})
	}
}

func TestLargeLogIsResumedByItsEnds(t *testing.T) {
	s := newSite(t)
	padding := strings.Repeat("\n", 17<<20)
	s.write("spans.jsonl", log(1, 10)+padding+log(11, 11))
	s.ingest(11, 0, 0)
	s.append(log(12, 12))
	s.ingest(1, 0, 0)
	s.write("spans.jsonl", log(1, 10)+padding+log(13, 15))
	s.ingest(3, 10, 0)
}

func TestDeletedLakeIsFilledAgain(t *testing.T) {
	s := newSite(t)
	s.write("spans.jsonl", log(1, 3)+"x\n")
	s.ingest(3, 0, 1)
	must(0, os.RemoveAll(lake.Dir{Path: s.cfg.Data}.State()))
	s.ingest(0, 3, 1)
	s.same([]string{"4 invalid JSON"}, s.rejects())
	must(0, os.RemoveAll(lake.Dir{Path: s.cfg.Data}.Lake()))
	s.ingest(3, 0, 1)
}

func TestDirectoriesAndGlobs(t *testing.T) {
	for pattern, want := range map[string]int64{".": 5, "logs [x]": 4, "logs [x]/*.jsonl": 2, "**/*.jsonl": 4, "logs [x]/a.jsonl.1": 1, "log*": 4} {
		s := newSite(t)
		s.cfg.Spans = []string{s.path(pattern)}
		for i, name := range []string{"logs [x]/a.jsonl", "logs [x]/a.jsonl.1", "logs [x]/deep/b.jsonl", "logs [x]/trace.log", "c.jsonl"} {
			s.write(name, log(i, i))
		}
		s.write("logs [x]/README.md", "# Logs\n")
		s.write("logs [x]/.a.jsonl.swp", log(9, 9))
		s.ingest(want, 0, 0)
		s.ingest(0, 0, 0)
	}
	s := newSite(t)
	s.cfg.Spans = []string{s.path("*.jsonl")}
	s.fails("no file matches")
}

func TestShards(t *testing.T) {
	var loaded []int64
	for index := range 4 {
		// Each host has the logs at another place.
		s := newSite(t)
		dir := fmt.Sprint("mount", index)
		s.cfg.Spans, s.shard = []string{s.path(dir)}, must(ParseShard(fmt.Sprintf("%d/3", index)))
		for host := range 9 {
			s.write(fmt.Sprintf("%s/host%d/spans.jsonl", dir, host), log(2*host, 2*host))
			s.write(fmt.Sprintf("%s/host%d/spans.jsonl.1.gz", dir, host), gzipped(log(2*host+1, 2*host+1)))
		}
		must(0, s.run())
		loaded = append(loaded, s.last.Loaded)
	}
	// The numbers are fixed because hosts with different versions must agree. Each is even, as siblings stay together.
	newSite(t).same([]int64{6, 2, 10, 6}, loaded)
}
