package query

import (
	"context"
	"fmt"
	"slices"
	"sort"
	"time"

	"github.com/skilltriage/skilltriage/internal/api"
)

// BucketsOverTime counts f's verdicts by bucket.
func (s *Service) BucketsOverTime(ctx context.Context, f api.Filter) (api.Timeline, error) {
	return s.timeline(ctx, f, func(k *api.VerdictKind) string { return string(k.Bucket) })
}

// VersionsOverTime counts f's loads by version. The keys are oldest first.
func (s *Service) VersionsOverTime(ctx context.Context, f api.Filter) (api.Timeline, error) {
	f.Loaded = true
	t, err := s.timeline(ctx, f, func(k *api.VerdictKind) string { return k.Version })
	seen := map[string]time.Time{}
	for _, p := range slices.Backward(t.Periods) {
		for label := range p.Counts {
			seen[label] = p.From
		}
	}
	t.Keys = s.oldestFirst(f.Skill, seen)
	return t, err
}

func (s *Service) timeline(ctx context.Context, f api.Filter, keyOf func(*api.VerdictKind) string) (api.Timeline, error) {
	t, err := s.emptyTimeline(ctx, f)
	if err != nil || len(t.Periods) == 0 {
		return t, err
	}
	c, err := s.verdictCounts(ctx, f, grainOf(t.Step))
	// column has the place in keys of each kind that counts, and -1 for the others.
	var keys []string
	column, matches := slices.Repeat([]int{-1}, len(c.kinds)), f.Matcher()
	for i := range c.kinds {
		if key := keyOf(&c.kinds[i]); matches(&c.kinds[i]) {
			if !slices.Contains(keys, key) {
				keys = append(keys, key)
			}
			column[i] = slices.Index(keys, key)
		}
	}
	sums := make([]int64, len(keys))
	for _, p := range c.periods {
		clear(sums)
		for _, one := range p.counts {
			if column[one.kind] >= 0 {
				sums[column[one.kind]] += one.n
			}
		}
		counts := t.Periods[placeIn(t, p.start)].Counts
		for i, sum := range sums {
			if sum > 0 {
				counts[keys[i]] += sum
			}
		}
	}
	t.Keys = slices.DeleteFunc(slices.Sorted(slices.Values(keys)), func(key string) bool {
		return !slices.ContainsFunc(t.Periods, func(p api.PeriodCounts) bool { return p.Counts[key] > 0 })
	})
	return t, err
}

// grainOf returns the step in which to count for a chart with the given one.
func grainOf(step api.Step) api.Step {
	if step == api.Hour {
		return api.Hour
	}
	return api.Day
}

// placeIn returns the index of the period that holds an hour or a day, given its start.
func placeIn(t api.Timeline, start time.Time) int {
	return sort.Search(len(t.Periods)-1, func(i int) bool { return t.Periods[i].To.After(start) })
}

// emptyTimeline lays out the periods of f's range. Where that is open, the verdicts of its skill bound it, whatever
// their outcome, so that a page's charts share one axis.
func (s *Service) emptyTimeline(ctx context.Context, f api.Filter) (api.Timeline, error) {
	first, last := f.From, f.To.Add(-time.Millisecond)
	if f.From.IsZero() || f.To.IsZero() {
		oldest, newest, err := s.firstAndLast(ctx, f.Period().WithSkill(f.Skill))
		if err != nil || oldest.IsZero() {
			return api.Timeline{}, err
		}
		if f.From.IsZero() {
			first = oldest
		}
		if f.To.IsZero() {
			last = newest
		}
	}
	t := api.Timeline{Step: api.StepFor(last.Sub(first))}
	for start := t.Step.Start(first.In(f.Location())); !start.After(last); start = t.Step.Next(start) {
		period := f.Within(start, t.Step.Next(start))
		t.Periods = append(t.Periods, api.PeriodCounts{From: period.From, To: period.To, Counts: map[string]int64{}})
	}
	return t, nil
}

// firstAndLast returns about when f's first and last verdict ran, or zero times if it has none.
func (s *Service) firstAndLast(ctx context.Context, f api.Filter) (oldest, newest time.Time, err error) {
	bounds, err := remember(ctx, s, f, "first and last", func() (bounds [2]time.Time, err error) {
		var rows uint64
		sc := s.verdictHours(f)
		sql := `SELECT min(ts), max(ts), count() FROM (SELECT ts` + sc.from() + `GROUP BY ts HAVING sum(n) > 0)`
		if err := s.db.Get(ctx, sql, sc.params, &bounds[0], &bounds[1], &rows); err != nil || rows == 0 {
			return [2]time.Time{}, err
		}
		return bounds, nil
	})
	if err != nil {
		return oldest, newest, fmt.Errorf("find the first and the last run: %w", err)
	}
	return bounds[0], bounds[1], nil
}
