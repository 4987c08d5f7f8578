package ingest

import (
	"context"
	"errors"

	"github.com/skilltriage/skilltriage/internal/core/safe"
	"github.com/skilltriage/skilltriage/internal/store"
)

// batchRuns is the size at which a batch takes no more requests.
const batchRuns = 20_000

// queue hands requests to the goroutine that stores them. There is no timer: whatever arrives while one batch is being
// stored is the next batch, so a lone sender never waits, and many senders share an insert.
type queue chan *request

type request struct {
	arrivals []*arrival
	done     chan struct{}
	err      error
}

func newQueue() queue { return make(queue) }

func (q queue) submit(ctx context.Context, arrivals []*arrival) error {
	if len(arrivals) == 0 {
		return nil
	}
	r := &request{arrivals: arrivals, done: make(chan struct{})}
	select {
	case q <- r:
		<-r.done
		return r.err
	case <-ctx.Done():
		return ctx.Err()
	}
}

// gather returns first with the requests that are waiting behind it.
func (q queue) gather(first *request) (batch []*request, arrivals []*arrival) {
	for next := first; ; {
		batch, arrivals = append(batch, next), append(arrivals, next.arrivals...)
		if len(arrivals) >= batchRuns {
			return batch, arrivals
		}
		select {
		case next = <-q:
		default:
			return batch, arrivals
		}
	}
}

func (w *Writer) storeBatches(ctx context.Context) {
	for {
		select {
		case <-ctx.Done():
			return
		case first := <-w.queue:
			w.storeBatch(ctx, first)
		}
	}
}

func (w *Writer) storeBatch(ctx context.Context, first *request) {
	put := func(arrivals []*arrival) error {
		return w.write(ctx, func(ctx context.Context, seq store.Seq) error { return w.storeArrivals(ctx, seq, arrivals) })
	}
	batch, arrivals := w.queue.gather(first)
	err := put(arrivals)
	_, panicked := errors.AsType[*safe.PanicError](err)
	for _, r := range batch {
		r.err = err
		// One sender's run must not fail the others who happened to share its batch.
		if panicked && len(batch) > 1 {
			r.err = put(r.arrivals)
		}
		close(r.done)
	}
}
