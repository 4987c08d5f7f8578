package query

import (
	"context"
	"slices"
	"time"

	"github.com/skilltriage/skilltriage/internal/api"
	"github.com/skilltriage/skilltriage/internal/core/safe"
	"github.com/skilltriage/skilltriage/internal/core/stats"
	"github.com/skilltriage/skilltriage/internal/store/clickhouse"
)

// maxSuspects is the most suspects that a change lists.
const maxSuspects = 8

func (s *Service) suspects(ctx context.Context, f api.Filter, d detected) ([]api.Suspect, error) {
	var near, levels []changeHour
	var attributes []stats.Factor
	group, ctx := safe.WithContext(ctx)
	group.Go(func() (err error) {
		near, err = s.changeRows(ctx, d.Change, s.verdictCounts(d.Runs(f, d.NearFrom, d.NearTo)), byHour)
		return err
	})
	group.Go(func() (err error) {
		levels, err = s.changeRows(ctx, d.Change, s.verdictDays(d.Runs(f, d.From, d.To)), bySide)
		return err
	})
	group.Go(func() (err error) { attributes, err = s.attributeFactors(ctx, f, d.Change); return err })
	if err := group.Wait(); err != nil {
		return nil, err
	}
	if d.Metric == api.Activation {
		useCurrentVersions(near)
	}
	scene, whole := sceneOf(near, d.At), sceneOf(levels, d.At)
	scene.Dispersion, scene.Factors = d.dispersion, append(scene.Factors, attributes...)
	suspects := []api.Suspect{}
	for _, found := range scene.Suspects() {
		suspect, ok := newSuspect(found, scene, whole)
		if ok {
			suspects = append(suspects, suspect)
		}
	}
	return suspects[:min(maxSuspects, len(suspects))], nil
}

// newSuspect gives found its figures. It reports false for a rival or cause that has no miss at either level: the two
// scenes come from two reads, and runs may be judged again or deleted between them.
func newSuspect(found stats.Suspect, near, whole stats.Scene) (api.Suspect, bool) {
	s := api.Suspect{Trait: api.Trait{Kind: found.Kind, Value: found.Value}, Clue: found.Clue, Score: found.Score}
	switch found.Clue {
	case stats.Contrast:
		s.With, s.Without = found.After, near.After.Sub(found.After)
	case stats.Timing:
		s.With, s.Without = found.After, near.Before.Sub(found.Before)
	case stats.Misses:
		i := slices.IndexFunc(whole.Factors, func(f stats.Factor) bool { return s.Trait == api.Trait{Kind: f.Kind, Value: f.Value} })
		if i < 0 {
			return api.Suspect{}, false
		}
		f := whole.Factors[i]
		s.MissesBefore = stats.Rate{K: f.Before.N, N: whole.Before.Misses()}
		s.MissesAfter = stats.Rate{K: f.After.N, N: whole.After.Misses()}
	}
	return s, true
}

// changeHour counts like verdicts of one hour, or of one side of a change.
type changeHour struct {
	Hour    time.Time `ch:"hour"`
	Version string    `ch:"version"`
	Stale   bool      `ch:"stale"`
	Rival   string    `ch:"rival"`
	Cause   string    `ch:"cause"`
	Hits    int64     `ch:"hits"`
	Runs    int64     `ch:"runs"`
}

// The times under which changeRows files verdicts.
const (
	byHour = `toInt64(toStartOfHour(ts, {zone:String}))`
	bySide = `if(toInt64(ts) >= {at:Int64}, {at:Int64}, 0)`
)

// changeRows reads the verdicts in sc, in the order of time.
func (s *Service) changeRows(ctx context.Context, c api.Change, sc scope, by string) ([]changeHour, error) {
	sc.params["zone"], sc.params["at"] = c.At.Location().String(), c.At.Unix()
	var rows []changeHour
	err := s.db.Select(ctx, &rows, `
		SELECT toDateTime64(`+by+`, 0, 'UTC') AS hour, version, stale, rival, cause, sumIf(n, `+string(c.Metric)+` = 'hit') AS hits, sum(n) AS runs
		`+sc.from()+`GROUP BY ALL HAVING runs > 0 ORDER BY hour, runs DESC, version, stale, rival, cause`, sc.params)
	return rows, err
}

