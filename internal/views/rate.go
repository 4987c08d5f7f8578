package views

import (
	"fmt"
	"time"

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
	points := ratePoints(m, s, f.Location())
	for i, p := range points {
		if p.N > 0 {
			points[i].Href = rateURL(f.Between(s.Clip(p.From, p.To)), m)
		}
	}
	return points
}

// ratePoints lays a metric out over the whole range of s. One empty point fills each gap.
func ratePoints(m api.Metric, s api.Series, zone *time.Location) []LinePoint {
	var points []LinePoint
	edge, _ := wholePeriod(s.Step, s.From, zone)
	for _, p := range s.Points {
		from, to := s.Clip(p.T, p.End)
		point := newLinePoint(s.Step, from, to, p.Of(m), zone)
		if point.From.After(edge) {
			points = append(points, LinePoint{From: edge, To: point.From})
		}
		points, edge = append(points, point), point.To
	}
	if _, end := wholePeriod(s.Step, s.To.Add(-time.Millisecond), zone); end.After(edge) && !s.To.IsZero() {
		points = append(points, LinePoint{From: edge, To: end})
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
