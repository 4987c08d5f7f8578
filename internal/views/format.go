package views

import (
	"fmt"
	"math"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
)

type integer interface {
	~int | ~int32 | ~int64 | ~uint32 | ~uint64
}

// formatCount writes 12000 as "12,000".
func formatCount[N integer](n N) string { return humanize.Comma(int64(n)) }

// formatCountOf writes "1 run" or "1,200 runs". The noun takes a plain s.
func formatCountOf[N integer](n N, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return formatCount(n) + " " + noun
}

// formatPercent writes 0.61 as "61%". It never rounds to none or all what is not.
func formatPercent(share float64) string {
	percent := math.Round(share * 100)
	switch {
	case percent == 0 && share > 0:
		return "<1%"
	case percent == 100 && share < 1:
		return ">99%"
	}
	return fmt.Sprintf("%.0f%%", percent)
}

// formatShare writes k out of n as a percentage, or a dash when n is 0.
func formatShare[N integer](k, n N) string {
	if n == 0 {
		return "–"
	}
	return formatPercent(float64(k) / float64(n))
}

// formatInterval writes "57–65%".
func formatInterval(low, high float64) string { return fmt.Sprintf("%.0f–%.0f%%", low*100, high*100) }

// formatDate writes "4 Jun 2024".
func formatDate(t time.Time, zone *time.Location) string { return t.In(zone).Format("2 Jan 2006") }

// formatDates writes the days from first to last, such as "4 Jun – 2 Jul 2024".
func formatDates(first, last time.Time, zone *time.Location) string {
	start, end := formatDate(first, zone), formatDate(last, zone)
	if start == end {
		return end
	}
	return strings.TrimSuffix(start, last.In(zone).Format(" 2006")) + " – " + end
}

// formatTime writes "4 Jun 2024, 14:41".
func formatTime(t time.Time, zone *time.Location) string {
	return t.In(zone).Format("2 Jan 2006, 15:04")
}

// formatPeriod writes [from, to) as briefly as it can: whole days as dates, the last one included. A zero bound is open.
func formatPeriod(from, to time.Time, zone *time.Location) string {
	switch {
	case from.IsZero() && to.IsZero():
		return "All time"
	case to.IsZero():
		return "From " + formatTime(from, zone)
	case from.IsZero():
		return "Before " + formatTime(to, zone)
	}
	from, to = from.In(zone), to.In(zone)
	last := to.Add(-time.Millisecond)
	switch {
	case isMidnight(from) && isMidnight(to) && to.After(from):
		return formatDates(from, last, zone)
	case formatDate(from, zone) == formatDate(last, zone):
		return formatTime(from, zone) + to.Format("–15:04")
	}
	return formatTime(from, zone) + " – " + formatTime(to, zone)
}

func isMidnight(t time.Time) bool { return t.Day() != t.Add(-time.Millisecond).Day() }

// formatDuration writes "210 ms", "51.2 s", "1 min 34 s" or "2 h 5 min".
func formatDuration(d time.Duration) string {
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

// shortHash returns the first 12 characters of a hash.
func shortHash(hash string) string { return fmt.Sprintf("%.12s", hash) }
