package ingest_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/skilltriage/skilltriage/internal/api"
	"github.com/skilltriage/skilltriage/internal/core/backtest"
	"github.com/skilltriage/skilltriage/internal/core/run"
	"github.com/skilltriage/skilltriage/internal/core/triage"
	"github.com/skilltriage/skilltriage/internal/testkit/apptest"
)

func TestTheOrderOfArrivalDoesNotMatter(t *testing.T) {
	s := apptest.New(t)
	for seed := range uint64(4) {
		w := newWorld(seed)
		records := w.runs()
		s.PutRules(w.skill, w.rules(w.IntN(100)))
		if seed%2 == 0 {
			w.Shuffle(len(records), func(i, j int) { records[i], records[j] = records[j], records[i] })
		}
		for batch := range slices.Chunk(records, 7) {
			post(s, batch)
		}
		wantSettled(t, s, records)

		for _, r := range records[:6] {
			r.Time, r.SessionID, r.Calls = r.Time.Add(-3*time.Minute), pick(w, r.SessionID, records[20].SessionID, ""), []run.Call{w.call()}
			post(s, []*run.Record{r})
		}
		s.Must(http.MethodDelete, "/api/v1/runs/"+records[10].ID, nil)
		wantSettled(t, s, records)
	}
}

func TestTheBacktestEqualsWhatSavingGives(t *testing.T) {
	s := apptest.New(t)
	for seed := range uint64(len(everyKindOfRule)) {
		w := newWorld(seed)
		post(s, w.runs())
		s.PostVersion(w.skill, "1", "2024-06-11T00:00:00Z", "Check first.")
		for round := range 2 {
			rules, base := w.rules(int(seed)+5*round), "/api/v1/skills/"+w.skill
			var report backtest.Report
			if err := json.Unmarshal([]byte(s.Must(http.MethodPost, base+"/rules/backtest", rules)), &report); err != nil {
				t.Fatal(err)
			}
			promised := map[string]int64{}
			for _, b := range report.Buckets {
				promised[string(b.Bucket)] += int64(b.After)
			}
			for _, rule := range report.Rules {
				for _, result := range rule.Results {
					promised[fmt.Sprint(rule.ID, " ", result.Result)] = int64(result.Runs)
				}
			}
			s.PutRules(w.skill, rules)
			if diff := cmp.Diff(withoutZeros(promised), savedCounts(t, s, w.skill)); diff != "" || report.Runs == 0 {
				t.Errorf("%s-backtest +saved, of %d runs: %s", rules, report.Runs, diff)
			}
		}
	}
}

func savedCounts(t *testing.T, s *apptest.Server, skill string) map[string]int64 {
	t.Helper()
	var reply struct{ Buckets map[triage.Bucket]int64 }
	s.GetJSON("/api/v1/buckets?skill="+skill, &reply)
	tallies, err := s.Query.RuleTallies(t.Context(), api.Filter{Skill: skill})
	if err != nil {
		t.Fatal(err)
	}
	counts := map[string]int64{}
	for bucket, n := range reply.Buckets {
		counts[string(bucket)] = n
	}
	for _, tally := range tallies {
		for _, result := range tally.Results {
			counts[fmt.Sprint(tally.Rule.ID, " ", result.Result)] = result.Runs
		}
	}
	return withoutZeros(counts)
}

func withoutZeros(counts map[string]int64) map[string]int64 {
	for key, n := range counts {
		if n == 0 {
			delete(counts, key)
		}
	}
	return counts
}
