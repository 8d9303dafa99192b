// Package frame cuts a stream of JSON into chunks of whole records, without parsing them, so that every core can parse.
package frame

import (
	"bytes"
	"errors"
	"hash/crc32"
	"io"
	"sync"
)

// MaxRecord is the size past which a record is skipped.
const MaxRecord = 64 << 20

const (
	chunkSize = 1 << 20
	// maxChunkRecords keeps a chunk of very short lines from decoding to far more than its size.
	maxChunkRecords = 1 << 13
	excerptSize     = 1 << 10
	tailSize        = 1 << 12
)

// Position is a place between two records, with what it takes to recognise the text before it.
type Position struct {
	Offset int64 `json:"offset"`
	// Lines counts the line ends before Offset.
	Lines int64 `json:"lines"`
	// Sum is the Checksum of all that text, and TailSum that of its last TailSize bytes.
	Sum      uint32 `json:"sum"`
	TailSum  uint32 `json:"tail_sum"`
	TailSize int    `json:"tail_size"`
}

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

// Checksum extends sum, which starts at 0, over text.
func Checksum(sum uint32, text []byte) uint32 {
	return crc32.Update(sum, castagnoli, text)
}

func (p *Position) advance(text []byte) {
	if len(text) == 0 {
		return
	}
	p.Offset += int64(len(text))
	p.Lines += int64(bytes.Count(text, []byte{'\n'}))
	p.Sum = Checksum(p.Sum, text)
	p.TailSize = min(len(text), tailSize)
	p.TailSum = Checksum(0, text[len(text)-p.TailSize:])
}

// Record is the text of what should be one JSON value.
type Record struct {
	Text string
	// Line is where it begins, from 1.
	Line int64
	// TooLong means that it is over MaxRecord, and that Text is only its beginning.
	TooLong bool
}

// Chunk is a run of records.
type Chunk struct {
	Records []Record
	// Size is the number of bytes that the records keep in memory.
	Size int
	// End is where reading can resume after the chunk.
	End Position
	// Open means that the input ended in the chunk's one record. Its writer may not have finished.
	Open bool
}

// splitter finds the boundaries of records in text that it is shown piece by piece.
type splitter interface {
	// gap returns how many bytes at the start of text lie between records.
	gap(text []byte) int
	// end returns how many bytes at the start of text belong to the current record, or -1 if it goes on past them.
	end(text []byte) int
	// wrapping tells whether the current record is only part of the document around the records.
	wrapping() bool
}

// Reader reads chunks in bounded memory.
type Reader struct {
	in       io.Reader
	splitter splitter
	// buf begins at pos. Where a record is open, it begins there too, and the splitter has seen its first seen bytes.
	buf  []byte
	pos  Position
	open bool
	seen int
	err  error
}

// NewLog reads a log from in, which stands at from. It tells the layout by head, the start of the same file.
func NewLog(in io.Reader, head []byte, from Position) *Reader {
	if spansLines(head) {
		return &Reader{in: in, splitter: &values{}, pos: from}
	}
	return &Reader{in: in, splitter: lines{}, pos: from}
}

// NewArchive reads a series or an array of objects. Of an object with "entries", it reads those instead.
func NewArchive(in io.Reader) *Reader {
	return &Reader{in: in, splitter: &values{unwrap: true}}
}

// ErrUnclosed means that the input ended inside the object around an archive's entries.
var ErrUnclosed = errors.New("the file ends before its JSON does")

// Next returns the next chunk, which may have no records. After the last it returns io.EOF, or why the input stopped.
func (r *Reader) Next() (Chunk, error) {
	for {
		if chunk := r.cut(); chunk.Size > 0 {
			return chunk, nil
		}
		switch {
		case len(r.buf) > MaxRecord+len("\r\n"):
			return r.skip(), nil
		case r.err == nil:
			r.fill()
		case len(r.buf) > 0:
			r.open = false
			chunk := r.take([]extent{{0, len(r.buf), r.splitter.wrapping()}}, len(r.buf))
			chunk.Open = true
			return chunk, nil
		default:
			if v, ok := r.splitter.(*values); ok && v.inDocument && errors.Is(r.err, io.EOF) {
				return Chunk{}, ErrUnclosed
			}
			r.resize(0)
			return Chunk{}, r.err
		}
	}
}

