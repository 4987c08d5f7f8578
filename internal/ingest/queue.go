package ingest

import (
	"context"

	"github.com/skilltriage/skilltriage/internal/store"
)

// batchRuns is the size at which a batch takes no more requests.
const batchRuns = 20_000

// queue hands requests to the goroutine that stores them. There is no timer: whatever arrives while one batch is being
// stored is the next batch, so a lone sender never waits, and many senders share an insert.
type queue chan *request

type request struct {
	arrivals []arrival
	done     chan struct{}
	deleted  map[string]bool
	err      error
}

func newQueue() queue { return make(queue) }

func (q queue) submit(ctx context.Context, arrivals []arrival) (deleted map[string]bool, err error) {
	if len(arrivals) == 0 {
		return nil, nil
	}
	r := &request{arrivals: arrivals, done: make(chan struct{})}
	select {
	case q <- r:
		<-r.done
		return r.deleted, r.err
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

// gather returns first with the requests that are waiting behind it.
func (q queue) gather(first *request) (batch []*request, arrivals []arrival) {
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
			batch, arrivals := w.queue.gather(first)
			var deleted map[string]bool
			err := w.write(ctx, func(ctx context.Context, seq store.Seq) (err error) {
				deleted, err = w.storeArrivals(ctx, seq, arrivals)
				return err
			})
			for _, r := range batch {
				r.deleted, r.err = deleted, err
				close(r.done)
			}
		}
	}
}
