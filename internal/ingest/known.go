package ingest

import (
	"context"
	"encoding/binary"
	"slices"
	"sync"

	"github.com/bits-and-blooms/bloom/v3"

	"github.com/skilltriage/skilltriage/internal/core/run"
	"github.com/skilltriage/skilltriage/internal/store"
)

const (
	minKnownKeys = 400_000
	// One false alarm in a batch costs it a few reads, so they must be rarer than one a batch.
	falseAlarmRate = 1e-5
)

// knownRuns is a Bloom filter that says for sure that a run or session is new, as nearly all are. Asking the database
// instead would read most of a table for every batch, because ids are random. Until it is filled, it says that anything
// may be stored. A run is known by the hash of its id, which for a run without a session is also its session's key.
type knownRuns struct {
	mu sync.Mutex
	// While a larger filter is being filled, both get what is added.
	filter, next    *bloom.BloomFilter
	count, capacity uint64
}

func keyBytes(key uint64) []byte { return binary.LittleEndian.AppendUint64(make([]byte, 0, 8), key) }

func (k *knownRuns) add(id string, session run.SessionKey) {
	k.mu.Lock()
	defer k.mu.Unlock()
	for _, key := range slices.Compact([]uint64{run.SessionKeyOf(id), session}) {
		if k.filter != nil && !k.filter.TestOrAdd(keyBytes(key)) {
			k.count++
		}
		if k.next != nil {
			k.next.Add(keyBytes(key))
		}
	}
}

func (k *knownRuns) mayHaveRun(id string) bool { return k.mayHaveSession(run.SessionKeyOf(id)) }

func (k *knownRuns) mayHaveSession(key run.SessionKey) bool {
	k.mu.Lock()
	defer k.mu.Unlock()
	return k.filter == nil || k.filter.Test(keyBytes(key))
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
	count, err := w.store.CountKeys(ctx)
	if err != nil {
		return err
	}
	capacity := max(count+count/2, minKnownKeys)
	next := bloom.NewWithEstimates(uint(capacity), falseAlarmRate)
	// Between two writes, every run is either in the table that is read next or yet to be added.
	err = w.write(ctx, func(context.Context, store.Seq) error {
		k.mu.Lock()
		defer k.mu.Unlock()
		k.next = next
		return nil
	})
	if err == nil {
		err = w.store.EachKey(ctx, func(key uint64) {
			k.mu.Lock()
			defer k.mu.Unlock()
			next.Add(keyBytes(key))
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
