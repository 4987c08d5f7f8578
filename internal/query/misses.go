package query

import (
	"cmp"
	"context"
	"slices"

	"github.com/skilltriage/skilltriage/internal/api"
	"github.com/skilltriage/skilltriage/internal/core/triage"
)

// Misses says in which ways f's verdicts counted against the rates.
func (s *Service) Misses(ctx context.Context, f api.Filter) (api.Misses, error) {
	misses := api.Misses{}
	for _, m := range api.Metrics() {
		kinds, err := s.verdictKinds(ctx, f.ForRate(m))
		if err != nil {
			return nil, err
		}
		counts, missed := map[api.Miss]int64{}, api.Filter{}.WithTally(m, triage.Miss).Matcher()
		for _, k := range kinds {
			if missed(k.VerdictKind) {
				counts[api.Miss{Bucket: k.Bucket, Cause: k.Cause, Rival: k.Rival}] += k.count
			}
		}
		list := []api.Miss{}
		for miss, runs := range counts {
			miss.Runs = runs
			list = append(list, miss)
		}
		slices.SortFunc(list, func(a, b api.Miss) int {
			return cmp.Or(cmp.Compare(b.Runs, a.Runs), cmp.Compare(a.Bucket, b.Bucket), cmp.Compare(a.Cause, b.Cause), cmp.Compare(a.Rival, b.Rival))
		})
		misses[m] = list
	}
	return misses, nil
}
