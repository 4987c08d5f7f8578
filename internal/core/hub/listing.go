package hub

import (
	"cmp"
	"slices"
	"time"
)

// Record is a version that a registry listed at some time.
type Record struct {
	Version
	FirstSeen time.Time `json:"firstSeen"`
	// WithdrawnAt is when it was first seen to be yanked or gone. A registry does not tell when that happened.
	WithdrawnAt time.Time `json:"withdrawnAt,omitzero"`
	// Fetched says that its files were read, and not just its row in the list.
	Fetched bool `json:"fetched,omitzero"`
}

// Reading says how fresh our copy of a skill is.
type Reading struct {
	// ReadAt is when the registry last answered for the skill, and zero if it never has.
	ReadAt time.Time `json:"read_at,omitzero"`
	// Problem is what went wrong at the last attempt.
	Problem string `json:"problem,omitzero"`
}

// Listing is all that was ever seen of one skill in one registry.
type Listing struct {
	Registry string `json:"registry"`
	Coordinate
	Reading
	// Records are in the order of publication.
	Records []Record `json:"-"`
}

// Merge returns the records after the registry answered, at now, with the whole list of a skill's versions.
// A version that comes back, as when a hidden skill is shown again, was never withdrawn.
func Merge(records []Record, listed []Version, now time.Time) []Record {
	unseen := make(map[int64]Version, len(listed))
	for _, v := range listed {
		unseen[v.ID] = v
	}
	merged := slices.Clone(records)
	for i, r := range merged {
		merged[i].Status = cmp.Or(unseen[r.ID].Status, r.Status)
		merged[i].stand(unseen[r.ID].Status == Published, now)
		delete(unseen, r.ID)
	}
	for _, v := range unseen {
		if (v.Status == Published || v.Status == Yanked) && !v.PublishedAt.IsZero() {
			added := Record{Version: v, FirstSeen: now}
			added.stand(v.Status == Published, now)
			merged = append(merged, added)
		}
	}
	SortRecords(merged)
	return merged
}

func (r *Record) stand(published bool, now time.Time) {
	switch {
	case published:
		r.WithdrawnAt = time.Time{}
	case r.WithdrawnAt.IsZero():
		// The registry's clock may be ahead of ours.
		r.WithdrawnAt = slices.MaxFunc([]time.Time{now, r.PublishedAt}, time.Time.Compare)
	}
}

// SortRecords puts records in the order of publication.
func SortRecords(records []Record) {
	slices.SortFunc(records, func(a, b Record) int { return cmp.Or(a.PublishedAt.Compare(b.PublishedAt), cmp.Compare(a.ID, b.ID)) })
}
