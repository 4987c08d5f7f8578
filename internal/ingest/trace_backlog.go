package ingest

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/skilltriage/skilltriage/internal/core/erasure"
	"github.com/skilltriage/skilltriage/internal/core/run"
	"github.com/skilltriage/skilltriage/internal/source/otlp"
	"github.com/skilltriage/skilltriage/internal/store"
)

const (
	flushInterval = time.Second
	// maxBacklog is the number of waiting runs at which a sender has to wait for them to be stored.
	maxBacklog     = 4_000
	reassembleStep = 500
)

// traceBacklog holds the runs of spans that are on disk. Exporters send small requests one at a time, so storing each
// request's runs by themselves would cost ten inserts where the spans need one. The runs can always be made again.
type traceBacklog struct {
	// flushing admits one Flush at a time.
	flushing sync.Mutex
	// staging is read-locked from when spans get their seq until their runs are in the backlog.
	staging sync.RWMutex

	mu   sync.Mutex
	runs []run.Record
	seq  store.Seq
	// complete says that runs has every run of the staged spans that is not stored yet. It is false at start and after a
	// failure, and the runs are then assembled again from the table.
	complete bool
}

func (b *traceBacklog) needsFlush() bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	return !b.complete || len(b.runs) >= maxBacklog
}

func (b *traceBacklog) markIncomplete() {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.complete = false
}

// take empties the backlog, and returns with its runs the seq of the last spans that they cover.
func (b *traceBacklog) take() (runs []run.Record, seq store.Seq, complete bool) {
	b.staging.Lock()
	defer b.staging.Unlock()
	b.mu.Lock()
	defer b.mu.Unlock()
	runs, b.runs = b.runs, nil
	return runs, b.seq, b.complete
}

// stage stores a plan's spans, and leaves its runs to the next Flush.
func (t *Traces) stage(ctx context.Context, p tracePlan) error {
	b := &t.backlog
	b.staging.RLock()
	defer b.staging.RUnlock()
	b.mu.Lock()
	b.seq++
	seq := b.seq
	b.mu.Unlock()
	if err := t.writer.store.PutSpans(ctx, seq, p.stage); err != nil {
		// The spans may be stored all the same, and then a resend would not stage them again.
		b.markIncomplete()
		return err
	}
	b.mu.Lock()
	b.runs = append(b.runs, p.runs...)
	b.mu.Unlock()
	return t.writer.store.RemoveSpans(ctx, p.remove)
}

// Flush stores the runs of all spans that Add has acknowledged, also before a crash. With none waiting it costs nothing.
func (t *Traces) Flush(ctx context.Context) (err error) {
	b := &t.backlog
	b.flushing.Lock()
	defer b.flushing.Unlock()
	if t.writer.Restoring() {
		return nil
	}
	runs, seq, complete := b.take()
	if complete && len(runs) == 0 {
		return nil
	}
	done := false
	defer func() {
		if !done {
			b.markIncomplete()
		}
	}()
	if !complete {
		seq, err = t.reassemble(ctx, seq)
	} else {
		err = t.storeRuns(ctx, runs)
	}
	if err == nil && seq > 0 {
		err = t.writer.store.PutAssembled(ctx, seq)
	}
	done = err == nil
	return err
}

// reassemble makes from the table the runs that the backlog may have lost, and returns the last seq that they cover.
func (t *Traces) reassemble(ctx context.Context, seq store.Seq) (store.Seq, error) {
	b := &t.backlog
	b.staging.Lock()
	defer b.staging.Unlock()
	unassembled, last, err := t.writer.store.Unassembled(ctx)
	if err != nil {
		return 0, err
	}
	for ids := range slices.Chunk(unassembled, reassembleStep) {
		staged, keys, err := t.recall(ctx, ids, ids)
		if err != nil {
			return 0, err
		}
		var plan tracePlan
		for id, spans := range staged {
			t.plan(&plan, otlp.Trace{ID: id, Spans: spans}, spans, keys)
		}
		if err := errors.Join(t.storeRuns(ctx, plan.runs), t.erase(ctx, plan.erase)); err != nil {
			return 0, err
		}
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	b.seq, b.complete = max(b.seq, last), true
	return max(seq, last), nil
}

// storeRuns also erases the spans of runs that turn out to be erased, and any earlier form of those runs.
func (t *Traces) storeRuns(ctx context.Context, runs []run.Record) error {
	result, err := t.writer.AddRuns(ctx, runs)
	if err != nil {
		return err
	}
	var late erasure.Selection
	for _, id := range result.Deleted {
		trace, _, _ := strings.Cut(id, "-")
		if !t.writer.store.IsErasedTrace(trace) {
			late.Runs, late.Traces = append(late.Runs, id), append(late.Traces, trace)
		}
	}
	if late.Runs == nil {
		return nil
	}
	return t.writer.Erase(ctx, late)
}
