package stats_test

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/skilltriage/skilltriage/internal/core/stats"
)

// level is so many days of exactly k in n.
func level(days int, k, n int64) []stats.Rate {
	return slices.Repeat([]stats.Rate{{K: k, N: n}}, days)
}

func TestShifts(t *testing.T) {
	for _, c := range []struct {
		name string
		days [][]stats.Rate
		want []int
	}{
		{"no days", nil, nil},
		{"one day", [][]stats.Rate{level(1, 5, 40)}, nil},
		{"always followed", [][]stats.Rate{level(30, 40, 40)}, nil},
		{"never followed", [][]stats.Rate{level(30, 0, 40)}, nil},
		{"all to nothing", [][]stats.Rate{level(5, 10, 10), level(5, 0, 10)}, []int{5}},
		{"a rise", [][]stats.Rate{level(20, 24, 40), level(20, 35, 40)}, []int{20}},
		{"a drop repaired in four days", [][]stats.Rate{level(90, 35, 40), level(4, 24, 40), level(90, 35, 40)}, []int{90, 94}},
		{"a staircase", [][]stats.Rate{level(20, 38, 40), level(20, 30, 40), level(20, 20, 40)}, []int{20, 40}},
		{"two spells", [][]stats.Rate{level(12, 900, 1000), level(12, 600, 1000), level(12, 900, 1000), level(12, 600, 1000), level(12, 900, 1000)}, []int{12, 24, 36, 48}},
		{"an outage today", [][]stats.Rate{level(30, 36, 40), level(1, 4, 30)}, []int{30}},
		{"a few bad runs today", [][]stats.Rate{level(30, 40, 40), level(1, 0, 4)}, nil},
		{"sure but slight", [][]stats.Rate{level(200, 88000, 100000), level(200, 86000, 100000)}, nil},
		{"slight but four times the misses", [][]stats.Rate{level(30, 990, 1000), level(30, 960, 1000)}, []int{30}},
	} {
		var got []int
		for _, s := range stats.Shifts(slices.Concat(c.days...)) {
			got = append(got, s.At)
		}
		if diff := cmp.Diff(c.want, got); diff != "" {
			t.Errorf("%s (-want +got):\n%s", c.name, diff)
		}
	}
}

func TestShiftsTileAnySeries(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for range 500 {
		var days []stats.Rate
		for range 1 + rng.IntN(5) {
			p, most := rng.Float64(), 1+rng.IntN(300)
			for range 1 + rng.IntN(20) {
				days = append(days, draw(rng, 1+rng.IntN(most), p))
			}
		}
		start := 0
		for _, s := range stats.Shifts(days) {
			from, to := s.Window(days)
			ordered := slices.IsSorted([]int{s.Start + 1, s.Earliest, s.At, s.Latest, s.End - 1}) &&
				slices.IsSorted([]int{s.Start, from, s.At - 1, s.At + 1, to, s.End})
			if s.Start != start || !ordered || s.Before.Add(s.After) != stats.Sum(days[s.Start:s.End]) || !(s.P >= 0 && s.Dispersion >= 1) {
				t.Fatalf("shift %+v with window %d to %d in %v", s, from, to, days)
			}
			start = s.At
		}
	}
}

func BenchmarkShiftsOfASteadyYear(b *testing.B) {
	rng := rand.New(rand.NewPCG(1, 2))
	days := make([]stats.Rate, 365)
	for i := range days {
		days[i] = draw(rng, 40, 0.88)
	}
	for b.Loop() {
		stats.Shifts(days)
	}
}
