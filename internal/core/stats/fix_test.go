package stats_test

import (
	"math/rand/v2"
	"slices"
	"sort"
	"strings"
	"testing"

	"github.com/skilltriage/skilltriage/internal/core/stats"
)

// runsOf reads a run from each letter: x for a failure.
func runsOf(letters string) (runs []stats.Rate) {
	for _, letter := range letters {
		runs = append(runs, stats.Rate{K: int64(strings.Count(string(letter), "x")), N: 1})
	}
	return runs
}

func TestAssessFix(t *testing.T) {
	good, bad := func(n int) string { return strings.Repeat(".", n) }, func(n int) string { return strings.Repeat("x", n) }
	quarter, always := stats.Rate{K: 24, N: 100}, stats.Rate{K: 20, N: 20}
	for name, tc := range map[string]struct {
		before stats.Rate
		since  string
		want   stats.FixResult
	}{
		"no runs yet":                   {quarter, "", stats.TooEarly},
		"a few good runs":               {quarter, good(5), stats.TooEarly},
		"many good runs":                {quarter, good(30), stats.Confirmed},
		"a stray failure first":         {always, "x", stats.TooEarly},
		"stray failures":                {quarter, "x" + good(60) + "xx" + good(60), stats.Confirmed},
		"as before":                     {quarter, strings.Repeat("...x", 40), stats.NoBetter},
		"still always":                  {always, bad(6), stats.NoBetter},
		"a relapse after a long while":  {quarter, good(2000) + bad(12), stats.NoBetter},
		"good runs do not take it back": {always, bad(6) + good(100), stats.NoBetter},
	} {
		if got := stats.AssessFix(tc.before, runsOf(tc.since)); got.Result != tc.want {
			t.Errorf("%s: got %+v, want %s", name, got, tc.want)
		}
	}
	needed := int(stats.AssessFix(quarter, runsOf(good(5))).RunsNeeded)
	if stats.AssessFix(quarter, runsOf(good(5+needed))).Result != stats.Confirmed || stats.AssessFix(quarter, runsOf(good(3+needed))).Result != stats.TooEarly {
		t.Errorf("%d more runs are not what it takes", needed)
	}
}

// TestSimulationOfFixes prints the table in docs/problems.md. Each trial has 200 runs before the fix and 1,000 since, and is
// looked at after every 5.
func TestSimulationOfFixes(t *testing.T) {
	const trials, looks, perLook = 100, 200, 5
	random := rand.New(rand.NewPCG(14, 1))
	draw := func(n int64, p float64) (r stats.Rate) {
		for r.N = 0; r.N < n; r.N++ {
			if random.Float64() < p {
				r.K++
			}
		}
		return r
	}
	t.Log("| Before | Since | Ever confirmed | Reopened | Median runs to the first answer |")
	for _, before := range []float64{0.05, 0.25, 0.8} {
		for _, share := range []float64{0, 0.2, 0.5, 1} {
			confirmed, reopened, waits := 0, 0, []int{}
			for range trials {
				earlier, since := draw(200, before), make([]stats.Rate, looks)
				for i := range since {
					since[i] = draw(perLook, before*share)
				}
				// An answer never goes back to too early, so the first one can be found by halving.
				first := sort.Search(looks, func(n int) bool { return stats.AssessFix(earlier, since[:n]).Result != stats.TooEarly })
				waits = append(waits, first*perLook)
				if stats.AssessFix(earlier, since[:first]).Result == stats.Confirmed {
					confirmed++
				}
				if stats.AssessFix(earlier, since).Result == stats.NoBetter {
					reopened++
				}
			}
			slices.Sort(waits)
			t.Logf("| %.0f%% | %.3g%% | %d | %d | %d |", 100*before, 100*before*share, confirmed, reopened, waits[trials/2])
			if share == 1 && confirmed > trials/10 || share <= 0.2 && reopened > trials/20 {
				t.Errorf("from %v to %v of it, %d were confirmed and %d reopened", before, share, confirmed, reopened)
			}
		}
	}
}
