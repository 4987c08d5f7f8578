package web_test

import (
	"encoding/csv"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/skilltriage/skilltriage/internal/api"
	"github.com/skilltriage/skilltriage/internal/core/run"
	"github.com/skilltriage/skilltriage/internal/testkit/apptest"
)

// listedIDs follows a run list to its end.
func listedIDs(s *apptest.Server, path string) []string {
	if !strings.Contains(path, "?") {
		path += "?"
	}
	var ids []string
	for cursor := ""; ; {
		var page api.RunList
		s.GetJSON(path+"&cursor="+cursor, &page)
		for _, r := range page.Runs {
			ids = append(ids, r.ID)
		}
		cursor = page.Next
		if cursor == "" {
			return ids
		}
	}
}

func TestPagingSkipsAndRepeatsNothing(t *testing.T) {
	t.Parallel()
	s := apptest.New(t)
	var records []any
	var all, withSkills []string
	// Three runs share each millisecond, and the ages fall on and beside the edges of the windows.
	end := time.Date(2024, 6, 13, 15, 0, 0, 0, time.UTC)
	for age, d := range []time.Duration{time.Millisecond, 2 * time.Millisecond, 12 * time.Hour, 12*time.Hour + time.Millisecond, 200 * time.Hour, 9000 * time.Hour} {
		for _, suffix := range []string{"é:\\'", "b", "a"} {
			r := run.Record{ID: fmt.Sprint(age, suffix), Time: end.Add(-d)}
			all = append(all, r.ID)
			if suffix != "b" {
				r.Injected, withSkills = []run.Injection{{Name: "one"}, {Name: "two"}}, append(withSkills, r.ID)
			}
			records = append(records, r)
		}
	}
	s.PostRuns(run.Record{ID: "0a", Time: end.Add(-time.Hour), Injected: []run.Injection{{Name: "replaced"}}})
	s.PostRuns(records...)
	for filter, want := range map[string][]string{
		"limit=1": all, "limit=4": all, "limit=18": all, "limit=2&range=400d": all,
		"limit=5&bucket=unchecked": withSkills, "limit=3&skill=two": withSkills, "skill=replaced": nil,
		"limit=2&from=2024-06-13T03:00:00Z&to=2024-06-13T14:59:59.999Z": all[3:9],
	} {
		if diff := cmp.Diff(want, listedIDs(s, "/api/v1/runs?"+filter)); diff != "" {
			t.Errorf("%s: %s", filter, diff)
		}
	}
	for _, bad := range []string{"limit=0", "limit=1001", "limit=many", "cursor=nonsense"} {
		name, _, _ := strings.Cut(bad, "=")
		if reply := s.Do(http.MethodGet, "/api/v1/runs?"+bad, nil); reply.Status != 400 || !strings.Contains(reply.Body, name) {
			t.Errorf("%s: got %d %s", bad, reply.Status, reply.Body)
		}
	}
}

func TestASearchFindsEachRunOnceAcrossItsWindows(t *testing.T) {
	t.Parallel()
	s := apptest.New(t)
	var records []any
	var want []string
	// Seven runs share each time, so the edge of the first window lies among them.
	for i := range 1100 {
		r := run.Record{ID: fmt.Sprint("r", 9999-i), Time: time.Date(2024, 6, 13, 15, -i/7, 0, 0, time.UTC), Request: "tidy up"}
		if i%100 == 0 || i > 990 && i < 1010 {
			r.Request, want = "refund it", append(want, r.ID)
		}
		records = append(records, r)
	}
	s.PostRuns(records...)
	for _, filter := range []string{"q=refund", "q=refund&range=7d", "q=refund&range=7d&limit=12"} {
		if diff := cmp.Diff(want, listedIDs(s, "/api/v1/runs?"+filter)); diff != "" {
			t.Errorf("%s: %s", filter, diff)
		}
	}
}

func TestSearchFindsRequestsUntilTheyExpire(t *testing.T) {
	t.Parallel()
	s := apptest.New(t)
	s.PostRuns(`{"run_id": "asked", "ts": "2024-06-01T10:00:00Z", "request": "an earlier wording"}`)
	s.PostRuns(
		`{"run_id": "asked", "ts": "2024-06-01T10:00:00Z", "request": "ÜBER 100%_done"}`,
		`{"run_id": "ran", "ts": "2024-06-01T09:00:00Z", "tool_calls": [{"command": "echo über 100x"}]}`,
	)
	expect := func(q string, want ...string) {
		t.Helper()
		if got := listedIDs(s, "/api/v1/runs?q="+q); !slices.Equal(got, want) {
			t.Errorf("%s: got %q, want %q", q, got, want)
		}
	}
	expect("%C3%BCber", "asked", "ran")
	expect("100%25_", "asked")
	expect("earlier")
	expect("ran", "ran")
	s.Advance(31 * 24 * time.Hour)
	expect("%C3%BCber", "ran")
}

func TestExportHasNoFormula(t *testing.T) {
	t.Parallel()
	s := apptest.New(t)
	at := time.Date(2024, 6, 1, 10, 0, 0, 0, time.UTC)
	s.PostRuns(
		run.Record{ID: "=1+1", Time: at, Request: " @SUM(A1);-2\n\"x\"", Injected: []run.Injection{{Name: "+skill", Version: "-1"}, {Name: "plain"}}},
		run.Record{ID: "a\t=b", Time: at.Add(-time.Second)},
	)
	got, err := csv.NewReader(strings.NewReader(s.Get("/runs.csv"))).ReadAll()
	if err != nil {
		t.Fatal(err)
	}
	request, link := `'@SUM(A1);'-2 "x"`, s.URL+"/runs/=1+1"
	want := [][]string{
		{"\ufeffrun_id", "ts", "source", "skill", "version", "bucket", "cause", "rival", "rule", "stale", "reported", "request", "url"},
		{"'=1+1", "2024-06-01T10:00:00Z", "production", "'+skill", "'-1", "unchecked", "", "", "", "", "false", request, link + "?skill=%2Bskill"},
		{"'=1+1", "2024-06-01T10:00:00Z", "production", "plain", "", "unchecked", "", "", "", "", "false", request, link + "?skill=plain"},
		{"a\t'=b", "2024-06-01T09:59:59Z", "production", "", "", "", "", "", "", "", "", "", s.URL + "/runs/a%09=b"},
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}
