package triage

import "github.com/skilltriage/skilltriage/internal/rule"

// Step is one question of the diagnosis.
type Step struct {
	Title  string
	Answer Answer
}

// Steps returns the four questions of the diagnosis with their answers.
func (v *Verdict) Steps() []Step {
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
	if v.Cause == NoSelection {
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
	switch o.Result {
	case rule.Met:
		return Yes, Yes
	case rule.Skipped, rule.TooLate, rule.Blocked, rule.CouldNotStart:
		return No, NotKnown
	case rule.ExitMasked, rule.NoExit:
		return Yes, NotKnown
	case rule.NoReply, rule.NoToolCalls:
		return NotKnown, NotKnown
	}
	return Yes, No
}

// mandated returns the outcome of the require rule that says most about the run, or nil if none applied.
func (v *Verdict) mandated() *rule.Outcome {
	for _, fits := range []func(rule.Result) bool{rule.Result.Broken, rule.Result.Undecided, rule.Stopped.Is, rule.Met.Is} {
		if o := v.first(func(o *rule.Outcome) bool { return o.Of.Require != nil && fits(o.Result) }); o != nil {
			return o
		}
	}
	return nil
}
