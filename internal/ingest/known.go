package ingest

import (
	"context"
	"encoding/binary"
	"sync"

	"github.com/bits-and-blooms/bloom/v3"

	"github.com/skilltriage/skilltriage/internal/core/run"
	"github.com/skilltriage/skilltriage/internal/store"
)

const (
	minKnownRuns = 250_000
	// One false alarm in a batch costs it a few reads, so they must be rarer than one a batch.
	falseAlarmRate = 1e-5
)

// knownRuns is a Bloom filter that says for sure that a run or session is new, as nearly all are. Asking the database instead would read most of
// a table for every batch, because ids are random. Until it is filled, it says that anything may be stored.
type knownRuns struct {
	mu sync.Mutex
	// While a larger filter is being filled, both get what is added.
	filter, next    *bloom.BloomFilter
	count, capacity int64
}

func sessionBytes(session run.SessionKey) []byte {
	return binary.LittleEndian.AppendUint64(nil, session)
}

func (k *knownRuns) add(id string, session run.SessionKey) {
	k.mu.Lock()
	defer k.mu.Unlock()
	k.count++
	for _, filter := range []*bloom.BloomFilter{k.filter, k.next} {
		if filter != nil {
			filter.AddString(id).Add(sessionBytes(session))
		}
	}
}

func (k *knownRuns) mayHaveRun(id string) bool { return k.mayHave([]byte(id)) }

func (k *knownRuns) mayHaveSession(session run.SessionKey) bool {
	return k.mayHave(sessionBytes(session))
}

func (k *knownRuns) mayHave(key []byte) bool {
	k.mu.Lock()
	defer k.mu.Unlock()
	return k.filter == nil || k.filter.Test(key)
}

// forget makes everything possible again, until the next refresh.
func (k *knownRuns) forget() {
	k.mu.Lock()
	defer k.mu.Unlock()
	k.filter, k.next, k.capacity = nil, nil, 0
}

// refreshKnown fills the filter at start, and a larger one whenever it is full.
func (w *Writer) refreshKnown(ctx context.Context) error {
	k := &w.known
	k.mu.Lock()
	full := k.count >= k.capacity
	k.mu.Unlock()
	if !full {
		return nil
	}
	count, err := w.store.CountRuns(ctx)
	if err != nil {
		return err
	}
	capacity := max(2*count, minKnownRuns)
	next := bloom.NewWithEstimates(uint(2*capacity), falseAlarmRate)
	// Between two writes, every run is either in the table that is read next or yet to be added.
	err = w.write(ctx, func(context.Context, store.Seq) error {
		k.mu.Lock()
		defer k.mu.Unlock()
		k.next = next
		return nil
	})
	if err == nil {
		err = w.store.EachKey(ctx, func(id string, session run.SessionKey) {
			k.mu.Lock()
			defer k.mu.Unlock()
			next.AddString(id).Add(sessionBytes(session))
		})
	}
	k.mu.Lock()
	defer k.mu.Unlock()
	if err == nil && k.next == next {
		k.filter, k.count, k.capacity = next, count, capacity
	}
	k.next = nil
	return err
}
