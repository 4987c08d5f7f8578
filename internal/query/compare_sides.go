package query

import (
	"cmp"
	"context"
	"fmt"

	"github.com/skilltriage/skilltriage/internal/api"
	"github.com/skilltriage/skilltriage/internal/core/stats"
	"github.com/skilltriage/skilltriage/internal/core/triage"
)

// mixedShare is the share of a version's loads from which older ones make up too much of its activation.
const mixedShare = 0.2

// Compare measures both rates and the share of each failure bucket on two sides. It ignores f's conditions on outcome.
func (s *Service) Compare(ctx context.Context, f api.Filter, a, b api.Side) (api.Comparison, error) {
	c := api.Comparison{A: a, B: b}
	for _, m := range api.Metrics() {
		c.Measures = append(c.Measures, api.Measure{Metric: m})
	}
	for _, bucket := range append(triage.Failures(), triage.Unknown) {
		c.Measures = append(c.Measures, api.Measure{Bucket: bucket})
	}
	ctx = s.ForPage(ctx)
	for i := range c.Measures {
		m := &c.Measures[i]
		onA, mixedA, errA := s.measure(ctx, f, *m, a)
		onB, mixedB, errB := s.measure(ctx, f, *m, b)
		if err := cmp.Or(errA, errB); err != nil {
			return api.Comparison{}, fmt.Errorf("total one side of a comparison: %w", err)
		}
		m.A, m.B, m.Mixed, m.Difference = onA, onB, mixedA || mixedB, stats.Subtract(onB, onA)
		if m.Mixed && m.Difference.Reading == stats.Same {
			m.Difference.Reading = stats.TooFew
		}
	}
	return c, nil
}

// measure takes m on one side. A failure that nothing on that side could have shown has no share. Nor has a version's
// share of stale loads, which only says that it has been superseded.
func (s *Service) measure(ctx context.Context, f api.Filter, m api.Measure, side api.Side) (r stats.Rate, mixed bool, err error) {
	over := m.Over(f, side)
	kinds, err := s.verdictKinds(ctx, over)
	var tested int64
	var older stats.Rate
	for _, k := range kinds {
		tally := k.Compliance
		if m.Metric == api.Activation || m.Bucket == triage.NeverLoaded {
			tally = k.Activation
		}
		r = r.Add(stats.Rate{K: k.count * oneIf(m.Bucket == k.Bucket || m.Metric != "" && tally == triage.Hit), N: k.count})
		tested += k.count * rateOf(tally).N
		older = older.Add(stats.Rate{K: k.count * oneIf(k.Stale), N: k.count * oneIf(k.Loaded)})
	}
	if m.Bucket.Failed() && tested+r.K == 0 || m.Bucket == triage.LoadedStale && side.Version != "" {
		return stats.Rate{}, false, err
	}
	return r, over.Current != f.Current && older.Value() >= mixedShare, err
}
