package views

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"time"

	"github.com/skilltriage/skilltriage/internal/api"
	"github.com/skilltriage/skilltriage/internal/core/format"
)

// Mark is a moment to point out on a chart: a new version or, if Change is set, a shift in a rate.
type Mark struct {
	At          time.Time
	Label, Href string
	Change      bool
	// Legend is what the legend calls the mark, if it is neither of those.
	Legend string
}

// legendOf returns a mark of each kind, with versions first and with the kind's name as its label.
func legendOf(marks []Mark) (kinds []Mark) {
	for _, usual := range []Mark{{Label: "New version"}, {Label: "Change", Change: true}} {
		for _, m := range marks {
			kind := Mark{Label: cmp.Or(m.Legend, usual.Label), Change: m.Change}
			if m.Change == usual.Change && !slices.Contains(kinds, kind) {
				kinds = append(kinds, kind)
			}
		}
	}
	return kinds
}

// frame is a chart's axes. It places x in percent of the width, and y in pixels from the top.
type frame struct {
	from, to time.Time
	zone     *time.Location
	height   float64
	top      float64
	// steps is the number of gaps between the horizontal grid lines, and label writes a line's value.
	steps int
	label func(float64) string
}

func (f frame) x(t time.Time) float64 {
	return 100 * float64(t.UnixMilli()-f.from.UnixMilli()) / float64(max(f.to.UnixMilli()-f.from.UnixMilli(), 1))
}

func (f frame) y(value float64) float64 { return f.height * (1 - value/f.top) }

type tick struct {
	at    float64
	label string
	// A minor tick's label is hidden on a narrow chart.
	minor bool
}

func (f frame) yTicks() []tick {
	var ticks []tick
	for i := range f.steps + 1 {
		value := f.top * float64(i) / float64(f.steps)
		ticks = append(ticks, tick{at: f.y(value), label: f.label(value)})
	}
	return ticks
}

// xTicks returns at most eight round times, clear of the right edge.
func (f frame) xTicks() []tick {
	var ticks []tick
	first, next, layout := f.calendar()
	for t := first; t.Before(f.to); t = next(t) {
		if x := f.x(t); x >= 0 && x < 97 {
			ticks = append(ticks, tick{x, t.Format(tickLayout(t, layout)), len(ticks)%2 == 1})
		}
	}
	if len(ticks) <= 4 {
		for i := range ticks {
			ticks[i].minor = false
		}
	}
	return ticks
}

func tickLayout(t time.Time, layout string) string {
	if layout == "15:04" && format.IsMidnight(t) {
		return "2 Jan"
	}
	return layout
}

// calendar picks the shortest round step of which eight cover the chart.
func (f frame) calendar() (first time.Time, next func(time.Time) time.Time, layout string) {
	year, month, day := f.from.In(f.zone).Date()
	midnight := time.Date(year, month, day, 0, 0, 0, 0, f.zone)
	hours := float64(f.to.Unix()-f.from.Unix()) / 3600 / 8
	for _, n := range []int{1, 3, 6, 12} {
		if hours <= float64(n) {
			return midnight, func(t time.Time) time.Time { return t.Add(time.Duration(n) * time.Hour) }, "15:04"
		}
	}
	for _, n := range []int{1, 2, 5, 7, 14} {
		if hours <= float64(24*n) {
			return midnight, func(t time.Time) time.Time { return t.AddDate(0, 0, n) }, "2 Jan"
		}
	}
	months := int(math.Ceil(hours / 24 / 30))
	if months > 6 {
		years := (months + 11) / 12
		return time.Date(year, time.January, 1, 0, 0, 0, 0, f.zone), func(t time.Time) time.Time { return t.AddDate(years, 0, 0) }, "2006"
	}
	return midnight.AddDate(0, 0, 1-day), func(t time.Time) time.Time { return t.AddDate(0, months, 0) }, "Jan 2006"
}

// visible returns the marks that fall on the chart.
func (f frame) visible(marks []Mark) []Mark {
	var out []Mark
	for _, m := range marks {
		if !m.At.Before(f.from) && m.At.Before(f.to) {
			out = append(out, m)
		}
	}
	return out
}

func (m Mark) shape() string {
	if m.Change {
		return "M-5.5-8h11L0 1z"
	}
	return "M0-8l4 4-4 4-4-4z"
}

func px(v float64) string { return strconv.FormatFloat(math.Round(v*100)/100, 'f', -1, 64) }

func pct(v float64) string { return px(v) + "%" }

// wholePeriod returns the hour, day or longer step that holds t.
func wholePeriod(step api.Step, t time.Time, zone *time.Location) (from, to time.Time) {
	from = step.Start(t.In(zone))
	return from, step.Next(from)
}
