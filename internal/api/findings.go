package api

import (
	"github.com/skilltriage/skilltriage/internal/core/cause"
	"github.com/skilltriage/skilltriage/internal/core/triage"
)

// FindingKind is a kind of trouble that runs show with no rule written.
type FindingKind string

// The kinds of finding.
const (
	NotLoaded     FindingKind = "not_loaded"
	LoadFailed    FindingKind = "load_failed"
	CouldNotStart FindingKind = "could_not_start"
	OldVersion    FindingKind = "old_version"
	NameOnly      FindingKind = "name_only"
	NeverUsed     FindingKind = "never_used"
)

// TopFindings is how many findings a short list has.
const TopFindings = 5

// Finding is something that happened to a skill in Count of Of runs or, for NeverUsed, to Count of Of listed skills.
type Finding struct {
	Kind  FindingKind `json:"kind"`
	Skill string      `json:"skill,omitempty"`
	Count int64       `json:"count"`
	Of    int64       `json:"of"`
	// Cause is the most common one of NotLoaded, and Late says that in some of the runs the skill came, but not in time.
	Cause cause.Cause `json:"cause,omitempty"`
	Late  bool        `json:"late,omitempty"`
	// Rule is the one whose Script could not start. The latter is empty if the rule has gone.
	Rule   string `json:"rule,omitempty"`
	Script string `json:"script,omitempty"`
	// Skills are those that were never used or, for NameOnly, the others in use that it happened to.
	Skills []string `json:"skills,omitempty"`
	// Tokens estimates what listing the unused skills adds to a session. It is 0 if none of their descriptions is known.
	Tokens int64 `json:"tokens,omitempty"`
}

// Runs narrows the filter under which the finding was made to its runs. NeverUsed has none of its own.
func (d Finding) Runs(f Filter) Filter {
	f = f.AnyOutcome().WithSkill(d.Skill)
	switch d.Kind {
	case NotLoaded:
		f = f.WithTally(Activation, triage.Miss)
	case LoadFailed:
		f.Cause = cause.LoadFailed
	case CouldNotStart:
		f.Loaded, f.Rule, f.Result = true, d.Rule, cause.CouldNotStart
	case OldVersion:
		f.Stale = true
	case NameOnly:
		f = f.RunsOnly()
		f.NameOnly = d.Skill
	}
	return f
}

// Findings is what is known of skills with no rule written, and what stood in the way of knowing more.
type Findings struct {
	// List is worst first.
	List []Finding `json:"findings"`
	Gaps RunGaps   `json:"runs"`
	// Unversioned names the skills of which no load could be held against a published version, so none could be found old.
	Unversioned []string `json:"version_unknown"`
}

// RunGaps counts the runs whose records leave out what a finding rests on.
type RunGaps struct {
	All int64 `json:"all"`
	// NoListing do not say which skills were on offer, NoLoads which were loaded, and NoCalls what the agent did.
	NoListing int64 `json:"no_listing"`
	NoLoads   int64 `json:"no_loads"`
	NoCalls   int64 `json:"no_tool_calls"`

	// OnlyListing have a listing, and do not say what was loaded from it.
	OnlyListing int64 `json:"-"`
}
