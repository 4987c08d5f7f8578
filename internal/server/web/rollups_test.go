package web_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/skilltriage/skilltriage/internal/testkit/apptest"
)

func TestRollupsAreMergedAfterABurst(t *testing.T) {
	const batches, batch = 2, 2500
	s := apptest.New(t)
	s.PutRules("ship", "rules: [{id: tidy, require: {command: make tidy}, before: {command: ./deploy.sh prod}}]")
	for b := range batches {
		runs := make([]any, batch)
		for i := range runs {
			runs[i] = turn(fmt.Sprint(b, "-", i), "10:00", "", "make preflight", "./deploy.sh prod")
		}
		s.PostRuns(runs...)
	}
	s.PutRules("ship", preflightRules)

	// Unmerged, the verdicts that were taken back would still have their rows.
	const want = "[('followed',5000)]"
	for _, rollup := range []string{"verdict_hours", "verdict_days"} {
		got := ""
		for deadline := time.Now().Add(time.Minute); got != want && time.Now().Before(deadline); time.Sleep(50 * time.Millisecond) {
			if err := s.DB.Get(t.Context(), "SELECT toString(groupArray((bucket, n))) FROM "+rollup, nil, &got); err != nil {
				t.Fatal(err)
			}
		}
		if got != want {
			t.Errorf("%s holds %s, want %s", rollup, got, want)
		}
	}
}
