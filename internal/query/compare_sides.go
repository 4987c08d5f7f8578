package query

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"time"

	"github.com/skilltriage/skilltriage/internal/core/stats"
	"github.com/skilltriage/skilltriage/internal/core/triage"
	"github.com/skilltriage/skilltriage/internal/store/clickhouse"
)

// Side is one of the two things in a comparison: a version, or the period [From, To).
type Side struct {
	Version string    `json:"version,omitempty"`
	From    time.Time `json:"from,omitzero"`
	To      time.Time `json:"to,omitzero"`
}

// Runs narrows the filter of a comparison to the side's runs, whatever their outcome.
func (s Side) Runs(f Filter) Filter {
	if s.Version != "" {
		return f.AnyOutcome().WithVersion(s.Version)
	}
	return f.AnyOutcome().Between(s.From, s.To)
}

// Preceding returns the period of the same length that ends where s begins. It has no start if that is before 1970,
// when there are no runs.
func (s Side) Preceding() Side {
	from := s.From.Add(-s.To.Sub(s.From))
	if from.Unix() < 0 {
		from = time.Time{}
	}
	return Side{From: from, To: s.From}
}

// Comparison puts two versions or periods side by side.
type Comparison struct {
	A        Side      `json:"a"`
	B        Side      `json:"b"`
	Measures []Measure `json:"measures"`
}

// Measure is one line of a comparison: a metric, or a bucket's share of the verdicts. Its difference is B minus A.
type Measure struct {
	Metric     Metric           `json:"metric,omitempty"`
	Bucket     triage.Bucket    `json:"bucket,omitempty"`
	A          stats.Rate       `json:"a"`
	B          stats.Rate       `json:"b"`
	Difference stats.Difference `json:"difference"`
}

// ParseVersions reads the labels a and b. It reports false if neither is given. A mistake is a *ParamError.
func ParseVersions(q url.Values) (a, b Side, given bool, err error) {
	if q.Get("a") == "" && q.Get("b") == "" {
		return a, b, false, nil
	}
	for _, name := range []string{"a", "b"} {
		if q.Get(name) == "" {
			return a, b, true, &ParamError{name, errors.New("want a version's label")}
		}
		if err := checkText(name, q.Get(name)); err != nil {
			return a, b, true, err
		}
	}
	return Side{Version: q.Get("a")}, Side{Version: q.Get("b")}, true, nil
}

// ParsePeriods reads a_from, a_to, b_from and b_to, of which any may be left open. It reports false if none is given.
// A mistake is a *ParamError.
func ParsePeriods(q url.Values, zone *time.Location) (a, b Side, given bool, err error) {
	if a, err = parsePeriod(q, "a_from", "a_to", zone); err != nil {
		return a, b, true, err
	}
	b, err = parsePeriod(q, "b_from", "b_to", zone)
	return a, b, a != Side{} || b != Side{}, err
}

func parsePeriod(q url.Values, from, to string, zone *time.Location) (Side, error) {
	var bounds [2]time.Time
	for i, name := range []string{from, to} {
		if q.Get(name) == "" {
			continue
		}
		var err error
		if bounds[i], err = parseBound(q.Get(name), zone); err != nil {
			return Side{}, &ParamError{name, fmt.Errorf("%.64q: %w", q.Get(name), err)}
		}
	}
	if !bounds[1].IsZero() && bounds[1].Before(bounds[0]) {
		return Side{}, &ParamError{to, errors.New("must not be before " + from)}
	}
	return Side{From: bounds[0], To: bounds[1]}, nil
}

// Compare measures both rates and the share of each failure bucket on two sides. It ignores f's conditions on outcome.
func (s *Service) Compare(ctx context.Context, f Filter, a, b Side) (Comparison, error) {
	aRates, aBuckets, err := s.totals(ctx, a.Runs(f))
	if err != nil {
		return Comparison{}, err
	}
	bRates, bBuckets, err := s.totals(ctx, b.Runs(f))
	if err != nil {
		return Comparison{}, err
	}
	c := Comparison{A: a, B: b}
	for _, m := range Metrics() {
		c.Measures = append(c.Measures, Measure{Metric: m, A: aRates.Of(m), B: bRates.Of(m)})
	}
	for _, bucket := range append(triage.Failures(), triage.Unknown) {
		c.Measures = append(c.Measures, Measure{Bucket: bucket, A: shareOf(bucket, aBuckets, aRates), B: shareOf(bucket, bBuckets, bRates)})
	}
	for i, m := range c.Measures {
		c.Measures[i].Difference = stats.Subtract(m.B, m.A)
	}
	return c, nil
}

// shareOf is a bucket's share of one side's verdicts. A failure that nothing on that side could have shown has none.
func shareOf(bucket triage.Bucket, buckets map[triage.Bucket]int64, r Rates) stats.Rate {
	tested := r.Compliance.N
	if bucket == triage.NeverLoaded {
		tested = r.Activation.N
	}
	if bucket.Failed() && tested == 0 && buckets[bucket] == 0 {
		return stats.Rate{}
	}
	return stats.Rate{K: buckets[bucket], N: r.Verdicts()}
}

func (s *Service) totals(ctx context.Context, f Filter) (Rates, map[triage.Bucket]int64, error) {
	sc := s.verdictDays(f)
	var total Rates
	buckets := map[triage.Bucket]int64{}
	err := s.db.Each(ctx, `SELECT bucket, `+ratesColumns+` `+sc.from()+`GROUP BY bucket`, sc.params, func(scan clickhouse.Scan) error {
		var bucket string
		var r Rates
		err := scan(r.targets(&bucket)...)
		total, buckets[triage.Bucket(bucket)] = total.add(r), r.Verdicts()
		return err
	})
	if err != nil {
		return Rates{}, nil, fmt.Errorf("total one side of a comparison: %w", err)
	}
	return total, buckets, nil
}
