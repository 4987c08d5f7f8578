package query

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"golang.org/x/mod/semver"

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
	failures, err := s.verdictKinds(ctx, api.Filter{}.WithProblem(key))
	if err == nil && len(failures) == 0 {
		failures, err = s.verdictKinds(ctx, api.Filter{Source: run.Eval}.WithProblem(key))
		if len(failures) > 0 {
			r.Source = run.Eval
		}
	}
	if err != nil {
		return r, err
	}
	if len(dates) == 0 {
		// A first sync publishes the skill's past too, which is not its next version.
		for _, k := range failures {
			r.After = laterOf(r.After, k.last)
		}
	}
	ahead, err := s.verdictKinds(ctx, api.Filter{Skill: key.Skill, Source: r.Source, From: r.At})
	for _, k := range ahead {
		one, _ := trialOf(key, k.VerdictKind)
		r.Ahead = r.Ahead.Add(stats.Rate{K: one.K * k.count, N: one.N * k.count})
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
		err := s.db.Each(ctx, sql, clickhouse.Params{"skill": name}, func(scan clickhouse.Scan) error {
			var label string
			var first time.Time
			err := scan(&label, &first)
			dates[label] = first
			return err
		})
		orderByNumber(dates)
		return dates, err
	})
}

// orderByNumber dates each numbered version before the higher ones, since a worker on an old one may be the last to show up.
func orderByNumber(dates map[string]time.Time) {
	number := func(label string) string { return "v" + strings.TrimPrefix(label, "v") }
	labels := slices.DeleteFunc(slices.Sorted(maps.Keys(dates)), func(label string) bool { return !semver.IsValid(number(label)) })
	slices.SortStableFunc(labels, func(a, b string) int { return semver.Compare(number(b), number(a)) })
	for i := 1; i < len(labels); i++ {
		if higher := dates[labels[i-1]]; !dates[labels[i]].Before(higher) {
			dates[labels[i]] = higher.Add(-time.Millisecond)
		}
	}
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

// TestFix returns a change that brings a problem's record to the state that the runs since its fix give it, or nil if it has that.
func (s *Service) TestFix(ctx context.Context, key problem.Key) (update func(*problem.Record), err error) {
	p := s.newProblem(key)
	stored := p.State
	if p.Resolution != nil {
		err = s.assess(ctx, &p, time.Time{})
	}
	if err != nil || p.State == stored {
		return nil, err
	}
	resolution := *p.Resolution
	resolution.Regression = problem.Regression{}
	if p.State == problem.Regressed {
		resolution.Regression = problem.Regression{At: s.Now(), Failures: p.Fix.Since.K}
	}
	return func(r *problem.Record) {
		// Someone may have changed the state meanwhile.
		if r.State == stored && r.Resolution.At.Equal(resolution.At) {
			r.State, r.Resolution = p.State, &resolution
		}
	}, nil
}

// assess fills in a resolved problem's Fix, from the runs up to a time if that is not zero, and the state that follows.
func (s *Service) assess(ctx context.Context, p *api.Problem, until time.Time) (err error) {
	p.Fix, err = s.tryFix(ctx, p.Key, *p.Resolution, until)
	if err == nil && p.Fix.Before.K == 0 && p.Fix.Version != "" && !p.Fix.From.IsZero() {
		// Every failure came in that version or later, so only the moment of the claim can part before from since.
		asOfThen := *p.Resolution
		asOfThen.Version = ""
		p.Fix, err = s.tryFix(ctx, p.Key, asOfThen, until)
	}
	switch {
	case err != nil:
		return fmt.Errorf("test the fix of %s: %w", p.Title, err)
	case p.State == problem.Regressed && p.Fix.Since.K >= p.Resolution.Regression.Failures:
		p.Fix.Result, p.Fix.RunsNeeded = stats.NoBetter, 0
	case p.Fix.Result == stats.NoBetter:
		p.State = problem.Regressed
	default:
		p.State = problem.Resolved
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
	if key.IsOldText() && !trial.From.IsZero() {
		// Publishing is what makes a text old, and no fix for that.
		trial.From = laterOf(trial.From, r.At)
	}
	if trial.From.Equal(r.At) {
		trial.ahead = r.Ahead
	}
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
