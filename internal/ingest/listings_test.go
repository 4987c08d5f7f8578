package ingest_test

import (
	"fmt"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/skilltriage/skilltriage/internal/core/run"
)

func TestListingsComeBackAsTheyWereSent(t *testing.T) {
	many := func(change func(i int, c *run.Candidate)) []run.Candidate {
		candidates := make([]run.Candidate, 20)
		for i := range candidates {
			candidates[i].Name = fmt.Sprint("skill", i)
			change(i, &candidates[i])
		}
		return candidates
	}
	described := func(i int, c *run.Candidate) {
		c.Description, c.Listing = []string{"", "Ships\x1f it."}[i%2], []run.Listing{run.ListedNameOnly, "", run.ListedCut}[i%3]
	}
	lists := map[string][]run.Candidate{
		"unknown": nil, "empty": {}, "short": {{Name: "ship"}}, "names": many(func(int, *run.Candidate) {}),
		"described": many(described), "the same": many(described),
		"scored": many(func(i int, c *run.Candidate) {
			described(i, c)
			c.Score = new(float64(i))
		}),
		"ranked": many(func(i int, c *run.Candidate) { c.Rank = i }),
	}
	r := newRig(t)
	for id, candidates := range lists {
		r.add(&run.Record{ID: id, Time: june, Selection: &run.Selection{Candidates: candidates}})
	}
	want := func(when string) {
		t.Helper()
		r.Abandon()
		r.open()
		for id, candidates := range lists {
			stored, _, err := r.store.RunInput(t.Context(), id)
			r.must(err)
			if diff := cmp.Diff(candidates, stored.Run.Selection.Candidates); diff != "" {
				t.Errorf("%s, %s: %s", when, id, diff)
			}
		}
	}
	want("as stored")
	if got := r.column(`SELECT toString(count()) FROM bodies FINAL`); got[0] != "2" {
		t.Errorf("the listings take %s bodies", got[0])
	}

	r.must(r.db.Exec(t.Context(), `TRUNCATE TABLE bodies`, nil))
	lists = map[string][]run.Candidate{"names": nil, "described": nil, "short": lists["short"]}
	want("with the bodies lost")
}
