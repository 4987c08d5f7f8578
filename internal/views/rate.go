package views

import (
	"fmt"

	"github.com/skilltriage/skilltriage/internal/api"
	"github.com/skilltriage/skilltriage/internal/core/format"
	"github.com/skilltriage/skilltriage/internal/core/stats"
	"github.com/skilltriage/skilltriage/internal/core/triage"
)

// rateDetail writes "412/675, 57–65%".
func rateDetail(r stats.Rate) string {
	return fmt.Sprintf("%s/%s, %s", format.Count(r.K), format.Count(r.N), format.Interval(r.Interval()))
}

// rateURL links to the runs that a rate is taken over.
func rateURL(f api.Filter, m api.Metric) string {
	return api.RunsURL(f.AnyOutcome().WithTally(m, api.Counted))
}

// linkedPoints are ratePoints that lead to their runs, for s read under f.
func linkedPoints(f api.Filter, m api.Metric, s api.Series) []LinePoint {
	points := ratePoints(m, s)
	for i, p := range points {
		if p.N > 0 {
			points[i].Href = rateURL(f.Between(p.From, p.To), m)
		}
	}
	return points
}

// ratePoints lays a metric out over the whole range of s. One empty point fills each gap.
func ratePoints(m api.Metric, s api.Series) []LinePoint {
	var points []LinePoint
	edge := s.From
	for _, p := range s.Points {
		from, to := p.T, p.End
		if from.Before(s.From) {
			from = s.From
		}
		if to.After(s.To) {
			to = s.To
		}
		if from.After(edge) {
			points = append(points, LinePoint{From: edge, To: from})
		}
		r := p.Of(m)
		low, high := r.Interval()
		points, edge = append(points, LinePoint{From: from, To: to, K: r.K, N: r.N, Low: low, High: high}), to
	}
	if s.To.After(edge) {
		points = append(points, LinePoint{From: edge, To: s.To})
	}
	return points
}

func metricMeaning(m api.Metric) string {
	if m == api.Activation {
		return "Loaded in time, of the runs that needed it"
	}
	return "No rule broken, of the runs that loaded it in time"
}

// missBars has a bar for each cause of a metric's misses, and for each rival that outranked the skill.
func missBars(f api.Filter, m api.Metric, misses []api.Miss) []Bar {
	most := 8
	if len(misses) == most+1 {
		most++
	}
	all := f.AnyOutcome().WithTally(m, triage.Miss)
	var bars []Bar
	for _, miss := range misses[:min(most, len(misses))] {
		label := miss.Bucket.Title()
		switch {
		case miss.Rival != "":
			label = "outranked by " + miss.Rival
		case miss.Cause != "" && m == api.Activation:
			label = miss.Cause.Title()
		case miss.Cause != "":
			label += ": " + miss.Cause.Title()
		}
		href := api.RunsURL(all.WithBucket(miss.Bucket).WithCause(miss.Cause).WithRival(miss.Rival))
		bars = append(bars, Bar{Label: label, Href: href, Count: miss.Runs, Tone: bucketTone(miss.Bucket)})
	}
	if len(misses) > most {
		rest := Bar{Label: "in " + format.CountOf(len(misses)-most, "other way"), Tone: ToneNeutral}
		for _, miss := range misses[most:] {
			rest.Count += miss.Runs
		}
		bars = append(bars, rest)
	}
	return bars
}
