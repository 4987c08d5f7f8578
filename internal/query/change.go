package query

import (
	"cmp"
	"context"
	"fmt"
	"hash/maphash"
	"slices"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"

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

// Drops is like Changes, but returns only falls: first those that last, the deepest first, and then those that have ended.
func (s *Service) Drops(ctx context.Context, f api.Filter, limit int) ([]api.Change, error) {
	found, err := s.detect(ctx, f)
	if err != nil {
		return nil, err
	}
	found = worstFirst(slices.DeleteFunc(found, func(d detected) bool { return !d.Fell() }))
	return s.investigate(ctx, f, found[:min(limit, len(found))])
}

// NotableChanges is like Changes, but puts the drops that last first, the deepest first.
func (s *Service) NotableChanges(ctx context.Context, f api.Filter, limit int) ([]api.Change, error) {
	found, err := s.detect(ctx, f)
	if err != nil {
		return nil, err
	}
	return s.investigate(ctx, f, worstFirst(found)[:min(limit, len(found))])
}

func worstFirst(found []detected) []detected {
	depth := func(d detected) float64 { return float64(oneIf(d.Lasts)) * max(d.Before-d.After, 0) }
	slices.SortStableFunc(found, func(a, b detected) int { return cmp.Compare(depth(b), depth(a)) })
	return found
}

// The detector looks historyDays before a range, so that it knows the level at the range's start. However short the range
// is, it looks at leastDays in all, so that a drop which still lasts stays in sight.
const (
	historyDays = 60
	leastDays   = 120
)

func withHistory(f api.Filter) api.Filter {
	if f.From.IsZero() {
		return f
	}
	from := firstDay(f).AddDate(0, 0, -historyDays)
	if least := cmp.Or(f.To, f.From).In(f.Location()).AddDate(0, 0, -leastDays); least.Before(from) {
		from = least
	}
	return f.Between(api.Day.Start(from), f.To)
}

// detect tests each skill's daily rates. It returns, newest first, the changes in f's range and the earlier drops that last into it.
func (s *Service) detect(ctx context.Context, f api.Filter) ([]detected, error) {
	skills, err := s.skillPoints(ctx, withHistory(f.AnyOutcome()), api.Day)
	if err != nil {
		return nil, fmt.Errorf("look for changes: %w", err)
	}
	var found []detected
	for skill, points := range skills {
		for _, m := range api.Metrics() {
			found = append(found, s.changesIn(skill, m, points, f.To)...)
		}
	}
	found = slices.DeleteFunc(found, func(d detected) bool {
		return d.At.Before(firstDay(f)) && (!d.Fell() || !d.Lasts || !d.To.After(f.From))
	})
	slices.SortFunc(found, func(a, b detected) int {
		return cmp.Or(b.At.Compare(a.At), cmp.Compare(a.Skill, b.Skill), cmp.Compare(a.Metric, b.Metric))
	})
	return found, nil
}

// changesIn finds the changes in one daily series. Unless it is zero, limit cuts the last day short.
func (s *Service) changesIn(skill string, m api.Metric, points []api.Point, limit time.Time) []detected {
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
	for _, shift := range s.shifts.in(days) {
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

// shiftCache spares the test of a series that no run has changed, which is most of them. Its keys are hashes of the days.
type shiftCache struct {
	seed  maphash.Seed
	known *lru.Cache[uint64, []stats.Shift]
}

func newShiftCache() shiftCache {
	// The size is valid.
	known, _ := lru.New[uint64, []stats.Shift](2048)
	return shiftCache{maphash.MakeSeed(), known}
}

// in is stats.Shifts. No caller may change the result.
func (c shiftCache) in(days []stats.Rate) []stats.Shift {
	var hash maphash.Hash
	hash.SetSeed(c.seed)
	for _, day := range days {
		maphash.WriteComparable(&hash, day)
	}
	shifts, known := c.known.Get(hash.Sum64())
	if !known {
		shifts = stats.Shifts(days)
		c.known.Add(hash.Sum64(), shifts)
	}
	return shifts
}

// investigate gives each change its suspects.
func (s *Service) investigate(ctx context.Context, f api.Filter, found []detected) ([]api.Change, error) {
	changes := make([]api.Change, len(found))
	group, ctx := safe.WithContext(ctx)
	group.SetLimit(3)
	for i, d := range found {
		group.Go(func() (err error) {
			changes[i] = d.Change
			changes[i].Suspects, err = s.suspects(ctx, f, d)
			if err != nil {
				return fmt.Errorf("look for suspects in the %s of %q: %w", d.Metric, d.Skill, err)
			}
			return nil
		})
	}
	return changes, group.Wait()
}
