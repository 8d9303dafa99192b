package ingest

import (
	"cmp"
	"context"
	"errors"
	"io"
	"runtime"

	"golang.org/x/sync/errgroup"
	"golang.org/x/sync/semaphore"

	"github.com/skillmend/skillmend/pipeline/runner"
	"github.com/skillmend/skillmend/stages/ingest/internal/format"
	"github.com/skillmend/skillmend/stages/ingest/internal/frame"
	"github.com/skillmend/skillmend/stages/ingest/internal/logfile"
)

// decoder decodes chunks on every core, and takes the results in the order in which they were sent.
// The chunks of a file of an ordered format are decoded one at a time, beside those of other files.
type decoder struct {
	ctx   context.Context
	queue chan func() error
	// inFlight bounds the bytes being decoded. A chunk that is larger takes all of it.
	inFlight *semaphore.Weighted
	capacity int64
}

// decodeInOrder runs send on one goroutine, and what it sends on another. It returns the first error of either.
func decodeInOrder(ctx context.Context, send func(*decoder) error) error {
	capacity := int64(min(2*runtime.GOMAXPROCS(0), 24)) << 20
	group, ctx := errgroup.WithContext(ctx)
	c := &decoder{ctx: ctx, queue: make(chan func() error, 64), inFlight: semaphore.NewWeighted(capacity), capacity: capacity}
	group.Go(func() error {
		defer close(c.queue)
		return cmp.Or(send(c), ctx.Err())
	})
	group.Go(func() error {
		for take := range c.queue {
			if ctx.Err() != nil {
				return ctx.Err()
			}
			if err := take(); err != nil {
				return err
			}
		}
		return nil
	})
	return group.Wait()
}

// then queues take to run after everything that was sent before.
func (c *decoder) then(take func() error) error {
	select {
	case c.queue <- take:
		return nil
	case <-c.ctx.Done():
		return c.ctx.Err()
	}
}

// sendAll decodes each chunk of a file and queues take for it. stopped is the read error that ended the file early, if any.
func (c *decoder) sendAll(formats format.Input, file *logfile.File, chunks *frame.Reader, progress *runner.Progress,
	take func(frame.Chunk, *format.Batch) error,
) (stopped, err error) {
	var done int64
	// earlier is closed once the file's previous chunk is decoded.
	var earlier chan struct{}
	for {
		chunk, stopped := chunks.Next()
		if errors.Is(stopped, io.EOF) {
			return nil, nil
		}
		if stopped != nil {
			return stopped, c.ctx.Err()
		}
		now := file.Done()
		progress.Add(now - done)
		done = now
		weight := min(int64(chunk.Size), c.capacity)
		if err := c.inFlight.Acquire(c.ctx, weight); err != nil {
			return nil, err
		}
		// No writer will finish a record in a compressed file that is itself whole.
		chunk.Open = chunk.Open && (!file.Compressed || chunks.Failed())
		var batch *format.Batch
		decoded := make(chan struct{})
		go func(earlier <-chan struct{}) {
			defer close(decoded)
			if formats.Ordered && earlier != nil {
				<-earlier
			}
			batch = format.Decode(chunk, formats)
		}(earlier)
		earlier = decoded
		err := c.then(func() error {
			defer c.inFlight.Release(weight)
			<-decoded
			return take(chunk, batch)
		})
		if err != nil {
			return nil, err
		}
	}
}
