package views

import (
	"cmp"
	"slices"

	"github.com/skilltriage/skilltriage/internal/api"
	"github.com/skilltriage/skilltriage/internal/core/cause"
	"github.com/skilltriage/skilltriage/internal/core/triage"
)

// causesShown is how many causes of a bucket are listed before the rest are folded away.
const causesShown = 3

func causeText(why cause.Cause, rival string) string {
	if why == cause.Outranked && rival != "" {
		return "outranked by " + rival
	}
	return why.Title()
}

func causeURL(f api.Filter, b triage.Bucket, c api.CauseCount) string {
	return api.RunsURL(f.WithBucket(b).WithCause(c.Cause).WithRival(cmp.Or(c.Rival, f.Rival)))
}

// failuresBySize puts the failure buckets that occur in the order in which they deserve work.
func failuresBySize(d api.Distribution) []api.BucketCount {
	failures := slices.DeleteFunc(slices.Clone(d), func(b api.BucketCount) bool { return !b.Bucket.Failed() || b.Count == 0 })
	slices.SortStableFunc(failures, func(a, b api.BucketCount) int { return cmp.Compare(b.Count, a.Count) })
	return failures
}

func otherOutcomes(d api.Distribution) []api.BucketCount {
	return slices.DeleteFunc(slices.Clone(d), func(b api.BucketCount) bool { return b.Bucket.Failed() || b.Count == 0 })
}

// bucketHint explains the buckets whose names do not.
func bucketHint(b triage.Bucket) string {
	switch b {
	case triage.Unchecked:
		return "no rule applied"
	case triage.Unexplained:
		return "reported, no rule broken"
	case triage.Unknown:
		return "could not be judged"
	}
	return ""
}

// countedNoun names what f's counts are of. Across skills a run may have several verdicts.
func countedNoun(f api.Filter) string {
	if f.Skill == "" {
		return "verdict"
	}
	return "run"
}

func theSkillOf(f api.Filter) string {
	if f.Skill == "" {
		return "a skill"
	}
	return "the skill"
}

// bucketChart stacks the buckets of t, which was read under f, in their usual order.
func bucketChart(f api.Filter, t api.Timeline, marks []Mark) BarChart {
	var keys []string
	chart := BarChart{Label: bucketChartTitle(f, t), Noun: countedNoun(f), Zone: f.Location(), Step: t.Step, Marks: marks}
	for _, b := range triage.Buckets() {
		if slices.Contains(t.Keys, string(b)) {
			keys = append(keys, string(b))
			chart.Series = append(chart.Series, ChartSeries{b.Title(), api.RunsURL(f.WithBucket(b)), bucketTone(b)})
		}
	}
	for _, p := range t.Periods {
		chart.Columns = append(chart.Columns, barColumn(p, keys, func(key string) string {
			return api.RunsURL(f.Between(p.From, p.To).WithBucket(triage.Bucket(key)))
		}))
	}
	return chart
}

func bucketChartTitle(f api.Filter, t api.Timeline) string {
	if f.Failing().Bucket == api.AnyFailure {
		return "Failures " + perStep(t)
	}
	return f.Bucket.Title() + " " + perStep(t)
}

func perStep(t api.Timeline) string { return "per " + string(cmp.Or(t.Step, api.Day)) }

// versionChart gives the newest versions a colour each, and stacks the older ones together beneath them.
func versionChart(f api.Filter, t api.Timeline) BarChart {
	f.Loaded = true
	named := slices.DeleteFunc(slices.Clone(t.Keys), func(label string) bool { return label == "" })
	named = named[max(0, len(named)-seriesTones):]
	chart := BarChart{Label: "Loads by version " + perStep(t), Noun: "run", Zone: f.Location(), Step: t.Step}
	for i, label := range named {
		chart.Series = append(chart.Series, ChartSeries{label, api.RunsURL(f.WithVersion(label)), seriesTone(len(named) - 1 - i)})
	}
	others := slices.DeleteFunc(slices.Clone(t.Keys), func(label string) bool { return slices.Contains(named, label) })
	if len(others) > 0 {
		chart.Series = slices.Insert(chart.Series, 0, ChartSeries{Name: "Older or not known", Tone: ToneNeutral})
	}
	for _, p := range t.Periods {
		column := barColumn(p, named, func(label string) string { return api.RunsURL(f.Between(p.From, p.To).WithVersion(label)) })
		if len(others) > 0 {
			var rest int64
			for _, label := range others {
				rest += p.Counts[label]
			}
			column.Counts, column.Hrefs = slices.Insert(column.Counts, 0, rest), slices.Insert(column.Hrefs, 0, "")
		}
		chart.Columns = append(chart.Columns, column)
	}
	return chart
}

func barColumn(p api.PeriodCounts, keys []string, link func(key string) string) BarColumn {
	column := BarColumn{From: p.From, To: p.To}
	for _, key := range keys {
		column.Counts, column.Hrefs = append(column.Counts, p.Counts[key]), append(column.Hrefs, link(key))
	}
	return column
}
