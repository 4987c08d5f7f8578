package query

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/skilltriage/skilltriage/internal/api"
	"github.com/skilltriage/skilltriage/internal/core/safe"
	"github.com/skilltriage/skilltriage/internal/core/stats"
	"github.com/skilltriage/skilltriage/internal/core/triage"
)

// maxSuspects is the most suspects that a change lists.
const maxSuspects = 8

func (s *Service) suspects(ctx context.Context, f api.Filter, d detected) ([]api.Suspect, error) {
	var near, levels []changeRow
	var attributes []stats.Factor
	group, ctx := safe.WithContext(ctx)
	group.Go(func() (err error) {
		near, err = s.changeRows(ctx, d.Change, d.Runs(f, d.NearFrom, d.NearTo), api.Hour)
		return err
	})
	group.Go(func() (err error) {
		levels, err = s.changeRows(ctx, d.Change, d.Runs(f, d.From, d.To), api.Day)
		return err
	})
	group.Go(func() (err error) { attributes, err = s.attributeFactors(ctx, f, d.Change); return err })
	if err := group.Wait(); err != nil {
		return nil, err
	}
	if d.Metric == api.Activation {
		useCurrentVersions(near)
	}
	around, whole := evidenceOf(near, d.At), evidenceOf(levels, d.At)
	around.Dispersion, around.Factors = d.dispersion, append(around.Factors, attributes...)
	suspects := []api.Suspect{}
	for _, found := range around.Suspects() {
		suspect, ok := newSuspect(found, around, whole)
		if ok {
			suspects = append(suspects, suspect)
		}
	}
	return suspects[:min(maxSuspects, len(suspects))], nil
}

// newSuspect gives found its figures. It reports false for a rival or cause whose share of the misses did not change, or
// that has no miss at either level: runs may be judged again or deleted between the two reads.
func newSuspect(found stats.Suspect, near, whole stats.Evidence) (api.Suspect, bool) {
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
		// What had the same share of the misses all along says how the skill fails, and not what changed.
		fewer, more := s.MissesBefore, s.MissesAfter
		if whole.After.Value() > whole.Before.Value() {
			fewer, more = more, fewer
		}
		return s, fewer.N == 0 || more.Value()-fewer.Value() >= stats.Margin
	}
	return s, true
}

// changeRow counts like verdicts of one hour or day.
type changeRow struct {
	Start                 time.Time
	Version, Rival, Cause string
	Stale                 bool
	Hits, Runs            int64
}

// changeRows reads f's verdicts in the order of time, and within an hour or a day the largest count first.
func (s *Service) changeRows(ctx context.Context, c api.Change, f api.Filter, step api.Step) (rows []changeRow, err error) {
	read, err := s.verdictCounts(ctx, f, step)
	matches, hit := f.Matcher(), api.Filter{}.WithTally(c.Metric, triage.Hit).Matcher()
	// Kinds that differ only in what a row leaves out share one of the blanks.
	var blanks []changeRow
	blankOf, hits := slices.Repeat([]int{-1}, len(read.kinds)), make([]int64, len(read.kinds))
	for i := range read.kinds {
		k := &read.kinds[i]
		if blank := (changeRow{Version: k.Version, Rival: k.Rival, Cause: string(k.Cause), Stale: k.Stale}); matches(k) {
			if !slices.Contains(blanks, blank) {
				blanks = append(blanks, blank)
			}
			blankOf[i], hits[i] = slices.Index(blanks, blank), oneIf(hit(k))
		}
	}
	for _, p := range read.periods {
		filled := slices.Clone(blanks)
		for _, one := range p.counts {
			if i := blankOf[one.kind]; i >= 0 {
				filled[i].Start, filled[i].Hits, filled[i].Runs = p.start, filled[i].Hits+one.n*hits[one.kind], filled[i].Runs+one.n
			}
		}
		filled = slices.DeleteFunc(filled, func(r changeRow) bool { return r.Runs == 0 })
		slices.SortFunc(filled, func(a, b changeRow) int {
			return cmp.Or(cmp.Compare(b.Runs, a.Runs), cmp.Compare(a.Version, b.Version))
		})
		rows = append(rows, filled...)
	}
	return rows, err
}

// useCurrentVersions files each hour's runs under the version that was current then. A miss has no loaded version and
// bears the current one's label, so while workers lag behind any release, all misses would seem to be the release's.
func useCurrentVersions(rows []changeRow) {
	var current string
	var seen time.Time
	currentIn := map[time.Time]string{}
	for _, r := range rows {
		// An hour's largest count comes first.
		if !r.Stale && r.Version != "" && !r.Start.Equal(seen) {
			current, seen = r.Version, r.Start
		}
		currentIn[r.Start] = current
	}
	for i, r := range rows {
		rows[i].Version, rows[i].Stale = currentIn[r.Start], false
	}
}

// evidenceOf totals rows on each side of at: all of them, by version, and the misses by rival and by cause.
func evidenceOf(rows []changeRow, at time.Time) stats.Evidence {
	factors := map[api.Trait]*stats.Factor{}
	var all stats.Factor
	for _, r := range rows {
		add := func(f *stats.Factor, runs stats.Rate) {
			if r.Start.Before(at) {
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
					factors[t].First = r.Start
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
	around := stats.Evidence{Before: all.Before, After: all.After}
	for _, f := range factors {
		around.Factors = append(around.Factors, *f)
	}
	return around
}
