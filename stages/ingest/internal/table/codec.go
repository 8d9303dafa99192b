package table

import (
	"slices"

	"github.com/parquet-go/parquet-go/compress/zstd"
	"github.com/valyala/gozstd"
)

// emptyFrame is no bytes, compressed. gozstd writes no frame for them, and readers expect one.
const emptyFrame = "\x28\xb5\x2f\xfd\x20\x00\x01\x00\x00"

// compress appends src to dst as one zstd frame. It is the largest part of ingest's time, and the C library
// takes little more than half as long as the fastest level of the Go one, for smaller files.
func compress(dst, src []byte) []byte {
	if len(src) == 0 {
		return append(dst, emptyFrame...)
	}
	return gozstd.CompressLevel(slices.Grow(dst, min(len(src), 2*pageSize)+1<<10), src, 2)
}

// codec gives parquet-go's writer the same compression.
type codec struct {
	zstd.Codec
}

func (*codec) Encode(dst, src []byte) ([]byte, error) {
	return compress(dst[:0], src), nil
}
