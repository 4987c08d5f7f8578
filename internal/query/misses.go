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
	kinds, err := s.verdictKinds(ctx, f)
	if err != nil {
		return nil, err
	}
	misses := api.Misses{}
	for _, m := range api.Metrics() {
		counts := map[api.Miss]int64{}
		for _, k := range kinds {
			if m == api.Activation && k.activation == triage.Miss || m == api.Compliance && k.compliance == triage.Miss {
				counts[api.Miss{Bucket: k.bucket, Cause: k.cause, Rival: k.rival}] += k.count
			}
		}
		list := []api.Miss{}
		for miss, runs := range counts {
			list = append(list, api.Miss{Bucket: miss.Bucket, Cause: miss.Cause, Rival: miss.Rival, Runs: runs})
		}
		slices.SortFunc(list, func(a, b api.Miss) int {
			return cmp.Or(cmp.Compare(b.Runs, a.Runs), cmp.Compare(a.Bucket, b.Bucket), cmp.Compare(a.Cause, b.Cause), cmp.Compare(a.Rival, b.Rival))
		})
		misses[m] = list
	}
	return misses, nil
}