// Failed tells whether the input has stopped short of its end.
func (r *Reader) Failed() bool { return r.err != nil && !errors.Is(r.err, io.EOF) }

// fill reads on, into a buffer that grows only for as long as one record needs it.
func (r *Reader) fill() {
	size := chunkSize
	if r.buf == nil {
		size /= 16 // Most files of a large set have little that is new.
	}
	for size <= len(r.buf) {
		size = min(4*size, MaxRecord+chunkSize)
	}
	if cap(r.buf) != size {
		r.resize(size)
	}
	for len(r.buf) < size && r.err == nil {
		var n int
		n, r.err = r.in.Read(r.buf[len(r.buf):size])
		r.buf = r.buf[:len(r.buf)+n]
	}
}

// buffers holds those of chunkSize, which a set of many files would otherwise allocate for each.
var buffers = sync.Pool{New: func() any { return new([chunkSize]byte) }}

// resize moves the buffer's text to a buffer of another capacity.
func (r *Reader) resize(size int) {
	old := r.buf
	if size == chunkSize {
		r.buf = buffers.Get().(*[chunkSize]byte)[:0]
	} else {
		r.buf = make([]byte, 0, size)
	}
	r.buf = append(r.buf, old...)
	if cap(old) == chunkSize {
		buffers.Put((*[chunkSize]byte)(old[:chunkSize]))
	}
}

type extent struct {
	start, end int
	wrapping   bool
}

// cut takes the whole records that the buffer holds.
func (r *Reader) cut() Chunk {
	var found []extent
	start := 0
	for len(found) < maxChunkRecords {
		if !r.open {
			if start += r.splitter.gap(r.buf[start:]); start == len(r.buf) {
				break
			}
			r.open, r.seen = true, 0
		}
		n := r.splitter.end(r.buf[start+r.seen:])
		if n < 0 {
			r.seen = len(r.buf) - start
			break
		}
		end := start + r.seen + n
		found = append(found, extent{start, end, r.splitter.wrapping()})
		start, r.open = end, false
	}
	return r.take(found, start)
}

// take moves size bytes out of the buffer.
func (r *Reader) take(found []extent, size int) Chunk {
	chunk := Chunk{Size: size, Records: make([]Record, 0, len(found))}
	text := string(r.buf[:size])
	line, counted := r.pos.Lines+1, 0
	for _, e := range found {
		line += int64(bytes.Count(r.buf[counted:e.start], []byte{'\n'}))
		counted = e.start
		record := Record{Text: text[e.start:e.end], Line: line}
		if len(record.Text) > MaxRecord && len(bytes.TrimRight(r.buf[e.start:e.end], "\r\n")) > MaxRecord {
			record.Text, record.TooLong = string(r.buf[e.start:][:excerptSize]), true
		}
		if !e.wrapping {
			chunk.Records = append(chunk.Records, record)
		}
	}
	r.drop(size)
	chunk.End = r.pos
	return chunk
}

func (r *Reader) drop(size int) {
	r.pos.advance(r.buf[:size])
	r.buf = r.buf[:copy(r.buf, r.buf[size:])]
}

// skip reads past the rest of a record that is too long.
func (r *Reader) skip() Chunk {
	record := Record{Text: string(r.buf[:excerptSize]), Line: r.pos.Lines + 1, TooLong: true}
	r.drop(len(r.buf))
	for r.open && r.err == nil {
		r.fill()
		n := r.splitter.end(r.buf)
		if r.open = n < 0; r.open {
			n = len(r.buf)
		}
		r.drop(n)
	}
	chunk := Chunk{Size: excerptSize, End: r.pos, Open: r.open}
	if !r.splitter.wrapping() {
		chunk.Records = []Record{record}
	}
	r.open = false
	return chunk
}
