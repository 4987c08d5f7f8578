package query

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"time"
)

// maxHours is the most points that an hourly series may have: more than two years of them. Longer steps need no
// limit, because only periods with runs have a point.
const maxHours = 20_000

var errTooManyHours = &ParamError{"step", fmt.Errorf("more than %d hours have runs: use a longer step or a shorter range", maxHours)}

// Point is the rates of the period [T, End).
type Point struct {
	T   time.Time `json:"t"`
	End time.Time `json:"end"`
	Rates
}

// Series is rates over time. A period with no verdict has no point, and one in which a rate has no runs has N = 0 for
// it. Both are gaps.
type Series struct {
	Step Step `json:"step"`
	// From and To are the filter's bounds or, where it has none, those of the points.
	From   time.Time `json:"from,omitzero"`
	To     time.Time `json:"to,omitzero"`
	Total  Rates     `json:"total"`
	Points []Point   `json:"points"`
}

// Rates returns the rates of f's verdicts over time. Too many hourly points are a *ParamError.
func (s *Service) Rates(ctx context.Context, f Filter, step Step) (Series, error) {
	skills, err := s.points(ctx, f, grain(f, step))
	if err != nil {
		return Series{}, err
	}
	points := slices.Concat(slices.Collect(maps.Values(skills))...)
	slices.SortFunc(points, func(a, b Point) int { return a.T.Compare(b.T) })
	from, to := extent(f, skills)
	series := newSeries(points, grain(f, step), step, from, to)
	if series.Step == Hour && len(series.Points) > maxHours {
		return Series{}, errTooManyHours
	}
	return series, nil
}

// RatesBySkill returns a series for each skill that has verdicts. All have the same step and bounds.
func (s *Service) RatesBySkill(ctx context.Context, f Filter) (map[string]Series, error) {
	groups, err := s.points(ctx, f, grain(f, AutoStep))
	if err != nil {
		return nil, err
	}
	from, to := extent(f, groups)
	series := make(map[string]Series, len(groups))
	for skill, points := range groups {
		series[skill] = newSeries(points, grain(f, AutoStep), AutoStep, from, to)
	}
	return series, nil
}

// grain is the step in which to read: hours or days. Longer steps are made of days afterwards, when an open range's length is known.
func grain(f Filter, step Step) Step {
	if step == Hour || step == AutoStep && !f.From.IsZero() && !f.To.IsZero() && StepFor(f.To.Sub(f.From)) == Hour {
		return Hour
	}
	return Day
}

// extent closes f's open bounds with those of the points.
func extent(f Filter, groups map[string][]Point) (from, to time.Time) {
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

func newSeries(points []Point, read, want Step, from, to time.Time) Series {
	series := Series{Step: read, From: from, To: to, Points: []Point{}}
	step := cmp.Or(want, StepFor(to.Sub(from)))
	if read == Day && step != Hour {
		series.Step = step
	}
	for _, p := range points {
		series.Total = series.Total.add(p.Rates)
		start, last := series.Step.Start(p.T), len(series.Points)-1
		if last >= 0 && series.Points[last].T.Equal(start) {
			series.Points[last].Rates = series.Points[last].add(p.Rates)
		} else {
			series.Points = append(series.Points, Point{start, series.Step.Next(start), p.Rates})
		}
	}
	return series
}

// points returns, for each skill, the hours or days that have verdicts, in order.
func (s *Service) points(ctx context.Context, f Filter, step Step) (map[string][]Point, error) {
	rows, err := s.versionPoints(ctx, f, step)
	return pointsBySkill(rows), err
}
