package api

import (
	"slices"
	"time"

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
		if slices.Contains(BucketsOf(AnyChecked), b.Bucket) {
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

// Timeline is counts of verdicts over time, split by one of their columns.
type Timeline struct {
	Step Step `json:"step"`
	// Keys are the values that the column took.
	Keys []string `json:"keys"`
	// Periods follow each other without a gap. The first and the last are cut to the filter's range.
	Periods []PeriodCounts `json:"periods"`
}

// PeriodCounts holds the counts of [From, To) by key.
type PeriodCounts struct {
	From   time.Time        `json:"from"`
	To     time.Time        `json:"to"`
	Counts map[string]int64 `json:"counts,omitempty"`
}
