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

// traceBook is what is remembered of traces between requests.
type traceBook struct {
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
	return &Traces{writer: w, book: traceBook{busy: map[string]chan struct{}{}, dropped: dropped}}, err
}

// open reads which traces have staged spans, unless it has done so.
func (b *traceBook) open(ctx context.Context, s *store.Store) error {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.filled {
		return nil
	}
	staged := bloom.NewWithEstimates(stagedTraces, 1e-3)
	if err := s.EachTrace(ctx, func(id string) { staged.AddString(id) }); err != nil {
		return err
	}
	b.staged, b.filled = staged, true
	return nil
}

// forget makes the next open read the table again.
func (b *traceBook) forget() {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.filled = false
}

// claim waits until no other request is working on any of the traces. It takes all or none, so it cannot deadlock.
func (b *traceBook) claim(ctx context.Context, ids []string) (release func(), err error) {
	done := make(chan struct{})
	for other := b.tryClaim(ids, done); other != nil; other = b.tryClaim(ids, done) {
		select {
		case <-other:
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
	return func() {
		b.mu.Lock()
		defer b.mu.Unlock()
		for _, id := range ids {
			delete(b.busy, id)
		}
		close(done)
	}, nil
}

func (b *traceBook) tryClaim(ids []string, done chan struct{}) (other chan struct{}) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, id := range ids {
		if other := b.busy[id]; other != nil {
			return other
		}
	}
	for _, id := range ids {
		b.busy[id] = done
	}
	return nil
}

// mayBeStaged returns those of the traces that may have staged spans. From now on all of them may.
func (b *traceBook) mayBeStaged(ids []string) []string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(ids), func(id string) bool { return !b.staged.TestAndAddString(id) })
}

func (b *traceBook) drop(id string) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.dropped.Add(id, struct{}{})
}

func (b *traceBook) wasDropped(id string) bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	_, ok := b.dropped.Get(id)
	return ok
}
