package query

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/skilltriage/skilltriage/internal/core/safe"
	"github.com/skilltriage/skilltriage/internal/core/stats"
)

// Change is a day on which a skill's rate moved to another level. Its times are in the filter's zone.
type Change struct {
	Skill  string `json:"skill"`
	Metric Metric `json:"metric"`
	// At is the start of the new level's first day. That day lies in [Earliest, Latest] with 95% confidence.
	At       time.Time `json:"at"`
	Earliest time.Time `json:"earliest"`
	Latest   time.Time `json:"latest"`
	// The old level held over [From, At) and the new one over [At, To).
	From time.Time `json:"from"`
	To   time.Time `json:"to"`
	// Lasts is set if no later change of the metric ended the new level.
	Lasts      bool       `json:"lasts"`
	Before     float64    `json:"before"`
	After      float64    `json:"after"`
	BeforeRuns stats.Rate `json:"before_runs"`
	AfterRuns  stats.Rate `json:"after_runs"`
	// P bounds the chance that a steady rate would show so clear a step on some day.
	P float64 `json:"p"`
	// Suspects are strongest first. They were looked for in [NearFrom, NearTo).
	Suspects []Suspect `json:"suspects"`
	NearFrom time.Time `json:"near_from"`
	NearTo   time.Time `json:"near_to"`
}

// Fell reports whether the change is a drop.
func (c Change) Fell() bool { return c.After < c.Before }

// detected is a change before its suspects are known.
type detected struct {
	Change
	dispersion float64
}

// Changes returns the newest changes in f's range, of f's skill or of every skill. It ignores f's conditions on outcome.
func (s *Service) Changes(ctx context.Context, f Filter, limit int) ([]Change, error) {
	found, err := s.detect(ctx, f)
	if err != nil {
		return nil, err
	}
	return s.investigate(ctx, f, found[:min(limit, len(found))])
}

// Drops is like Changes, but returns only falls, and those that last before those that have ended.
func (s *Service) Drops(ctx context.Context, f Filter, limit int) ([]Change, error) {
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
func (s *Service) detect(ctx context.Context, f Filter) ([]detected, error) {
	rows, err := s.readVersionPoints(ctx, f.AnyOutcome().withHistory(), Day)
	if err != nil {
		return nil, fmt.Errorf("look for changes: %w", err)
	}
	var found []detected
	for skill, points := range pointsBySkill(rows) {
		for _, m := range Metrics() {
			found = append(found, changesIn(skill, m, points, f.To)...)
		}
	}
	found = slices.DeleteFunc(found, func(d detected) bool { return d.At.Before(f.firstDay()) })
	slices.SortFunc(found, func(a, b detected) int {
		return cmp.Or(b.At.Compare(a.At), cmp.Compare(a.Skill, b.Skill), cmp.Compare(a.Metric, b.Metric))
	})
	return found, nil
}

// changesIn finds the changes in one daily series. Unless it is zero, limit cuts the last day short.
func changesIn(skill string, m Metric, points []Point, limit time.Time) []detected {
	var days []stats.Rate
	var starts []time.Time
	for _, p := range points {
		if p.Of(m).N > 0 {
			days, starts = append(days, p.Of(m)), append(starts, p.T)
		}
	}
	endBefore := func(day int) time.Time {
		end := Day.Next(starts[day-1])
		if !limit.IsZero() && limit.Before(end) {
			return limit.In(end.Location())
		}
		return end
	}
	var found []detected
	for _, shift := range stats.Shifts(days) {
		from, to := shift.Window(days)
		found = append(found, detected{Change{
			Skill: skill, Metric: m, At: starts[shift.At], Earliest: starts[shift.Earliest], Latest: starts[shift.Latest],
			From: starts[shift.Start], To: endBefore(shift.End), Lasts: shift.End == len(days),
			Before: shift.Before.Value(), After: shift.After.Value(), BeforeRuns: shift.Before, AfterRuns: shift.After,
			P: shift.P, NearFrom: starts[from], NearTo: endBefore(to),
		}, shift.Dispersion})
	}
	return found
}

// investigate gives each change its suspects.
func (s *Service) investigate(ctx context.Context, f Filter, found []detected) ([]Change, error) {
	changes := make([]Change, len(found))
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

// Runs narrows the filter under which c was found to the runs that count towards its metric in [from, to).
func (c Change) Runs(f Filter, from, to time.Time) Filter {
	return f.AnyOutcome().WithSkill(c.Skill).WithTally(c.Metric, Counted).Between(from, to)
}
