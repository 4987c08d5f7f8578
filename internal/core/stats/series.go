package stats

import (
	"math"

	"gonum.org/v1/gonum/stat/distuv"
)

const (
	// minCorrelation keeps a day from ever counting for more than 500 independent runs. Runs of one day share users,
	// tasks and outages, even where too few days have passed to measure that.
	minCorrelation = 0.002
	// minTrials is the fewest runs that may stand on either side of a shift.
	minTrials = 10
	// priorDays is how many days' worth of trust the binomial variance gets before the days' own scatter is seen.
	priorDays = 10
)

// correlation estimates, by moments, how much two runs of one day have in common (the beta-binomial rho), given that
// days[from:to] have one rate and the other days another.
func correlation(days []Rate, from, to int) float64 {
	inside := Sum(days[from:to])
	outside := Sum(days).Sub(inside)
	var excess, scale float64
	for i, day := range days {
		level := outside
		if from <= i && i < to {
			level = inside
		}
		p, n := level.Value(), float64(day.N)
		free := 1 - n/float64(level.N)
		if p == 0 || p == 1 {
			continue
		}
		residual := float64(day.K) - n*p
		excess += residual*residual/(n*p*(1-p)) - free
		scale += (n - 1) * free
	}
	if scale == 0 {
		return minCorrelation
	}
	return min(max(excess/scale, minCorrelation), 1)
}

// series holds running totals of days, in which each day counts for as many independent runs as it is worth.
type series struct {
	totals []counts
	trials []int64
}

func weigh(days []Rate, rho float64) series {
	s := series{make([]counts, len(days)+1), make([]int64, len(days)+1)}
	for i, day := range days {
		weight := 1 / (1 + float64(day.N-1)*rho)
		s.totals[i+1] = counts{s.totals[i].k + weight*float64(day.K), s.totals[i].n + weight*float64(day.N)}
		s.trials[i+1] = s.trials[i] + day.N
	}
	return s
}

func (s series) days() int { return len(s.totals) - 1 }

// contrast is the deviance of days[from:to] against the other days, or 0 if either side has too few runs.
func (s series) contrast(from, to int) float64 {
	trials := s.trials[to] - s.trials[from]
	if trials < minTrials || s.trials[s.days()]-trials < minTrials {
		return 0
	}
	inside := s.totals[to].sub(s.totals[from])
	return deviance(inside, s.totals[s.days()].sub(inside))
}

// bestStep returns the first day of the likeliest new level, or 0 if no day can be.
func (s series) bestStep() int {
	best, at := 0.0, 0
	for day := 1; day < s.days(); day++ {
		if g := s.contrast(0, day); g > best {
			best, at = g, day
		}
	}
	return at
}

// bestSpell returns the span of days that stands out most from those on both sides of it, and how many it tried.
// Lengths grow by half each time, which is near enough to find a spell; its ends are dated afterwards.
func (s series) bestSpell() (from, to, tries int) {
	best := 0.0
	for length := 1; length <= s.days()-2; length += (length + 1) / 2 {
		for start := 1; start+length < s.days(); start += 1 + length/8 {
			tries++
			if g := s.contrast(start, start+length); g > best {
				best, from, to = g, start, start+length
			}
		}
	}
	return from, to, tries
}

// freedom is the degrees of freedom of the estimate of the days' scatter.
func (s series) freedom() float64 { return float64(s.days() - 2 + priorDays) }

// chance is the probability that one contrast, chosen in advance, reaches g in a steady series.
func (s series) chance(g float64) float64 {
	return 2 * distuv.StudentsT{Sigma: 1, Nu: s.freedom()}.Survival(math.Sqrt(g))
}

// stepChance bounds the probability that the best of all steps reaches g in a steady series. Steps on neighbouring days
// are nearly the same test, so the price of trying them all is the length of the path that they trace on the sphere,
// and not their number (Hotelling's tube formula, in Naiman's form for a path with corners).
func (s series) stepChance(g float64) float64 {
	total, path := s.totals[s.days()].n, 0.0
	for day := 2; day < s.days(); day++ {
		a, b := s.totals[day-1].n, s.totals[day].n
		path += math.Acos(min(1, math.Sqrt(a*(total-b)/(b*(total-a)))))
	}
	return s.chance(g) + path/math.Pi*math.Pow(1+g/s.freedom(), (1-s.freedom())/2)
}
