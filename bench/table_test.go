package main

import "testing"

func TestOnlyAGoalForTheSizeCanBeMissed(t *testing.T) {
	page := atLeast(40).orWhenSmaller(2)
	for _, c := range []struct {
		goal  goal
		runs  int
		ratio float64
		want  [2]string
	}{
		{page, 1000, 0.1, [2]string{}},
		{page, usualSize, 1.9, [2]string{"at least 2×", "no"}},
		{page, 10 * usualSize, 8, [2]string{"at least 2×", "yes"}},
		{page, largeSize, 8, [2]string{"at least 40×", "no"}},
		{atMost(1), usualSize, 3, [2]string{}},
		{atMost(1), largeSize, 1.01, [2]string{"at most 1×", "no"}},
		{goal{}, largeSize, 1, [2]string{}},
	} {
		if words, met := c.goal.judge(c.runs, c.ratio); [2]string{words, met} != c.want {
			t.Errorf("%+v at %d runs and %g×: got %q, %q", c.goal, c.runs, c.ratio, words, met)
		}
	}
}
