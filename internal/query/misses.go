package query

import (
	"cmp"
	"context"
	"slices"

	"github.com/skilltriage/skilltriage/internal/core/cause"
	"github.com/skilltriage/skilltriage/internal/core/triage"
)

// Miss counts the verdicts that counted against a rate in one way.
type Miss struct {
	Bucket triage.Bucket `json:"bucket"`
	Cause  cause.Cause   `json:"cause"`
	// Rival is the skill that was selected instead, where the cause is outranked.
	Rival string `json:"rival,omitempty"`
	Runs  int64  `json:"runs"`
}

// Misses splits the misses of each rate, most common first.
type Misses map[Metric][]Miss

// Misses says in which ways f's verdicts counted against the rates.
func (s *Service) Misses(ctx context.Context, f Filter) (Misses, error) {
	kinds, err := s.verdictKinds(ctx, f)
	if err != nil {
		return nil, err
	}
	misses := Misses{}
	for _, m := range Metrics() {
		counts := map[Miss]int64{}
		for _, k := range kinds {
			if m == Activation && k.activation == triage.Miss || m == Compliance && k.compliance == triage.Miss {
				counts[Miss{Bucket: k.bucket, Cause: k.cause, Rival: k.rival}] += k.count
			}
		}
		list := []Miss{}
		for miss, runs := range counts {
			list = append(list, Miss{miss.Bucket, miss.Cause, miss.Rival, runs})
		}
		slices.SortFunc(list, func(a, b Miss) int {
			return cmp.Or(cmp.Compare(b.Runs, a.Runs), cmp.Compare(a.Bucket, b.Bucket), cmp.Compare(a.Cause, b.Cause), cmp.Compare(a.Rival, b.Rival))
		})
		misses[m] = list
	}
	return misses, nil
}
