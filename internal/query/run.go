package query

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/skilltriage/skilltriage/internal/core/triage"
	"github.com/skilltriage/skilltriage/internal/store"
)

// JudgedRun is a stored run, judged at the moment of asking, so that its verdicts have all their detail.
type JudgedRun struct {
	store.RunInput
	// Verdicts are ordered by skill.
	Verdicts []triage.Verdict
	// Catalog is what the run was judged against.
	Catalog *triage.Catalog
	// Settles are the verdicts of earlier turns that rest on this one. Only Run fills them in.
	Settles []SettledVerdict
}

// SettledVerdict is the verdict of the turn that loaded a skill, seen from the later turn that settled it.
type SettledVerdict struct {
	triage.Verdict
	RunID string
	Turn  int
}

// Run returns the run with the given id, or ErrNotFound.
func (s *Service) Run(ctx context.Context, id string) (JudgedRun, error) {
	c, loaders, err := s.store.RunInput(ctx, id)
	if err != nil {
		return JudgedRun{}, err
	}
	r := s.judge(c)
	for _, loader := range loaders {
		for _, v := range s.judge(loader).Verdicts {
			if v.SettledIn() == c.Turn {
				r.Settles = append(r.Settles, SettledVerdict{v, loader.Run.ID, loader.Turn})
			}
		}
	}
	return r, nil
}

// JudgedRuns returns those of the runs that are stored, in the order of ids.
func (s *Service) JudgedRuns(ctx context.Context, ids []string) ([]JudgedRun, error) {
	cases, err := s.store.RunInputs(ctx, ids)
	runs := make([]JudgedRun, len(cases))
	for i, c := range cases {
		runs[i] = s.judge(c)
	}
	return runs, err
}

func (s *Service) judge(c store.RunInput) JudgedRun {
	catalog := s.store.Catalog()
	return JudgedRun{RunInput: c, Verdicts: triage.Judge(c.Input, catalog), Catalog: catalog}
}

// WorstFirst returns the verdicts in the order of their buckets, failures first. Within a bucket, reported ones lead.
func (r JudgedRun) WorstFirst() []triage.Verdict {
	rank := func(v triage.Verdict) int {
		rank := 2 * slices.Index(triage.Buckets(), v.Bucket)
		if !v.Reported {
			rank++
		}
		return rank
	}
	return slices.SortedStableFunc(slices.Values(r.Verdicts), func(a, b triage.Verdict) int { return cmp.Compare(rank(a), rank(b)) })
}

// Verdict returns the skill's verdict, or nil.
func (r JudgedRun) Verdict(skill string) *triage.Verdict {
	if i := slices.IndexFunc(r.Verdicts, func(v triage.Verdict) bool { return v.Skill == skill }); i >= 0 {
		return &r.Verdicts[i]
	}
	return nil
}

// Lead returns the skill's verdict if it has one, and otherwise the worst. It is nil for a run with no verdict.
func (r JudgedRun) Lead(skill string) *triage.Verdict {
	if v := r.Verdict(skill); v != nil || len(r.Verdicts) == 0 {
		return v
	}
	return &r.WorstFirst()[0]
}

// Around returns the default range of the run's source if that holds the run, and otherwise a period as long with the run
// in its middle.
func (s *Service) Around(ctx context.Context, r JudgedRun) (Filter, error) {
	f, err := s.Resolve(ctx, Filter{Source: r.Run.Source, Range: DefaultRange})
	if at := r.Run.Time; at.Before(f.From) || !at.Before(f.To) {
		half := DefaultRange.Duration() / 2
		f = f.Between(at.Truncate(time.Hour).Add(-half), at.Truncate(time.Hour).Add(half))
	}
	return f, err
}

// Alike is the runs in which a skill had the same bucket and cause as in a given run, that one included.
type Alike struct {
	Filter Filter
	Runs   int64
}

// Alike counts the verdicts like v in the period around r. If v is nil, the filter is only that period.
func (s *Service) Alike(ctx context.Context, r JudgedRun, v *triage.Verdict) (Alike, error) {
	f, err := s.Around(ctx, r)
	if err != nil || v == nil {
		return Alike{Filter: f}, err
	}
	alike := Alike{Filter: f.WithSkill(v.Skill).WithBucket(v.Bucket).WithCause(v.Cause)}
	sc := s.verdictCounts(alike.Filter)
	if err := s.db.Get(ctx, "SELECT sum(n)"+sc.from(), sc.params, &alike.Runs); err != nil {
		return Alike{}, fmt.Errorf("count runs like %q: %w", r.Run.ID, err)
	}
	return alike, nil
}
