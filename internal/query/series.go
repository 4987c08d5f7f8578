package query

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/skilltriage/skilltriage/internal/api"
)

// maxHours is the most points that an hourly series may have: more than two years of them. Longer steps need no
// limit, because only periods with runs have a point.
const maxHours = 20_000

var errTooManyHours = &api.ParamError{Name: "step", Err: fmt.Errorf("more than %d hours have runs: use a longer step or a shorter range", maxHours)}

// Rates returns the rates of f's verdicts over time. Too many hourly points are a *ParamError.
func (s *Service) Rates(ctx context.Context, f api.Filter, step api.Step) (api.Series, error) {
	skills, err := s.skillPoints(ctx, f, grain(f, step))
	if err != nil {
		return api.Series{}, err
	}
	points := slices.Concat(slices.Collect(maps.Values(skills))...)
	slices.SortFunc(points, func(a, b api.Point) int { return a.T.Compare(b.T) })
	from, to := extent(f, skills)
	series := newSeries(points, grain(f, step), step, from, to)
	if series.Step == api.Hour && len(series.Points) > maxHours {
		return api.Series{}, errTooManyHours
	}
	return series, nil
}

// RatesBySkill returns a series for each skill that has verdicts. All have the same step and bounds.
func (s *Service) RatesBySkill(ctx context.Context, f api.Filter) (map[string]api.Series, error) {
	groups, err := s.skillPoints(ctx, f, grain(f, api.AutoStep))
	if err != nil {
		return nil, err
	}
	from, to := extent(f, groups)
	series := make(map[string]api.Series, len(groups))
	for skill, points := range groups {
		series[skill] = newSeries(points, grain(f, api.AutoStep), api.AutoStep, from, to)
	}
	return series, nil
}

// grain is the step in which to read: hours or days. Longer steps are made of days afterwards, when an open range's length is known.
func grain(f api.Filter, step api.Step) api.Step {
	if step == api.Hour || step == api.AutoStep && !f.From.IsZero() && !f.To.IsZero() && api.StepFor(f.To.Sub(f.From)) == api.Hour {
		return api.Hour
	}
	return api.Day
}

// extent closes f's open bounds with those of the points.
func extent(f api.Filter, groups map[string][]api.Point) (from, to time.Time) {
	from, to = f.From, f.To
	for _, points := range groups {
		first, last := points[0].T, points[len(points)-1].End
		if f.From.IsZero() && (from.IsZero() || first.Before(from)) {
			from = first
		}
		if f.To.IsZero() && last.After(to) {
			to = last
		}
	}
	return from.In(f.Location()), to.In(f.Location())
}

func newSeries(points []api.Point, read, want api.Step, from, to time.Time) api.Series {
	series := api.Series{Step: read, From: from, To: to, Points: []api.Point{}}
	step := cmp.Or(want, api.StepFor(to.Sub(from)))
	if read == api.Day && step != api.Hour {
		series.Step = step
	}
	for _, p := range points {
		series.Total = series.Total.Add(p.Rates)
		start, last := series.Step.Start(p.T), len(series.Points)-1
		if last >= 0 && series.Points[last].T.Equal(start) {
			series.Points[last].Rates = series.Points[last].Add(p.Rates)
		} else {
			series.Points = append(series.Points, api.Point{T: start, End: series.Step.Next(start), Rates: p.Rates})
		}
	}
	return series
}
