package ingest

import (
	"context"

	"github.com/skilltriage/skilltriage/internal/store"
)

// DeleteRun removes a run and all that was stored with it, for good: its id is never stored again.
// The other turns of its session are judged without it.
func (w *Writer) DeleteRun(ctx context.Context, id string) error {
	return w.write(ctx, func(ctx context.Context, seq store.Seq) error {
		keys, err := w.store.Keys(ctx, []string{id})
		if err != nil {
			return err
		}
		if len(keys) == 0 || keys[0].Deleted {
			return refuse("run %q: %w", id, store.ErrNotFound)
		}
		w.sessions.clear()
		if w.touched != nil {
			w.touched[id] = true
		}
		if err := w.store.Forbid(ctx, seq, keys[0]); err != nil {
			return err
		}
		if err := w.store.Erase(ctx, keys[0]); err != nil {
			return err
		}
		return w.settleThreads(ctx, seq, store.ThreadsOf(keys), everyRun)
	})
}
