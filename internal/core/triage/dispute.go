package triage

import (
	"slices"

	"github.com/skilltriage/skilltriage/internal/core/cause"
)

// Claim is what a dispute calls wrong: the verdict's bucket, cause and rule. A dispute lapses once the run is judged otherwise.
func (v *Verdict) Claim() string {
	if v.Disputed != nil {
		return v.Disputed.Claim()
	}
	return string(v.Bucket) + " " + string(v.Cause) + " " + v.Rule
}

// CanBeDisputed reports whether the verdict says something that a person can call wrong.
func (v *Verdict) CanBeDisputed() bool { return v.Bucket != Unknown }

// applyDispute takes a verdict that someone has called wrong out of the failures and the rates.
func (j *judge) applyDispute() {
	v := &j.verdict
	if !slices.ContainsFunc(j.Marks, func(m Mark) bool {
		return m.Kind == MarkDispute && m.Verdict == v.Claim() && j.standsFor(m.Skill, v.Skill)
	}) {
		return
	}
	v.Disputed = new(*v)
	v.Bucket, v.Cause, v.Rival = Unknown, cause.Disputed, ""
	v.Activation, v.Compliance = NotCounted, NotCounted
	v.Outcomes, v.Lines = slices.Clone(v.Outcomes), slices.Clone(v.Lines)
	if o := v.Outcome(); o != nil {
		o.Result = cause.Disputed
	}
	for i := range v.Lines {
		if v.Lines[i].ID == v.Rule {
			v.Lines[i].Outcome.Result = cause.Disputed
		}
	}
}
