package views

import (
	"cmp"
	"fmt"
	"net/url"
	"slices"
	"time"

	"github.com/skilltriage/skilltriage/internal/api"
	"github.com/skilltriage/skilltriage/internal/core/cause"
	"github.com/skilltriage/skilltriage/internal/core/format"
	"github.com/skilltriage/skilltriage/internal/core/problem"
	"github.com/skilltriage/skilltriage/internal/core/skill"
	"github.com/skilltriage/skilltriage/internal/core/stats"
	"github.com/skilltriage/skilltriage/internal/core/triage"
)

const (
	// worstProblems is how many problems the overview and a skill's page lead with.
	worstProblems = 5
	// problemsListed keeps the list's page small. The API has them all.
	problemsListed = 200
	trendBars      = 15
)

// ProblemsData is all that the list of problems shows.
type ProblemsData struct {
	Filter   api.Filter
	Choices  api.Choices
	Problems []api.Problem
	// State picks the problems to list. Without one, those are listed that need work.
	State problem.State
}

func (d ProblemsData) in(state problem.State) []api.Problem {
	return slices.DeleteFunc(slices.Clone(d.Problems), func(p api.Problem) bool {
		return p.State != state && (state != "" || !p.State.NeedsWork())
	})
}

func (d ProblemsData) tabs() []tab {
	var tabs []tab
	for _, state := range append([]problem.State{""}, problem.States()...) {
		q := d.Filter.Values()
		if state != "" {
			q.Set("state", string(state))
		}
		text := capitalized(cmp.Or(string(state), "needs work")) + " " + format.Count(len(d.in(state)))
		tabs = append(tabs, tab{Link{text, api.ProblemsPage.URL(q)}, state == d.State})
	}
	return tabs
}

// ProblemData is all that a problem's page shows.
type ProblemData struct {
	// Filter is narrowed to the problem's skill.
	Filter  api.Filter
	Choices api.Choices
	api.ProblemReport
	Changes  Fetched[[]api.Change]
	Releases []skill.Version
	// Mistake is what was wrong with the form that was just sent, and Sent is that form.
	Mistake *problem.Mistake
	Sent    url.Values
}

func (d ProblemData) url() string { return api.ProblemURL(d.ID, d.Filter) }

func (d ProblemData) failures() api.Filter { return d.Filter.WithProblem(d.Key) }

func (d ProblemData) mistakeIn(field string) string {
	if d.Mistake == nil || d.Mistake.Field != field {
		return ""
	}
	return "The " + field + " " + d.Mistake.Message + "."
}

// drops are the changes in the problem's own rate that may have brought it.
func (d ProblemData) drops() []api.Change {
	return slices.DeleteFunc(slices.Clone(d.Changes.Value), func(c api.Change) bool { return c.Metric != d.Metric() || !c.Fell() })
}

func (d ProblemData) chart() LineChart {
	chart := LineChart{Label: "Share of runs that failed, by " + string(d.Step), Zone: d.Filter.Location(), Tone: bucketTone(d.Bucket), Marks: releaseMarks(d.Releases)}
	for _, p := range d.Points {
		point := newLinePoint(d.Step, p.From, p.To, p.Failures, chart.Zone)
		point.Href = linkIf(p.Failures.K > 0, api.RunsURL(d.failures().Between(p.From, p.To)))
		chart.Points = append(chart.Points, point)
	}
	if d.Fix != nil && !d.Fix.From.IsZero() {
		chart.Marks = append(chart.Marks, Mark{At: d.Fix.From, Label: "The fix", Change: true, Legend: "The fix"})
	}
	return chart
}

// versionsToResolveIn returns the newest labels first.
func (d ProblemData) versionsToResolveIn() (labels []string) {
	for _, v := range slices.Backward(d.Releases) {
		labels = append(labels, v.Label)
	}
	if labels == nil {
		labels = d.Choices.Versions
	}
	return labels[:min(len(labels), 50)]
}

// claimedVersion is the choice that leaves a resolved problem's fix as it is.
func (d ProblemData) claimedVersion() string {
	if d.State != problem.Resolved {
		return ""
	}
	return cmp.Or(d.Fix.Version, d.Resolution.Version)
}

func stateTone(s problem.State) Tone {
	return map[problem.State]Tone{problem.Open: ToneAccent, problem.Regressed: ToneBad, problem.Resolved: ToneGood, problem.Ignored: ToneNeutral}[s]
}

func isFixed(p api.Problem) bool { return p.Fix != nil && p.Fix.Result == stats.Confirmed }

// problemTone is that of the problem's bucket, until a fix is confirmed.
func problemTone(p api.Problem) Tone {
	if isFixed(p) {
		return ToneGood
	}
	return bucketTone(p.Bucket)
}

// fixedTitle claims no more than the project whose runs tested the fix.
func fixedTitle(f *api.Fix) string {
	if f.Project != "" {
		return "Fix confirmed in " + f.Project
	}
	return "Fix confirmed"
}

// exposureNoun names the runs that a problem's rate is taken over.
func exposureNoun(p api.Problem) string {
	switch {
	case p.Bucket == triage.NeverLoaded:
		return "that needed the skill"
	case p.Rule == "" || p.Cause == cause.Forbidden:
		return "that loaded the skill"
	}
	return "in which the rule was kept or broken"
}

// problemSize says how many runs a problem affects.
func problemSize(p api.Problem) string {
	if p.Runs == 0 {
		return "No run in this period is known to have failed this way"
	}
	return fmt.Sprintf("%s of %s %s (%s)", format.Count(p.Runs), format.CountOf(p.Of, "run"), exposureNoun(p), format.Share(p.Runs, p.Of))
}

