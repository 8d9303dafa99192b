package table

import (
	"encoding/binary"
	"errors"
	"os"
	"slices"
	"sync"
	"unsafe"

	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"

	"github.com/skillmend/skillmend/pipeline/lake"
)

const magic = "PAR1"

// Row groups from this size are synced while others are encoded, which leaves little for the commit to wait for.
const earlySync = 1 << 20

// group is an open row group.
type group struct {
	columns []column
	rows    int64
	// idle counts the batches since one had rows for the group.
	idle int
}

func (l *layout) newGroup() *group {
	select {
	case g := <-l.spare:
		return g
	default:
	}
	g := &group{columns: make([]column, len(l.fields))}
	for i := range g.columns {
		g.columns[i] = column{field: l.fields[i], codes: map[string]int32{}}
		g.columns[i].reset()
	}
	return g
}

func (g *group) add(rows []unsafe.Pointer, p *pageEncoder) error {
	g.rows += int64(len(rows))
	// A chunk this small stays in the L1 cache from one column to the next.
	for some := range slices.Chunk(rows, 64) {
		for i := range g.columns {
			c := &g.columns[i]
			if c.add(some); c.pageFull() {
				if err := p.flush(c); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

// file is open only while a row group is appended, since a log can span more days than a process may have files.
type file struct {
	path   string
	layout *layout
	// background runs work whose failure fails the sink.
	background func(func() error)
	mu         sync.Mutex
	size       int64
	groups     []format.RowGroup
}

// commit appends a row group, and takes it for reuse. It is safe for concurrent use.
func (f *file) commit(g *group, p *pageEncoder) error {
	var pieces [][]byte
	dictionarySizes := make([]int64, len(g.columns))
	for i := range g.columns {
		dictionary, err := p.finish(&g.columns[i])
		if err != nil {
			return err
		}
		pieces, dictionarySizes[i] = append(append(pieces, dictionary), g.columns[i].pages...), int64(len(dictionary))
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	offset := max(f.size, int64(len(magic)))
	entry := format.RowGroup{NumRows: g.rows, FileOffset: offset, Ordinal: int16(len(f.groups))}
	for i := range g.columns {
		meta := g.columns[i].meta
		if meta.DataPageOffset = offset + dictionarySizes[i]; dictionarySizes[i] > 0 {
			meta.DictionaryPageOffset = offset
		}
		offset += meta.TotalCompressedSize
		entry.Columns = append(entry.Columns, format.ColumnChunk{MetaData: meta})
		entry.TotalByteSize += meta.TotalUncompressedSize
		entry.TotalCompressedSize += meta.TotalCompressedSize
	}
	f.groups = append(f.groups, entry)
	err := f.append(pieces...)
	for i := range g.columns {
		g.columns[i].reset()
	}
	g.rows = 0
	select {
	case f.layout.spare <- g:
	default:
	}
	return err
}

func (f *file) close() error {
	footer := f.layout.footer
	footer.RowGroups = f.groups
	for _, g := range f.groups {
		footer.NumRows += g.NumRows
	}
	text, err := thrift.Marshal(new(thrift.CompactProtocol), &footer)
	if err != nil {
		return err
	}
	return f.append(append(binary.LittleEndian.AppendUint32(text, uint32(len(text))), magic...))
}

func (f *file) append(pieces ...[]byte) error {
	out, err := os.OpenFile(f.path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, lake.FileMode)
	if err != nil {
		return err
	}
	before := f.size
	if f.size == 0 {
		pieces = slices.Insert(pieces, 0, []byte(magic))
	}
	for _, piece := range pieces {
		if err == nil && len(piece) > 0 {
			_, err = out.Write(piece)
			f.size += int64(len(piece))
		}
	}
	if err != nil || f.size-before < earlySync {
		return errors.Join(err, out.Close())
	}
	f.background(func() error { return errors.Join(out.Sync(), out.Close()) })
	return nil
}
