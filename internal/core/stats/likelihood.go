package stats

import "math"

// counts are successes and trials that may be weighted, and so need not be whole.
type counts struct{ k, n float64 }

func (r Rate) counts() counts { return counts{float64(r.K), float64(r.N)} }

func (c counts) sub(o counts) counts { return counts{c.k - o.k, c.n - o.n} }

// logLikelihood is the binomial log-likelihood at the rate that fits c best.
func (c counts) logLikelihood() float64 {
	if c.k <= 0 || c.k >= c.n {
		return 0
	}
	p := c.k / c.n
	return c.k*math.Log(p) + (c.n-c.k)*math.Log(1-p)
}

// deviance is the likelihood-ratio statistic G for a and b having two rates and not one.
// If they have one, it is chi-squared with one degree of freedom.
func deviance(a, b counts) float64 {
	pooled := counts{a.k + b.k, a.n + b.n}
	return max(0, 2*(a.logLikelihood()+b.logLikelihood()-pooled.logLikelihood()))
}

// lead is the deviance of a against b if a's rate is the higher, and otherwise 0.
func lead(a, b Rate) float64 {
	if a.N <= 0 || b.N <= 0 || a.Value() <= b.Value() {
		return 0
	}
	return deviance(a.counts(), b.counts())
}

// significant reports whether chance reaches the deviance g less than once in 100, in the best of so many tries.
func significant(g float64, tries int) bool {
	return math.Erfc(math.Sqrt(g/2))*float64(tries) < 0.01
}

// Sum pools rates.
func Sum(rates []Rate) Rate {
	var total Rate
	for _, r := range rates {
		total = total.Add(r)
	}
	return total
}
