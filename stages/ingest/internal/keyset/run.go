package keyset

import (
	"bufio"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"os"
	"sort"

	"github.com/skillmend/skillmend/pipeline/lake"
)

// A run's file holds its keys in order, then every stride-th key again as a fence, then the number of keys.
const (
	keySize   = 12
	countSize = 8
	// blockKeys is the most that one read takes.
	blockKeys = 128
)

// maxFences bounds the memory of a run.
var maxFences int64 = 1 << 16

func strideOf(count int64) int64 { return max(blockKeys, (count+maxFences-1)/maxFences) }

// packed is keys as a file holds them.
type packed []byte

func (p packed) len() int { return len(p) / keySize }

func (p packed) at(i int) Key {
	b := p[i*keySize:][:keySize]
	return Key{group: uint64(binary.LittleEndian.Uint32(b)), hash: binary.LittleEndian.Uint64(b[4:])}
}

func (p packed) add(k Key) packed {
	return binary.LittleEndian.AppendUint64(binary.LittleEndian.AppendUint32(p, uint32(k.group)), k.hash)
}

// floor returns the place of the last key that is not above key, or -1.
func (p packed) floor(key Key) int {
	return sort.Search(p.len(), func(i int) bool { return p.at(i).compare(key) > 0 }) - 1
}

type run struct {
	name   string
	file   *os.File
	count  int64
	fences packed
	// block is what was read last.
	block packed
}

func openRun(path, name string) (*run, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	r := &run{name: name, file: file, block: make(packed, 0, blockKeys*keySize)}
	if err := r.readFences(); err != nil {
		return nil, errors.Join(fmt.Errorf("read %s: %w", path, err), file.Close())
	}
	return r, nil
}

func (r *run) readFences() error {
	end, err := r.file.Seek(-countSize, io.SeekEnd)
	if err != nil {
		return err
	}
	if err := binary.Read(r.file, binary.LittleEndian, &r.count); err != nil {
		return err
	}
	stride := strideOf(r.count)
	fences := (r.count + stride - 1) / stride
	if r.count <= 0 || r.count > end || (r.count+fences)*keySize != end {
		return errors.New("its size does not fit its count of keys")
	}
	r.fences = make(packed, fences*keySize)
	_, err = r.file.ReadAt(r.fences, r.count*keySize)
	return err
}

func (r *run) has(key Key) (bool, error) {
	if n := r.block.len(); n == 0 || key.compare(r.block.at(0)) < 0 || key.compare(r.block.at(n-1)) > 0 {
		if err := r.seek(key); err != nil {
			return false, err
		}
	}
	i := r.block.floor(key)
	return i >= 0 && r.block.at(i) == key, nil
}

// seek reads the block in which key would be.
func (r *run) seek(key Key) error {
	stride := strideOf(r.count)
	low := int64(max(r.fences.floor(key), 0)) * stride
	high := min(low+stride, r.count)
	for high-low > blockKeys {
		middle := (low + high) / 2
		if err := r.read(middle, 1); err != nil {
			return err
		}
		if r.block.at(0).compare(key) > 0 {
			high = middle
		} else {
			low = middle
		}
	}
	return r.read(low, high-low)
}

func (r *run) read(first, count int64) error {
	r.block = r.block[:count*keySize]
	_, err := r.file.ReadAt(r.block, first*keySize)
	return err
}

// stream is the keys of a run, or of memory, that a merge has yet to take.
type stream struct {
	ready packed
	rest  io.Reader
	buf   []byte
}

func (s *stream) refill() error {
	n, err := io.ReadFull(s.rest, s.buf)
	if s.ready = s.buf[:n]; errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return nil
	}
	return err
}

// writeRun merges sorted keys and runs, which have count keys in all, into a new file.
func writeRun(path string, count int64, keys []Key, runs []*run) (err error) {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, lake.FileMode)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, file.Close()) }()
	streams := make([]stream, len(runs))
	for i, r := range runs {
		streams[i] = stream{rest: io.NewSectionReader(r.file, 0, r.count*keySize), buf: make([]byte, keySize<<13)}
	}
	out := bufio.NewWriterSize(file, 1<<18)
	stride := strideOf(count)
	var fences packed
	for written := range count {
		var least Key
		var from *stream
		if len(keys) > 0 {
			least = keys[0]
		}
		for i := range streams {
			s := &streams[i]
			if len(s.ready) == 0 {
				if err := s.refill(); err != nil {
					return err
				}
			}
			if len(s.ready) > 0 && (from == nil && len(keys) == 0 || s.ready.at(0).compare(least) < 0) {
				least, from = s.ready.at(0), s
			}
		}
		if from != nil {
			from.ready = from.ready[keySize:]
		} else {
			keys = keys[1:]
		}
		if written%stride == 0 {
			fences = fences.add(least)
		}
		if _, err := out.Write(packed(out.AvailableBuffer()).add(least)); err != nil {
			return err
		}
	}
	if _, err := out.Write(binary.LittleEndian.AppendUint64(fences, uint64(count))); err != nil {
		return err
	}
	return out.Flush()
}
