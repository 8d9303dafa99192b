package ingest

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/skillmend/skillmend/stages/ingest/internal/format"
)

// A part waits for the rest of its span for so long, and while all waiting parts fit in so many bytes.
const (
	maxPartAge   = 7 * 24 * time.Hour
	maxPartBytes = 32 << 20
)

// waitingPart is saved with the offsets of the logs, so a kill loses neither without the other.
type waitingPart struct {
	format.Part
	// Log is the name of its file, and Since the time of the ingest that read it, in Unix microseconds.
	Log   string `json:"log"`
	Since int64  `json:"since"`
}

// waitingParts holds parts by the ids of their spans.
type waitingParts struct {
	ByID  map[string]waitingPart `json:"by_id,omitempty"`
	Bytes int                    `json:"bytes,omitempty"`
}

func partID(p format.Part) string { return p.TraceID + "\x00" + p.SpanID }

func (w *waitingParts) put(p waitingPart) {
	if w.ByID == nil {
		w.ByID = map[string]waitingPart{}
	}
	w.ByID[partID(p.Part)], w.Bytes = p, w.Bytes+len(p.Text)
}

func (w *waitingParts) take(p format.Part) (waitingPart, bool) {
	found, ok := w.ByID[partID(p)]
	delete(w.ByID, partID(p))
	w.Bytes -= len(found.Text)
	return found, ok
}

// joinParts adds to a batch the spans that its parts complete, and keeps the other parts. It counts those of spans that the lake has.
func (j *job) joinParts(in input, batch *format.Batch) (duplicates int64, err error) {
	for _, part := range batch.Parts {
		known, err := j.store.keys.Has(part.Key())
		if err != nil {
			return 0, err
		}
		earlier, waits := j.store.Parts.take(part)
		switch {
		case known:
			duplicates++
		case waits:
			joined := format.Join(earlier.Part, part, in.formats)
			batch.Records, batch.Rejects = append(batch.Records, joined.Records...), append(batch.Rejects, joined.Rejects...)
			for _, earlier.Part = range joined.Parts {
				j.store.Parts.put(earlier)
			}
		default:
			j.store.Parts.put(waitingPart{part, in.name, j.now.UnixMicro()})
		}
	}
	if j.store.Parts.Bytes > maxPartBytes {
		err = j.dropParts(maxPartBytes / 2)
	}
	return duplicates, err
}

// dropParts rejects the parts that are too old, and the oldest of those that do not fit in maxBytes.
// It forgets those whose span came whole.
func (j *job) dropParts(maxBytes int) error {
	waiting := &j.store.Parts
	oldestFirst := func(a, b waitingPart) int {
		return cmp.Or(cmp.Compare(a.Since, b.Since), cmp.Compare(a.Log, b.Log), cmp.Compare(a.Line, b.Line), cmp.Compare(a.SpanID, b.SpanID))
	}
	for _, part := range slices.SortedFunc(maps.Values(waiting.ByID), oldestFirst) {
		known, err := j.store.keys.Has(part.Key())
		switch {
		case err != nil:
			return err
		case known:
			waiting.take(part.Part)
		case waiting.Bytes > maxBytes || j.now.Sub(time.UnixMicro(part.Since)) > maxPartAge:
			waiting.take(part.Part)
			if err := j.reject(input{name: part.Log}, part.Unfinished(), part.Line); err != nil {
				return err
			}
		}
	}
	return nil
}
