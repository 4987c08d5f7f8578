package api

import (
	"cmp"
	"maps"
	"time"

	"github.com/skilltriage/skilltriage/internal/core/cause"
	"github.com/skilltriage/skilltriage/internal/core/run"
	"github.com/skilltriage/skilltriage/internal/core/triage"
)

// Values that only a filter can have.
const (
	// AnyFailure stands for the four failure buckets together.
	AnyFailure triage.Bucket = "failed"
	// AnyChecked stands for those and followed: the verdicts that say whether a skill did its job.
	AnyChecked triage.Bucket = "checked"
	// Counted stands for hits and misses together: the runs that a rate is taken over.
	Counted triage.Tally = "counted"
	// AllSources mixes production and eval runs.
	AllSources run.Source = "all"
)

// BucketsOf returns the buckets that a filter's value stands for.
func BucketsOf(b triage.Bucket) []triage.Bucket {
	switch b {
	case AnyFailure:
		return triage.Failures()
	case AnyChecked:
		return append(triage.Failures(), triage.Followed)
	}
	return []triage.Bucket{b}
}

// Checked returns f for those of its verdicts that are a failure or followed, if it has any.
func (f Filter) Checked() Filter {
	f.Bucket = cmp.Or(f.Bucket, AnyChecked)
	return f
}

// Filter picks runs and verdicts. The zero Filter is all production runs of all time.
//
// A Filter is a value: change a copy to narrow it. Copies share Attrs, so change that through WithAttr, and change the
// time range through Between or Last.
type Filter struct {
	// These fields describe one verdict. A run matches if one of its verdicts meets them all.
	Skill, Version string
	// Current is the version that was current, whichever one was loaded.
	Current string
	Bucket  triage.Bucket
	Cause   cause.Cause
	Rival   string
	// Rule alone picks the verdicts that the rule decided. With Result it picks those in which it ended that way.
	Rule                    string
	Result                  cause.Cause
	Reported, Stale, Loaded bool
	Via                     run.Via
	Activation, Compliance  triage.Tally
	// With is another skill that the run loaded.
	With string

	// Listed and NameOnly each name a skill that was a candidate in the run, whether or not it has a verdict there.
	Listed, NameOnly string
	// Session is a session's id, or that of a run which has no session.
	Session string
	// Source is empty for production.
	Source run.Source
	// Attrs must all match. An empty value matches the runs that lack the attribute.
	Attrs map[string]string
	// Search has words and quoted phrases. Each must be in the request or a command, in any letter case.
	Search string
	Audit  AuditFilter

	// From is inclusive and To exclusive. Either is zero where there is no bound.
	From, To time.Time
	// Range is set when the bounds are relative to the newest run. Service.Resolve then fills From and To.
	Range Range
	// Zone is nil for UTC. Read it with Location.
	Zone *time.Location
}

// Location returns the time zone in which times are shown and days begin.
func (f Filter) Location() *time.Location {
	if f.Zone == nil {
		return time.UTC
	}
	return f.Zone
}

// WithAttr returns f narrowed to the runs whose attribute has the value.
func (f Filter) WithAttr(name, value string) Filter {
	attrs := map[string]string{}
	maps.Copy(attrs, f.Attrs)
	attrs[name] = value
	f.Attrs = attrs
	return f
}

// WithSkill returns f for the named skill.
func (f Filter) WithSkill(name string) Filter {
	f.Skill = name
	return f
}

// WithVersion returns f for the version with the label.
func (f Filter) WithVersion(label string) Filter {
	f.Version = label
	return f
}

// WithBucket returns f for the bucket.
func (f Filter) WithBucket(b triage.Bucket) Filter {
	f.Bucket = b
	return f
}

// WithCause returns f for the cause.
func (f Filter) WithCause(c cause.Cause) Filter {
	f.Cause = c
	return f
}

// WithRival returns f for the runs in which the named skill was selected instead.
func (f Filter) WithRival(name string) Filter {
	f.Rival = name
	return f
}

// WithActivation returns f for the verdicts that count towards activation as t.
func (f Filter) WithActivation(t triage.Tally) Filter {
	f.Activation = t
	return f
}

// WithCompliance returns f for the verdicts that count towards compliance as t.
func (f Filter) WithCompliance(t triage.Tally) Filter {
	f.Compliance = t
	return f
}

// ForRate returns the filter over which f's rate of m is taken. A version's activation is that of all runs while it was
// current, since a run that did not load the skill cannot say which version it missed.
func (f Filter) ForRate(m Metric) Filter {
	if m == Activation && f.Version != "" {
		f.Version, f.Current = "", f.Version
	}
	return f
}

// WithTally returns f for the verdicts that count towards m as t.
func (f Filter) WithTally(m Metric, t triage.Tally) Filter {
	if m == Activation {
		return f.ForRate(m).WithActivation(t)
	}
	return f.WithCompliance(t)
}

// Failing returns f for its failures or, if it names a bucket, as it is.
func (f Filter) Failing() Filter {
	if f.Bucket == "" || f.Bucket == AnyChecked {
		f.Bucket = AnyFailure
	}
	return f
}

// BucketTitle names a bucket as a filter has it.
func BucketTitle(b triage.Bucket) string {
	switch b {
	case "":
		return "All buckets"
	case AnyChecked:
		return "Checked"
	case AnyFailure:
		return "Any failure"
	}
	return b.Title()
}
