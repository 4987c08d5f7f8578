package stats_test

import (
	"encoding/json"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/skilltriage/skilltriage/internal/core/stats"
)

func TestInterval(t *testing.T) {
	for rate, want := range map[stats.Rate][2]float64{
		{K: 81, N: 263}: {0.2553, 0.3662},
		{K: 0, N: 20}:   {0, 0.1611},
		{K: 29, N: 29}:  {0.8830, 1},
		{}:              {0, 1},
	} {
		low, high := rate.Interval()
		if diff := cmp.Diff(want, [2]float64{low, high}, cmpopts.EquateApprox(0, 1e-4)); diff != "" {
			t.Errorf("%v (-want +got):\n%s", rate, diff)
		}
	}
}

func TestSubtract(t *testing.T) {
	for _, c := range []struct {
		b, a stats.Rate
		want stats.Difference
	}{
		{stats.Rate{K: 56, N: 70}, stats.Rate{K: 48, N: 80}, stats.Difference{Value: 0.2, Low: 0.0524, High: 0.3339, Reading: stats.Higher}},
		{stats.Rate{K: 3, N: 10}, stats.Rate{K: 9, N: 10}, stats.Difference{Value: -0.6, Low: -0.8090, High: -0.1705, Reading: stats.Lower}},
		{stats.Rate{K: 0, N: 10}, stats.Rate{K: 0, N: 20}, stats.Difference{Low: -0.1611, High: 0.2775, Reading: stats.TooFew}},
		{stats.Rate{K: 500, N: 500}, stats.Rate{K: 500, N: 500}, stats.Difference{Low: -0.0076, High: 0.0076, Reading: stats.Same}},
		{stats.Rate{K: 5, N: 5}, stats.Rate{}, stats.Difference{Low: -1, High: 1, Reading: stats.TooFew}},
	} {
		if diff := cmp.Diff(c.want, stats.Subtract(c.b, c.a), cmpopts.EquateApprox(0, 1e-4)); diff != "" {
			t.Errorf("%v minus %v (-want +got):\n%s", c.b, c.a, diff)
		}
	}
}

func TestRateSurvivesJSON(t *testing.T) {
	want := stats.Rate{K: 412, N: 675}
	text, err := json.Marshal(want)
	if err != nil {
		t.Fatal(err)
	}
	var got stats.Rate
	if err := json.Unmarshal(text, &got); err != nil || got != want {
		t.Errorf("%s read back as %v, %v", text, got, err)
	}
}
