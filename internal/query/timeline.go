package query

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/skilltriage/skilltriage/internal/api"
	"github.com/skilltriage/skilltriage/internal/store/clickhouse"
)

// BucketsOverTime counts f's verdicts by bucket.
func (s *Service) BucketsOverTime(ctx context.Context, f api.Filter) (api.Timeline, error) {
	return s.timeline(ctx, f, "bucket")
}

// VersionsOverTime counts f's loads by version. The keys are oldest first.
func (s *Service) VersionsOverTime(ctx context.Context, f api.Filter) (api.Timeline, error) {
	f.Loaded = true
	t, err := s.timeline(ctx, f, "version")
	seen := map[string]time.Time{}
	for _, p := range slices.Backward(t.Periods) {
		for label := range p.Counts {
			seen[label] = p.From
		}
	}
	t.Keys = s.oldestFirst(f.Skill, seen)
	return t, err
}

func (s *Service) timeline(ctx context.Context, f api.Filter, column string) (api.Timeline, error) {
	t, err := s.emptyTimeline(ctx, f)
	if err != nil || len(t.Periods) == 0 {
		return t, err
	}
	starts := make([]int64, len(t.Periods))
	for i, p := range t.Periods {
		starts[i] = p.From.Unix()
	}
	sc := s.verdictDays(f)
	if t.Step == api.Hour {
		sc = s.verdictCounts(f)
	}
	sc.params["starts"] = starts
	sql := `SELECT roundDown(toInt64(ts), {starts:Array(Int64)}) AS start, ` + column + `, sum(n) AS total` + sc.from() +
		`GROUP BY ALL HAVING total > 0 ORDER BY start, total DESC, ` + column
	err = s.db.Each(ctx, sql, sc.params, func(scan clickhouse.Scan) error {
		var start, count int64
		var key string
		if err := scan(&start, &key, &count); err != nil {
			return err
		}
		i, _ := slices.BinarySearch(starts, start)
		t.Periods[i].Counts[key] = count
		if !slices.Contains(t.Keys, key) {
			t.Keys = append(t.Keys, key)
		}
		return nil
	})
	if err != nil {
		return api.Timeline{}, fmt.Errorf("count verdicts over time by %s: %w", column, err)
	}
	return t, nil
}

// emptyTimeline lays out the periods of f's range. Where that is open, the verdicts of its skill bound it, whatever
// their outcome, so that a page's charts share one axis.
func (s *Service) emptyTimeline(ctx context.Context, f api.Filter) (api.Timeline, error) {
	first, last := f.From, f.To.Add(-time.Millisecond)
	if f.From.IsZero() || f.To.IsZero() {
		oldest, newest, err := s.span(ctx, s.verdictCounts(f.Period().WithSkill(f.Skill)))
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

// span returns the times of the first and the last row in sc, or zero times if it has none.
func (s *Service) span(ctx context.Context, sc scope) (oldest, newest time.Time, err error) {
	var rows uint64
	sql := `SELECT min(ts), max(ts), count() FROM (SELECT ts` + sc.from() + `GROUP BY ts HAVING sum(n) > 0)`
	if err := s.db.Get(ctx, sql, sc.params, &oldest, &newest, &rows); err != nil {
		return time.Time{}, time.Time{}, fmt.Errorf("find the first and the last run: %w", err)
	}
	if rows == 0 {
		return time.Time{}, time.Time{}, nil
	}
	return oldest, newest, nil
}
