package synth

import (
	"bytes"
	"compress/gzip"
	"testing"
	"time"
)

var end = time.Date(2026, 3, 1, 0, 0, 0, 0, time.UTC)

// The benchmark is only fair on a log that has the size asked for and compresses as real ones do: 4.8 to 1 under gzip.
func TestSizedLogCompressesLikeARealOne(t *testing.T) {
	const size = 4_000_000
	var log, packed bytes.Buffer
	truth, err := Sized(1, size, end, 10).Write(&log)
	if err != nil {
		t.Fatal(err)
	}
	if lines := bytes.Count(log.Bytes(), []byte("\n")); lines != truth.Spans {
		t.Errorf("%d lines, but the truth counts %d spans", lines, truth.Spans)
	}
	if events := bytes.Count(log.Bytes(), []byte(`"debug.event_type"`)); events != truth.Events {
		t.Errorf("%d events, but the truth counts %d", events, truth.Events)
	}
	if share := float64(log.Len()) / size; share < 0.95 || share > 1.05 {
		t.Errorf("wrote %d bytes, want about %d", log.Len(), size)
	}
	zip := gzip.NewWriter(&packed)
	if _, err := zip.Write(log.Bytes()); err != nil || zip.Close() != nil {
		t.Fatal("gzip failed", err)
	}
	if ratio := float64(log.Len()) / float64(packed.Len()); ratio < 4.6 || ratio > 5.1 {
		t.Errorf("compresses %.1f to 1", ratio)
	}
}

func TestSeriesHasExactCounts(t *testing.T) {
	var log bytes.Buffer
	series := Series{Skill: "s", Reason: "broke", Start: end.AddDate(0, 0, -1), End: end, Runs: 13, Failures: 5}
	if err := series.Write(&log); err != nil {
		t.Fatal(err)
	}
	runs := bytes.Count(log.Bytes(), []byte(`\"skill_name\":\"s\"`))
	failures := bytes.Count(log.Bytes(), []byte(`\"outcome\":\"replan\"`))
	if runs != 13 || failures != 5 {
		t.Errorf("%d runs and %d failures, want 13 and 5", runs, failures)
	}
}
