package demo_test

import (
	"crypto/sha256"
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/skilltriage/skilltriage/internal/core/run"
	"github.com/skilltriage/skilltriage/internal/demo"
)

func generate(t *testing.T, options demo.Options) (runs []run.Record, digest [sha256.Size]byte) {
	t.Helper()
	team, err := demo.New(options)
	if err != nil {
		t.Fatal(err)
	}
	defer team.Close()
	runs = slices.Concat(slices.Collect(team.Runs())...)
	var lines []byte
	for _, r := range runs {
		lines = r.AppendJSON(lines)
	}
	return runs, sha256.Sum256([]byte(strings.ReplaceAll(string(lines), team.RegistryURL(), "")))
}

func TestRunsAreAFunctionOfSeedAndEnd(t *testing.T) {
	options := demo.Options{Seed: 7, Scale: 0.02, End: time.Date(2031, 3, 2, 0, 0, 0, 0, time.UTC)}
	runs, first := generate(t, options)
	if _, second := generate(t, options); second != first {
		t.Error("the same options gave other runs")
	}
	if last := runs[len(runs)-1].Time; !last.Before(options.End) || options.End.Sub(last) > 24*time.Hour {
		t.Errorf("the last run is at %v", last)
	}
	options.Seed++
	if _, other := generate(t, options); other == first {
		t.Error("another seed gave the same runs")
	}
}

func TestAFullDemoIsTheUsualSize(t *testing.T) {
	runs, _ := generate(t, demo.Options{Scale: 1})
	production, calls, ids := 0, 0, map[string]bool{}
	for _, r := range runs {
		if warnings, err := r.Normalize(); err != nil || warnings != nil || ids[r.ID] {
			t.Fatalf("%s: %v, %v, seen before: %t", r.ID, warnings, err, ids[r.ID])
		}
		ids[r.ID] = true
		if r.Source == run.Production {
			production, calls = production+1, calls+len(r.Calls)
		}
	}
	if perRun := float64(calls) / float64(production); math.Abs(float64(production)/3-12_000) > 200 || math.Abs(perRun-31) > 0.5 {
		t.Errorf("%d runs in three months, of %.1f calls", production, perRun)
	}
}

func TestAYearHasTheRunsAskedFor(t *testing.T) {
	year, err := demo.NewYear(demo.Options{}, 2000)
	if err != nil {
		t.Fatal(err)
	}
	defer year.Close()
	ids, deploys, listings, turns := map[string]bool{}, 0, 0, map[string]int{}
	for day := range demo.YearDays {
		for _, r := range year.Day(day) {
			ids[r.ID] = true
			if r.SessionID != "" {
				turns[r.SessionID]++
				listings += len(r.Selection.Candidates) / 70
			}
			if len(r.Calls) != 31 {
				t.Fatalf("%s has %d calls", r.ID, len(r.Calls))
			}
			if slices.ContainsFunc(r.Calls, func(c run.Call) bool { return strings.HasPrefix(c.Command, "./deploy.sh prod") }) {
				deploys++
			}
		}
	}
	if len(ids) != 2000 || deploys != 500 {
		t.Errorf("%d runs, %d of them deploys", len(ids), deploys)
	}
	if listings < 600 || 2*listings < 3*len(turns) {
		t.Errorf("%d runs of %d sessions list 70 skills", listings, len(turns))
	}
}
