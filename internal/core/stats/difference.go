package stats

import "math"

// Reading is what an interval of a difference allows one to say.
type Reading string

// The readings.
const (
	Higher Reading = "higher"
	Lower  Reading = "lower"
	// Same means that any difference is smaller than Margin.
	Same Reading = "same"
	// TooFew means that the runs allow both for no difference and for one of more than Margin.
	TooFew Reading = "too_few"
)

// Margin is the difference below which two rates count as the same.
const Margin = 0.05

// Difference is one rate minus another, with its 95% interval.
type Difference struct {
	Value   float64 `json:"value"`
	Low     float64 `json:"low"`
	High    float64 `json:"high"`
	Reading Reading `json:"reading"`
}

// Subtract returns b minus a. The interval is Newcombe's, made of the two Wilson intervals, so it holds for few trials
// and near 0 and 1.
func Subtract(b, a Rate) Difference {
	if a.N <= 0 || b.N <= 0 {
		return Difference{Low: -1, High: 1, Reading: TooFew}
	}
	aLow, aHigh := a.Interval()
	bLow, bHigh := b.Interval()
	d := Difference{Value: b.Value() - a.Value()}
	d.Low = d.Value - math.Hypot(b.Value()-bLow, aHigh-a.Value())
	d.High = d.Value + math.Hypot(bHigh-b.Value(), a.Value()-aLow)
	switch {
	case d.Low > 0:
		d.Reading = Higher
	case d.High < 0:
		d.Reading = Lower
	case d.Low > -Margin && d.High < Margin:
		d.Reading = Same
	default:
		d.Reading = TooFew
	}
	return d
}
