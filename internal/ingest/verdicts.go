package ingest

import (
	"context"
	"runtime"
	"slices"

	"github.com/skilltriage/skilltriage/internal/core/run"
	"github.com/skilltriage/skilltriage/internal/core/safe"
	"github.com/skilltriage/skilltriage/internal/core/triage"
	"github.com/skilltriage/skilltriage/internal/store"
	"github.com/skilltriage/skilltriage/internal/store/bodies"
)

// minRunsApart is the fewest runs that are worth a goroutine of their own.
const minRunsApart = 200

// judge returns the rows that bring the inputs' stored verdicts up to date. A run that has stored verdicts and no input,
// as a lesser copy has not, loses them. The caller holds the lock.
func (w *Writer) judge(ctx context.Context, inputs []store.RunInput, stored store.Verdicts, arrived map[string]bodies.Body) ([]store.VerdictRow, error) {
	if err := w.store.Complete(ctx, inputs, stored, arrived); err != nil {
		return nil, err
	}
	catalog, parts := w.store.Catalog(), store.SplitInputs(inputs, max(minRunsApart, len(inputs)/runtime.GOMAXPROCS(0)))
	found := make([][]store.VerdictRow, len(parts))
	var judging safe.Group
	for i, part := range parts {
		judging.Go(func() error {
			found[i] = w.changes(part, stored, catalog, nil)
			return nil
		})
	}
	if err := judging.Wait(); err != nil {
		return nil, err
	}
	changes, judged := slices.Concat(found...), make(map[string]bool, len(inputs))
	for _, input := range inputs {
		w.touch(input.Run.ID)
		judged[input.Run.ID] = true
	}
	for id, rows := range stored {
		w.touch(id)
		if !judged[id] {
			changes = store.AppendChanges(changes, rows, nil)
		}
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
	stored, err := w.store.Verdicts(ctx, scope)
	if err != nil {
		return err
	}
	changes, err := w.judge(ctx, inputs, stored, nil)
	if err != nil {
		return err
	}
	return w.putVerdicts(ctx, seq, changes)
}

// putVerdicts stores changes that were not made for a batch, and so are not in the session cache. The caller holds the lock.
func (w *Writer) putVerdicts(ctx context.Context, seq store.Seq, changes []store.VerdictRow) error {
	if len(changes) > 0 {
		w.sessions.forgetVerdicts()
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
	return w.updateVerdicts(ctx, seq, inputs, store.ScopeOf(recordsOf(inputs)))
}

func recordsOf(inputs []store.RunInput) []*run.Record {
	records := make([]*run.Record, len(inputs))
	for i := range inputs {
		records[i] = inputs[i].Run
	}
	return records
}

// touch notes that a write has judged a run. A pass that is under way read it before that, and must not store its own result.
func (w *Writer) touch(id string) {
	if w.touched != nil {
		w.touched[id] = true
	}
}

func everyRun(store.Run) bool { return true }
