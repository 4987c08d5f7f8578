package views

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/skilltriage/skilltriage/internal/api"
	"github.com/skilltriage/skilltriage/internal/core/format"
	"github.com/skilltriage/skilltriage/internal/core/stats"
)

// sparkPoints is few enough that a quiet weekend does not look like a drop.
const sparkPoints = 8

// LineChart is a rate over time, with its interval as a band.
type LineChart struct {
	Label string
	Zone  *time.Location
	Tone  Tone
	// Points are in the order of time, empty ones included.
	Points []LinePoint
	Marks  []Mark
}

// LinePoint is K out of N, with the bounds of its interval. With N at 0 it is a gap.
type LinePoint struct {
	// [From, To) is where it is drawn: a whole hour, day or week, even if its Period is only a part of that.
	From, To  time.Time
	Period    string
	K, N      int64
	Low, High float64
	Href      string
}

// newLinePoint takes the rate of [from, to), which lies within one step.
func newLinePoint(step api.Step, from, to time.Time, r stats.Rate, zone *time.Location) LinePoint {
	p := LinePoint{Period: format.Period(from, to, zone), K: r.K, N: r.N}
	p.From, p.To = wholePeriod(step, from, zone)
	p.Low, p.High = r.Interval()
	return p
}

func (p LinePoint) rate() float64 { return float64(p.K) / float64(p.N) }

func (p LinePoint) title() string {
	return fmt.Sprintf("%s (%s/%s, %s), %s", format.Share(p.K, p.N), format.Count(p.K), format.Count(p.N),
		format.Interval(p.Low, p.High), p.Period)
}

func rateFrame(points []LinePoint, zone *time.Location, height float64) frame {
	return frame{
		from: points[0].From, to: points[len(points)-1].To, zone: cmp.Or(zone, time.UTC),
		height: height, top: 1, steps: 4, label: format.Percent,
	}
}

func (f frame) middle(p LinePoint) float64 { return (f.x(p.From) + f.x(p.To)) / 2 }

// pool merges points into about n of equal length. A gap as long as one of those stays a gap.
func pool(points []LinePoint, n int) []LinePoint {
	f := rateFrame(points, nil, 0)
	part := func(t time.Time) int { return int(f.x(t) * float64(n) / 100) }
	var out []LinePoint
	for _, p := range points {
		longGap := p.N == 0 && part(p.To) > part(p.From)+1
		if len(out) == 0 || longGap || part(p.From) != part(out[len(out)-1].From) {
			out = append(out, LinePoint{From: p.From})
		}
		last := &out[len(out)-1]
		last.To, last.K, last.N = p.To, last.K+p.K, last.N+p.N
		last.Low, last.High = stats.Rate{K: last.K, N: last.N}.Interval()
	}
	return out
}

// lines splits points at their gaps.
func lines(points []LinePoint) [][]LinePoint {
	var out [][]LinePoint
	for i, p := range points {
		if p.N == 0 {
			continue
		}
		if i == 0 || points[i-1].N == 0 {
			out = append(out, nil)
		}
		out[len(out)-1] = append(out[len(out)-1], p)
	}
	return out
}

// linePath draws a point between two gaps as a line of no length, which its round caps make a dot.
func (f frame) linePath(points []LinePoint) string {
	var path strings.Builder
	for _, line := range lines(points) {
		path.WriteString("M")
		for _, p := range line {
			path.WriteString(pathPoint(f.middle(p), f.y(p.rate())))
		}
		path.WriteString("h0")
	}
	return path.String()
}

// bandPath reaches to the edges of a line's first and last period, so that a lone point has a band too.
func (f frame) bandPath(points []LinePoint) string {
	var path strings.Builder
	for _, line := range lines(points) {
		first, last := line[0], line[len(line)-1]
		path.WriteString("M" + pathPoint(f.x(first.From), f.y(first.High)))
		for _, p := range line {
			path.WriteString(pathPoint(f.middle(p), f.y(p.High)))
		}
		path.WriteString(pathPoint(f.x(last.To), f.y(last.High)) + pathPoint(f.x(last.To), f.y(last.Low)))
		for _, p := range slices.Backward(line) {
			path.WriteString(pathPoint(f.middle(p), f.y(p.Low)))
		}
		path.WriteString(pathPoint(f.x(first.From), f.y(first.Low)) + "z")
	}
	return path.String()
}

func pathPoint(x, y float64) string { return px(x) + "," + px(y) + " " }
