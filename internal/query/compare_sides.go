package query

import (
	"context"
	"fmt"

	"github.com/skilltriage/skilltriage/internal/api"
	"github.com/skilltriage/skilltriage/internal/core/stats"
	"github.com/skilltriage/skilltriage/internal/core/triage"
	"github.com/skilltriage/skilltriage/internal/store/clickhouse"
)

// Compare measures both rates and the share of each failure bucket on two sides. It ignores f's conditions on outcome.
func (s *Service) Compare(ctx context.Context, f api.Filter, a, b api.Side) (api.Comparison, error) {
	aRates, aBuckets, err := s.totals(ctx, a.Runs(f))
	if err != nil {
		return api.Comparison{}, err
	}
	bRates, bBuckets, err := s.totals(ctx, b.Runs(f))
	if err != nil {
		return api.Comparison{}, err
	}
	c := api.Comparison{A: a, B: b}
	for _, m := range api.Metrics() {
		c.Measures = append(c.Measures, api.Measure{Metric: m, A: aRates.Of(m), B: bRates.Of(m)})
	}
	for _, bucket := range append(triage.Failures(), triage.Unknown) {
		c.Measures = append(c.Measures, api.Measure{Bucket: bucket, A: shareOf(bucket, aBuckets, aRates), B: shareOf(bucket, bBuckets, bRates)})
	}
	for i, m := range c.Measures {
		c.Measures[i].Difference = stats.Subtract(m.B, m.A)
	}
	return c, nil
}

// shareOf is a bucket's share of one side's verdicts. A failure that nothing on that side could have shown has none.
func shareOf(bucket triage.Bucket, buckets map[triage.Bucket]int64, r api.Rates) stats.Rate {
	tested := r.Compliance.N
	if bucket == triage.NeverLoaded {
		tested = r.Activation.N
	}
	if bucket.Failed() && tested == 0 && buckets[bucket] == 0 {
		return stats.Rate{}
	}
	return stats.Rate{K: buckets[bucket], N: r.Verdicts()}
}

func (s *Service) totals(ctx context.Context, f api.Filter) (api.Rates, map[triage.Bucket]int64, error) {
	sc := s.verdictDays(f)
	var total api.Rates
	buckets := map[triage.Bucket]int64{}
	err := s.db.Each(ctx, `SELECT bucket, `+ratesColumns+` `+sc.from()+`GROUP BY bucket`, sc.params, func(scan clickhouse.Scan) error {
		var bucket string
		var r api.Rates
		err := scan(rateTargets(&r, &bucket)...)
		total, buckets[triage.Bucket(bucket)] = total.Add(r), r.Verdicts()
		return err
	})
	if err != nil {
		return api.Rates{}, nil, fmt.Errorf("total one side of a comparison: %w", err)
	}
	return total, buckets, nil
}
