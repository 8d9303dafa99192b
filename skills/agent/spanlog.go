package agent

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"
)

// The platform's rotation.
const (
	rotateAt     = 10 << 20
	rotatedFiles = 3
)

// SpanLog appends traces to a spans.jsonl. Several goroutines and processes may share the file.
type SpanLog struct {
	path string
}

// OpenSpanLog makes the file if need be, so that a log that cannot be written is known before any work is done.
func OpenSpanLog(path string) (*SpanLog, error) {
	l := &SpanLog{path: path}
	if err := os.MkdirAll(filepath.Dir(path), 0o750); err != nil {
		return nil, fmt.Errorf("write the span log: %w", err)
	}
	return l, l.append(nil)
}

func (l *SpanLog) append(spans []span) error {
	var lines bytes.Buffer
	for _, s := range spans {
		if err := json.NewEncoder(&lines).Encode(s); err != nil {
			return err
		}
	}
	if err := l.write(lines.Bytes()); err != nil {
		return fmt.Errorf("write the span log: %w", err)
	}
	return nil
}

func (l *SpanLog) write(lines []byte) error {
	// The lock is a file of its own, since rotation renames the log.
	lock := flock.New(filepath.Join(filepath.Dir(l.path), "."+filepath.Base(l.path)+".lock"), flock.SetPermissions(0o640))
	if err := lock.Lock(); err != nil {
		return err
	}
	defer lock.Close()
	if info, err := os.Stat(l.path); err == nil && info.Size() >= rotateAt {
		if err := l.rotate(); err != nil {
			return err
		}
	}
	file, err := os.OpenFile(l.path, os.O_RDWR|os.O_APPEND|os.O_CREATE, 0o640)
	if err != nil {
		return err
	}
	if len(lines) > 0 && endsMidLine(file) {
		lines = append([]byte("\n"), lines...)
	}
	_, err = file.Write(lines)
	return errors.Join(err, file.Close())
}

// endsMidLine detects a partial last line, as after a crash or a full disk. The next span must not be appended to it.
func endsMidLine(file *os.File) bool {
	info, err := file.Stat()
	if err != nil || info.Size() == 0 {
		return false
	}
	var last [1]byte
	_, err = file.ReadAt(last[:], info.Size()-1)
	return err == nil && last[0] != '\n'
}

func (l *SpanLog) rotate() error {
	for n := rotatedFiles; n > 0; n-- {
		older := l.path
		if n > 1 {
			older = fmt.Sprintf("%s.%d", l.path, n-1)
		}
		if err := os.Rename(older, fmt.Sprintf("%s.%d", l.path, n)); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return nil
}
