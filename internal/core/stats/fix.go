package stats

import (
	"math"

	"gonum.org/v1/gonum/floats"
)

// FixResult says whether a fix has worked.
type FixResult string

// The results.
const (
	TooEarly  FixResult = "too_early"
	Confirmed FixResult = "confirmed"
	// NoBetter is also the result for a fix that held for a while, and then did not.
	NoBetter FixResult = "no_better"
)

// Fix compares a rate of failures since a fix with the rate before it.
type Fix struct {
	Result FixResult `json:"result"`
	Before Rate      `json:"before"`
	Since  Rate      `json:"since"`
	// RunsNeeded is about how many more runs would settle a result that is TooEarly, if they go on as so far.
	// It is 0 if no number would, since too little is known of the rate before.
	RunsNeeded int64 `json:"runs_needed,omitzero"`
}

// The odds at which a fix is confirmed, and at which it is no better. They are Bayes factors, which may be looked at
// after every run without adding to the errors.
const (
	oddsToConfirm = 20
	oddsToReopen  = 50
)

// The two hypotheses. A fix that works leaves one of these shares of the failures, and one that does not leaves one of those.
var (
	sharesIfFixed   = []float64{0.02, 0.2, 0.5}
	sharesIfUnfixed = []float64{1, 1, 1.5}
)

// AssessFix weighs the failures since a fix, given in order of time in periods of any length, against those before it.
// The same periods always give the same result, and a later period never takes back that a fix was no better.
func AssessFix(before Rate, since []Rate) Fix {
	fix, h := Fix{Result: TooEarly, Before: before, Since: Sum(since)}, newHypotheses(before)
	// all counts from the fix on, and latest from when the runs last spoke for it.
	var all, latest Rate
	for _, period := range since {
		all = all.Add(period)
		if period.K == 0 && latest.N == 0 && fix.Result == Confirmed {
			continue
		}
		latest = latest.Add(period)
		overall, lately := h.logOdds(countsOf(all)), h.logOdds(countsOf(latest))
		// A relapse is sought from every starting point, so it takes more evidence the more failures were to be expected.
		chances := 1 + before.Value()*float64(all.N-latest.N)
		switch {
		case overall <= -math.Log(oddsToReopen), latest != all && lately <= -math.Log(oddsToReopen*chances):
			fix.Result = NoBetter
			return fix
		case overall >= math.Log(oddsToConfirm):
			fix.Result = Confirmed
		}
		if lately > 0 {
			latest = Rate{}
		}
	}
	if fix.Result == TooEarly {
		fix.RunsNeeded = h.runsToSettle(all)
	}
	return fix
}

func countsOf(r Rate) counts { return counts{float64(r.K), float64(r.N)} }

// hypothesis holds the rates that it allows, each with the logs of its weight, of itself and of its complement.
type hypothesis []struct{ weight, failure, other float64 }

// hypotheses are what the rate since a fix may be, given what is known of the rate before it.
type hypotheses struct{ fixed, unfixed hypothesis }

func newHypotheses(before Rate) hypotheses {
	return hypotheses{newHypothesis(before, sharesIfFixed), newHypothesis(before, sharesIfUnfixed)}
}

func newHypothesis(before Rate, shares []float64) hypothesis {
	// The earlier rate is tried at values that lie evenly on the scale of log odds, within four standard errors.
	const steps, width = 25, 4
	failures, others := float64(before.K)+0.5, float64(before.Misses())+0.5
	center, spread := math.Log(failures/others), math.Sqrt(1/failures+1/others)
	h := make(hypothesis, steps*len(shares))
	for i := range h {
		earlier := 1 / (1 + math.Exp(-center-spread*width*(2*float64(i%steps)/(steps-1)-1)))
		since := min(earlier*shares[i/steps], (1+earlier)/2)
		h[i].weight = failures*math.Log(earlier) + others*math.Log1p(-earlier) - math.Log(float64(len(shares)))
		h[i].failure, h[i].other = math.Log(since), math.Log1p(-since)
	}
	return h
}

// logOdds is the log of the factor by which the counts speak for the fix, and against no change.
func (h hypotheses) logOdds(c counts) float64 {
	return h.fixed.logLikelihood(c) - h.unfixed.logLikelihood(c)
}

func (h hypothesis) logLikelihood(c counts) float64 {
	terms := make([]float64, len(h))
	for i, rate := range h {
		terms[i] = rate.weight + c.k*rate.failure + (c.n-c.k)*rate.other
	}
	return floats.LogSumExp(terms)
}

// maxRunsNeeded is where the search for enough runs gives up.
const maxRunsNeeded = 1_000_000

func (h hypotheses) runsToSettle(sofar Rate) int64 {
	rate := float64(sofar.K) / float64(max(sofar.N, 1))
	for more := 1.0; more < maxRunsNeeded; more = math.Ceil(more * 1.1) {
		odds := h.logOdds(counts{float64(sofar.K) + rate*more, float64(sofar.N) + more})
		if odds >= math.Log(oddsToConfirm) || odds <= -math.Log(oddsToReopen) {
			return int64(more)
		}
	}
	return 0
}

// levelsDiffer is the deviance at which two levels of a rate are told apart: about four standard errors.
const levelsDiffer = 16

// LatestLevel sums the days since a rate last moved, or all of them if it was steady.
func LatestLevel(days []Rate) Rate {
	s := weigh(days, minCorrelation)
	if step := s.bestStep(); step > 0 && s.contrast(0, step) >= levelsDiffer {
		return LatestLevel(days[step:])
	}
	return Sum(days)
}

// MostFailuresBeside returns how many failures may well have come with some successes, where failures have the given rate.
func MostFailuresBeside(successes int64, failures Rate) int64 {
	_, high := failures.Interval()
	odds := min(high/(1-high), 1000)
	expected := float64(successes) * odds
	return int64(math.Ceil(expected + 2*math.Sqrt(expected*(1+odds))))
}
