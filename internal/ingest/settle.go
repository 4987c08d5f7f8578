package ingest

import (
	"context"

	"github.com/skilltriage/skilltriage/internal/core/run"
	"github.com/skilltriage/skilltriage/internal/core/triage"
	"github.com/skilltriage/skilltriage/internal/store"
)

// judge returns the rows that bring the cases' stored verdicts, which lie in scope, up to date.
// A run in scope that has no case, as a lesser copy has not, loses its verdicts.
func (w *Writer) judge(ctx context.Context, cases []store.Case, scope store.Scope, arrived map[string]store.Body) ([]store.VerdictRow, error) {
	stored, err := w.store.Verdicts(ctx, scope)
	if err != nil {
		return nil, err
	}
	if err := w.store.Complete(ctx, cases, stored, arrived); err != nil {
		return nil, err
	}
	changes := w.changes(cases, stored, w.store.Catalog(), nil)
	for _, c := range cases {
		w.touch(c.Run.ID)
		delete(stored, c.Run.ID)
	}
	for _, id := range scope.IDs {
		w.touch(id)
		changes = store.AppendChanges(changes, stored[id], nil)
	}
	return changes, nil
}

// changes is the one place where verdicts are made for storing. With skills given, it leaves the others' alone.
func (w *Writer) changes(cases []store.Case, stored store.Verdicts, catalog *triage.Catalog, skills []string) (changes []store.VerdictRow) {
	logged := false
	for _, c := range cases {
		c.Only = skills
		verdicts := w.config.judge(c.Case, catalog)
		if len(verdicts) > 0 && verdicts[0].Failure != nil && !logged {
			w.config.Log.Error("judging a run panicked, so its verdicts are unknown", "run", c.Run.ID, "error", verdicts[0].Failure)
			logged = true
		}
		changes = store.AppendChanges(changes, stored[c.Run.ID], store.VerdictRows(c.Run, verdicts))
	}
	return changes
}

// settle brings the verdicts of stored runs up to date. The caller holds the lock.
func (w *Writer) settle(ctx context.Context, seq store.Seq, cases []store.Case, scope store.Scope) error {
	changes, err := w.judge(ctx, cases, scope, nil)
	if err != nil {
		return err
	}
	return w.store.PutVerdicts(ctx, seq, changes)
}

// settleThreads settles the wanted runs of the threads.
func (w *Writer) settleThreads(ctx context.Context, seq store.Seq, threads []store.Thread, wanted func(store.Run) bool) error {
	runs, err := w.store.Threads(ctx, threads)
	if err != nil {
		return err
	}
	cases := w.store.CasesOf(store.Sessions(runs), wanted)
	records := make([]*run.Record, len(cases))
	for i, c := range cases {
		records[i] = c.Run
	}
	return w.settle(ctx, seq, cases, store.ScopeOf(records))
}

// touch tells a pass that is under way not to store what it makes of a run.
func (w *Writer) touch(id string) {
	if w.touched != nil {
		w.touched[id] = true
	}
}

func everyRun(store.Run) bool { return true }
