package ingest

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/skilltriage/skilltriage/internal/core/triage"
	"github.com/skilltriage/skilltriage/internal/store"
	"github.com/skilltriage/skilltriage/internal/store/backup"
)

// ErrRestoring says that the tables hold part of a backup, so that nothing may be read from them or added.
var ErrRestoring = errors.New("a backup is being restored")

// Backup writes all that was acknowledged before the call to dest, and nothing that was erased. Ingest goes on meanwhile.
func (w *Writer) Backup(ctx context.Context, dest io.Writer) error {
	if err := w.Purge(ctx); err != nil {
		return fmt.Errorf("finish erasing: %w", err)
	}
	w.backups.RLock()
	defer w.backups.RUnlock()
	var checkpoint store.Checkpoint
	err := w.write(ctx, func(_ context.Context, seq store.Seq) error {
		checkpoint = store.Checkpoint{Seq: seq, Judge: w.judgeVersion}
		return nil
	})
	if errors.Is(err, store.ErrDiskFull) {
		// The repair that cannot be made here is made by the server that restores the backup.
		w.mu.Lock()
		checkpoint, err = store.Checkpoint{Seq: w.checkpoint, Judge: w.judgeVersion}, nil
		w.mu.Unlock()
	}
	if err != nil {
		return err
	}
	start := backup.Start{Checkpoint: checkpoint.Seq, Judge: checkpoint.Judge, Now: w.store.Now(), TextCutoff: w.store.TextCutoff()}
	return w.store.Backups.Write(ctx, dest, start, &w.mu)
}

// Restoring reports whether the tables hold part of a backup: one is being restored, or a failed one is not undone yet.
func (w *Writer) Restoring() bool { return w.restoring.Load() }

// Restore loads a backup into an empty database: all of it or, after a failure or a crash, nothing.
func (w *Writer) Restore(ctx context.Context, src io.Reader) error {
	// A large backup takes longer than the timeout of a write.
	ctx = context.WithoutCancel(ctx)
	w.Traces.adding.Lock()
	defer w.Traces.adding.Unlock()
	w.Traces.backlog.flushing.Lock()
	defer w.Traces.backlog.flushing.Unlock()
	err := w.write(ctx, func(context.Context, store.Seq) error {
		err := w.restore(ctx, src)
		if errors.Is(err, backup.ErrCannotRestore) {
			return &Refusal{err}
		}
		return err
	})
	if err != nil && w.Restoring() {
		// This write begins by undoing the restore. If it cannot, a later one does.
		_ = w.saveCheckpoint(ctx, false)
	}
	return err
}

// restore takes effect with its last checkpoint. The caller holds the lock.
func (w *Writer) restore(ctx context.Context, src io.Reader) error {
	if err := w.store.Backups.CheckEmpty(ctx); err != nil {
		return err
	}
	header, err := w.store.Backups.Restore(ctx, src, func() error {
		w.restoring.Store(true)
		return w.store.PutCheckpoint(ctx, store.Checkpoint{Seq: w.seq, Restoring: true})
	})
	if err != nil {
		return err
	}
	return w.endRestore(ctx, store.Checkpoint{Seq: header.Checkpoint, Judge: header.Judge})
}

// undoRestore empties the tables, unless the restore did take effect. The caller holds the lock.
func (w *Writer) undoRestore(ctx context.Context) error {
	last, err := w.store.LastCheckpoint(ctx)
	if err == nil && last.Restoring {
		w.config.Log.Warn("a restore did not finish, so the database is emptied for another try")
		last.Judge, err = triage.Version, w.store.Backups.Discard(ctx)
	}
	if err != nil {
		return err
	}
	return w.endRestore(ctx, last)
}

// endRestore drops all that the writer holds in memory, since the tables were replaced, and goes on from a checkpoint.
func (w *Writer) endRestore(ctx context.Context, from store.Checkpoint) error {
	w.seq, w.checkpoint, w.judgeVersion = max(w.seq, from.Seq), from.Seq, from.Judge
	w.jobs.clear()
	w.known.forget()
	w.store.ShowExpired()
	w.Traces.tracker.forget()
	w.Traces.backlog.markIncomplete()
	if err := w.repair(ctx); err != nil {
		return err
	}
	w.seq++
	if err := w.putCheckpoint(ctx, w.seq, false); err != nil {
		return err
	}
	w.needsRepair = false
	w.restoring.Store(false)
	signal(w.expiryWake)
	return nil
}
