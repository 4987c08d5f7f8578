package ingest

import (
	"context"
	"slices"

	"github.com/skilltriage/skilltriage/internal/core/erasure"
	"github.com/skilltriage/skilltriage/internal/core/run"
	"github.com/skilltriage/skilltriage/internal/store"
)

const repairSessions = 20_000

// repair finishes every write since the checkpoint, whichever of its inserts had landed. The caller holds the lock.
func (w *Writer) repair(ctx context.Context) error {
	w.metrics.repairs.Inc()
	w.jobs.interrupt()
	w.sessions.clear()
	unfinished, err := w.store.UnfinishedSince(ctx, w.checkpoint)
	if err != nil {
		return err
	}
	w.seq = max(w.seq, unfinished.Last)
	if err := w.store.Reload(ctx); err != nil {
		return err
	}
	if err := w.store.RetractErased(ctx, w.checkpoint); err != nil {
		return err
	}
	for _, key := range unfinished.Deleted {
		w.seq++
		if err := w.withdraw(ctx, w.seq, erasure.Selection{Runs: []string{key.ID}}); err != nil {
			return err
		}
	}
	for sessions := range slices.Chunk(unfinished.Sessions, repairSessions) {
		w.seq++
		if err := w.rederive(ctx, w.seq, sessions); err != nil {
			return err
		}
	}
	w.seq++
	if err := w.store.RebuildRollups(ctx, w.seq); err != nil {
		return err
	}
	w.config.Log.Info("checked the writes since the last checkpoint", "sessions", len(unfinished.Sessions))
	signal(w.erasing.wake)
	return w.loadJobs(ctx)
}

// rederive makes the keys, index rows and verdicts of the sessions' runs again. It looks for their old rows by id alone:
// the version of a run that a row came from may have been replaced by one with another time.
func (w *Writer) rederive(ctx context.Context, seq store.Seq, sessions []run.SessionKey) error {
	runs, err := w.store.SessionRuns(ctx, sessions)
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
	return w.updateVerdicts(ctx, seq, w.store.InputsOf(store.Sessions(runs), everyRun), anywhere)
}
