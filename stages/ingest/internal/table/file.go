package table

import (
	"bufio"
	"errors"
	"os"
	"sync"

	"github.com/parquet-go/parquet-go"

	"github.com/skillmend/skillmend/pipeline/lake"
)

// file is open only while a row group is appended, since a log can span more days than a process may have files.
type file struct {
	path   string
	writer *parquet.Writer
	mu     sync.Mutex
	out    *bufio.Writer
}

func newFile(path string, schema *parquet.Schema) *file {
	f := &file{path: path}
	f.writer = newWriter(f, schema)
	return f
}

func (f *file) Write(b []byte) (int, error) { return f.out.Write(b) }

func (f *file) commit(group *parquet.ConcurrentRowGroupWriter) error {
	// The last pages are compressed first, so that it does not happen under the lock.
	for _, column := range group.ColumnWriters() {
		if err := column.Flush(); err != nil {
			return err
		}
	}
	return f.appending(func() error {
		_, err := group.Commit()
		return err
	})
}

var outBuffers = sync.Pool{New: func() any { return bufio.NewWriterSize(nil, 1<<18) }}

func (f *file) appending(write func() error) error {
	f.mu.Lock()
	defer f.mu.Unlock()
	handle, err := os.OpenFile(f.path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, lake.FileMode)
	if err != nil {
		return err
	}
	f.out = outBuffers.Get().(*bufio.Writer)
	f.out.Reset(handle)
	if err = write(); err == nil {
		err = f.out.Flush()
	}
	outBuffers.Put(f.out)
	f.out = nil
	return errors.Join(err, handle.Close())
}
