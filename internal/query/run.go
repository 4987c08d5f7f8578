package query

import (
	"context"
	"fmt"
	"time"

	"github.com/skilltriage/skilltriage/internal/api"
	"github.com/skilltriage/skilltriage/internal/core/triage"
	"github.com/skilltriage/skilltriage/internal/store"
)

// Run returns the run with the given id, or ErrNotFound.
func (s *Service) Run(ctx context.Context, id string) (api.JudgedRun, error) {
	c, loaders, err := s.store.RunInput(ctx, id)
	if err != nil {
		return api.JudgedRun{}, err
	}
	r := s.judge(c)
	for _, loader := range loaders {
		for _, v := range s.judge(loader).Verdicts {
			if v.SettledIn() == c.Turn {
				r.Settles = append(r.Settles, api.SettledVerdict{Verdict: v, RunID: loader.Run.ID, Turn: loader.Turn})
			}
		}
	}
	return r, nil
}

// JudgedRuns returns those of the runs that are stored, in the order of ids.
func (s *Service) JudgedRuns(ctx context.Context, ids []string) ([]api.JudgedRun, error) {
	inputs, err := s.store.RunInputs(ctx, ids)
	runs := make([]api.JudgedRun, len(inputs))
	for i, c := range inputs {
		runs[i] = s.judge(c)
	}
	return runs, err
}

func (s *Service) judge(c store.RunInput) api.JudgedRun {
	catalog := s.store.Catalog()
	return api.JudgedRun{Input: c.Input, Received: c.Received, Verdicts: triage.Judge(c.Input, catalog), Catalog: catalog}
}

// Around returns the default range of the run's source if that holds the run, and otherwise a period as long with the run
// in its middle.
func (s *Service) Around(ctx context.Context, r api.JudgedRun) (api.Filter, error) {
	f, err := s.Resolve(ctx, api.Filter{Source: r.Run.Source, Range: api.DefaultRange})
	if at := r.Run.Time; at.Before(f.From) || !at.Before(f.To) {
		half := api.DefaultRange.Duration() / 2
		f = f.Between(at.Truncate(time.Hour).Add(-half), at.Truncate(time.Hour).Add(half))
	}
	return f, err
}

// Alike counts the verdicts like v in the period around r. If v is nil, the filter is only that period.
func (s *Service) Alike(ctx context.Context, r api.JudgedRun, v *triage.Verdict) (api.Alike, error) {
	f, err := s.Around(ctx, r)
	if err != nil || v == nil {
		return api.Alike{Filter: f}, err
	}
	alike := api.Alike{Filter: f.WithSkill(v.Skill).WithBucket(v.Bucket).WithCause(v.Cause)}
	alike.Runs, err = s.CountRuns(ctx, alike.Filter)
	if err != nil {
		return api.Alike{}, fmt.Errorf("count runs like %q: %w", r.Run.ID, err)
	}
	return alike, nil
}
