package ingest

import (
	"context"
	"slices"
	"sync/atomic"

	"github.com/skilltriage/skilltriage/internal/core/erasure"
	"github.com/skilltriage/skilltriage/internal/core/run"
	"github.com/skilltriage/skilltriage/internal/store"
)

// Erasing has two halves. Withdrawing only inserts, so it holds the lock for a moment, and after it no read or count has
// the runs. Purging then rewrites the tables beside ingest, for all that was withdrawn meanwhile at once.

// withdrawStep is how many sessions or runs are withdrawn in one write.
const withdrawStep = 500

type erasing struct {
	wake chan struct{}
	// onDisk counts the erasures that are purged, or being purged, and whose old files may still be on disk.
	onDisk atomic.Int64
}

// Erasing is 0 once all that was erased has left the disk.
func (w *Writer) Erasing() int { return max(w.store.Unpurged().Len(), int(w.erasing.onDisk.Load())) }

// DeleteRun erases one stored run, with any other copy of its turn.
func (w *Writer) DeleteRun(ctx context.Context, id string) error {
	keys, err := w.store.Keys(ctx, []string{id})
	if err != nil {
		return err
	}
	if len(keys) == 0 || w.store.IsErasedRun(id) {
		return refuse("run %q: %w", id, store.ErrNotFound)
	}
	return w.Erase(ctx, erasure.Selection{Runs: []string{id}})
}

// Erase takes the selection out of every read, count and postmortem, for good: it is never stored again. The turns that
// are left of a session are judged without the others. The rows leave the disk in the background.
func (w *Writer) Erase(ctx context.Context, selection erasure.Selection) error {
	// Neither a deadline nor a caller that goes away leaves it half done.
	ctx = context.WithoutCancel(ctx)
	defer signal(w.erasing.wake)
	for left, last := selection, false; !last; {
		step := left
		last = len(left.Sessions) <= withdrawStep && len(left.Runs) <= withdrawStep
		if !last {
			sessions, runs := min(len(left.Sessions), withdrawStep), min(len(left.Runs), withdrawStep)
			step = erasure.Selection{Sessions: left.Sessions[:sessions], Runs: left.Runs[:runs]}
			left.Sessions, left.Runs = left.Sessions[sessions:], left.Runs[runs:]
		}
		err := w.write(ctx, func(ctx context.Context, seq store.Seq) error { return w.withdraw(ctx, seq, step) })
		if err != nil {
			return err
		}
	}
	return w.store.EraseFromPostmortems(ctx, w.store.Unpurged())
}

// withdraw is the first half of erasing. The caller holds the lock.
func (w *Writer) withdraw(ctx context.Context, seq store.Seq, selection erasure.Selection) error {
	keys, err := w.store.Keys(ctx, selection.Runs)
	if err != nil {
		return err
	}
	sessions := slices.Concat(selection.Sessions, store.SessionsOf(keys))
	runs, err := w.store.SessionRuns(ctx, sessions)
	if err != nil {
		return err
	}
	erased, kept := store.SplitErased(selection, runs)
	for _, r := range erased {
		w.touch(r.ID)
	}
	var surviving []run.SessionKey
	for _, r := range kept {
		surviving = append(surviving, r.SessionKey())
	}
	w.sessions.drop(sessions)
	if err := w.store.Withdraw(ctx, seq, selection, erased); err != nil {
		return err
	}
	return w.updateSessions(ctx, seq, surviving, everyRun)
}

// eraseFromDisk purges, and waits until ClickHouse has removed the files that the rows were in.
func (w *Writer) eraseFromDisk(ctx context.Context) error {
	err := w.Purge(ctx)
	waiting := w.erasing.onDisk.Load()
	if err != nil || waiting == 0 {
		return err
	}
	if err := w.store.AwaitOldFiles(ctx); err != nil {
		return err
	}
	w.erasing.onDisk.Add(-waiting)
	return nil
}

// Purge is the second half of erasing. When it returns, no table has a row of what was erased before the call.
func (w *Writer) Purge(ctx context.Context) error {
	if w.store.Unpurged().Len() == 0 {
		return nil
	}
	w.sweeping.Lock()
	defer w.sweeping.Unlock()
	w.backups.Lock()
	defer w.backups.Unlock()
	p, since, err := w.beginPurge(ctx)
	if err != nil || p.Len() == 0 {
		return err
	}
	uses := store.NewUses()
	for _, step := range []func() error{
		func() error { return w.store.EraseFromPostmortems(ctx, p) },
		func() error { return w.store.PurgePostmortems(ctx) },
		func() error { return w.store.PurgeRuns(ctx, p) },
		func() error { return w.store.NoteUses(ctx, uses, 0) },
		func() error { return w.hideUnused(ctx, p, uses, since) },
		func() error { return w.store.PurgeHidden(ctx) },
	} {
		if err := step(); err != nil {
			return err
		}
	}
	w.erasing.onDisk.Add(int64(p.Len()))
	signal(w.erasing.wake)
	return w.store.FinishPurge(ctx, p)
}

// beginPurge returns what to purge, and a checkpoint that says that withdrawing it is finished.
func (w *Writer) beginPurge(ctx context.Context) (p store.Purge, checkpoint store.Seq, err error) {
	p = w.store.Unpurged()
	w.Traces.awaitAdds()
	if err := w.Traces.Flush(ctx); err != nil {
		return p, 0, err
	}
	erased := p.HasSession()
	traces, err := w.store.TracesWithoutRun(ctx, func(s *store.Span) bool { return erased(s.Session) })
	if err != nil {
		return p, 0, err
	}
	err = w.write(ctx, func(ctx context.Context, seq store.Seq) error {
		if len(traces) > 0 {
			if err := w.withdraw(ctx, seq, erasure.Selection{Traces: traces}); err != nil {
				return err
			}
		}
		// An erasure that came since may still have spans on their way. It is left to the next purge.
		p, checkpoint = w.store.Unpurged().Among(p, seq), seq
		return w.putCheckpoint(ctx, seq, false)
	})
	return p, checkpoint, err
}

// hideUnused first adds to uses what was stored while they were gathered.
func (w *Writer) hideUnused(ctx context.Context, p store.Purge, uses *store.Uses, since store.Seq) error {
	return w.write(ctx, func(ctx context.Context, _ store.Seq) error {
		if err := w.store.NoteUses(ctx, uses, since); err != nil {
			return err
		}
		return w.store.HideUnused(ctx, p, uses)
	})
}
