package api

import (
	"time"

	"github.com/skilltriage/skilltriage/internal/core/cause"
	"github.com/skilltriage/skilltriage/internal/core/problem"
	"github.com/skilltriage/skilltriage/internal/core/stats"
	"github.com/skilltriage/skilltriage/internal/core/triage"
)

// Problem is the failures under a filter that one change would fix, with what people have said about them.
type Problem struct {
	ID string `json:"id"`
	// Record has the state as it is now, so it is regressed as soon as the runs say so.
	problem.Record
	Title string `json:"title"`
	// Runs counts the failures, and Of the runs in which this could have gone wrong.
	Runs int64 `json:"runs"`
	Of   int64 `json:"of"`
	// First and Last begin the first and the last hour or day with a failure.
	First time.Time `json:"first,omitzero"`
	Last  time.Time `json:"last,omitzero"`
	// Trend is Runs out of Of over time.
	Trend []TrendPoint `json:"-"`
	// Fix is set while the state is resolved or regressed. It is the same under every filter.
	Fix *Fix `json:"fix,omitzero"`
}

// TrendPoint is a problem's failures in [From, To), out of the runs in which it could have gone wrong.
type TrendPoint struct {
	From     time.Time  `json:"from"`
	To       time.Time  `json:"to"`
	Failures stats.Rate `json:"failures"`
}

// Fix compares a problem's rate of failures since it was resolved with the rate before.
type Fix struct {
	stats.Fix
	// Version is the one that has the fix. It is empty for a fix as of a moment, and while the next one is awaited.
	Version string `json:"version,omitzero"`
	// From is when the fix began to count. It is zero while its version is awaited.
	From time.Time `json:"from,omitzero"`
	// OldText is the runs since then that loaded a text without the fix. They are in neither rate, unless the problem is
	// that the skill does not load: the runs that missed it cannot be told apart by text, so Since has all runs.
	OldText stats.Rate `json:"old_text,omitzero"`
	// Unidentified counts the runs since then that do not say whether their text had the fix. They count as OldText does.
	Unidentified int64 `json:"unidentified,omitzero"`
	// Shifted is by how many the runs in which the same thing went wrong in another way exceed what they used to be.
	Shifted int64 `json:"shifted,omitzero"`
	// NotChecked counts the runs that had the fix and were not held to the problem's rule.
	NotChecked int64 `json:"not_checked,omitzero"`
	// Project is set if several projects have a copy of the skill, and is the one whose runs test the fix.
	// Elsewhere counts the failures in the others since the problem was resolved.
	Project   string `json:"project,omitzero"`
	Elsewhere int64  `json:"elsewhere,omitzero"`
}

// ProblemsReply lists problems, those that affect the most runs first.
type ProblemsReply struct {
	Problems []Problem `json:"problems"`
}

// ProblemReport is a problem with its evidence.
type ProblemReport struct {
	Problem
	Step Step `json:"step"`
	// Points is the problem's Trend, which a list leaves out.
	Points []TrendPoint `json:"points"`
	// FirstEver begins the day of its first failure, in any range.
	FirstEver time.Time `json:"first_ever,omitzero"`
	// Suspects are the traits that set its runs apart from those in which the same thing went right.
	Suspects []TraitShare     `json:"suspects"`
	Examples []ProblemExample `json:"examples"`
	// Quote is the skill's sentence that was not followed or, where the skill did not load, its description.
	Quote  string `json:"quote,omitzero"`
	Advice string `json:"advice"`
}

// ProblemExample is one of a problem's latest runs.
type ProblemExample struct {
	RunID   string    `json:"run_id"`
	Time    time.Time `json:"ts"`
	Finding string    `json:"finding"`
	// Request is for the page alone, since a postmortem keeps no request.
	Request string `json:"-"`
}

// within narrows a filter of all skills to one, and moves a filter of another skill to it.
func (f Filter) within(skill string) Filter {
	if f.Skill == "" {
		return f.WithSkill(skill)
	}
	return f.ForSkill(skill)
}

// WithProblem returns f for the failures of a problem.
func (f Filter) WithProblem(k problem.Key) Filter {
	f = f.within(k.Skill)
	f.Bucket, f.Cause, f.Rule, f.Rival, f.Result = k.Bucket, k.Cause, k.Rule, k.Rival, ""
	return f
}

// WithoutProblem returns f for the runs in which what the problem is about went right.
func (f Filter) WithoutProblem(k problem.Key) Filter {
	f = f.within(k.Skill).AnyOutcome()
	switch {
	case k.Bucket == triage.NeverLoaded:
		f = f.WithTally(Activation, triage.Hit)
	case k.Rule == "" || k.Cause == cause.Forbidden:
		f.Compliance = triage.Hit
	default:
		f.Loaded, f.Rule, f.Result = true, k.Rule, cause.Met
	}
	return f
}

// Metric returns the rate that the problem's failures count against.
func (p Problem) Metric() Metric {
	if p.Bucket == triage.NeverLoaded {
		return Activation
	}
	return Compliance
}

// ProblemURL links to a problem's page, with what f asks of runs.
func ProblemURL(id string, f Filter) string {
	return ProblemPage.URL(f.AnyOutcome().WithSkill("").Values(), id)
}

// ProblemsURL links to the list of problems.
func ProblemsURL(f Filter) string { return ProblemsPage.URL(f.Values()) }
