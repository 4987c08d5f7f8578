package ingest

import (
	"context"
	"errors"
	"io"

	"github.com/skilltriage/skilltriage/internal/store"
)

// Backup writes all that was acknowledged before the call to dest. Ingest goes on meanwhile.
func (w *Writer) Backup(ctx context.Context, dest io.Writer) error {
	w.backups.RLock()
	defer w.backups.RUnlock()
	var checkpoint store.Checkpoint
	err := w.write(ctx, func(_ context.Context, seq store.Seq) error {
		checkpoint = store.Checkpoint{Seq: seq, Judge: w.judgedBy}
		return nil
	})
	if errors.Is(err, store.ErrDiskFull) {
		// The repair that cannot be made here is made by the server that restores the backup.
		w.mu.Lock()
		checkpoint, err = store.Checkpoint{Seq: w.checkpoint, Judge: w.judgedBy}, nil
		w.mu.Unlock()
	}
	if err != nil {
		return err
	}
	return w.store.Backup(ctx, dest, checkpoint)
}

// Restore loads a backup into an empty database, which is empty again if that fails. Other writes wait until it is done.
func (w *Writer) Restore(ctx context.Context, src io.Reader) error {
	// A large backup takes longer than the timeout of a write.
	ctx = context.WithoutCancel(ctx)
	w.Traces.adding.Lock()
	defer w.Traces.adding.Unlock()
	err := w.write(ctx, func(context.Context, store.Seq) error {
		err := w.store.CheckEmpty(ctx)
		if err == nil {
			err = w.load(ctx, src)
		}
		if errors.Is(err, store.ErrCannotRestore) {
			return &Refusal{err}
		}
		return err
	})
	// This write begins with the repair, which after a failure empties the rollups.
	if err := errors.Join(err, w.saveCheckpoint(ctx, false)); err != nil {
		return err
	}
	return w.Expire(ctx)
}

// load fills the tables behind the back of all that the writer remembers. The caller holds the lock.
func (w *Writer) load(ctx context.Context, src io.Reader) error {
	w.damaged = true
	checkpoint, err := w.store.Restore(ctx, src)
	if err != nil {
		return err
	}
	w.seq, w.checkpoint, w.judgedBy = max(w.seq, checkpoint.Seq), checkpoint.Seq, checkpoint.Judge
	w.known.forget()
	w.Traces.book.forget()
	w.Traces.backlog.doubt()
	return nil
}
