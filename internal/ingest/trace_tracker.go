package ingest

import (
	"context"
	"slices"
	"sync"

	"github.com/bits-and-blooms/bloom/v3"
	"github.com/hashicorp/golang-lru/v2/simplelru"

	"github.com/skilltriage/skilltriage/internal/store"
)

const (
	// Past stagedTraces the filter says "maybe" more and more often, which costs a read and nothing else.
	stagedTraces  = 2_000_000
	droppedTraces = 20_000
)

// traceTracker holds what is known of traces between requests.
type traceTracker struct {
	mu sync.Mutex
	// busy holds, for each trace that a request is working on, a channel that closes when it is done.
	busy map[string]chan struct{}
	// staged says for sure that a trace has no staged spans, as most have not.
	staged *bloom.BloomFilter
	filled bool
	// dropped holds the traces that were lately sampled out, since a later span need not name its session.
	dropped *simplelru.LRU[string, struct{}]
}

func newTraces(w *Writer) (*Traces, error) {
	dropped, err := simplelru.NewLRU[string, struct{}](droppedTraces, nil)
	return &Traces{writer: w, tracker: traceTracker{busy: map[string]chan struct{}{}, dropped: dropped}}, err
}

// open reads which traces have staged spans, unless it has done so.
func (t *traceTracker) open(ctx context.Context, s *store.Store) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.filled {
		return nil
	}
	staged := bloom.NewWithEstimates(stagedTraces, 1e-3)
	if err := s.EachTrace(ctx, func(id string) { staged.AddString(id) }); err != nil {
		return err
	}
	t.staged, t.filled = staged, true
	return nil
}

// forget makes the next open read the table again.
func (t *traceTracker) forget() {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.filled = false
}

// claim waits until no other request is working on any of the traces. It takes all or none, so it cannot deadlock.
func (t *traceTracker) claim(ctx context.Context, ids []string) (release func(), err error) {
	done := make(chan struct{})
	for other := t.tryClaim(ids, done); other != nil; other = t.tryClaim(ids, done) {
		select {
		case <-other:
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
	return func() {
		t.mu.Lock()
		defer t.mu.Unlock()
		for _, id := range ids {
			delete(t.busy, id)
		}
		close(done)
	}, nil
}

func (t *traceTracker) tryClaim(ids []string, done chan struct{}) (other chan struct{}) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, id := range ids {
		if other := t.busy[id]; other != nil {
			return other
		}
	}
	for _, id := range ids {
		t.busy[id] = done
	}
	return nil
}

// mayBeStaged returns those of the traces that may have staged spans. From now on all of them may.
func (t *traceTracker) mayBeStaged(ids []string) []string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(ids), func(id string) bool { return !t.staged.TestAndAddString(id) })
}

func (t *traceTracker) drop(id string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.dropped.Add(id, struct{}{})
}

func (t *traceTracker) wasDropped(id string) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	_, ok := t.dropped.Get(id)
	return ok
}
