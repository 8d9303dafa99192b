package ingest

import (
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/skillmend/skillmend/pipeline/lake"
	"github.com/skillmend/skillmend/pipeline/redact"
	"github.com/skillmend/skillmend/pipeline/runner"
	"github.com/skillmend/skillmend/stages/ingest/internal/format"
	"github.com/skillmend/skillmend/stages/ingest/internal/frame"
	"github.com/skillmend/skillmend/stages/ingest/internal/sources/unsupported"
)

// tally counts the records of a whole ingest.
type tally struct {
	runner.Ingested
}

func (t *tally) count(in input, loaded, duplicates int64) {
	t.Read += loaded + duplicates
	t.Loaded += loaded
	t.Duplicates += duplicates
	t.Sources[in.source].Loaded += loaded
}

// countKind notes the kind of a record that was loaded.
func (t *tally) countKind(in input, kind format.RecordKind) {
	switch kind {
	case format.RunRecord:
		t.Sources[in.source].Runs++
	case format.LogRecord:
		t.Sources[in.source].LogRecords++
	}
}

func (t *tally) reject(row lake.Reject) {
	t.Read++
	t.Rejected++
	i := slices.IndexFunc(t.Rejects, func(r runner.RejectCause) bool { return r.Cause == row.Cause })
	if i < 0 {
		i = len(t.Rejects)
		t.Rejects = append(t.Rejects, runner.RejectCause{Cause: row.Cause, Path: row.Path, Line: row.Line, Reason: redact.Text(row.Reason)})
	}
	t.Rejects[i].Count++
}

func (t *tally) snapshot() runner.Ingested {
	copied := t.Ingested
	copied.Sources, copied.Rejects = slices.Clone(t.Sources), slices.Clone(t.Rejects)
	return copied
}

// fileCounts counts the records of one file, to judge the file as a whole.
type fileCounts struct {
	good, rejected int64
	first          lake.Reject
}

func (y *fileCounts) add(batch *format.Batch) {
	if y.rejected == 0 && len(batch.Rejects) > 0 {
		y.first = batch.Rejects[0]
	}
	y.good += int64(batch.Count() + len(batch.Entries) + len(batch.Parts))
	y.rejected += int64(len(batch.Rejects))
}

func (y *fileCounts) nothing() bool { return y.good == 0 && y.rejected > 0 }

// failure is nil for a file that is good enough. whole means that the counts are of all its text.
func (y *fileCounts) failure(in input, whole bool) error {
	switch {
	case whole && y.nothing():
		return unreadable(in, fmt.Sprintf("line %d: %s", y.first.Line, y.first.Reason))
	case y.rejected > y.good:
		return fmt.Errorf("%s: %d of %d new records were rejected; the first, on line %d: %s",
			in.name, y.rejected, y.good+y.rejected, y.first.Line, y.first.Reason)
	}
	return nil
}

func unreadable(in input, found string) error {
	var names []string
	for _, f := range in.formats.Formats {
		if f.Name != "" {
			names = append(names, f.Name)
		}
	}
	return fmt.Errorf("%s: nothing in it could be read (%s); here skillmend reads %s", in.name, found, strings.Join(names, "; "))
}

// checkLooksLikeJSON returns an error for a file whose first bytes show that it holds no JSON, to spare a reject for each of its lines.
func checkLooksLikeJSON(in input, head []byte) error {
	if frame.StartsAsJSON(head) {
		return nil
	}
	kind, _, _ := strings.Cut(http.DetectContentType(head), ";")
	switch table := unsupported.TableRefusal(head); {
	case unsupported.IsInspectArchive(head):
		return unreadable(in, unsupported.Refusal(unsupported.Inspect))
	case table != "" && (kind != "text/plain" || !strings.Contains(string(head), "\n{")):
		return unreadable(in, table)
	case strings.Contains(string(head), `{"`) && (kind == "application/octet-stream" || strings.HasPrefix(kind, "text/")), kind == "text/plain":
		return nil // Records may follow a damaged start.
	case kind == "application/octet-stream":
		kind = "binary data"
	}
	return unreadable(in, "it looks like "+kind)
}
