package table

import (
	"sync"

	"github.com/klauspost/compress/zstd"
	parquetzstd "github.com/parquet-go/parquet-go/compress/zstd"
)

// pagers compress at zstd's fastest level. They also entropy-code pages without repeats, which halves a column of random ids.
var pagers = sync.Pool{New: func() any {
	// Only an invalid option makes an error.
	encoder, _ := zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithAllLitEntropyCompression(true),
		zstd.WithEncoderConcurrency(1), zstd.WithWindowSize(2*pageSize), zstd.WithEncoderCRC(false), zstd.WithZeroFrames(true))
	return &pager{zstd: encoder}
}}

// codec gives parquet-go's writer the same compression.
type codec struct {
	parquetzstd.Codec
}

func (*codec) Encode(dst, src []byte) ([]byte, error) {
	p := pagers.Get().(*pager)
	defer pagers.Put(p)
	return p.zstd.EncodeAll(src, dst[:0]), nil
}
