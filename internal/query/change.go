package query

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/skilltriage/skilltriage/internal/api"
	"github.com/skilltriage/skilltriage/internal/core/safe"
	"github.com/skilltriage/skilltriage/internal/core/stats"
)

// detected is a change before its suspects are known.
type detected struct {
	api.Change
	dispersion float64
}

// Changes returns the newest changes in f's range, of f's skill or of every skill. It ignores f's conditions on outcome.
func (s *Service) Changes(ctx context.Context, f api.Filter, limit int) ([]api.Change, error) {
	found, err := s.detect(ctx, f)
	if err != nil {
		return nil, err
	}
	return s.investigate(ctx, f, found[:min(limit, len(found))])
}

// Drops is like Changes, but returns only falls, and those that last before those that have ended.
func (s *Service) Drops(ctx context.Context, f api.Filter, limit int) ([]api.Change, error) {
	found, err := s.detect(ctx, f)
	if err != nil {
		return nil, err
	}
	var lasting, ended []detected
	for _, d := range found {
		switch {
		case d.Fell() && d.Lasts:
			lasting = append(lasting, d)
		case d.Fell():
			ended = append(ended, d)
		}
	}
	found = slices.Concat(lasting, ended)
	return s.investigate(ctx, f, found[:min(limit, len(found))])
}

// detect tests each skill's daily rates, and returns the changes newest first.
func (s *Service) detect(ctx context.Context, f api.Filter) ([]detected, error) {
	rows, err := s.readVersionPoints(ctx, withHistory(f.AnyOutcome()), api.Day)
	if err != nil {
		return nil, fmt.Errorf("look for changes: %w", err)
	}
	var found []detected
	for skill, points := range pointsBySkill(rows) {
		for _, m := range api.Metrics() {
			found = append(found, changesIn(skill, m, points, f.To)...)
		}
	}
	found = slices.DeleteFunc(found, func(d detected) bool { return d.At.Before(firstDay(f)) })
	slices.SortFunc(found, func(a, b detected) int {
		return cmp.Or(b.At.Compare(a.At), cmp.Compare(a.Skill, b.Skill), cmp.Compare(a.Metric, b.Metric))
	})
	return found, nil
}

// changesIn finds the changes in one daily series. Unless it is zero, limit cuts the last day short.
func changesIn(skill string, m api.Metric, points []api.Point, limit time.Time) []detected {
	var days []stats.Rate
	var starts []time.Time
	for _, p := range points {
		if p.Of(m).N > 0 {
			days, starts = append(days, p.Of(m)), append(starts, p.T)
		}
	}
	endBefore := func(day int) time.Time {
		end := api.Day.Next(starts[day-1])
		if !limit.IsZero() && limit.Before(end) {
			return limit.In(end.Location())
		}
		return end
	}
	var found []detected
	for _, shift := range stats.Shifts(days) {
		from, to := shift.Window(days)
		found = append(found, detected{api.Change{
			Skill: skill, Metric: m, At: starts[shift.At], Earliest: starts[shift.Earliest], Latest: starts[shift.Latest],
			From: starts[shift.Start], To: endBefore(shift.End), Lasts: shift.End == len(days),
			Before: shift.Before.Value(), After: shift.After.Value(), BeforeRuns: shift.Before, AfterRuns: shift.After,
			P: shift.P, NearFrom: starts[from], NearTo: endBefore(to),
		}, shift.Dispersion})
	}
	return found
}

// investigate gives each change its suspects.
func (s *Service) investigate(ctx context.Context, f api.Filter, found []detected) ([]api.Change, error) {
	changes := make([]api.Change, len(found))
	group, ctx := safe.WithContext(ctx)
	group.SetLimit(3)
	for i, d := range found {
		group.Go(func() (err error) {
			changes[i] = d.Change
			if changes[i].Suspects, err = s.suspects(ctx, f, d); err != nil {
				return fmt.Errorf("look for suspects in the %s of %q: %w", d.Metric, d.Skill, err)
			}
			return nil
		})
	}
	return changes, group.Wait()
}
