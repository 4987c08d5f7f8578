package ingest

import (
	"context"

	"github.com/skilltriage/skilltriage/internal/core/problem"
	"github.com/skilltriage/skilltriage/internal/store"
)

// EditProblem stores what edit makes of a problem's record. An error of edit's is returned as a *Refusal.
func (w *Writer) EditProblem(ctx context.Context, key problem.Key, edit func(*problem.Record) error) error {
	return w.write(ctx, func(ctx context.Context, seq store.Seq) error {
		record := w.store.Problem(key)
		if err := edit(&record); err != nil {
			return &Refusal{Err: err}
		}
		return w.store.PutProblem(ctx, seq, record)
	})
}
