package query

import (
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/skilltriage/skilltriage/internal/api"
	"github.com/skilltriage/skilltriage/internal/core/problem"
	"github.com/skilltriage/skilltriage/internal/core/run"
	"github.com/skilltriage/skilltriage/internal/core/skill"
	"github.com/skilltriage/skilltriage/internal/core/stats"
	"github.com/skilltriage/skilltriage/internal/core/triage"
	"github.com/skilltriage/skilltriage/internal/store/clickhouse"
)

// NewResolution returns what a fix of a problem that someone claims now has to remember.
func (s *Service) NewResolution(ctx context.Context, key problem.Key, by string) (problem.Resolution, error) {
	r := problem.Resolution{At: s.Now().Truncate(time.Millisecond), By: by, Source: run.Production}
	dates, err := s.versionDates(ctx, key.Skill, s.Releases(key.Skill))
	if err != nil {
		return r, err
	}
	for _, at := range dates {
		r.After = laterOf(r.After, at)
	}
	for _, source := range []run.Source{run.Production, run.Eval} {
		last, err := s.runKeys(ctx, api.Filter{Source: source}.WithProblem(key), nil, 1)
		if err != nil {
			return r, err
		}
		if len(last) > 0 {
			// A sync publishes the skill's past too, and a version from before the last failure is not its fix.
			r.Source, r.After = source, laterOf(r.After, slices.MinFunc([]time.Time{last[0].Time, r.At}, time.Time.Compare))
			break
		}
	}
	ahead, err := s.verdictKinds(ctx, api.Filter{Skill: key.Skill, Source: r.Source, From: r.At})
	for _, k := range ahead {
		one, _ := trialOf(key, k.VerdictKind)
		r.Ahead = r.Ahead.Add(stats.Rate{K: one.K * k.count, N: one.N * k.count})
	}
	return r, err
}

// fixedCopy returns the project whose runs test a fix, and the versions that it has. Where several projects have a copy of
// the skill, a change to one says nothing of the others. The fix is then taken to be in the copy that has the named version
// or, of those that may be meant, in the one that had failed most. The project is empty if all runs test the fix.
func (s *Service) fixedCopy(ctx context.Context, key problem.Key, r problem.Resolution) (project string, versions []skill.Version, err error) {
	catalog, versions := s.Catalog(), s.Releases(key.Skill)
	copies := catalog.Projects(key.Skill)
	named, most := func(v skill.Version) bool { return v.Label == r.Version }, int64(0)
	shared := slices.DeleteFunc(slices.Clone(versions), func(v skill.Version) bool { return v.Project != "" })
	switch {
	case len(copies) < 2:
		return "", versions, nil
	case len(shared) == len(versions), slices.ContainsFunc(shared, named):
		// The projects have only rules of their own, or the fix is in a version that all of them get.
		return "", shared, nil
	}
	if slices.ContainsFunc(versions, named) {
		copies = slices.DeleteFunc(copies, func(own string) bool {
			return !slices.ContainsFunc(catalog.Copy(key.Skill, own).History.Versions(), named)
		})
		// Even a copy that never failed is the one that was meant.
		most = -1
	}
	for _, own := range copies {
		// A further copy in one of a project's folders has that project's runs.
		name, _, _ := strings.Cut(own, "/")
		failures, err := s.CountRuns(ctx, api.Filter{Source: r.Source, Attrs: map[string]string{"project": name}, To: r.At}.WithProblem(key))
		if err != nil {
			return "", nil, err
		}
		if failures > most {
			project, versions, most = name, catalog.Copy(key.Skill, own).History.Versions(), failures
		}
	}
	return project, versions, nil
}

// versionDates dates a skill's versions by their publication or, if it has published none, by their first load.
// No caller may change the result.
func (s *Service) versionDates(ctx context.Context, name string, published []skill.Version) (map[string]time.Time, error) {
	dates := map[string]time.Time{}
	for _, v := range published {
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

// fixStart returns the version that has a fix and when the fix began to count, which is zero if the version is not there yet.
// A text that is known only by its hash is never the next version, since it may as well be an old branch's.
func fixStart(r problem.Resolution, dates map[string]time.Time) (version string, from time.Time) {
	at, known := dates[r.Version]
	switch {
	case r.Version == "":
		return "", r.At
	case known || r.Version != problem.NextVersion:
		return r.Version, at
	}
	for _, label := range slices.Sorted(maps.Keys(dates)) {
		if at := dates[label]; at.After(r.After) && (from.IsZero() || at.Before(from)) && !strings.HasPrefix(label, triage.ObservedPrefix) {
			version, from = label, at
		}
	}
	return version, from
}

// restoredAfter returns the labels of the versions that a withdrawal after a time made current again.
func restoredAfter(versions []skill.Version, t time.Time) map[string]bool {
	restored, history := map[string]bool{}, skill.NewHistory(versions)
	for _, v := range versions {
		if !v.WithdrawnAt.After(t) {
			continue
		}
		if current := history.Current(v.WithdrawnAt); current != nil && current.PublishedAt.Before(v.PublishedAt) {
			restored[current.Label] = true
		}
	}
	return restored
}
