package table

import (
	"bufio"
	"errors"
	"os"
	"path/filepath"
	"reflect"
	"runtime"
	"sync"

	"github.com/parquet-go/parquet-go"
	"golang.org/x/sync/errgroup"

	"github.com/skillmend/skillmend/pipeline/lake"
)

const (
	// A window is the rows that wait in memory. It becomes one row group in each file that it touches.
	windowSize = 24 << 20
	// rowSize is about what a row takes beside the input that its strings point into.
	rowSize = 240
	// maxRowGroups bounds the footers that wait in memory, which matters for a log in no order of time.
	maxRowGroups = 4096
)

// Sink turns rows into staged files, one for each table and day. One goroutine uses it, and it encodes on others.
type Sink struct {
	tx        *lake.Tx
	files     map[target]*file
	window    map[target][]reflect.Value
	held      int
	rowGroups int
	// slots bounds the windows that are being encoded.
	slots    chan struct{}
	encoding sync.WaitGroup
	mu       sync.Mutex
	err      error
}

// NewSink stages its files in tx.
func NewSink(tx *lake.Tx) *Sink {
	return &Sink{
		tx: tx, files: map[target]*file{}, window: map[target][]reflect.Value{},
		slots: make(chan struct{}, min(max(runtime.GOMAXPROCS(0)/2, 2), 4)),
	}
}

// Add takes a row, which must not change afterwards.
func (s *Sink) Add(row Row) {
	s.window[row.target] = append(s.window[row.target], row.fields)
	s.held += rowSize
}

// Hold tells the sink that the rows just added keep size bytes of input in memory.
// It waits while too many are being encoded, and reports any failure so far.
func (s *Sink) Hold(size int) error {
	if s.held += size; s.held >= windowSize {
		s.flush()
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.err
}

// Full tells whether it is time to Close.
func (s *Sink) Full() bool { return s.rowGroups >= maxRowGroups }

func (s *Sink) flush() {
	window, large := s.window, s.held >= 2*windowSize
	s.window, s.held = map[target][]reflect.Value{}, 0
	s.rowGroups += len(window)
	var jobs []func() error
	for to, rows := range window {
		if s.files[to] == nil {
			s.files[to] = newFile(s.tx.Stage(), to.layout.schema)
		}
		f := s.files[to]
		jobs = append(jobs, func() error { return f.write(rows) })
	}
	s.slots <- struct{}{}
	s.encoding.Go(func() {
		s.run(jobs)
		<-s.slots
	})
	if large {
		// Encoding copies a huge record several times, so take in no other meanwhile.
		s.Wait()
	}
}

func (s *Sink) run(jobs []func() error) {
	var group errgroup.Group
	group.SetLimit(4)
	for _, job := range jobs {
		group.Go(job)
	}
	err := group.Wait()
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.err == nil {
		s.err = err
	}
}

// Wait returns once nothing is being written. A sink that is given up needs only this.
func (s *Sink) Wait() { s.encoding.Wait() }

// File is a finished file in the staging directory.
type File struct {
	Staged string
	// Folder is where in the lake it belongs.
	Folder string
}

// Close finishes the files.
func (s *Sink) Close() ([]File, error) {
	s.flush()
	s.Wait()
	if s.err != nil {
		return nil, s.err
	}
	var files []File
	var jobs []func() error
	for to, f := range s.files {
		files = append(files, File{Staged: f.path, Folder: filepath.Join(to.layout.name, lake.Partition(to.day))})
		jobs = append(jobs, func() error { return f.appending(f.writer.Close) })
	}
	s.run(jobs)
	return files, s.err
}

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

func (f *file) write(rows []reflect.Value) error {
	group := f.writer.BeginRowGroup()
	if err := encode(group, rows); err != nil {
		return err
	}
	return f.appending(func() error {
		_, err := group.Commit()
		return err
	})
}

func (f *file) appending(write func() error) error {
	f.mu.Lock()
	defer f.mu.Unlock()
	handle, err := os.OpenFile(f.path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, lake.FileMode)
	if err != nil {
		return err
	}
	f.out = bufio.NewWriterSize(handle, 1<<15)
	if err = write(); err == nil {
		err = f.out.Flush()
	}
	f.out = nil
	return errors.Join(err, handle.Close())
}
