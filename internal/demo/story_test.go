package demo_test

import (
	"fmt"
	"math"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/skilltriage/skilltriage/internal/core/run"
	"github.com/skilltriage/skilltriage/internal/demo"
	"github.com/skilltriage/skilltriage/internal/store/clickhouse"
	"github.com/skilltriage/skilltriage/internal/testkit/apptest"
	"github.com/skilltriage/skilltriage/internal/testkit/demotest"
)

func TestTheStory(t *testing.T) {
	server := demotest.New(t)
	for name, check := range map[string]func(*testing.T, *apptest.Server){
		"the judge sorts the complaints":     checkComplaints,
		"plain SQL sorts them alike":         checkPlainQuery,
		"the incident is the planted one":    checkIncident,
		"the detector finds both drops":      checkDrops,
		"a skill with no rules has findings": checkFindings,
		"one package differs":                checkMismatch,
	} {
		t.Run(name, func(t *testing.T) { check(t, server) })
	}
}

func checkComplaints(t *testing.T, server *apptest.Server) {
	want := map[string]map[string]int{
		"never_loaded":       {"outranked": 15, "not_candidate": 7},
		"loaded_disregarded": {"skipped": 17},
		"loaded_stale":       {"old_version": 6},
		"ran_and_failed":     {"carried_on": 2},
	}
	for _, period := range []string{"", "&range=30d"} {
		var got struct {
			Buckets map[string]int
			Causes  map[string]map[string]int
		}
		server.GetJSON("/api/v1/buckets?skill=deploy-release&reported=true"+period, &got)
		if diff := cmp.Diff(want, got.Causes); diff != "" {
			t.Errorf("%q: %s", period, diff)
		}
		for bucket, runs := range got.Buckets {
			if runs != map[string]int{"never_loaded": 22, "loaded_disregarded": 17, "loaded_stale": 6, "ran_and_failed": 2}[bucket] {
				t.Errorf("%q: %d are %s", period, runs, bucket)
			}
		}
	}
}

const plainQuery = `SELECT CASE
         WHEN NOT skill_selected           THEN 'never loaded'
         WHEN injected_sha <> current_sha  THEN 'loaded stale'
         WHEN NOT mandated_call_present    THEN 'loaded and disregarded'
         WHEN mandated_call_exit <> 0      THEN 'ran and failed'
       END AS bucket,
       count(*)
FROM run_records
WHERE reported_failure AND skill = 'deploy-release'
GROUP BY 1 ORDER BY 2 DESC;`

func checkPlainQuery(t *testing.T, server *apptest.Server) {
	var got []string
	err := server.DB.Each(t.Context(), plainQuery, nil, func(scan clickhouse.Scan) error {
		var bucket string
		var runs uint64
		err := scan(&bucket, &runs)
		got = append(got, fmt.Sprint(runs, " ", bucket))
		return err
	})
	if diff := cmp.Diff([]string{"22 never loaded", "17 loaded and disregarded", "6 loaded stale", "2 ran and failed"}, got); err != nil || diff != "" {
		t.Error(err, diff)
	}
}

func checkIncident(t *testing.T, server *apptest.Server) {
	var got struct {
		Run      run.Record
		Verdicts []struct {
			Cause string
			Call  int
			Stale bool
		}
	}
	server.GetJSON("/api/v1/runs/"+demo.IncidentRun, &got)
	r, in := got.Run, got.Run.Injected[0]
	facts := fmt.Sprintf("%s %s %d %d %v", r.Time.Format(time.RFC3339), in.Version, in.Tokens, len(r.Calls), got.Verdicts)
	if want := "2024-06-13T14:41:07Z git:4f1c9ab 1840 31 [{carried_on 14 false}]"; facts != want {
		t.Errorf("got %s, want %s", facts, want)
	}
}

func checkDrops(t *testing.T, server *apptest.Server) {
	var reply struct {
		Changes []struct {
			Skill, Metric string
			At            time.Time
			Before, After float64
			Suspects      []struct{ Kind, Value string }
		}
	}
	server.GetJSON("/api/v1/changes?range=30d", &reply)
	got := map[string]string{}
	for _, c := range reply.Changes {
		got[c.Skill+" "+c.Metric] += fmt.Sprint(c.At.Format(time.DateOnly), " ", math.Round(100*c.Before), math.Round(100*c.After), c.Suspects[:min(1, len(c.Suspects))])
	}
	want := map[string]string{
		"deploy-release activation": "2024-06-25 88 61 [{rival release-notes}]",
		"deploy-release compliance": "2024-07-02 93 71 [{version git:e91a6f2}]",
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func checkFindings(t *testing.T, server *apptest.Server) {
	for path, texts := range map[string][]string{
		"/api/v1/findings":           {`"not_loaded","skill":"ui-components"`, "ui-components could not start snapshot.sh", `"office:slides"`, "costs an average session"},
		"/skills/ui-components/text": {"Turn off needed_when", "Turn off run-npm-lint", "Accept read-accessibility", "ended in errors", "needs a reader"},
	} {
		page := server.Get(path)
		for _, text := range texts {
			if !strings.Contains(page, text) {
				t.Errorf("%s lacks %q", path, text)
			}
		}
	}
}

func checkMismatch(t *testing.T, server *apptest.Server) {
	var audit struct{ Runs, Mismatches int }
	server.GetJSON("/api/v1/audit?range=7d", &audit)
	if audit.Mismatches == 0 || audit.Mismatches > audit.Runs/2 {
		t.Errorf("%d of %d registry runs differ", audit.Mismatches, audit.Runs)
	}
}
