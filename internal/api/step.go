package api

import (
	"fmt"
	"time"
)

// Step is the length of the periods of a series. Periods follow the filter's time zone, and weeks begin on Monday.
type Step string

// The steps. With AutoStep the length of the range decides, and only that leads to months and years.
const (
	AutoStep Step = ""
	Hour     Step = "hour"
	Day      Step = "day"
	Week     Step = "week"
	Month    Step = "month"
	Year     Step = "year"
)

// ParseStep reads the step parameter. A mistake is a *ParamError.
func ParseStep(s string) (Step, error) {
	switch step := Step(s); step {
	case AutoStep, Hour, Day, Week:
		return step, nil
	}
	return "", &ParamError{"step", fmt.Errorf("%.64q is not one of hour, day, week", s)}
}

// StepFor returns the step that shows a range of the given length best.
func StepFor(span time.Duration) Step {
	switch {
	case span <= 3*24*time.Hour:
		return Hour
	case span <= 120*24*time.Hour:
		return Day
	case span <= 3*366*oneDay:
		return Week
	case span <= 15*366*oneDay:
		return Month
	}
	return Year
}

// Start returns the beginning of the period that holds t, in t's time zone.
func (s Step) Start(t time.Time) time.Time {
	year, month, day := t.Date()
	switch s {
	case Hour:
		return t.Add(-time.Duration(t.Minute())*time.Minute - time.Duration(t.Second())*time.Second - time.Duration(t.Nanosecond()))
	case Week:
		day -= (int(t.Weekday()) + 6) % 7
	case Month:
		day = 1
	case Year:
		month, day = time.January, 1
	}
	return DayStart(year, month, day, t.Location())
}

// Next returns the beginning of the period after the one that begins at start.
func (s Step) Next(start time.Time) time.Time {
	year, month, day := start.Date()
	switch s {
	case Hour:
		return start.Add(time.Hour)
	case Week:
		day += 6
	case Month:
		month, day = month+1, 0
	case Year:
		year, day = year+1, 0
	}
	return DayStart(year, month, day+1, start.Location())
}

// DayStart returns the first instant of a date, which is not midnight where daylight saving skips that.
func DayStart(year int, month time.Month, day int, zone *time.Location) time.Time {
	t := time.Date(year, month, day, 0, 0, 0, 0, zone)
	if t.Day() != time.Date(year, month, day, 0, 0, 0, 0, time.UTC).Day() {
		_, t = t.ZoneBounds()
	}
	return t
}

// Drawable returns s, or Day if s is Hour and f's range has more hours than a chart can tell apart.
func (s Step) Drawable(f Filter) Step {
	if s == Hour && (f.From.IsZero() || f.To.IsZero() || f.To.Sub(f.From) > 31*24*time.Hour) {
		return Day
	}
	return s
}
