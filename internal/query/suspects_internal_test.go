package query

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/skilltriage/skilltriage/internal/api"
	"github.com/skilltriage/skilltriage/internal/core/stats"
)

func TestRivalThatTheSecondReadLacksIsNoSuspect(t *testing.T) {
	rival := stats.Factor{Role: stats.Rival, Kind: api.KindRival, Value: "hotfix", Before: stats.Rate{N: 1}, After: stats.Rate{N: 30}}
	found := stats.Suspect{Factor: rival, Clue: stats.Misses, Score: 1}
	whole := stats.Evidence{Before: stats.Rate{K: 90, N: 100}, After: stats.Rate{K: 60, N: 100}}
	got, ok := newSuspect(found, whole, whole)
	if ok {
		t.Errorf("got %+v, want no suspect", got)
	}

	whole.Factors = []stats.Factor{rival}
	got, _ = newSuspect(found, whole, whole)
	want := api.Suspect{
		Trait: api.Trait{Kind: api.KindRival, Value: "hotfix"}, Clue: stats.Misses, Score: 1,
		MissesBefore: stats.Rate{K: 1, N: 10}, MissesAfter: stats.Rate{K: 30, N: 40},
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}
