package ingest_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/skilltriage/skilltriage/internal/api"
	"github.com/skilltriage/skilltriage/internal/core/run"
	"github.com/skilltriage/skilltriage/internal/query"
	"github.com/skilltriage/skilltriage/internal/store/rollup"
	"github.com/skilltriage/skilltriage/internal/testkit/apptest"
)

func (w world) filter(skills []string) url.Values {
	q := url.Values{}
	bound := func() string {
		unit := pick(w, 24*time.Hour, 24*time.Hour, time.Hour, time.Minute)
		return june.Add(time.Duration(w.IntN(5000)) * time.Minute).Truncate(unit).Format(time.RFC3339)
	}
	bounds := []string{bound(), bound()}
	slices.Sort(bounds)
	for _, param := range [][]string{
		append([]string{"skill"}, skills...), {"from", bounds[0]}, {"to", bounds[1]}, {"tz", "Europe/Berlin", "Asia/Kolkata"},
		{"source", "eval", "all"}, {"bucket", "failed", "followed", "unknown"}, {"cause", "skipped"}, {"loaded", "true"}, {"via", "model"},
		{"compliance", "counted", "miss"}, {"rule", "r0"}, {"result", "met"}, {"attr.project", "shop", "wiki", ""},
		{"attr.model", "small"}, {"attr.request_id", "7", "1200", ""},
	} {
		if w.IntN(6) == 0 {
			q.Set(param[0], pick(w, param[1:]...))
		}
	}
	return q
}

func TestRollupsAnswerAsTheRowsDo(t *testing.T) {
	s := apptest.New(t)
	var skills []string
	var records []*run.Record
	for seed := range uint64(3) {
		w := newWorld(seed)
		s.PutRules(w.skill, w.rules(int(seed)))
		for i := range 200 {
			records = append(records, w.session(fmt.Sprint(i), pick(w, 1, 2, 3))...)
		}
		skills = append(skills, w.skill)
	}
	w := newWorld(7)
	for i, r := range records {
		// No rollup has two attributes, so a filter that adds these reads the rows themselves.
		r.Attributes["every"], r.Attributes["all"], r.Attributes["request_id"] = "run", "runs", fmt.Sprint(i)
		r.Source = pick(w, run.Production, run.Production, run.Eval)
	}
	for batch := range slices.Chunk(records, 400) {
		post(s, batch)
	}
	for _, r := range records[:60] {
		r.Time, r.Attributes["model"] = r.Time.Add(-30*time.Hour), "tiny"
	}
	post(s, records[:60])
	s.PutRules(skills[0], newWorld(0).rules(3))
	s.Must(http.MethodDelete, "/api/v1/sessions/"+records[100].SessionID, nil)

	answers := func(q url.Values) string {
		f, err := api.ParseFilter(q)
		usage, usageErr := s.Query.Usage(t.Context(), f)
		if err != nil || usageErr != nil {
			t.Fatal(err, usageErr)
		}
		text, _ := json.Marshal(usage)
		for _, route := range []string{"buckets?", "rates?step=day&"} {
			text = append(text, s.Get("/api/v1/"+route+q.Encode())...)
		}
		return string(text)
	}
	distinct := map[string]bool{}
	for range 60 {
		q := w.filter(skills)
		rolled := answers(q)
		q.Set("attr.every", "run")
		q.Set("attr.all", "runs")
		if diff := cmp.Diff(answers(q), rolled); diff != "" {
			t.Fatalf("%s (-rows +rollups):\n%s", q.Encode(), diff)
		}
		distinct[rolled] = true
	}
	if len(distinct) < 30 {
		t.Errorf("the filters had only %d different answers", len(distinct))
	}
}

func TestAttributesWithoutEndAreFilterableAndNotRolledUp(t *testing.T) {
	r := newRig(t)
	var records []*run.Record
	for i := range 2 * rollup.MaxValues {
		attributes := map[string]string{"model": fmt.Sprint(i % 2), "request_id": fmt.Sprint("id", i)}
		if i >= 1500 {
			attributes[fmt.Sprint("flag", i)] = "on"
		}
		records = append(records, &run.Record{ID: fmt.Sprint(i), Time: june, Attributes: attributes, Injected: []run.Injection{{Name: "ship"}}})
	}
	for batch := range slices.Chunk(records, 700) {
		r.add(batch...)
	}
	r.must(r.DeleteRun(t.Context(), "3"))
	for _, when := range []string{"as stored", "after a crash"} {
		r.wantWhole(records)
		r.must(r.store.MergeAway(t.Context()))
		if rows := r.column(`SELECT concat(attr) FROM verdict_days UNION ALL SELECT concat(name) FROM facet_hours`); len(rows) > 2*(rollup.MaxAttributes+2) {
			t.Errorf("%s, the rollups have %d rows", when, len(rows))
		}
		service := query.New(r.db, r.store)
		for attr, want := range map[string]int64{"model=0": 1000, "request_id=id7": 1, "request_id=id1999": 1, "request_id=id3": 0, "flag1500=on": 1, "flag1999=on": 1} {
			name, value, _ := strings.Cut(attr, "=")
			distribution, err := service.Distribution(t.Context(), api.Filter{}.WithAttr(name, value))
			if err != nil || distribution.Total() != want {
				t.Errorf("%s, %s counts %d, want %d: %v", when, attr, distribution.Total(), want, err)
			}
		}
		r.Abandon()
		r.open()
	}
}

func TestTheFilterBarOffersAWideAttribute(t *testing.T) {
	s := apptest.New(t)
	var records []*run.Record
	for i := range rollup.MaxValues + 1 {
		records = append(records, &run.Record{ID: fmt.Sprint(i), Time: june, Attributes: map[string]string{"model": "m", "request_id": fmt.Sprint(i)}})
	}
	post(s, records[:600])
	post(s, records[600:])
	choices, err := s.Query.Choices(t.Context(), api.Filter{})
	want := []api.AttributeChoice{{Name: "model", Values: []string{"m"}}, {Name: "request_id", More: true}}
	if diff := cmp.Diff(want, choices.Attributes); diff != "" || err != nil {
		t.Error(err, diff)
	}
}
