package query

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/skilltriage/skilltriage/internal/api"
	"github.com/skilltriage/skilltriage/internal/core/problem"
	"github.com/skilltriage/skilltriage/internal/core/run"
	"github.com/skilltriage/skilltriage/internal/core/stats"
	"github.com/skilltriage/skilltriage/internal/store/clickhouse"
)

// NewResolution returns what a fix of a problem that someone claims now has to remember.
func (s *Service) NewResolution(ctx context.Context, key problem.Key, by string) (problem.Resolution, error) {
	r := problem.Resolution{At: s.Now().Truncate(time.Millisecond), By: by, Source: run.Production}
	dates, err := s.versionDates(ctx, key.Skill)
	if err != nil {
		return r, err
	}
	for _, at := range dates {
		r.After = laterOf(r.After, at)
	}
	inProduction, err := s.verdictKinds(ctx, api.Filter{}.WithProblem(key))
	if err != nil || len(inProduction) > 0 {
		return r, err
	}
	inEvals, err := s.verdictKinds(ctx, api.Filter{Source: run.Eval}.WithProblem(key))
	if len(inEvals) > 0 {
		r.Source = run.Eval
	}
	return r, err
}

// versionDates dates a skill's versions by their publication or, if it has published none, by their first load.
func (s *Service) versionDates(ctx context.Context, name string) (map[string]time.Time, error) {
	dates := map[string]time.Time{}
	for _, v := range s.Releases(name) {
		dates[v.Label] = v.PublishedAt
	}
	if len(dates) > 0 {
		return dates, nil
	}
	return remember(ctx, s, api.Filter{Skill: name}, "first loads", func() (map[string]time.Time, error) {
		const sql = `SELECT version, min(ts) FROM verdicts FINAL PREWHERE skill = {skill:String} AND loaded AND version != '' GROUP BY version`
		return dates, s.db.Each(ctx, sql, clickhouse.Params{"skill": name}, func(scan clickhouse.Scan) error {
			var label string
			var first time.Time
			err := scan(&label, &first)
			dates[label] = first
			return err
		})
	})
}

// fixStart returns the version that has a fix and when the fix began to count, which is zero if the version is not there yet.
func fixStart(r problem.Resolution, dates map[string]time.Time) (version string, from time.Time) {
	at, known := dates[r.Version]
	switch {
	case r.Version == "":
		return "", r.At
	case known || r.Version != problem.NextVersion:
		return r.Version, at
	}
	for _, label := range slices.Sorted(maps.Keys(dates)) {
		if at := dates[label]; at.After(r.After) && (from.IsZero() || at.Before(from)) {
			version, from = label, at
		}
	}
	return version, from
}

// RegressedBy reports whether the runs up to a time show that a resolved problem's fix does not hold.
func (s *Service) RegressedBy(ctx context.Context, key problem.Key, until time.Time) (bool, error) {
	p := s.newProblem(key)
	if p.Resolution == nil {
		return false, nil
	}
	p.State = problem.Resolved
	err := s.assess(ctx, &p, until)
	return p.State == problem.Regressed, err
}

// assess fills in a resolved problem's Fix, from the runs up to a time if that is not zero, and the state that follows.
func (s *Service) assess(ctx context.Context, p *api.Problem, until time.Time) (err error) {
	p.Fix, err = s.tryFix(ctx, p.Key, *p.Resolution, until)
	if err == nil && p.Fix.Before.K == 0 && p.Fix.Version != "" && !p.Fix.From.IsZero() {
		// Every failure came in that version or later, so only the moment of the claim can part before from since.
		p.Fix, err = s.tryFix(ctx, p.Key, problem.Resolution{At: p.Resolution.At, Source: p.Resolution.Source}, until)
	}
	switch {
	case err != nil:
		return fmt.Errorf("test the fix of %s: %w", p.Title, err)
	case p.State == problem.Regressed:
		p.Fix.Result, p.Fix.RunsNeeded = stats.NoBetter, 0
	case p.Fix.Result == stats.NoBetter:
		p.State = problem.Regressed
	}
	return nil
}

func (s *Service) tryFix(ctx context.Context, key problem.Key, r problem.Resolution, until time.Time) (_ *api.Fix, err error) {
	trial := fixTrial{key: key}
	if r.Version != "" {
		trial.dates, err = s.versionDates(ctx, key.Skill)
		if err != nil {
			return nil, err
		}
	}
	trial.Version, trial.From = fixStart(r, trial.dates)
	all := api.Filter{Skill: key.Skill, Source: r.Source, To: until}
	parts := []api.Filter{all}
	if !trial.From.IsZero() {
		parts = []api.Filter{all.Within(time.Time{}, trial.From), all.Between(trial.From, until)}
	}
	for i, part := range parts {
		c, err := s.verdictCounts(ctx, part, api.Day)
		if err != nil {
			return nil, err
		}
		trial.add(c, i == 1)
	}
	return trial.conclude(), nil
}
