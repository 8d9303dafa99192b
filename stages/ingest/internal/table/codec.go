package table

import (
	"sync"

	"github.com/klauspost/compress/zstd"
	parquetzstd "github.com/parquet-go/parquet-go/compress/zstd"
)

// codec is zstd at its fastest level. Unlike parquet-go's, it also entropy-codes pages without repeats,
// which halves a column of random hexadecimal ids.
type codec struct {
	parquetzstd.Codec
}

var encoders = sync.Pool{New: func() any {
	// Only an invalid option makes an error.
	encoder, _ := zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithAllLitEntropyCompression(true),
		zstd.WithEncoderConcurrency(1), zstd.WithWindowSize(pageSize), zstd.WithEncoderCRC(false), zstd.WithZeroFrames(true))
	return encoder
}}

func (*codec) Encode(dst, src []byte) ([]byte, error) {
	encoder := encoders.Get().(*zstd.Encoder)
	defer encoders.Put(encoder)
	return encoder.EncodeAll(src, dst[:0]), nil
}
