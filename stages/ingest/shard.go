package ingest

import (
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"strconv"
	"strings"
)

// Shard is one of several parts of a set of files. The zero Shard is the whole set.
type Shard struct {
	index, count uint64
}

// ParseShard reads "I/N". Shard N is shard 0, so a scheduler may count from 0 or from 1.
func ParseShard(text string) (Shard, error) {
	before, after, _ := strings.Cut(text, "/")
	index, indexErr := strconv.ParseUint(before, 10, 32)
	count, countErr := strconv.ParseUint(after, 10, 32)
	if indexErr != nil || countErr != nil || count == 0 || index > count {
		return Shard{}, errors.New("write I/N, such as 2/8, with I from 0 to N-1 or from 1 to N")
	}
	return Shard{index % count, count}, nil
}

// holds must give the same answer on every host and in every version.
func (s Shard) holds(log string) bool {
	sum := sha256.Sum256([]byte(log))
	return s.count == 0 || binary.BigEndian.Uint64(sum[:])%s.count == s.index
}
