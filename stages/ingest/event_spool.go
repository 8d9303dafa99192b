package ingest

import (
	"bufio"
	"cmp"
	"encoding/json"
	"errors"
	"os"
	"slices"

	"github.com/klauspost/compress/s2"
	"github.com/zeebo/xxh3"

	"github.com/skillmend/skillmend/pipeline/lake"
)

// eventSpool keeps the lake's span events in a temporary file, where each span finds its own whichever day they lie in.
// Only an index stays in memory, at 32 bytes for each span with events.
type eventSpool struct {
	file   *os.File
	writer *bufio.Writer
	size   int64
	// pending are consecutive events of one span that are not written yet.
	pending []lake.SpanEvent
	index   []eventGroup
}

// eventGroup is where some events of one span lie in the file.
type eventGroup struct {
	span   xxh3.Uint128
	offset int64
	size   uint32
	taken  bool
}

func newEventSpool(dir string) (*eventSpool, error) {
	file, err := os.CreateTemp(dir, "events")
	return &eventSpool{file: file, writer: bufio.NewWriter(file)}, err
}

func spanKey(traceID, spanID, recordHash string) xxh3.Uint128 {
	return xxh3.HashString128(cmp.Or(recordHash, traceID+"\x00"+spanID))
}

func eventKey(e *lake.SpanEvent) xxh3.Uint128 { return spanKey(e.TraceID, e.SpanID, e.RecordHash) }

func compareKeys(a, b xxh3.Uint128) int {
	return cmp.Or(cmp.Compare(a.Hi, b.Hi), cmp.Compare(a.Lo, b.Lo))
}

func (s *eventSpool) add(event *lake.SpanEvent) error {
	if len(s.pending) > 0 && eventKey(&s.pending[0]) != eventKey(event) {
		if err := s.writePending(); err != nil {
			return err
		}
	}
	s.pending = append(s.pending, *event)
	return nil
}

func (s *eventSpool) writePending() error {
	if len(s.pending) == 0 {
		return nil
	}
	text, err := json.Marshal(s.pending)
	if err != nil {
		return err
	}
	size, err := s.writer.Write(s2.Encode(nil, text))
	s.index = append(s.index, eventGroup{span: eventKey(&s.pending[0]), offset: s.size, size: uint32(size)})
	s.size += int64(size)
	s.pending = s.pending[:0]
	return err
}

// finish must be called after the last add and before the first take.
func (s *eventSpool) finish() error {
	err := cmp.Or(s.writePending(), s.writer.Flush())
	slices.SortFunc(s.index, func(a, b eventGroup) int { return compareKeys(a.span, b.span) })
	return err
}

// take returns the events of a span in their order, once.
func (s *eventSpool) take(span xxh3.Uint128) ([]lake.SpanEvent, error) {
	var events []lake.SpanEvent
	i, _ := slices.BinarySearchFunc(s.index, span, func(g eventGroup, span xxh3.Uint128) int { return compareKeys(g.span, span) })
	for ; i < len(s.index) && s.index[i].span == span && !s.index[i].taken; i++ {
		s.index[i].taken = true
		packed := make([]byte, s.index[i].size)
		if _, err := s.file.ReadAt(packed, s.index[i].offset); err != nil {
			return nil, err
		}
		var group []lake.SpanEvent
		text, err := s2.Decode(nil, packed)
		if err := cmp.Or(err, json.Unmarshal(text, &group)); err != nil {
			return nil, err
		}
		events = append(events, group...)
	}
	slices.SortFunc(events, func(a, b lake.SpanEvent) int { return cmp.Compare(a.EventIndex, b.EventIndex) })
	return events, nil
}

// takeRest passes on the events that no span took, span by span, in the order in which they were added.
func (s *eventSpool) takeRest(each func([]lake.SpanEvent) error) error {
	var rest []eventGroup
	for _, group := range s.index {
		if !group.taken {
			rest = append(rest, group)
		}
	}
	slices.SortFunc(rest, func(a, b eventGroup) int { return cmp.Compare(a.offset, b.offset) })
	for _, group := range rest {
		events, err := s.take(group.span)
		if err == nil && len(events) > 0 {
			err = each(events)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (s *eventSpool) remove() error { return errors.Join(s.file.Close(), os.Remove(s.file.Name())) }
