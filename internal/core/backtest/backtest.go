// Package backtest says how a draft of a skill's rules would have judged past runs. It does no I/O.
package backtest

import (
	"cmp"
	"slices"
	"time"

	"github.com/skilltriage/skilltriage/internal/core/cause"
	"github.com/skilltriage/skilltriage/internal/core/rule"
	"github.com/skilltriage/skilltriage/internal/core/triage"
)

// examplesShown is the most runs that stand for one kind of result or change.
const examplesShown = 3

// Report compares a draft with the rules in use.
type Report struct {
	// Runs counts the runs that have a verdict under either, from Oldest to Newest.
	Runs   int       `json:"runs"`
	Oldest time.Time `json:"oldest,omitzero"`
	Newest time.Time `json:"newest,omitzero"`
	// Buckets are those that hold a verdict under either, in the order of triage.Buckets.
	Buckets []BucketCount `json:"buckets"`
	// Changes are the verdicts that would change, the most frequent kind first.
	Changes  []Change     `json:"changes"`
	Rules    []RuleReport `json:"rules"`
	Warnings []Warning    `json:"warnings"`
	// Disputes are the verdicts that people have called wrong, newest first.
	Disputes []Dispute `json:"disputes,omitempty"`
	// Commands are those most often run in the Loaded runs, in which the skill was loaded.
	Commands []Command `json:"-"`
	Loaded   int       `json:"-"`
}

// BucketCount is a bucket's verdicts under the rules in use and under the draft.
type BucketCount struct {
	Bucket triage.Bucket `json:"bucket"`
	Before int           `json:"now"`
	After  int           `json:"draft"`
}

// Ending is a verdict's bucket and cause. It is zero where a run has no verdict.
type Ending struct {
	Bucket triage.Bucket `json:"bucket"`
	Cause  cause.Cause   `json:"cause"`
}

// Change is the runs that would go from one ending to another.
type Change struct {
	From Ending `json:"from"`
	To   Ending `json:"to"`
	Sample
}

// RuleReport is how one rule of the draft would have ended, in the order of cause.OfRules.
type RuleReport struct {
	ID      string         `json:"id"`
	Rule    *rule.Rule     `json:"-"`
	Results []ResultSample `json:"results"`
}

// ResultSample is the runs in which a rule would have ended one way.
type ResultSample struct {
	Result cause.Cause `json:"result"`
	Sample
}

// Sample counts runs, and holds the first few.
type Sample struct {
	Runs     int       `json:"runs"`
	Examples []Example `json:"examples"`
}

// Example is a run with what the draft says about it.
type Example struct {
	RunID string    `json:"run_id"`
	Time  time.Time `json:"ts"`
	Text  string    `json:"text"`
}

func (s *Sample) add(c triage.Input, text func() string) {
	s.Runs++
	if len(s.Examples) < examplesShown {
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
	triage.Input
	before, after *triage.Verdict
}

// outcome returns how a rule of the draft ended, or nil if the run was not judged by the draft.
func (t trial) outcome(r *rule.Rule) *rule.Outcome {
	for i := 0; t.after != nil && i < len(t.after.Outcomes); i++ {
		if t.after.Outcomes[i].Of == r {
			return &t.after.Outcomes[i]
		}
	}
	return nil
}

// Test judges runs both by a catalog and by that catalog with a draft saved.
type Test struct {
	skill, project string
	draft          *rule.Set
	now, saved     *triage.Catalog
	// sessions holds a second copy of each session, since one is prepared for one catalog.
	sessions map[*triage.Session]*triage.Session
	trials   []trial
	disputes []Dispute
}

// New returns a test of draft as a skill's rules in a project or, if that is empty, in all.
func New(catalog *triage.Catalog, skill, project string, draft *rule.Set) *Test {
	saved := catalog.With(catalog.Skill(skill).WithRules(project, draft))
	return &Test{skill: skill, project: project, draft: draft, now: catalog, saved: saved, sessions: map[*triage.Session]*triage.Session{}}
}

// Try judges one more run. Runs come newest first.
func (t *Test) Try(c triage.Input) {
	if both := t.judge(c); both.before != nil || both.after != nil {
		t.trials = append(t.trials, both)
	}
}

func (t *Test) judge(c triage.Input) trial {
	again := c
	if c.Session != nil && t.sessions[c.Session] == nil {
		t.sessions[c.Session] = triage.NewSession(c.Session.Runs()...)
	}
	again.Session = t.sessions[c.Session]
	return trial{c, verdictOf(c, t.now, t.skill), verdictOf(again, t.saved, t.skill)}
}

// Runs counts the runs so far that have a verdict either way.
func (t *Test) Runs() int { return len(t.trials) }

// Report sums up the runs so far.
func (t *Test) Report() *Report {
	trials := t.trials
	r := &Report{
		Runs: len(trials), Buckets: countBuckets(trials), Changes: changes(trials), Rules: ruleReports(t.draft, trials),
		Warnings: warnings(t.saved.Copy(t.skill, t.project), t.draft, trials), Disputes: t.disputes,
	}
	r.Commands, r.Loaded = frequentCommands(trials)
	if len(trials) > 0 {
		r.Newest, r.Oldest = trials[0].Run.Time, trials[len(trials)-1].Run.Time
	}
	return r
}

func verdictOf(c triage.Input, catalog *triage.Catalog, name string) *triage.Verdict {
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
		found[i].add(t.Input, func() string {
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
		samples := map[cause.Cause]Sample{}
		for _, t := range trials {
			if outcome := t.outcome(&draft.Rules[i]); outcome != nil {
				sample := samples[outcome.Result]
				sample.add(t.Input, func() string { return triage.Account(outcome) + "." })
				samples[outcome.Result] = sample
			}
		}
		report := RuleReport{ID: draft.Rules[i].ID, Rule: &draft.Rules[i]}
		for _, result := range cause.OfRules() {
			if sample, ok := samples[result]; ok {
				report.Results = append(report.Results, ResultSample{result, sample})
			}
		}
		reports = append(reports, report)
	}
	return reports
}
