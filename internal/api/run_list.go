package api

import (
	"cmp"
	"slices"
	"time"

	"github.com/skilltriage/skilltriage/internal/core/cause"
	"github.com/skilltriage/skilltriage/internal/core/run"
	"github.com/skilltriage/skilltriage/internal/core/triage"
)

// RunList is a page of runs, newest first.
type RunList struct {
	Runs []RunSummary `json:"runs"`
	// Next is the cursor of the following page, and empty on the last.
	Next string `json:"next"`
}

// RunSummary is a run as a list shows it.
type RunSummary struct {
	ID     string     `json:"run_id"`
	Time   time.Time  `json:"ts"`
	Source run.Source `json:"source"`
	// Request is the start of the request on one line, and empty once that has expired.
	Request    string            `json:"request,omitempty"`
	Attributes map[string]string `json:"attributes,omitempty"`
	// Calls is nil if the record does not say.
	Calls    *uint32          `json:"tool_call_count,omitempty"`
	Verdicts []VerdictSummary `json:"verdicts"`
	// Received is when the run first arrived.
	Received time.Time `json:"-"`
}

// VerdictSummary is a stored verdict. A run's come in the order of their skills.
type VerdictSummary struct {
	Skill   string        `json:"skill"`
	Bucket  triage.Bucket `json:"bucket"`
	Cause   cause.Cause   `json:"cause"`
	Rival   string        `json:"rival,omitempty"`
	Rule    string        `json:"rule,omitempty"`
	Version string        `json:"version"`
	Stale   bool          `json:"stale"`
	// StaleKnown is false where Stale is so only because the load, or its version, is not known.
	StaleKnown bool `json:"stale_known"`
	Reported   bool `json:"reported"`
	// Matches says that the verdict meets the filter under which its run was listed.
	Matches bool `json:"-"`
}

// Matching returns the verdicts that meet the filter under which the run was listed, in the order of their buckets.
func (r RunSummary) Matching() []VerdictSummary {
	matching := slices.DeleteFunc(slices.Clone(r.Verdicts), func(v VerdictSummary) bool { return !v.Matches })
	slices.SortStableFunc(matching, func(a, b VerdictSummary) int {
		return cmp.Compare(slices.Index(triage.Buckets(), a.Bucket), slices.Index(triage.Buckets(), b.Bucket))
	})
	return matching
}

// URL links to the run, led by the verdict for which it was listed under f.
func (r RunSummary) URL(f Filter) string {
	if matching := r.Matching(); len(matching) > 0 && f.NarrowsVerdicts() {
		f.Skill = matching[0].Skill
	}
	return VerdictURL(r.ID, f)
}
