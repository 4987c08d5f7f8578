package views

import (
	"cmp"
	"fmt"
	"math"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/skilltriage/skilltriage/internal/api"
	"github.com/skilltriage/skilltriage/internal/core/format"
)

// BarChart is counts over time, stacked by series.
type BarChart struct {
	Label string
	// Noun is what is counted, and "run" if empty.
	Noun string
	Zone *time.Location
	// Step is the length of a column. One that the range cuts short is drawn as wide as the others.
	Step   api.Step
	Series []ChartSeries
	// Columns are in the order of time, empty ones included.
	Columns []BarColumn
	Marks   []Mark
}

// ChartSeries is an entry of a chart's legend.
type ChartSeries struct {
	Name, Href string
	Tone       Tone
}

// BarColumn is the period [From, To), with a count and a link for each series.
type BarColumn struct {
	From, To time.Time
	Counts   []int64
	Hrefs    []string
}

type barSegment struct {
	x, y, width, height float64
	tone                Tone
	title, href         string
}

func (c BarChart) frame() frame {
	var most int64
	for _, col := range c.Columns {
		var sum int64
		for _, n := range col.Counts {
			sum += n
		}
		most = max(most, sum)
	}
	step, steps := roundScale(most)
	zone := cmp.Or(c.Zone, time.UTC)
	from, _ := wholePeriod(c.Step, c.Columns[0].From, zone)
	_, to := wholePeriod(c.Step, c.Columns[len(c.Columns)-1].From, zone)
	return frame{
		from: from, to: to, zone: zone,
		height: 140, top: step * float64(steps), steps: steps, label: axisCount,
	}
}

// roundScale returns the least round step of which at most four reach most, and how many it takes.
func roundScale(most int64) (step float64, steps int) {
	for power := 1.0; ; power *= 10 {
		for _, m := range []float64{1, 2, 5} {
			if n := math.Ceil(float64(most) / (m * power)); n <= 4 {
				return m * power, max(int(n), 1)
			}
		}
	}
}

// axisCount writes 1500 as "1.5k".
func axisCount(v float64) string {
	value, prefix := humanize.ComputeSI(v)
	return humanize.FtoaWithDigits(value, 1) + prefix
}

func (c BarChart) segments(f frame) []barSegment {
	var out []barSegment
	for _, col := range c.Columns {
		from, to := wholePeriod(c.Step, col.From, f.zone)
		left, width := f.x(from), f.x(to)-f.x(from)
		var sum float64
		for i, n := range col.Counts {
			if n == 0 {
				continue
			}
			sum += float64(n)
			out = append(out, barSegment{
				x: left + width*0.1, width: width * 0.8, y: f.y(sum), height: f.height * float64(n) / f.top,
				tone: c.Series[i].Tone, href: col.Hrefs[i],
				title: fmt.Sprintf("%s: %s, %s", c.Series[i].Name, format.CountOf(n, cmp.Or(c.Noun, "run")), format.Period(col.From, col.To, f.zone)),
			})
		}
	}
	return out
}

// Bar is a labelled count: one row of Bars, or one part of a MixBar.
type Bar struct {
	Label, Href string
	Count       int64
	Tone        Tone
}

func longestBar(bars []Bar) float64 {
	most := int64(1)
	for _, b := range bars {
		most = max(most, b.Count)
	}
	return float64(most)
}

// mixSegments lays the parts side by side across the whole width.
func mixSegments(parts []Bar) []barSegment {
	var total int64
	for _, p := range parts {
		total += p.Count
	}
	var out []barSegment
	var x float64
	for _, p := range parts {
		if p.Count > 0 {
			width := 100 * float64(p.Count) / float64(total)
			out = append(out, barSegment{x: x, width: width, tone: p.Tone, href: p.Href, title: p.Label + ": " + format.CountOf(p.Count, "run")})
			x += width
		}
	}
	return out
}

// meterWidth keeps a share that is not nothing visible.
func meterWidth(share float64) string {
	if share <= 0 {
		return "0"
	}
	return pct(min(max(share*100, 1), 100))
}
