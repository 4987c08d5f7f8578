package query

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/skilltriage/skilltriage/internal/api"
	"github.com/skilltriage/skilltriage/internal/core/stats"
	"github.com/skilltriage/skilltriage/internal/core/triage"
	"github.com/skilltriage/skilltriage/internal/store"
	"github.com/skilltriage/skilltriage/internal/store/clickhouse"
)

// A value outside its attribute's most common ones after a change has too few runs to account for it.
const (
	valuesPerAttribute = 30
	maxAttributeValues = 2000
)

// keptAttributes is how the runs with each value of an attribute did, on each side of a change.
type keptAttributes struct {
	factors []stats.Factor
	read    store.Revision
	// exact says that it has nothing of a later revision, so later writes can be added to it.
	exact bool
}

// attributeFactors counts the raw verdicts near c. No caller may change the result.
func (s *Service) attributeFactors(ctx context.Context, f api.Filter, c api.Change) (factors []stats.Factor, err error) {
	f = c.Runs(f, c.NearFrom, c.NearTo)
	err = withEntry(ctx, s, f, fmt.Sprint("attributes around ", c.At.Unix()), func(_ *entry, kept **keptAttributes, holds holds) error {
		k := *kept
		if k != nil && !holds(k.read, f.From, f.To) {
			k = k.caughtUp(s, f, c)
		}
		if k == nil {
			if k, err = s.readAttributes(ctx, f, c); err != nil {
				return err
			}
		}
		*kept, factors = k, k.factors
		return nil
	})
	return factors, err
}

func (s *Service) readAttributes(ctx context.Context, f api.Filter, c api.Change) (*keptAttributes, error) {
	k, sc := &keptAttributes{read: s.store.Changes.Revision()}, s.verdictRows(f)
	sc.params["at"], sc.params["each"], sc.params["most"] = c.At.Unix(), valuesPerAttribute, maxAttributeValues
	sql := `
		SELECT attr.1 AS name, attr.2 AS value, min(since) AS first,
			sumIf(hits, NOT after), sumIf(runs, NOT after), sumIf(hits, after), sumIf(runs, after) AS after_runs
		FROM (
			SELECT attrs, toInt64(ts) >= {at:Int64} AS after, min(ts) AS since, sumIf(n, ` + string(c.Metric) + ` = 'hit') AS hits, sum(n) AS runs
			` + sc.from() + `GROUP BY attrs, after HAVING runs > 0
		)
		ARRAY JOIN JSONExtractKeysAndValues(CAST(attrs AS String), 'String') AS attr
		GROUP BY name, value ORDER BY after_runs DESC, name, value LIMIT {each:UInt32} BY name LIMIT {most:UInt32}`
	err := s.db.Each(ctx, sql, sc.params, func(scan clickhouse.Scan) error {
		factor := stats.Factor{Role: stats.Trait}
		err := scan(&factor.Kind, &factor.Value, &factor.First, &factor.Before.K, &factor.Before.N, &factor.After.K, &factor.After.N)
		factor.Kind = api.AttrPrefix + factor.Kind
		k.factors = append(k.factors, factor)
		return err
	})
	k.exact = s.store.Changes.IsStill(k.read)
	return k, err
}

// caughtUp returns a copy of k with the writes since added to it, or nil if it takes a query to tell what they did.
func (k *keptAttributes) caughtUp(s *Service, f api.Filter, c api.Change) *keptAttributes {
	writes, latest, logged := s.store.Changes.Since(k.read)
	if !logged || !k.exact || !inRollups(f) {
		return nil
	}
	later := &keptAttributes{slices.Clone(k.factors), latest, true}
	hit := api.Filter{}.WithTally(c.Metric, triage.Hit).Matcher()
	for v := range verdictsIn(writes, f) {
		// A value that loses a run may fall behind one that was left out.
		if v.N < 0 {
			return nil
		}
		runs := stats.Rate{K: oneIf(hit(new(kindOf(v)))), N: 1}
		for name, value := range store.AttrsOf(v.Attrs) {
			factor := later.factorOf(api.AttrPrefix+name, value)
			if factor == nil {
				return nil
			}
			if factor.First.IsZero() || v.Time.Before(factor.First) {
				factor.First = v.Time
			}
			if v.Time.Before(c.At) {
				factor.Before = factor.Before.Add(runs)
			} else {
				factor.After = factor.After.Add(runs)
			}
		}
	}
	slices.SortFunc(later.factors, func(a, b stats.Factor) int {
		return cmp.Or(cmp.Compare(b.After.N, a.After.N), cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Value, b.Value))
	})
	return later
}

// factorOf adds the value if it is new. It returns nil if it may be among those that were left out.
func (k *keptAttributes) factorOf(kind, value string) *stats.Factor {
	var others int
	for i := range k.factors {
		if factor := &k.factors[i]; factor.Kind == kind {
			if factor.Value == value {
				return factor
			}
			others++
		}
	}
	if others == valuesPerAttribute || len(k.factors) == maxAttributeValues {
		return nil
	}
	k.factors = append(k.factors, stats.Factor{Role: stats.Trait, Kind: kind, Value: value})
	return &k.factors[len(k.factors)-1]
}