// resolvedAs says which fix was claimed, such as "in v2".
func resolvedAs(p api.Problem, zone *time.Location) string {
	switch {
	case p.Fix != nil && p.Fix.Version != "":
		return "in " + p.Fix.Version
	case p.Resolution.Version == problem.NextVersion:
		return "in the next version"
	case p.Resolution.Version != "":
		return "in " + p.Resolution.Version
	}
	return "as of " + format.Time(p.Resolution.At, zone)
}

// fixVerdict says in a word or two whether a fix has worked.
func fixVerdict(f *api.Fix) (string, Tone) {
	switch f.Result {
	case stats.Confirmed:
		return "confirmed", ToneGood
	case stats.NoBetter:
		return "no better", ToneBad
	}
	return "too early to tell", ToneNeutral
}

// fixFigures writes "24% before, 1% since (2 of 180)".
func fixFigures(f *api.Fix) string {
	if f.Since.N == 0 {
		return format.Rate(f.Before) + " before, no run since"
	}
	return fmt.Sprintf("%s before, %s since (%s of %s)", format.Rate(f.Before), format.Rate(f.Since), format.Count(f.Since.K), format.Count(f.Since.N))
}

// fixRemarks explains a fix's result, a sentence each.
func fixRemarks(p api.Problem) []string {
	f := p.Fix
	var remarks []string
	switch {
	case f.Result == stats.Confirmed:
		remarks = append(remarks, "The runs since the fix show that it works. A stray failure does not reopen the problem, but a relapse does.")
	case f.Result == stats.NoBetter:
		remarks = append(remarks, "The runs since the fix showed that it does not hold, so the problem was reopened.")
	case f.From.IsZero():
		remarks = append(remarks, "That version has not been published or seen yet. Until it is, no failure counts against the fix. "+
			"If the fix is in a version that is already there, resolve the problem in that one.")
	case f.RunsNeeded > 0 && (f.NotChecked == 0 || f.Since.N > 0):
		remarks = append(remarks, "About "+format.CountOf(f.RunsNeeded, "more run")+" would settle it, if they go as those so far.")
	default:
		remarks = append(remarks, "The runs so far cannot settle it.")
	}
	if f.Shifted > 0 && f.Result == stats.TooEarly {
		remarks = append(remarks, "The same thing now goes wrong in another way, in at least "+format.CountOf(f.Shifted, "more run")+" than would have before.")
	}
	if f.NotChecked > 0 && f.Result == stats.TooEarly {
		remarks = append(remarks, format.CountOf(f.NotChecked, "run")+" had the fix, but the rule was not checked there. "+
			"If its sentence was reworded, see on the skill's Text tab whether the new one is checked, or write a rule with the id "+p.Rule+".")
	}
	if f.Project != "" {
		remarks = append(remarks, "Several projects have their own copy of the skill, and only the runs in "+f.Project+" test this fix.")
	}
	if f.Elsewhere > 0 {
		remarks = append(remarks, "In the others, "+format.CountOf(f.Elsewhere, "run")+" failed this way since.")
	}
	return append(remarks, oldTextRemarks(p)...)
}

func oldTextRemarks(p api.Problem) (remarks []string) {
	old, unknown := format.CountOf(p.Fix.OldText.N, "run"), format.CountOf(p.Fix.Unidentified, "run")
	if p.Bucket == triage.NeverLoaded {
		if p.Fix.OldText.N > 0 {
			remarks = append(remarks, old+" since then still had an old text.")
		}
		if p.Fix.Unidentified > 0 {
			remarks = append(remarks, unknown+" loaded a text that is not known to be a published version.")
		}
		if len(remarks) > 0 {
			remarks = append(remarks, "A run that misses the skill does not say which text it had, so the rate since is that of all workers. "+
				"Misses that may be those of an old text do not reopen the problem.")
		}
		return remarks
	}
	if p.Fix.OldText.N > 0 {
		remarks = append(remarks, fmt.Sprintf("%s since then still had an old text, and %s of those failed. They do not count against the fix.",
			old, format.Count(p.Fix.OldText.K)))
	}
	if p.Fix.Unidentified > 0 {
		remarks = append(remarks, "Left out: "+unknown+" whose text is not known to be a published version.")
	}
	return remarks
}

// trendSegments pools a problem's failures into a few bars, in a box of 100 by 22.
func trendSegments(p api.Problem) []barSegment {
	bars := make([]int64, min(trendBars, len(p.Trend)))
	for i, point := range p.Trend {
		bars[i*len(bars)/len(p.Trend)] += point.Failures.K
	}
	var segments []barSegment
	for i, n := range bars {
		width, height := 100/float64(len(bars)), max(1, 22*float64(n)/float64(max(1, slices.Max(bars))))
		tone := bucketTone(p.Bucket)
		if n == 0 {
			tone = bucketTone(triage.Unchecked)
		}
		segments = append(segments, barSegment{x: float64(i) * width, y: 22 - height, width: width * 0.75, height: height, tone: tone})
	}
	return segments
}

func quoteTitle(p api.Problem) string {
	if p.Bucket == triage.NeverLoaded {
		return "The description that should have made it load"
	}
	return "The skill's sentence"
}

func suspectSentence(t api.TraitShare) string {
	return fmt.Sprintf("is in %s of the failures, and in %s of the runs that went right", format.Rate(t.InGroup), format.Rate(t.InFollowed))
}

func problemsNote(open []api.Problem) string {
	note := "By the runs that they affect."
	if n := len(ProblemsData{Problems: open}.in(problem.Regressed)); n > 0 {
		note += " " + format.CountOf(n, "problem") + " came back after a fix."
	}
	return note
}
