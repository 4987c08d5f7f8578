// Package stats says how sure one can be of a rate, where it shifted, and what went with the shift. It does no I/O.
package stats

import (
	"encoding/json"
	"math"
)

// z95 is the normal quantile of a two-sided 95% interval.
const z95 = 1.959963984540054

// Rate is K successes in N trials. The zero value is a rate of which nothing is known.
type Rate struct {
	K int64 `json:"k"`
	N int64 `json:"n"`
}

// Add pools two rates.
func (r Rate) Add(o Rate) Rate { return Rate{r.K + o.K, r.N + o.N} }

// Sub takes the trials of o, which are among those of r, out of r.
func (r Rate) Sub(o Rate) Rate { return Rate{r.K - o.K, r.N - o.N} }

// Misses counts the trials that did not succeed.
func (r Rate) Misses() int64 { return r.N - r.K }

// Value is K/N, or 0 with no trials.
func (r Rate) Value() float64 {
	if r.N <= 0 {
		return 0
	}
	return float64(r.K) / float64(r.N)
}

// Interval returns the 95% Wilson score interval. With no trials it is 0 to 1.
func (r Rate) Interval() (low, high float64) {
	if r.N <= 0 {
		return 0, 1
	}
	const z2 = z95 * z95
	p, n := r.Value(), float64(r.N)
	centre := (p + z2/(2*n)) / (1 + z2/n)
	half := z95 * math.Sqrt(p*(1-p)/n+z2/(4*n*n)) / (1 + z2/n)
	low, high = centre-half, centre+half
	// Rounding would leave these ends a hair off the rate that they equal.
	if r.K == 0 {
		low = 0
	}
	if r.K == r.N {
		high = 1
	}
	return low, high
}

// MarshalJSON writes the counts with the interval, as {"k", "n", "low", "high"}.
func (r Rate) MarshalJSON() ([]byte, error) {
	type counts Rate
	low, high := r.Interval()
	return json.Marshal(struct {
		counts
		Low  float64 `json:"low"`
		High float64 `json:"high"`
	}{counts(r), low, high})
}
