package ingest

import (
	"context"

	"github.com/skilltriage/skilltriage/internal/store"
)

// Expire removes what has outlived its retention. The writer calls it when it opens and then every hour.
func (w *Writer) Expire(ctx context.Context) error {
	w.sweeping.Lock()
	defer w.sweeping.Unlock()
	// Readers and backups already pass over expired text, so removing it needs no order with them, nor with writes.
	if err := w.store.ExpireText(ctx); err != nil {
		return err
	}
	// Runs go once a day, so they can wait for the next turn if a backup is under way.
	if !w.backups.TryLock() {
		return nil
	}
	defer w.backups.Unlock()
	expired := false
	err := w.write(ctx, func(ctx context.Context, _ store.Seq) (err error) {
		expired, err = w.store.HideExpired(ctx)
		if expired {
			w.sessions.clear()
			w.jobs.interrupt()
		}
		return err
	})
	if err == nil {
		err = w.store.RemoveExpired(ctx)
	}
	if err == nil && expired {
		err = w.store.MergeAway(ctx)
	}
	if err == nil {
		w.metrics.sweeps.Inc()
	}
	return err
}
