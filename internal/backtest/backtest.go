// Package backtest says how a draft of a skill's rules would have judged past runs. It does no I/O.
package backtest

import (
	"cmp"
	"slices"
	"time"

	"github.com/skilltriage/skilltriage/internal/rule"
	"github.com/skilltriage/skilltriage/internal/triage"
)

// examplesShown is the most runs that stand for one kind of result or change.
const examplesShown = 3

// Report compares a draft with the rules in use.
type Report struct {
	// Runs counts the runs that have a verdict under either, from Oldest to Newest.
	Runs           int
	Oldest, Newest time.Time
	// Buckets are those that hold a verdict under either, in the order of triage.Buckets.
	Buckets []BucketCount
	// Changes are the verdicts that would change, the most frequent kind first.
	Changes  []Change
	Rules    []RuleReport
	Warnings []Warning
	// Commands are those most often run in the Loaded runs, in which the skill was loaded.
	Commands []Command
	Loaded   int
}

// BucketCount is a bucket's verdicts under the rules in use and under the draft.
type BucketCount struct {
	Bucket        triage.Bucket
	Before, After int
}

// Ending is a verdict's bucket and cause. It is zero where a run has no verdict.
type Ending struct {
	Bucket triage.Bucket
	Cause  triage.Cause
}

// Change is the runs that would go from one ending to another.
type Change struct {
	From, To Ending
	Sample
}

// RuleReport is how one rule of the draft would have ended, in the order of rule.Results.
type RuleReport struct {
	Rule    *rule.Rule
	Results []ResultSample
}

// ResultSample is the runs in which a rule would have ended one way.
type ResultSample struct {
	Result rule.Result
	Sample
}

// Sample counts runs, and holds the first few.
type Sample struct {
	Runs     int
	Examples []Example
}

// Example is a run with what the draft says about it.
type Example struct {
	RunID string
	Time  time.Time
	Text  string
}

func (s *Sample) add(c triage.Case, text func() string) {
	if s.Runs++; len(s.Examples) < examplesShown {
		s.Examples = append(s.Examples, Example{c.Run.ID, c.Run.Time, text()})
	}
}

// Changed counts the verdicts that would change.
func (r *Report) Changed() (runs int) {
	for _, change := range r.Changes {
		runs += change.Runs
	}
	return runs
}

// trial is one run with its verdicts under the rules in use and under the draft. One of them may be nil.
type trial struct {
	triage.Case
	before, after *triage.Verdict
}

// Run judges cases, which come newest first, by the catalog and by the catalog with draft as the named skill's rules.
func Run(cases []triage.Case, catalog *triage.Catalog, name string, draft *rule.Set) *Report {
	drafted := catalog.Skill(name)
	drafted.Rules = draft
	withDraft := catalog.With(drafted)

	var trials []trial
	for _, c := range cases {
		if t := (trial{c, verdictOf(c, catalog, name), verdictOf(c, withDraft, name)}); t.before != nil || t.after != nil {
			trials = append(trials, t)
		}
	}
	r := &Report{
		Runs: len(trials), Buckets: countBuckets(trials), Changes: changes(trials), Rules: ruleReports(draft, trials),
		Warnings: warnings(drafted, trials),
	}
	r.Commands, r.Loaded = frequentCommands(trials)
	if len(trials) > 0 {
		r.Newest, r.Oldest = trials[0].Run.Time, trials[len(trials)-1].Run.Time
	}
	return r
}

func verdictOf(c triage.Case, catalog *triage.Catalog, name string) *triage.Verdict {
	c.Only = []string{name}
	if verdicts := triage.Judge(c, catalog); len(verdicts) > 0 {
		return &verdicts[0]
	}
	return nil
}

func endingOf(v *triage.Verdict) Ending {
	if v == nil {
		return Ending{}
	}
	return Ending{v.Bucket, v.Cause}
}

func countBuckets(trials []trial) (counts []BucketCount) {
	before, after := map[triage.Bucket]int{}, map[triage.Bucket]int{}
	for _, t := range trials {
		before[endingOf(t.before).Bucket]++
		after[endingOf(t.after).Bucket]++
	}
	for _, b := range triage.Buckets() {
		if before[b]+after[b] > 0 {
			counts = append(counts, BucketCount{b, before[b], after[b]})
		}
	}
	return counts
}

func changes(trials []trial) (found []Change) {
	for _, t := range trials {
		from, to := endingOf(t.before), endingOf(t.after)
		if from == to {
			continue
		}
		i := slices.IndexFunc(found, func(c Change) bool { return c.From == from && c.To == to })
		if i < 0 {
			i, found = len(found), append(found, Change{From: from, To: to})
		}
		found[i].add(t.Case, func() string {
			if t.after == nil {
				return "no rule would make this run need the skill."
			}
			return t.after.Finding()
		})
	}
	slices.SortStableFunc(found, func(a, b Change) int { return cmp.Compare(b.Runs, a.Runs) })
	return found
}

func ruleReports(draft *rule.Set, trials []trial) (reports []RuleReport) {
	for i := range draft.All() {
		samples := map[rule.Result]Sample{}
		for _, t := range trials {
			if t.after != nil {
				outcome := &t.after.Outcomes[i]
				sample := samples[outcome.Result]
				sample.add(t.Case, func() string { return triage.Account(outcome) + "." })
				samples[outcome.Result] = sample
			}
		}
		report := RuleReport{Rule: &draft.Rules[i]}
		for _, result := range rule.Results() {
			if sample, ok := samples[result]; ok {
				report.Results = append(report.Results, ResultSample{result, sample})
			}
		}
		reports = append(reports, report)
	}
	return reports
}
