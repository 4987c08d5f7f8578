package api

import (
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/skilltriage/skilltriage/internal/core/run"
)

// Between returns f for the absolute range [from, to).
func (f Filter) Between(from, to time.Time) Filter {
	f.From, f.To, f.Range = from, to, ""
	return f
}

// Within returns f for the part of [from, to) that lies inside its own range, such as one bar of a chart.
func (f Filter) Within(from, to time.Time) Filter {
	if f.From.After(from) {
		from = f.From
	}
	if !f.To.IsZero() && f.To.Before(to) {
		to = f.To
	}
	return f.Between(from, to)
}

// Last returns f for a relative range, not yet resolved.
func (f Filter) Last(r Range) Filter {
	f.From, f.To, f.Range = time.Time{}, time.Time{}, r
	return f
}

// Absolute returns a resolved filter with its bounds fixed, so that a link to it shows the same period tomorrow.
func (f Filter) Absolute() Filter {
	if f.From.IsZero() && f.To.IsZero() {
		return f
	}
	return f.Between(f.From, f.To)
}

// Period returns only the time range, time zone and source of f: what a link to another page carries along.
func (f Filter) Period() Filter {
	return Filter{Source: f.Source, From: f.From, To: f.To, Range: f.Range, Zone: f.Zone}
}

// Range is a period that ends with the newest run: a number of hours or days, such as "24h" or "30d", or AllTime.
type Range string

// The ranges with a meaning of their own.
const (
	// DefaultRange is what a page shows when its URL names no time.
	DefaultRange Range = "30d"
	AllTime      Range = "all"
)

var (
	rangeSyntax = regexp.MustCompile(`^([1-9][0-9]{0,3})([hd])$`)
	// A plus sign that was not escaped in a URL arrives as a space.
	spacedOffset = regexp.MustCompile(`(:\d\d(?:\.\d+)?) (\d\d:\d\d)$`)
)

// Duration returns the length of the range, or 0 if it has none.
func (r Range) Duration() time.Duration {
	m := rangeSyntax.FindStringSubmatch(string(r))
	if m == nil {
		return 0
	}
	n, _ := strconv.Atoi(m[1])
	if m[2] == "d" {
		n *= 24
	}
	return time.Duration(n) * time.Hour
}

// OrDefaultRange returns f with the pages' default range if it names no time.
func (f Filter) OrDefaultRange() Filter {
	if f.Range == "" && f.From.IsZero() && f.To.IsZero() {
		f.Range = DefaultRange
	}
	return f
}

// EndingAt fills the bounds of a relative range so that it holds newest. They are whole hours or, past a month, whole days
// in UTC, which the rollups serve.
func (f Filter) EndingAt(newest time.Time) Filter {
	unit := time.Hour
	if f.Range.Duration() > 31*oneDay {
		unit = oneDay
	}
	f.To = newest.UTC().Truncate(unit).Add(unit)
	f.From = f.To.Add(-f.Range.Duration()).Truncate(unit)
	return f
}

// parseBound reads a time as a browser's date and time fields spell it, in zone, or as a run record does. A bound
// beyond the years that runs may have is moved to their edge, where it picks the same runs.
func parseBound(s string, zone *time.Location) (time.Time, error) {
	s = spacedOffset.ReplaceAllString(strings.TrimSpace(s), "$1+$2")
	for _, layout := range []string{time.DateOnly, "2006-01-02T15:04", "2006-01-02T15:04:05"} {
		if t, err := time.ParseInLocation(layout, s, zone); err == nil {
			return run.ClampTime(t.UTC().Truncate(time.Millisecond)), nil
		}
	}
	t, err := run.ParseAnyTime(s)
	return run.ClampTime(t), err
}

const oneDay = 24 * time.Hour
