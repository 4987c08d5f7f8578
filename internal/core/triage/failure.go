package triage

import (
	"maps"
	"slices"

	"github.com/skilltriage/skilltriage/internal/core/cause"
)

// failedVerdicts stand in for those of a run on which judging panicked: unknown, for each skill that the run names or
// has a memory of. They go by the record alone, since whatever else was read may be what caused the panic.
func failedVerdicts(c Input, failure error) []Verdict {
	r := c.Run
	names := slices.Concat(r.Expected, r.Reported.Skills, slices.Collect(maps.Keys(c.Memories)))
	if r.Selection != nil {
		names = append(names, r.Selection.Selected...)
	}
	loaded := map[string]bool{}
	for i := range r.Injected {
		names, loaded[r.Injected[i].Name] = append(names, r.Injected[i].Name), true
	}
	slices.Sort(names)
	var verdicts []Verdict
	for _, name := range slices.Compact(names) {
		if c.Only == nil || slices.Contains(c.Only, name) {
			verdicts = append(verdicts, Verdict{
				Skill: name, Bucket: Unknown, Cause: cause.JudgeFailed, Loaded: loaded[name], Compliance: Undecided,
				Memory: c.Memories[name], Failure: failure, turn: c.Turn,
			})
		}
	}
	return verdicts
}
