package triage

import "slices"

// Bucket is the kind of outcome. Each failure bucket has a different fix.
type Bucket string

// The buckets.
const (
	NeverLoaded   Bucket = "never_loaded"
	LoadedStale   Bucket = "loaded_stale"
	Disregarded   Bucket = "loaded_disregarded"
	RanAndFailed  Bucket = "ran_and_failed"
	OverTriggered Bucket = "over_triggered"
	Unexplained   Bucket = "unexplained"
	Unknown       Bucket = "unknown"
	Followed      Bucket = "followed"
	Unchecked     Bucket = "unchecked"
)

// Failures returns the four failure buckets in the order of the diagnosis.
func Failures() []Bucket { return []Bucket{NeverLoaded, LoadedStale, Disregarded, RanAndFailed} }

// Buckets returns every bucket, failures first.
func Buckets() []Bucket {
	return append(Failures(), OverTriggered, Unexplained, Unknown, Followed, Unchecked)
}

// Failed reports whether b is one of the four failure buckets.
func (b Bucket) Failed() bool { return slices.Contains(Failures(), b) }

// Cause narrows a bucket down.
type Cause string

// The causes, grouped by bucket.
const (
	LoadFailed   Cause = "load_failed"
	NotCandidate Cause = "not_candidate"
	NameOnly     Cause = "name_only"
	Outranked    Cause = "outranked"
	PassedOver   Cause = "passed_over"
	NotSelected  Cause = "not_selected"
	LoadedLate   Cause = "loaded_late"
	OtherAgent   Cause = "other_agent"

	LostInCompaction Cause = "lost_in_compaction"
	Partial          Cause = "partial"
	Pinned           Cause = "pinned"
	OldVersion       Cause = "old_version"
	UnknownVersion   Cause = "unknown_version"

	Skipped   Cause = "skipped"
	TooLate   Cause = "too_late"
	Outdated  Cause = "outdated"
	Forbidden Cause = "forbidden"

	CarriedOn     Cause = "carried_on"
	CouldNotStart Cause = "could_not_start"
	Masked        Cause = "masked"
	Blocked       Cause = "blocked"
	Unfinished    Cause = "unfinished"
	Stopped       Cause = "stopped"

	NoSelection Cause = "no_selection"
	ExitMasked  Cause = "exit_masked"
	NoExit      Cause = "no_exit"
	NoReply     Cause = "no_reply"
	NoToolCalls Cause = "no_tool_calls"
)

// Causes returns every cause.
func Causes() []Cause {
	return []Cause{
		LoadFailed, NotCandidate, NameOnly, Outranked, PassedOver, NotSelected, LoadedLate, OtherAgent,
		LostInCompaction, Partial, Pinned, OldVersion, UnknownVersion,
		Skipped, TooLate, Outdated, Forbidden,
		CarriedOn, CouldNotStart, Masked, Blocked, Unfinished, Stopped,
		NoSelection, ExitMasked, NoExit, NoReply, NoToolCalls,
	}
}
