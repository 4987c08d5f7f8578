package query

import (
	"context"
	"iter"
	"time"

	"github.com/skilltriage/skilltriage/internal/api"
)

// The run list looks first in a short window of time, and then in ever longer ones before it. A search reads the text of
// every run in a window, so its windows are measured in runs.
const (
	firstWindow       = 12 * time.Hour
	firstSearchWindow = 1000
	windowGrowth      = 12
	boundedWindows    = 3
)

// windows splits f's range into parts, newest first.
func (s *Service) windows(ctx context.Context, f api.Filter) iter.Seq2[api.Filter, error] {
	startOf := s.startByTime
	if f.Search != "" {
		startOf = s.startByRuns
	}
	return func(yield func(api.Filter, error) bool) {
		rest := f
		for i, scale := 0, 1; i < boundedWindows; i, scale = i+1, scale*windowGrowth {
			start, err := startOf(ctx, rest, scale)
			if err == nil && !start.After(f.From) {
				break
			}
			if !yield(rest.Between(start, rest.To), err) || err != nil {
				return
			}
			rest = rest.Between(f.From, start)
		}
		yield(rest, nil)
	}
}

func (s *Service) startByTime(ctx context.Context, f api.Filter, scale int) (_ time.Time, err error) {
	if f.To.IsZero() {
		f, err = s.Resolve(ctx, f.Last(api.DefaultRange))
	}
	return f.To.Add(-firstWindow * time.Duration(scale)), err
}

// startByRuns returns zero if the range has too few runs for a window.
func (s *Service) startByRuns(ctx context.Context, f api.Filter, scale int) (time.Time, error) {
	sc := s.runRows(api.Filter{Source: f.Source, Attrs: f.Attrs, From: f.From, To: f.To})
	sc.params["runs"] = firstSearchWindow * scale
	return s.firstTime(ctx, `SELECT ts`+sc.from()+`ORDER BY ts DESC LIMIT 1 OFFSET {runs:UInt32}`, sc.params)
}
