package store

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/skilltriage/skilltriage/internal/core/run"
)

func TestASessionIsNeverSplit(t *testing.T) {
	var packed PackedRuns
	for _, session := range []run.SessionKey{1, 2, 2, 2, 3, 4, 5} {
		packed.rows = append(packed.rows, runRow{Session: session})
	}
	var sizes []int
	for _, part := range packed.Split(2) {
		sizes = append(sizes, len(part.rows))
	}
	if diff := cmp.Diff([]int{4, 2, 1}, sizes); diff != "" {
		t.Errorf("runs in each part (-want +got):\n%s", diff)
	}
}
