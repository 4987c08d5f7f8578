package stats

import (
	"math"
	"slices"
)

const (
	// falseAlarm is the chance that a steady series shows a shift. It is far below the customary 5% because a dashboard
	// tests two rates of some tens of skills, again every day. It does not depend on their number, so that a skill has
	// the same shifts on every page.
	falseAlarm = 0.002
	// stepShare is the part of falseAlarm that is spent on lasting shifts. The rest goes to spells that end.
	stepShare = 0.75
	// dateSlack is how far the deviance of a date may fall short of the best one's and be in its 95% confidence set.
	dateSlack = 7.35
)

// Shift is a day on which a rate moved to another level. Days are indexes into the series.
type Shift struct {
	// The old level held for days[Start:At] and the new one for days[At:End].
	Start, At, End int
	// Earliest and Latest bound the days that could as well be At, with 95% confidence.
	Earliest, Latest int
	Before, After    Rate
	// P bounds the chance that a steady rate would show so clear a step on any of days[Start:End].
	P float64
	// Dispersion is how many times the variance of a day's rate exceeds that of independent runs.
	Dispersion float64
}

// Shifts finds where a rate moved, oldest first. Each of days must have a trial: leave the empty ones out.
func Shifts(days []Rate) []Shift {
	bounds := slices.Concat([]int{0}, segment(days, 0), []int{len(days)})
	for {
		shifts := date(days, bounds)
		weakest := -1
		for i, s := range shifts {
			if !s.matters() && (weakest < 0 || s.P > shifts[weakest].P) {
				weakest = i
			}
		}
		if weakest < 0 {
			return shifts
		}
		bounds = slices.Delete(bounds, weakest+1, weakest+2)
	}
}

// segment cuts days where they differ beyond chance, and then each piece likewise. It returns the cuts plus offset.
func segment(days []Rate, offset int) []int {
	cuts := firstCuts(days)
	if cuts == nil {
		return nil
	}
	var all []int
	from := 0
	for _, cut := range cuts {
		all = append(append(all, segment(days[from:cut], offset+from)...), offset+cut)
		from = cut
	}
	return append(all, segment(days[from:], offset+from)...)
}

// firstCuts tests days for a step, and then for a spell: a drop that was soon repaired hardly shows as a step.
func firstCuts(days []Rate) []int {
	steady := weigh(days, correlation(days, 0, len(days)))
	if at := steady.bestStep(); at > 0 {
		s := weigh(days, correlation(days, 0, at))
		if s.stepChance(s.contrast(0, at)) < falseAlarm*stepShare {
			return []int{at}
		}
	}
	if from, to, tries := steady.bestSpell(); to > 0 {
		s := weigh(days, correlation(days, from, to))
		if s.chance(s.contrast(from, to))*float64(tries) < falseAlarm*(1-stepShare) {
			return []int{from, to}
		}
	}
	return nil
}

// date moves each inner bound to the likeliest day between its neighbours, and describes the shifts there.
func date(days []Rate, bounds []int) []Shift {
	for i := 1; i < len(bounds)-1; i++ {
		start, part := bounds[i-1], days[bounds[i-1]:bounds[i+1]]
		if at := weigh(part, correlation(part, 0, bounds[i]-start)).bestStep(); at > 0 {
			bounds[i] = start + at
		}
	}
	var shifts []Shift
	for i := 1; i < len(bounds)-1; i++ {
		shifts = append(shifts, describe(days, bounds[i-1], bounds[i], bounds[i+1]))
	}
	return shifts
}

func describe(days []Rate, start, at, end int) Shift {
	part := days[start:end]
	rho := correlation(part, 0, at-start)
	s := weigh(part, rho)
	g := s.contrast(0, at-start)
	shift := Shift{
		Start: start, At: at, End: end, Earliest: at, Latest: at,
		Before: Sum(days[start:at]), After: Sum(days[at:end]),
		P:          min(1, s.stepChance(g)),
		Dispersion: 1 + (float64(Sum(part).N)/float64(len(part))-1)*rho,
	}
	for day := start + 1; day < end; day++ {
		if s.contrast(0, day-start) >= g-dateSlack {
			shift.Earliest, shift.Latest = min(shift.Earliest, day), max(shift.Latest, day)
		}
	}
	return shift
}

// matters reports whether a shift still stands once its neighbours are known, and is large enough to act on:
// Margin, or two points that double or halve the misses.
func (s Shift) matters() bool {
	before, after := 1-s.Before.Value(), 1-s.After.Value()
	size := math.Abs(after - before)
	return s.P < 10*falseAlarm && (size >= Margin || size >= 0.02 && size >= min(before, after))
}

// Window returns the days[from:to] round a shift in which to look for suspects. Each side is two weeks of days with
// runs: fewer for a busy skill, so that the raw verdicts are quick to read, and more for a quiet one.
func (s Shift) Window(days []Rate) (from, to int) {
	enough := func(side []Rate) bool {
		runs := Sum(side).N
		return len(side) >= 14 && runs >= 200 || len(side) >= 3 && runs >= 5000
	}
	from, to = s.At-1, s.At+1
	for from > s.Start && !enough(days[from:s.At]) {
		from--
	}
	for to < s.End && !enough(days[s.At:to]) {
		to++
	}
	return from, to
}
