package ingest

import (
	"context"

	"github.com/skilltriage/skilltriage/internal/core/run"
	"github.com/skilltriage/skilltriage/internal/core/triage"
	"github.com/skilltriage/skilltriage/internal/store"
	"github.com/skilltriage/skilltriage/internal/store/bodies"
)

// judge returns the rows that bring the inputs' stored verdicts, which lie in scope, up to date.
// A run in scope that has no input, as a lesser copy has not, loses its verdicts.
func (w *Writer) judge(ctx context.Context, inputs []store.RunInput, scope store.Scope, arrived map[string]bodies.Body) ([]store.VerdictRow, error) {
	stored, err := w.store.Verdicts(ctx, scope)
	if err != nil {
		return nil, err
	}
	if err := w.store.Complete(ctx, inputs, stored, arrived); err != nil {
		return nil, err
	}
	changes := w.changes(inputs, stored, w.store.Catalog(), nil)
	for _, c := range inputs {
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
func (w *Writer) changes(inputs []store.RunInput, stored store.Verdicts, catalog *triage.Catalog, skills []string) (changes []store.VerdictRow) {
	logged := false
	for _, c := range inputs {
		c.Only = skills
		verdicts := w.config.judge(c.Input, catalog)
		if len(verdicts) > 0 && verdicts[0].Failure != nil && !logged {
			w.config.Log.Error("judging a run panicked, so its verdicts are unknown", "run", c.Run.ID, "error", verdicts[0].Failure)
			logged = true
		}
		changes = store.AppendChanges(changes, stored[c.Run.ID], store.VerdictRows(c.Run, verdicts))
	}
	return changes
}

// updateVerdicts brings the verdicts of stored runs up to date. The caller holds the lock.
func (w *Writer) updateVerdicts(ctx context.Context, seq store.Seq, inputs []store.RunInput, scope store.Scope) error {
	changes, err := w.judge(ctx, inputs, scope, nil)
	if err != nil {
		return err
	}
	return w.store.PutVerdicts(ctx, seq, changes)
}

// updateSessions brings the verdicts of the wanted runs of some sessions up to date. The caller holds the lock.
func (w *Writer) updateSessions(ctx context.Context, seq store.Seq, sessions []run.SessionKey, wanted func(store.Run) bool) error {
	runs, err := w.store.SessionRuns(ctx, sessions)
	if err != nil {
		return err
	}
	inputs := w.store.InputsOf(store.Sessions(runs), wanted)
	records := make([]*run.Record, len(inputs))
	for i, c := range inputs {
		records[i] = c.Run
	}
	return w.updateVerdicts(ctx, seq, inputs, store.ScopeOf(records))
}

// touch notes that a write has judged a run. A pass that is under way read it before that, and must not store its own result.
func (w *Writer) touch(id string) {
	if w.touched != nil {
		w.touched[id] = true
	}
}

func everyRun(store.Run) bool { return true }
