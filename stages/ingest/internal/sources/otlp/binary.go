package otlp

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"github.com/klauspost/compress/zstd"

	"github.com/skillmend/skillmend/stages/ingest/internal/frame"
)

// AsJSON returns binary OTLP as OTLP/JSON with one message a line, and nil for a file that starts in any other way.
// The Collector puts a length before each message, which may be compressed. A file from elsewhere is one bare message.
func AsJSON(in *bufio.Reader) io.Reader {
	head, _ := in.Peek(in.Size())
	switch {
	case startsWithLength(head):
		return &messages{in: in, file: in, next: lengthPrefixed}
	case startsWithResource(head):
		return &messages{in: in, next: resourceField}
	}
	return nil
}

const (
	lengthSize = 4
	// firstField is the tag of field 1, which lists the resources in a message of any signal. It is also a line end.
	firstField = 0x0a
)

var zstdMagic = []byte("\x28\xb5\x2f\xfd")

// startsWithLength must not take the NULs that a truncated log starts with for a length.
func startsWithLength(head []byte) bool {
	if len(head) <= lengthSize || head[0] >= '\t' {
		return false
	}
	size, body := uint64(binary.BigEndian.Uint32(head)), head[lengthSize:]
	body = body[:min(uint64(len(body)), size)]
	return bytes.HasPrefix(body, zstdMagic) || size > ' ' && bytes.HasPrefix(body, []byte(`{"resource`)) ||
		startsWithResource(body) && resourceFits(body, size)
}

// resourceFits tells whether a message of that size has room for the resource that it starts with.
func resourceFits(message []byte, size uint64) bool {
	resource, used := binary.Uvarint(message[1:])
	return 1+uint64(used)+resource <= size
}

// startsWithResource must not take text that starts with an empty line for protobuf.
func startsWithResource(head []byte) bool {
	if len(head) == 0 || head[0] != firstField {
		return false
	}
	size, used := binary.Uvarint(head[1:])
	rest := head[1+max(used, 0):]
	if used <= 0 || size > frame.MaxRecord || len(rest) == 0 || rest[0] != firstField && rest[0] != 0x12 {
		return false
	}
	if size > uint64(len(rest)) {
		return used > 1 && !bytes.HasPrefix(head[1:], []byte("\uFEFF"))
	}
	_, err := protoAsJSON(head[:1+used+int(size)])
	return err == nil
}

// messages reads each message of a file as a line.
type messages struct {
	in *bufio.Reader
	// file is set where messages have lengths. After a bad one, in reads again, which is that message, and then file.
	file  *bufio.Reader
	again bytes.Reader
	// next reads what comes before a message's body. It returns the part of that which belongs to the message, and the body's size.
	next     func(*bufio.Reader) (start []byte, size uint64, err error)
	unzipper *zstd.Decoder
	line     []byte
	err      error
}

func lengthPrefixed(in *bufio.Reader) ([]byte, uint64, error) {
	var size uint32
	err := binary.Read(in, binary.BigEndian, &size)
	return nil, uint64(size), err
}

// resourceField reads a bare message one resource at a time, each of which is a message by itself.
func resourceField(in *bufio.Reader) ([]byte, uint64, error) {
	tag, err := in.ReadByte()
	if err != nil {
		return nil, 0, err
	}
	size, err := binary.ReadUvarint(in)
	if errors.Is(err, io.EOF) {
		err = io.ErrUnexpectedEOF
	}
	return binary.AppendUvarint([]byte{tag}, size), size, err
}

func (m *messages) Read(b []byte) (int, error) {
	for len(m.line) == 0 && m.err == nil {
		if m.line, m.err = m.readLine(); errors.Is(m.err, io.ErrUnexpectedEOF) {
			// Half a message of the Collector's becomes half a line, which waits for its writer as any other does.
			if m.line, m.err = []byte(`{"resourceSpans":[`), io.EOF; m.file == nil {
				m.line = undecodable(errors.New("it is cut short"))
			}
		}
	}
	if len(m.line) == 0 {
		return 0, m.err
	}
	n := copy(b, m.line)
	m.line = m.line[n:]
	return n, nil
}

func (m *messages) readLine() ([]byte, error) {
	start, size, err := m.next(m.in)
	if err != nil || size == 0 {
		return nil, err
	}
	message := bytes.NewBuffer(start)
	if size > frame.MaxRecord {
		if m.file != nil {
			return undecodable(errTooLong), m.findNext(nil) // The length may be what is damaged.
		}
		_, err := io.CopyN(io.Discard, m.in, int64(min(size, 1<<62)))
		return undecodable(errTooLong), err
	}
	if _, err := io.CopyN(message, m.in, int64(size)); errors.Is(err, io.EOF) {
		return nil, io.ErrUnexpectedEOF
	} else if err != nil {
		return nil, err
	}
	line, err := m.asJSON(message.Bytes())
	switch {
	case err == nil:
		return append(line, '\n'), nil
	case m.file == nil:
		return undecodable(err), nil
	}
	return undecodable(err), m.findNext(message.Bytes())
}

// findNext goes to the next length. That may lie within a bad message: a Collector that restarts after a crash writes on behind half of one.
func (m *messages) findNext(bad []byte) error {
	// What is being searched already is not searched again, which could take quadratic time.
	if len(bad) > 0 && m.again.Len() == 0 {
		var ahead []byte
		if m.in != m.file {
			ahead, _ = m.in.Peek(m.in.Buffered())
		}
		m.again.Reset(append(bad, ahead...))
		m.in = bufio.NewReaderSize(io.MultiReader(&m.again, m.file), m.file.Size())
	}
	for {
		head, err := m.in.Peek(m.in.Size() / 4)
		if len(head) == 0 {
			return err
		}
		if head[0] == 0 && startsWithLength(head) {
			return nil
		}
		skip := 1 + bytes.IndexByte(head[1:], 0)
		if skip == 0 {
			skip = len(head)
		}
		_, _ = m.in.Discard(skip) // These bytes are buffered.
	}
}

var errTooLong = fmt.Errorf("it is longer than %d MiB", frame.MaxRecord>>20)

func (m *messages) asJSON(message []byte) (_ []byte, err error) {
	if bytes.HasPrefix(message, zstdMagic) {
		if m.unzipper == nil {
			if m.unzipper, err = zstd.NewReader(nil, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxMemory(frame.MaxRecord)); err != nil {
				return nil, err
			}
		}
		if message, err = m.unzipper.DecodeAll(message, nil); err != nil {
			return nil, err
		}
	}
	if bytes.HasPrefix(message, []byte("{")) {
		return bytes.ReplaceAll(message, []byte("\n"), []byte(" ")), nil
	}
	return protoAsJSON(message)
}

// undecodableKey marks the line that stands for a message which could not be decoded, so that it is rejected in its place.
const undecodableKey = "undecodable OTLP message"

func undecodable(why error) []byte {
	line, _ := json.Marshal(map[string]string{undecodableKey: why.Error()}) // Marshalling a string cannot fail.
	return append(line, '\n')
}
