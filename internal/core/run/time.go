package run

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"
)

const (
	firstYear, lastYear = 1970, 2200
	// A Unix time from here on is in milliseconds: as seconds it would be past the year 5000.
	firstUnixMilli = 1e11
	lastUnixMilli  = 1e14
)

// ParseTime reads RFC 3339, "2024-06-13 14:41:07" (UTC), or Unix seconds or milliseconds.
// The result is in UTC, cut to milliseconds, and in the years 1970 to 2200.
func ParseTime(s string) (time.Time, error) {
	t, err := ParseAnyTime(s)
	if err != nil {
		return time.Time{}, err
	}
	return normalTime(t)
}

// ParseAnyTime is ParseTime for a time that need not be a run's, and so may lie in any year.
func ParseAnyTime(s string) (time.Time, error) {
	t, ok := parseSpelling(strings.TrimSpace(s))
	if !ok {
		return time.Time{}, fmt.Errorf(
			`want a time such as "2024-06-13T14:41:07Z" or "2024-06-13 14:41:07", or Unix seconds or milliseconds, got %q`, excerpt(s))
	}
	return t.UTC().Truncate(time.Millisecond), nil
}

// ClampTime returns the time nearest to t that a run may have, or the end of those times.
func ClampTime(t time.Time) time.Time {
	first := time.Date(firstYear, time.January, 1, 0, 0, 0, 0, time.UTC)
	end := time.Date(lastYear+1, time.January, 1, 0, 0, 0, 0, time.UTC)
	switch {
	case t.Before(first):
		return first
	case t.After(end):
		return end
	}
	return t
}

func parseSpelling(s string) (time.Time, bool) {
	const dateEnd = len(time.DateOnly)
	if len(s) <= dateEnd || s[4] != '-' {
		return parseUnix(s)
	}
	if s[dateEnd] == ' ' {
		s = s[:dateEnd] + "T" + s[dateEnd+1:]
	}
	s = strings.ToUpper(s)
	for _, layout := range [...]string{time.RFC3339, "2006-01-02T15:04:05", "2006-01-02T15:04:05Z0700", "2006-01-02T15:04:05Z07"} {
		if t, err := time.Parse(layout, s); err == nil {
			return t, true
		}
	}
	return time.Time{}, false
}

func parseUnix(s string) (time.Time, bool) {
	n, err := strconv.ParseFloat(s, 64)
	switch {
	case err != nil || math.IsNaN(n) || math.Abs(n) > lastUnixMilli:
		return time.Time{}, false
	case n >= firstUnixMilli:
		return time.UnixMilli(int64(n)), true
	}
	return time.UnixMicro(int64(math.Round(n * 1e6))), true
}

func normalTime(t time.Time) (time.Time, error) {
	t = t.UTC().Truncate(time.Millisecond)
	if year := t.Year(); year < firstYear || year > lastYear {
		return time.Time{}, fmt.Errorf("want a time from %d to %d, got the year %d", firstYear, lastYear, year)
	}
	return t, nil
}
