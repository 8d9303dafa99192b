package logfile

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
	"golang.org/x/sys/unix"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const headSize = 1 << 16

// ErrDamaged means that a compressed file is cut short or corrupt. What came before is good.
var ErrDamaged = errors.New("the compressed file is cut short or damaged")

// Stamp changes whenever its file does.
type Stamp struct {
	Inode    uint64 `json:"inode"`
	Size     int64  `json:"size"`
	Modified int64  `json:"modified"`
	Changed  int64  `json:"changed"`
}

// File is an input as UTF-8 text, whether it is stored so, compressed or as UTF-16.
type File struct {
	// Stamp is from before any of the text was read. It is zero for a pipe.
	Stamp Stamp
	// Head is the start of the text.
	Head       []byte
	Compressed bool
	// AsJSON may be set before Start. It returns the text of a binary format, and nil for a file that has none.
	AsJSON func(*bufio.Reader) io.Reader

	file *os.File
	text *bufio.Reader
	// direct means that offsets in the text are offsets in the file.
	direct  bool
	unwatch func() bool
}

// Open opens a file without reading it. Call Start before Read. The end of ctx ends a read that waits on a pipe.
func Open(ctx context.Context, path string) (*File, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	stat, err := fstat(file)
	if err != nil {
		return nil, errors.Join(&fs.PathError{Op: "stat", Path: path, Err: err}, file.Close())
	}
	f := &File{file: file, unwatch: context.AfterFunc(ctx, func() { _ = file.Close() })}
	if stat.Mode&unix.S_IFMT == unix.S_IFREG {
		f.Stamp = Stamp{Inode: stat.Ino, Size: stat.Size, Modified: stat.Mtim.Nano(), Changed: stat.Ctim.Nano()}
	}
	return f, nil
}

// fstat avoids File.Fd, after which a read could no longer be interrupted.
func fstat(file *os.File) (stat unix.Stat_t, err error) {
	raw, rawErr := file.SyscallConn()
	if rawErr == nil {
		rawErr = raw.Control(func(fd uintptr) { err = unix.Fstat(int(fd), &stat) })
	}
	return stat, errors.Join(rawErr, err)
}

// Start goes to the start of the text and reads Head.
func (f *File) Start() error {
	if f.text != nil {
		if _, err := f.file.Seek(0, io.SeekStart); err != nil {
			return err
		}
	}
	f.text, f.direct = bufio.NewReaderSize(f.file, headSize), true
	decode := func(in io.Reader) { f.text, f.direct = bufio.NewReaderSize(in, headSize), false }
	switch magic, _ := f.text.Peek(4); {
	case bytes.HasPrefix(magic, []byte("\x1f\x8b")):
		in, err := gzip.NewReader(f.text)
		decode(&decompressor{in, err})
	case bytes.HasPrefix(magic, []byte("\x28\xb5\x2f\xfd")):
		in, err := zstd.NewReader(f.text, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(1<<27))
		decode(&decompressor{in, err})
	}
	f.Compressed = !f.direct
	if f.AsJSON != nil {
		if text := f.AsJSON(f.text); text != nil {
			decode(text)
		}
	}
	// UTF-8 is left alone, so that reading can resume by a seek.
	if first, _ := f.text.Peek(1); len(first) == 1 && first[0] >= 0xfe {
		decode(transform.NewReader(f.text, unicode.BOMOverride(transform.Nop)))
	}
	head, err := f.text.Peek(headSize)
	f.Head = bytes.Clone(head)
	if errors.Is(err, io.EOF) || errors.Is(err, ErrDamaged) {
		return nil // Read will say so again.
	}
	return err
}

func (f *File) Read(b []byte) (int, error) { return f.text.Read(b) }

// Close releases the file.
func (f *File) Close() error {
	f.unwatch()
	return f.file.Close()
}

// Done returns how many of the stored bytes have been read.
func (f *File) Done() int64 {
	offset, _ := f.file.Seek(0, io.SeekCurrent)
	return offset
}

// decompressor reports corrupt data as ErrDamaged, and passes I/O errors on as they are.
type decompressor struct {
	in  io.Reader
	err error
}

func (d *decompressor) Read(b []byte) (n int, err error) {
	if d.err == nil {
		n, d.err = d.in.Read(b)
	}
	if _, onDisk := errors.AsType[*fs.PathError](d.err); d.err == nil || errors.Is(d.err, io.EOF) || onDisk {
		return n, d.err
	}
	return n, fmt.Errorf("%w (%s)", ErrDamaged, d.err.Error())
}
