package triage

import (
	"slices"

	"github.com/skilltriage/skilltriage/internal/core/cause"
)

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

// bucketOf gives the bucket to which each kind of cause leads.
var bucketOf = map[cause.Kind]Bucket{
	cause.NotLoaded: NeverLoaded, cause.WrongText: LoadedStale, cause.Disregarded: Disregarded, cause.Failed: RanAndFailed,
	cause.Undecided: Unknown, cause.Kept: Followed, cause.Idle: Unchecked,
}

// Failures returns the four failure buckets in the order of the diagnosis.
func Failures() []Bucket { return []Bucket{NeverLoaded, LoadedStale, Disregarded, RanAndFailed} }

// Buckets returns every bucket, failures first.
func Buckets() []Bucket {
	return append(Failures(), OverTriggered, Unexplained, Unknown, Followed, Unchecked)
}

// Failed reports whether b is one of the four failure buckets.
func (b Bucket) Failed() bool { return slices.Contains(Failures(), b) }

// Title is the bucket's one name on every page.
func (b Bucket) Title() string { return bucketWording[b].title }

// Meaning says in one sentence which runs the bucket holds.
func (b Bucket) Meaning() string { return bucketWording[b].meaning }

// Fix says in one sentence what helps against the bucket, or nothing if all is well.
func (b Bucket) Fix() string { return bucketWording[b].fix }

var bucketWording = map[Bucket]struct{ title, meaning, fix string }{
	NeverLoaded: {
		"Never loaded",
		"The skill was needed, and its text was not in front of the agent that acted.",
		"Work on the description and on how the skill is offered; editing the body will not help.",
	},
	LoadedStale: {
		"Loaded stale",
		"The agent had the wrong text: an old, unknown or partial one, or one that compaction dropped.",
		"Get the current text to the agent; editing the body will not help.",
	},
	Disregarded: {
		"Disregarded",
		"The agent had the skill, and did not do what a rule says.",
		"Change the body, or enforce the rule with a hook.",
	},
	RanAndFailed: {
		"Ran and failed",
		"The agent tried the required check, and it did not pass.",
		"Say in the skill what to do when the check fails.",
	},
	OverTriggered: {
		"Over-triggered",
		"The skill loaded for a request that is labelled as not for it.",
		"Narrow the description, and say in it what the skill is not for.",
	},
	Unexplained: {
		"Unexplained",
		"Someone complained, but the skill loaded and no rule was broken.",
		"Read the report, and write a rule for what went wrong.",
	},
	Unknown: {
		"Unknown",
		"The record does not say enough to judge the run.",
		"Have the runtime record what is missing.",
	},
	Followed: {
		"Followed",
		"The skill loaded, at least one rule was met, and none was broken.",
		"",
	},
	Unchecked: {
		"Unchecked",
		"The skill loaded, and no rule applied to the run.",
		"Accept a proposal from the skill's text, or write a rule, so that runs like this one can be judged.",
	},
}
