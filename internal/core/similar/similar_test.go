package similar_test

import (
	"testing"

	"github.com/skilltriage/skilltriage/internal/core/run"
	"github.com/skilltriage/skilltriage/internal/core/similar"
)

func TestCompare(t *testing.T) {
	failed := &run.Record{
		Request:    "Ship the 4.2.1 hotfix",
		Attributes: map[string]string{"model": "m", "worker": "w1"},
		Calls:      []run.Call{{Name: "bash", Command: "./deploy.sh prod v4.2.1"}},
	}
	for name, c := range map[string]struct {
		other *run.Record
		want  similar.Score
	}{
		"numbers, case and spacing do not count": {
			&run.Record{Request: "ship the 5.0 hotfix!", Attributes: failed.Attributes, Calls: []run.Call{{Name: "Bash", Command: "./deploy.sh  prod v5.0"}}},
			similar.Score{Request: 1, Calls: 1, Attributes: 1},
		},
		"shares are of all the features of both": {
			&run.Record{
				Request: "ship the other hotfix", Attributes: map[string]string{"model": "m"},
				Calls: []run.Call{{Name: "bash", Command: "make preflight"}, failed.Calls[0]},
			},
			similar.Score{Request: 0.75, Calls: 0.5, Attributes: 0.5},
		},
		"an empty record resembles nothing": {&run.Record{}, similar.Score{}},
	} {
		if got := similar.ProfileOf(failed).Compare(similar.ProfileOf(c.other)); got != c.want {
			t.Errorf("%s: got %+v, want %+v", name, got, c.want)
		}
	}
}
