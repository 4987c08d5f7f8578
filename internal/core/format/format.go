// Package format writes numbers, rates and times as people read them.
package format

import (
	"fmt"
	"math"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/skilltriage/skilltriage/internal/core/stats"
)

type integer interface {
	~int | ~int32 | ~int64 | ~uint32 | ~uint64
}

// Count writes 12000 as "12,000".
func Count[N integer](n N) string { return humanize.Comma(int64(n)) }

// CountOf writes "1 run" or "1,200 runs". The noun takes a plain s.
func CountOf[N integer](n N, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return Count(n) + " " + noun
}

// Percent writes 0.61 as "61%". It never rounds to none or all what is not.
func Percent(share float64) string {
	percent := math.Round(share * 100)
	switch {
	case percent == 0 && share > 0:
		return "<1%"
	case percent == 100 && share < 1:
		return ">99%"
	}
	return fmt.Sprintf("%.0f%%", percent)
}

// Share writes k out of n as a percentage, or a dash when n is 0.
func Share[N integer](k, n N) string {
	if n == 0 {
		return "–"
	}
	return Percent(float64(k) / float64(n))
}

// Interval writes "57–65%".
func Interval(low, high float64) string { return fmt.Sprintf("%.0f–%.0f%%", low*100, high*100) }

// Date writes "4 Jun 2024".
func Date(t time.Time, zone *time.Location) string { return t.In(zone).Format("2 Jan 2006") }

// Dates writes the days from first to last, such as "4 Jun – 2 Jul 2024".
func Dates(first, last time.Time, zone *time.Location) string {
	start, end := Date(first, zone), Date(last, zone)
	if start == end {
		return end
	}
	return strings.TrimSuffix(start, last.In(zone).Format(" 2006")) + " – " + end
}

// Time writes "4 Jun 2024, 14:41".
func Time(t time.Time, zone *time.Location) string {
	return t.In(zone).Format("2 Jan 2006, 15:04")
}

// Period writes [from, to) as briefly as it can: whole days as dates, the last one included. A zero bound is open.
func Period(from, to time.Time, zone *time.Location) string {
	switch {
	case from.IsZero() && to.IsZero():
		return "All time"
	case to.IsZero():
		return "From " + Time(from, zone)
	case from.IsZero():
		return "Before " + Time(to, zone)
	}
	from, to = from.In(zone), to.In(zone)
	last := to.Add(-time.Millisecond)
	switch {
	case IsMidnight(from) && IsMidnight(to) && to.After(from):
		return Dates(from, last, zone)
	case Date(from, zone) == Date(last, zone):
		return Time(from, zone) + to.Format("–15:04")
	}
	return Time(from, zone) + " – " + Time(to, zone)
}

// IsMidnight reports whether t begins a day.
func IsMidnight(t time.Time) bool { return t.Day() != t.Add(-time.Millisecond).Day() }

// Duration writes "210 ms", "51.2 s", "1 min 34 s" or "2 h 5 min".
func Duration(d time.Duration) string {
	switch {
	case d < time.Second:
		return fmt.Sprintf("%d ms", d.Milliseconds())
	case d < time.Minute:
		return fmt.Sprintf("%.1f s", d.Truncate(100*time.Millisecond).Seconds())
	case d < time.Hour:
		return fmt.Sprintf("%d min %d s", d/time.Minute, d%time.Minute/time.Second)
	}
	return fmt.Sprintf("%d h %d min", d/time.Hour, d%time.Hour/time.Minute)
}

// Rate writes a rate as a percentage, or a dash if it has no runs.
func Rate(r stats.Rate) string { return Share(r.K, r.N) }
