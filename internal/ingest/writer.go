// Package ingest is the one way in. It redacts, judges, batches and stores, and judges again when what is known changes.
package ingest

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/skilltriage/skilltriage/internal/core/safe"
	"github.com/skilltriage/skilltriage/internal/core/triage"
	"github.com/skilltriage/skilltriage/internal/store"
)

// Config holds the writer's choices.
type Config struct {
	// Sample is the share of production sessions to keep, above 0 and up to 1.
	Sample float64
	Log    *slog.Logger
	// Metrics is where the writer registers its metrics, and may be nil.
	Metrics prometheus.Registerer

	// judge stands in for triage.Judge in tests.
	judge func(triage.Input, *triage.Catalog) []triage.Verdict
}

const (
	writeTimeout = 5 * time.Minute
	// checkpointInterval bounds how long a failed write stays unrepaired, and how much a crash leaves to check.
	checkpointInterval = 2 * time.Second
	expiryInterval     = time.Hour
)

// Writer is a database's one writer. Its methods are safe to call side by side, and return once the change is on disk.
type Writer struct {
	// Traces is the way in for OTLP spans.
	Traces *Traces

	store   *store.Store
	config  Config
	metrics metrics
	known   knownRuns
	queue   queue
	jobs    jobQueue
	// backups is read-locked by each backup under way, which could not tell that runs were removed beneath it.
	backups sync.RWMutex
	// sweeping admits one purge or expiry at a time. ClickHouse would make one wait for the other, perhaps under mu.
	sweeping   sync.Mutex
	erasing    erasing
	expiryWake chan struct{}
	restoring  atomic.Bool
	writes     atomic.Uint64
	beforePass atomic.Pointer[func(context.Context, []string, store.Seq)]

	// mu orders all writes, and guards the fields below it.
	mu sync.Mutex
	// seq is that of the latest write, and checkpoint that of the latest one recorded as whole.
	seq, checkpoint store.Seq
	// needsRepair says that a write after the checkpoint may have been cut short.
	needsRepair bool
	// looksClean says that the stored checkpoint is still the clean one of the last stop. No change may begin before
	// that is replaced, or a crash would go unrepaired.
	looksClean bool
	// judgeVersion is the triage.Version that made all stored verdicts.
	judgeVersion uint32
	sessions     sessionCache
	// touched collects the runs judged since a re-judging pass began, and is nil when none is under way.
	touched map[string]bool

	stop    context.CancelFunc
	workers sync.WaitGroup
}

// Open repairs what a crash may have left, and starts the writer. Jobs that were cut short start again.
func Open(ctx context.Context, s *store.Store, config Config) (*Writer, error) {
	if config.judge == nil {
		config.judge = triage.Judge
	}
	w := &Writer{store: s, config: config, queue: newQueue(), jobs: newJobQueue(), expiryWake: make(chan struct{}, 1)}
	w.erasing.wake = make(chan struct{}, 1)
	w.metrics = newMetrics(config.Metrics, w)
	var err error
	w.Traces, err = newTraces(w)
	if err != nil {
		return nil, err
	}
	last, err := s.LastCheckpoint(ctx)
	if err != nil {
		return nil, fmt.Errorf("read the checkpoint: %w", err)
	}
	w.seq, w.checkpoint, w.needsRepair, w.judgeVersion = last.Seq, last.Seq, !last.Clean, last.Judge
	w.looksClean = last.Clean
	w.restoring.Store(last.Restoring)
	err = w.write(ctx, func(context.Context, store.Seq) error { return nil })
	if errors.Is(err, store.ErrDiskFull) {
		config.Log.Warn("the disk is full: serving reads until there is room", "error", err)
	} else if err != nil {
		return nil, err
	}
	if err := w.loadJobs(ctx); err != nil {
		return nil, err
	}

	ctx, w.stop = context.WithCancel(context.WithoutCancel(ctx))
	w.supervise(ctx, "store batches", w.storeBatches)
	w.supervise(ctx, "judge again", w.rejudge)
	w.every(ctx, checkpointInterval, nil, "checkpoint", w.checkpointIfDue)
	w.every(ctx, checkpointInterval, nil, "index run ids", w.refreshKnown)
	w.every(ctx, flushInterval, nil, "store the runs of spans", w.Traces.Flush)
	w.every(ctx, quietInterval, nil, "merge rollups", (&rollupMerger{writer: w}).mergeAfterBurst)
	w.every(ctx, expiryInterval, w.expiryWake, "expire", w.Expire)
	w.every(ctx, expiryInterval, w.erasing.wake, "erase from disk", w.eraseFromDisk)
	return w, nil
}

// Close stops the writer. Call it after the last call to its other methods has returned.
func (w *Writer) Close() error {
	err := w.Traces.Flush(context.Background())
	w.stop()
	w.workers.Wait()
	return errors.Join(err, w.saveCheckpoint(context.Background(), true))
}

// Writes counts the writes that have ended, well or not. While it stays the same, so do the runs and their verdicts.
func (w *Writer) Writes() uint64 { return w.writes.Load() }

// write runs one change, alone and under a new seq. A caller that goes away does not cut it short.
// If it fails or panics, the next write begins with a repair.
func (w *Writer) write(ctx context.Context, change func(context.Context, store.Seq) error) error {
	asked := time.Now()
	w.mu.Lock()
	defer w.mu.Unlock()
	defer w.writes.Add(1)
	w.metrics.wait.Observe(time.Since(asked).Seconds())
	if err := ctx.Err(); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), writeTimeout)
	defer cancel()
	err := safe.Call(func() error { return w.prepareWrite(ctx) })
	if err != nil {
		return err
	}
	w.seq++
	err = safe.Call(func() error { return change(ctx, w.seq) })
	if _, refused := errors.AsType[*Refusal](err); err != nil && !refused {
		w.needsRepair = true
	}
	return err
}

// prepareWrite finishes what must be on disk before any change. The caller holds the lock.
func (w *Writer) prepareWrite(ctx context.Context) error {
	if w.Restoring() {
		err := w.undoRestore(ctx)
		if err != nil {
			return fmt.Errorf("undo a failed restore: %w", err)
		}
	}
	if w.needsRepair {
		// A repair reads whole tables, which is wasted while it could store nothing.
		err := w.store.CheckRoom(ctx)
		if err == nil {
			err = w.repair(ctx)
		}
		if err != nil {
			return fmt.Errorf("repair after a failed write: %w", err)
		}
		w.needsRepair = false
	}
	if !w.looksClean {
		return nil
	}
	w.seq++
	err := w.putCheckpoint(ctx, w.seq, false)
	w.needsRepair = err != nil
	return err
}

func (w *Writer) saveCheckpoint(ctx context.Context, clean bool) error {
	return w.write(ctx, func(ctx context.Context, seq store.Seq) error { return w.putCheckpoint(ctx, seq, clean) })
}

func (w *Writer) putCheckpoint(ctx context.Context, seq store.Seq, clean bool) error {
	if err := w.store.PutCheckpoint(ctx, store.Checkpoint{Seq: seq, Clean: clean, Judge: w.judgeVersion}); err != nil {
		return err
	}
	w.checkpoint, w.looksClean = seq, clean
	return nil
}

// checkpointIfDue records progress if there was any. Like every write, it first repairs.
func (w *Writer) checkpointIfDue(ctx context.Context) error {
	w.mu.Lock()
	w.sessions.trim(w.store.Now())
	idle := w.seq == w.checkpoint && !w.needsRepair && !w.Restoring()
	w.mu.Unlock()
	if idle {
		return nil
	}
	return w.saveCheckpoint(ctx, false)
}
