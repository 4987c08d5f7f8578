package web_test

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/skilltriage/skilltriage/internal/api"
	"github.com/skilltriage/skilltriage/internal/server/app"
	"github.com/skilltriage/skilltriage/internal/testkit/apptest"
)

func runAt(id, ts string) string {
	return fmt.Sprintf(`{"run_id":%q,"ts":%q,"attributes":{"model":"m"},"skill_selection":{"candidates":["ship"],"selected":["ship"]},
		"skills_injected":[{"name":"ship","version":"1"}],"tool_calls":[{"command":"./deploy.sh prod","exit":0}]}`, id, ts)
}

func TestWrongClockMovesNoRange(t *testing.T) {
	var days atomic.Int64
	now := time.Date(2024, 6, 14, 12, 30, 0, 0, time.UTC)
	s := apptest.New(t, func(c *app.Config) { c.Now = func() time.Time { return now.AddDate(0, 0, int(days.Load())) } })
	s.PostRuns(runAt("morning", "2024-06-14T08:00:00Z"), runAt("noon", "2024-06-14T12:10:00Z"), runAt("yesterday", "2024-06-13T14:00:00Z"))
	s.PostRuns(runAt("hours ahead", "2024-06-14T15:30:00Z"), runAt("a day ahead", "2024-06-15T12:00:00Z"), runAt("far ahead", "2199-01-01T00:00:00Z"))
	for _, later := range []int64{0, 2} {
		days.Store(later)
		if diff := cmp.Diff([]string{"noon", "morning", "yesterday"}, listedIDs(s, "/api/v1/runs?range=24h")); diff != "" {
			t.Errorf("%d days later (-want +got):\n%s", later, diff)
		}
		// The alert watcher asks for this range.
		watched, err := s.Query.Resolve(t.Context(), api.Filter{Range: "90d"})
		if err != nil || watched.To.Format(time.DateOnly) != "2024-06-15" {
			t.Errorf("%d days later, 90 days end at %v (%v)", later, watched.To, err)
		}
	}
}

func TestEveryAcceptedTimeIsCountedWhereItLies(t *testing.T) {
	s := apptest.New(t)
	s.PutRules("ship", preflightRules)
	// The fourth lies 2^32 seconds after the third.
	times := []string{"1970-01-01T00:00:00Z", "1970-01-01T01:00:00Z", "2024-06-13T10:00:00Z", "2160-07-20T16:28:16Z", "2200-12-31T23:59:59.999Z"}
	for _, ts := range times {
		s.PostRuns(runAt(ts, ts))
	}
	s.Restart()
	s.PostRuns(runAt("2199-06-13T10:00:00Z", "2199-06-13T10:00:00Z"))
	times = slices.Insert(times, 4, "2199-06-13T10:00:00Z")

	for params, want := range map[string][]string{
		"step=day":                                {"1970-01-01 2", "2024-06-13 1", "2160-07-20 1", "2199-06-13 1", "2200-12-31 1"},
		"step=day&attr.model=m&q=deploy":          {"1970-01-01 2", "2024-06-13 1", "2160-07-20 1", "2199-06-13 1", "2200-12-31 1"},
		"step=hour&tz=America/New_York":           {"1969-12-31 1", "1969-12-31 1", "2024-06-13 1", "2160-07-20 1", "2199-06-13 1", "2200-12-31 1"},
		"step=day&tz=America/New_York":            {"1969-12-31 2", "2024-06-13 1", "2160-07-20 1", "2199-06-13 1", "2200-12-31 1"},
		"step=day&tz=Asia/Kolkata":                {"1970-01-01 2", "2024-06-13 1", "2160-07-20 1", "2199-06-13 1", "2201-01-01 1"},
		"from=2100-01-01":                         {"2160-07-20 1", "2199-06-13 1", "2200-12-31 1"},
		"step=week&from=0001-01-01&to=2100-01-01": {"1969-12-29 2", "2024-06-10 1"},
		"from=2024-06-01&to=2024-07-01":           {"2024-06-13 1"},
		"from=1970-01-01&to=1970-01-02":           {"1970-01-01 2"},
		"to=1970-01-01":                           nil,
	} {
		var series api.Series
		s.GetJSON("/api/v1/rates?"+params, &series)
		var got []string
		for _, p := range series.Points {
			got = append(got, fmt.Sprint(p.T.Format(time.DateOnly), " ", p.Compliance.N))
		}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("%s (-want +got):\n%s", params, diff)
		}
	}
	slices.Reverse(times)
	if diff := cmp.Diff(times, listedIDs(s, "/api/v1/runs?limit=1&from=1900-01-01&to=9999-12-31")); diff != "" {
		t.Errorf("the list (-want +got):\n%s", diff)
	}

	pages := []string{"/", "/runs", "/runs.csv", "/rates", "/changes", "/compare", "/audit", "/skills/ship", "/skills/ship/versions", "/skills/ship/rules"}
	for _, bounds := range []string{"range=all", "from=1970-01-01&tz=Europe/Berlin", "from=0&to=9999-12-31&tz=America/New_York", "from=0&to=3600", "from=2200-12-31"} {
		for _, page := range pages {
			if strings.Contains(s.Get(page+"?"+bounds), "could not be loaded") {
				t.Errorf("%s?%s has a panel that failed", page, bounds)
			}
		}
	}
	wantWords(t, s.Get("/skills/ship?range=all"), "per year", "1 Jan – 31 Dec 2199")
	for _, id := range times {
		s.Get("/runs/" + id)
		s.Must(http.MethodDelete, "/api/v1/runs/"+id, nil)
	}
	wantWords(t, s.Get("/api/v1/rates"), `"points":[]`)
}
