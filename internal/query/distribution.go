package query

import (
	"cmp"
	"context"
	"slices"

	"github.com/skilltriage/skilltriage/internal/core/cause"
	"github.com/skilltriage/skilltriage/internal/core/triage"
)

// Distribution is how verdicts divide into buckets. It has every bucket, in the order of triage.Buckets.
type Distribution []BucketCount

// BucketCount is a bucket's verdicts, and their causes from the most common down.
type BucketCount struct {
	Bucket triage.Bucket `json:"bucket"`
	Count  int64         `json:"count"`
	Causes []CauseCount  `json:"causes,omitempty"`
}

// CauseCount is the verdicts with one cause. Those that were outranked are counted apart for each rival.
type CauseCount struct {
	Cause cause.Cause `json:"cause"`
	Rival string      `json:"rival,omitempty"`
	Count int64       `json:"count"`
}

// Failures counts the verdicts in the four failure buckets.
func (d Distribution) Failures() int64 {
	var n int64
	for _, b := range d {
		if b.Bucket.Failed() {
			n += b.Count
		}
	}
	return n
}

// Checked counts the verdicts that say whether a skill did its job.
func (d Distribution) Checked() int64 {
	var n int64
	for _, b := range d {
		if slices.Contains(bucketsOf(AnyChecked), b.Bucket) {
			n += b.Count
		}
	}
	return n
}

// Total counts all verdicts.
func (d Distribution) Total() int64 {
	var n int64
	for _, b := range d {
		n += b.Count
	}
	return n
}

// Distribution counts f's verdicts by bucket and cause.
func (s *Service) Distribution(ctx context.Context, f Filter) (Distribution, error) {
	kinds, err := s.verdictKinds(ctx, f)
	if err != nil {
		return nil, err
	}
	var d Distribution
	for _, bucket := range triage.Buckets() {
		b, causes := BucketCount{Bucket: bucket}, map[CauseCount]int64{}
		for _, k := range kinds {
			if k.bucket != bucket {
				continue
			}
			if b.Count += k.count; k.cause == cause.Outranked {
				causes[CauseCount{Cause: k.cause, Rival: k.rival}] += k.count
			} else if k.cause != "" {
				causes[CauseCount{Cause: k.cause}] += k.count
			}
		}
		for c, count := range causes {
			b.Causes = append(b.Causes, CauseCount{c.Cause, c.Rival, count})
		}
		slices.SortFunc(b.Causes, func(a, b CauseCount) int {
			return cmp.Or(cmp.Compare(b.Count, a.Count), cmp.Compare(a.Cause, b.Cause), cmp.Compare(a.Rival, b.Rival))
		})
		d = append(d, b)
	}
	return d, nil
}
