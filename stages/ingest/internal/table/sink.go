package table

import (
	"context"
	"path/filepath"
	"runtime"
	"sync/atomic"
	"unsafe"

	"golang.org/x/sync/errgroup"

	"github.com/skillmend/skillmend/pipeline/lake"
)

// Sizes count the input that rows were made from, and rowSize for each row.
const (
	rowSize = 200
	// batchSize is what a worker takes at a time: little enough to be in the processor's cache still.
	batchSize = 1 << 20
	// openSize bounds the input behind the open row groups of all workers. They hold most of it compressed.
	openSize   = 128 << 20
	maxWorkers = 12
	// A log in no order of time has a small row group open for each of its days. These bound the memory of that.
	groupSize    = 16 << 10
	maxRowGroups = 4096
)

// Sink turns rows into staged files, one for each table and day. One goroutine uses it, and it encodes on every core.
type Sink struct {
	stage   func() string
	files   map[target]*file
	batch   batch
	batches chan batch
	workers *errgroup.Group
	// failed is done once a worker has failed, or the sink is discarded.
	failed    context.Context
	cancel    func()
	rowGroups atomic.Int64
}

type batch struct {
	rows map[target][]unsafe.Pointer
	to   map[target]*file
	size int
	// done is closed once the batch is encoded.
	done chan struct{}
}

// NewSink writes each file at a new path from stage. End it with Close or Discard.
func NewSink(stage func() string) *Sink {
	ctx, cancel := context.WithCancel(context.Background())
	s := &Sink{stage: stage, files: map[target]*file{}, batches: make(chan batch, 1), cancel: cancel}
	s.batch.rows = map[target][]unsafe.Pointer{}
	s.workers, s.failed = errgroup.WithContext(ctx)
	count := min(runtime.GOMAXPROCS(0), maxWorkers)
	for range count {
		s.workers.Go(func() error { return s.work(openSize / max(count, 2)) })
	}
	return s
}

// Add takes a row, which must not change afterwards.
func (s *Sink) Add(row Row) {
	s.batch.rows[row.target] = append(s.batch.rows[row.target], row.fields)
	s.batch.size += rowSize
}

// Hold tells the sink that the rows just added keep size bytes of input in memory.
// It waits while the workers are behind, and reports a failure of theirs.
func (s *Sink) Hold(size int) error {
	if len(s.batch.rows) > 0 {
		s.batch.size += size
	}
	if s.batch.size < batchSize {
		return nil
	}
	return s.send()
}

// Full tells whether it is time to Close.
func (s *Sink) Full() bool { return s.rowGroups.Load() >= maxRowGroups }

func (s *Sink) send() error {
	p := s.batch
	s.batch = batch{rows: map[target][]unsafe.Pointer{}}
	p.to, p.done = map[target]*file{}, make(chan struct{})
	for to := range p.rows {
		if s.files[to] == nil {
			s.files[to] = &file{path: s.stage(), layout: to.layout, background: s.workers.Go}
		}
		p.to[to] = s.files[to]
	}
	select {
	case s.batches <- p:
	case <-s.failed.Done():
		return s.workers.Wait()
	}
	if p.size > 8*batchSize {
		// Encoding copies a huge record several times, so take in no other meanwhile.
		select {
		case <-p.done:
		case <-s.failed.Done():
			return s.workers.Wait()
		}
	}
	return nil
}

func (s *Sink) work(limit int) error {
	w := worker{groups: map[*file]*group{}, limit: limit, committed: &s.rowGroups}
	for {
		select {
		case p, more := <-s.batches:
			if !more {
				return w.commitAll()
			}
			if err := w.take(p); err != nil {
				return err
			}
			close(p.done)
		case <-s.failed.Done():
			return s.failed.Err()
		}
	}
}

// Discard stops the workers, and returns once nothing is being written. It may follow Close.
func (s *Sink) Discard() {
	s.cancel()
	_ = s.workers.Wait()
}

// File is a finished file in the staging directory.
type File struct {
	Staged string
	// Folder is where in the lake it belongs.
	Folder string
}

// Close finishes the files.
func (s *Sink) Close() ([]File, error) {
	if err := s.send(); err != nil {
		return nil, err
	}
	close(s.batches)
	if err := s.workers.Wait(); err != nil {
		return nil, err
	}
	var files []File
	for to, f := range s.files {
		if err := f.close(); err != nil {
			return nil, err
		}
		files = append(files, File{Staged: f.path, Folder: filepath.Join(to.layout.name, lake.Partition(to.day))})
	}
	return files, s.workers.Wait()
}
