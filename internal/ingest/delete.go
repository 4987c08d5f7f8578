package ingest

import (
	"context"

	"github.com/skilltriage/skilltriage/internal/store"
)

// DeleteRun removes a run and all that was stored with it, for good: its id is never stored again, nor
// any other copy of its turn. The other turns of its session are judged without it.
func (w *Writer) DeleteRun(ctx context.Context, id string) error {
	return w.write(ctx, func(ctx context.Context, seq store.Seq) error {
		keys, err := w.store.Keys(ctx, []string{id})
		if err != nil {
			return err
		}
		if len(keys) == 0 || keys[0].Deleted {
			return refuse("run %q: %w", id, store.ErrNotFound)
		}
		copies, err := w.store.CopiesOf(ctx, id)
		if err != nil {
			return err
		}
		var turnKeys []store.Key
		for _, r := range copies {
			if r.ID != id {
				keys = append(keys, store.Key{ID: r.ID, Thread: keys[0].Thread, Received: r.Received})
			}
			for _, key := range store.TurnKeys(r.Record) {
				w.known.add(key, 0)
				turnKeys = append(turnKeys, store.Key{ID: key, Received: r.Received})
			}
		}
		w.sessions.clear()
		if err := w.store.Forbid(ctx, seq, append(turnKeys, keys...)...); err != nil {
			return err
		}
		for _, key := range keys {
			w.touch(key.ID)
			if err := w.store.Erase(ctx, key); err != nil {
				return err
			}
		}
		return w.settleThreads(ctx, seq, store.ThreadsOf(keys), everyRun)
	})
}
