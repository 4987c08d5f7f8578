package query

import (
	"cmp"
	"context"
	"slices"

	"github.com/skilltriage/skilltriage/internal/api"
	"github.com/skilltriage/skilltriage/internal/core/cause"
	"github.com/skilltriage/skilltriage/internal/core/triage"
)

// Distribution counts f's verdicts by bucket and cause.
func (s *Service) Distribution(ctx context.Context, f api.Filter) (api.Distribution, error) {
	kinds, err := s.verdictKinds(ctx, f)
	if err != nil {
		return nil, err
	}
	var d api.Distribution
	for _, bucket := range triage.Buckets() {
		b, causes := api.BucketCount{Bucket: bucket}, map[api.CauseCount]int64{}
		for _, k := range kinds {
			if k.Bucket != bucket {
				continue
			}
			b.Count += k.count
			if k.Cause == cause.Outranked {
				causes[api.CauseCount{Cause: k.Cause, Rival: k.Rival}] += k.count
			} else if k.Cause != "" {
				causes[api.CauseCount{Cause: k.Cause}] += k.count
			}
		}
		for c, count := range causes {
			b.Causes = append(b.Causes, api.CauseCount{Cause: c.Cause, Rival: c.Rival, Count: count})
		}
		slices.SortFunc(b.Causes, func(a, b api.CauseCount) int {
			return cmp.Or(cmp.Compare(b.Count, a.Count), cmp.Compare(a.Cause, b.Cause), cmp.Compare(a.Rival, b.Rival))
		})
		d = append(d, b)
	}
	return d, nil
}
