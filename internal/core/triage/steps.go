package triage

import (
	"github.com/skilltriage/skilltriage/internal/core/cause"
	"github.com/skilltriage/skilltriage/internal/core/rule"
)

// Step is one question of the diagnosis.
type Step struct {
	Title  string
	Answer Answer
}

// Steps returns the four questions of the diagnosis with their answers.
func (v *Verdict) Steps() []Step {
	if v.Disputed != nil {
		return v.Disputed.Steps()
	}
	ran, passed := NotKnown, NotKnown
	if o := v.mandated(); o != nil {
		ran, passed = checkSteps(o)
	}
	return []Step{
		step(v.loadedInTime(), "Selected", "Not loaded"),
		step(v.hadCurrent(), "Current version", "Not the current text"),
		step(ran, "Check ran", "No check in time"),
		step(passed, "Check passed", "No passing check"),
	}
}

func step(a Answer, title, titleIfNo string) Step {
	if a == No {
		title = titleIfNo
	}
	return Step{title, a}
}

func (v *Verdict) loadedInTime() Answer {
	if !v.Loaded && v.Bucket == Unknown {
		return NotKnown
	}
	return answer(v.Bucket != NeverLoaded)
}

func (v *Verdict) hadCurrent() Answer {
	switch {
	case v.Stale || v.UnknownVersion || v.Bucket == LoadedStale:
		return No
	case v.Had != nil && v.Current != nil:
		return Yes
	}
	return NotKnown
}

func checkSteps(o *rule.Outcome) (ran, passed Answer) {
	switch o.Result.Check() {
	case cause.Passed:
		return Yes, Yes
	case cause.NotRun:
		return No, NotKnown
	case cause.Ran:
		return Yes, NotKnown
	case cause.NotPassed:
		return Yes, No
	}
	return NotKnown, NotKnown
}

// mandated returns the outcome of the require rule that says most about the run, or nil if none applied.
func (v *Verdict) mandated() *rule.Outcome {
	for _, fits := range []func(cause.Cause) bool{cause.Cause.Broken, cause.Cause.Undecided, is(cause.Stopped), is(cause.Met)} {
		if o := v.first(func(o *rule.Outcome) bool { return o.Of.Mode != rule.Forbid && fits(o.Result) }); o != nil {
			return o
		}
	}
	return nil
}

func is(c cause.Cause) func(cause.Cause) bool {
	return func(other cause.Cause) bool { return other == c }
}
