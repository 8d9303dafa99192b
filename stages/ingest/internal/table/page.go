package table

import (
	"encoding/binary"
	"hash/crc32"
	"math"
	"reflect"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/encoding/rle"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"
)

const (
	// pageSize is the window of zstd at level 2. A smaller page compresses worse.
	pageSize   = 1 << 20
	pageValues = 1 << 15
)

// pageEncoder encodes and compresses pages, in buffers that it reuses.
type pageEncoder struct {
	levels, encoded, compressed []byte
}

var levelEncoding = rle.Encoding{BitWidth: 1}

func (c *column) pageFull() bool { return len(c.bytes) >= pageSize || len(c.defined) >= pageValues }

// flush finishes the column's open page.
func (p *pageEncoder) flush(c *column) (err error) {
	if c.rows == 0 {
		return nil
	}
	header := format.DataPageHeaderV2{
		NumValues: int32(len(c.defined)), NumNulls: int32(len(c.defined) - c.values), NumRows: int32(c.rows), Encoding: c.encoding,
	}
	p.compressed = p.compressed[:0]
	if c.kind == reflect.Slice {
		if header.RepetitionLevelsByteLength, err = p.addLevels(c.continued); err != nil {
			return err
		}
	}
	if c.optional {
		if header.DefinitionLevelsByteLength, err = p.addLevels(c.defined); err != nil {
			return err
		}
	}
	switch {
	case c.encoding == format.RLEDictionary:
		p.encoded, err = parquet.RLEDictionary.EncodeInt32(p.encoded, c.int32s)
	case c.encoding == format.DeltaLengthByteArray:
		p.encoded, err = parquet.DeltaLengthByteArray.EncodeByteArray(p.encoded, c.bytes, append(c.offsets, uint32(len(c.bytes))))
	case c.kind == reflect.Int64:
		p.encoded, err = parquet.DeltaBinaryPacked.EncodeInt64(p.encoded, c.int64s)
	case c.kind == reflect.Int32:
		p.encoded, err = parquet.DeltaBinaryPacked.EncodeInt32(p.encoded, c.int32s)
	default:
		p.encoded = append(p.encoded[:0], c.bytes...)
	}
	if err != nil {
		return err
	}
	c.meta.NumValues += int64(header.NumValues)
	c.meta.Statistics.NullCount += int64(header.NumNulls)
	c.page = page{defined: c.defined[:0], continued: c.continued[:0], bytes: reusable(c.bytes), offsets: c.offsets[:0], int32s: c.int32s[:0], int64s: c.int64s[:0]}
	finished, err := p.wrap(c, format.PageHeader{Type: format.DataPageV2, DataPageHeaderV2: thrift.New(header)}, p.encoded)
	c.pages = append(c.pages, finished)
	p.encoded, p.compressed = reusable(p.encoded), reusable(p.compressed)
	return err
}

// reusable empties a buffer, and lets go of one that a huge record has stretched.
func reusable(buffer []byte) []byte {
	if cap(buffer) > 8*pageSize {
		return nil
	}
	return buffer[:0]
}

func (p *pageEncoder) addLevels(levels []byte) (size int32, err error) {
	p.levels, err = levelEncoding.EncodeLevels(p.levels, levels)
	p.compressed = append(p.compressed, p.levels...)
	return int32(len(p.levels)), err
}

// wrap returns a page of the levels in p.compressed, which stay as they are, and of values, which it compresses.
func (p *pageEncoder) wrap(c *column, header format.PageHeader, values []byte) ([]byte, error) {
	header.UncompressedPageSize = int32(len(p.compressed) + len(values))
	p.compressed = compress(p.compressed, values)
	header.CompressedPageSize, header.CRC = int32(len(p.compressed)), int32(crc32.ChecksumIEEE(p.compressed))
	text, err := thrift.Marshal(new(thrift.CompactProtocol), &header)
	c.meta.TotalUncompressedSize += int64(len(text)) + int64(header.UncompressedPageSize)
	c.meta.TotalCompressedSize += int64(len(text)) + int64(header.CompressedPageSize)
	return append(text, p.compressed...), err
}

// finish closes the column, and returns its dictionary's page, if it has one, which goes before c.pages.
func (p *pageEncoder) finish(c *column) (dictionary []byte, err error) {
	if err := p.flush(c); err != nil {
		return nil, err
	}
	c.meta.Type, c.meta.PathInSchema, c.meta.Codec = c.physical, c.path, format.Zstd
	c.meta.Encoding = []format.Encoding{c.encoding, format.RLE}
	if c.least <= c.most {
		c.meta.Statistics.MinValue = binary.LittleEndian.AppendUint64(nil, uint64(c.least))
		c.meta.Statistics.MaxValue = binary.LittleEndian.AppendUint64(nil, uint64(c.most))
	}
	if c.encoding != format.RLEDictionary {
		return nil, nil
	}
	c.meta.Encoding = append(c.meta.Encoding, format.Plain)
	header := format.DictionaryPageHeader{NumValues: int32(len(c.codes)), Encoding: format.Plain}
	p.compressed = p.compressed[:0]
	return p.wrap(c, format.PageHeader{Type: format.DictionaryPage, DictionaryPageHeader: thrift.New(header)}, c.words)
}

// reset readies the column for another row group.
func (c *column) reset() {
	clear(c.codes)
	c.pages, c.words, c.lastWord, c.meta = nil, reusable(c.words), "", format.ColumnMetaData{}
	c.least, c.most = math.MaxInt64, math.MinInt64
}
