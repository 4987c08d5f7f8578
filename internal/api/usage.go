package api

import (
	"math"

	"github.com/skilltriage/skilltriage/internal/core/triage"
)

// BytesPerToken is the usual rule of thumb for English text.
const BytesPerToken = 4

// UnusedTokens adds up what listing the unused ones among the skills costs a session, to two digits.
func UnusedTokens(skills []Usage) int64 {
	var sum float64
	for _, u := range skills {
		if u.Unused() {
			sum += u.ListingTokens
		}
	}
	unit := math.Pow(10, max(0, math.Floor(math.Log10(sum))-1))
	return int64(math.Round(sum/unit) * unit)
}

// Usage is what is known of a skill without any rule or label. Each figure counts runs.
type Usage struct {
	Skill string `json:"skill"`
	// Published is set if the skill has a published version. Without one, no load is known to be stale.
	Published bool `json:"published"`
	// Listed and NameOnly are taken over Filter.RunsOnly, since most runs that list a skill have no verdict for it.
	Listed   int64 `json:"listed"`
	NameOnly int64 `json:"name_only"`

	Verdicts   int64                   `json:"verdicts"`
	Buckets    map[triage.Bucket]int64 `json:"buckets"`
	Loaded     int64                   `json:"loaded"`
	ByModel    int64                   `json:"by_model"`
	Typed      int64                   `json:"typed"`
	LoadFailed int64                   `json:"load_failed"`
	Stale      int64                   `json:"stale"`
	Reported   int64                   `json:"reported"`
	// ByRead counts the loads that were a read of the file, and ViaUnknown those that do not say how they came about.
	ByRead     int64 `json:"by_read,omitempty"`
	ViaUnknown int64 `json:"via_unknown,omitempty"`
	// Unversioned counts the loads that lead to no published version.
	Unversioned int64 `json:"unversioned,omitempty"`

	// ListingUnknown says that no run is known to have listed the skill, and that some do not say.
	// LoadsUnknown says that none is known to have loaded it, and that the runs which listed or needed it may all be such as do not say.
	ListingUnknown bool `json:"listing_unknown,omitempty"`
	LoadsUnknown   bool `json:"loads_unknown,omitempty"`
	// SameAs is the skill that got the verdicts, if this is only another name of it.
	SameAs string `json:"same_as,omitempty"`
	// ListingTokens estimates what listing the skill adds to a session. It is 0 if its description is not known.
	ListingTokens float64 `json:"listing_tokens,omitempty"`
}

// Checked counts the verdicts that say whether the skill did its job.
func (u Usage) Checked() int64 { return u.Failures() + u.Buckets[triage.Followed] }

// Versioned counts the loads of which it is known whether they were an old version.
func (u Usage) Versioned() int64 {
	if !u.Published {
		return 0
	}
	return u.Loaded - u.Unversioned
}

// Unused reports whether the skill is known not to have been selected, loaded or needed.
func (u Usage) Unused() bool { return u.Verdicts == 0 && u.SameAs == "" && !u.LoadsUnknown }

// Failures counts the skill's verdicts in the four failure buckets.
func (u Usage) Failures() int64 {
	var n int64
	for _, b := range triage.Failures() {
		n += u.Buckets[b]
	}
	return n
}