// useCurrentVersions files each hour's runs under the version that was current then. A miss has no loaded version and
// bears the current one's label, so while workers lag behind any release, all misses would seem to be the release's.
func useCurrentVersions(rows []changeHour) {
	var current string
	var seen time.Time
	currentIn := map[time.Time]string{}
	for _, r := range rows {
		// An hour's largest count comes first.
		if !r.Stale && r.Version != "" && !r.Hour.Equal(seen) {
			current, seen = r.Version, r.Hour
		}
		currentIn[r.Hour] = current
	}
	for i, r := range rows {
		rows[i].Version, rows[i].Stale = currentIn[r.Hour], false
	}
}

// sceneOf totals rows on each side of at: all of them, by version, and the misses by rival and by cause.
func sceneOf(rows []changeHour, at time.Time) stats.Scene {
	factors := map[api.Trait]*stats.Factor{}
	var all stats.Factor
	for _, r := range rows {
		add := func(f *stats.Factor, runs stats.Rate) {
			if r.Hour.Before(at) {
				f.Before = f.Before.Add(runs)
			} else {
				f.After = f.After.Add(runs)
			}
		}
		note := func(role stats.Role, t api.Trait, runs stats.Rate) {
			if t.Value == "" || runs.N == 0 {
				return
			}
			if factors[t] == nil {
				factors[t] = &stats.Factor{Role: role, Kind: t.Kind, Value: t.Value}
				// A version that is stale when first seen is older than all the others.
				if !r.Stale {
					factors[t].First = r.Hour
				}
			}
			add(factors[t], runs)
		}
		runs := stats.Rate{K: r.Hits, N: r.Runs}
		add(&all, runs)
		note(stats.Release, api.Trait{Kind: api.KindVersion, Value: r.Version}, runs)
		note(stats.Rival, api.Trait{Kind: api.KindRival, Value: r.Rival}, stats.Rate{N: runs.Misses()})
		note(stats.Symptom, api.Trait{Kind: api.KindCause, Value: r.Cause}, stats.Rate{N: runs.Misses()})
	}
	scene := stats.Scene{Before: all.Before, After: all.After}
	for _, f := range factors {
		scene.Factors = append(scene.Factors, *f)
	}
	return scene
}

// attributeFactors reads the raw verdicts near c. A value outside its attribute's 30 most common ones after the change
// has too few runs to account for it.
func (s *Service) attributeFactors(ctx context.Context, f api.Filter, c api.Change) ([]stats.Factor, error) {
	sc := s.verdictRows(c.Runs(f, c.NearFrom, c.NearTo))
	sc.params["at"] = c.At.Unix()
	sql := `
		SELECT attr.1 AS name, attr.2 AS value, min(since) AS first,
			sumIf(hits, NOT after), sumIf(runs, NOT after), sumIf(hits, after), sumIf(runs, after) AS after_runs
		FROM (
			SELECT attrs, toInt64(ts) >= {at:Int64} AS after, min(ts) AS since, sumIf(n, ` + string(c.Metric) + ` = 'hit') AS hits, sum(n) AS runs
			` + sc.from() + `GROUP BY attrs, after HAVING runs > 0
		)
		ARRAY JOIN JSONExtractKeysAndValues(CAST(attrs AS String), 'String') AS attr
		GROUP BY name, value ORDER BY after_runs DESC, name, value LIMIT 30 BY name LIMIT 2000`
	var factors []stats.Factor
	err := s.db.Each(ctx, sql, sc.params, func(scan clickhouse.Scan) error {
		f := stats.Factor{Role: stats.Trait}
		err := scan(&f.Kind, &f.Value, &f.First, &f.Before.K, &f.Before.N, &f.After.K, &f.After.N)
		f.Kind = api.AttrPrefix + f.Kind
		factors = append(factors, f)
		return err
	})
	return factors, err
}
