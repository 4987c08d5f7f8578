package ingest

import (
	"context"
	"slices"

	"github.com/skilltriage/skilltriage/internal/store"
)

const repairThreads = 20_000

// repair finishes every write since the checkpoint, whichever of its inserts had landed. The caller holds the lock.
func (w *Writer) repair(ctx context.Context) error {
	w.jobs.interrupt()
	w.sessions.clear()
	unsettled, err := w.store.UnsettledSince(ctx, w.checkpoint)
	if err != nil {
		return err
	}
	w.seq = max(w.seq, unsettled.Last)
	if err := w.store.Reload(ctx); err != nil {
		return err
	}
	if err := w.store.TakeBackErased(ctx, w.checkpoint); err != nil {
		return err
	}
	for _, key := range unsettled.Deleted {
		w.seq++
		if err := w.withdraw(ctx, w.seq, store.Selection{Runs: []string{key.ID}}); err != nil {
			return err
		}
	}
	for threads := range slices.Chunk(unsettled.Threads, repairThreads) {
		w.seq++
		if err := w.rederive(ctx, w.seq, threads); err != nil {
			return err
		}
	}
	w.seq++
	if err := w.store.RebuildRollups(ctx, w.seq); err != nil {
		return err
	}
	w.config.Log.Info("checked the writes since the last checkpoint", "sessions", len(unsettled.Threads))
	signal(w.erasing.wake)
	return w.loadJobs(ctx)
}

// rederive searches the whole of each derived table, since the run that a stale row came from may be gone.
func (w *Writer) rederive(ctx context.Context, seq store.Seq, threads []store.Thread) error {
	runs, err := w.store.Threads(ctx, threads)
	if err != nil {
		return err
	}
	var anywhere store.Scope
	for _, r := range runs {
		anywhere.IDs = append(anywhere.IDs, r.ID)
	}
	if err := w.store.PutDerived(ctx, seq, runs, anywhere); err != nil {
		return err
	}
	return w.settle(ctx, seq, w.store.CasesOf(store.Sessions(runs), everyRun), anywhere)
}
