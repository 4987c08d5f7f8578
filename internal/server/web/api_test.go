package web_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/skilltriage/skilltriage/internal/testkit/apptest"
)

func TestAPINamesAParameterThatItWouldIgnore(t *testing.T) {
	s := apptest.New(t)
	s.PostRuns(turn("a", "10:00", ""))
	for request, want := range map[string]string{
		"GET /runs?sesion_id=s1":                  "parameter sesion_id: unknown; this route takes skill, version,",
		"GET /runs?sesion_id=":                    "parameter sesion_id: unknown",
		"GET /runs?Skill=ship":                    "parameter Skill: unknown",
		"GET /runs?attr.=x":                       "parameter attr.: unknown",
		"GET /runs?step=day":                      "parameter step: unknown",
		"GET /runs?skill=ship&skill=other":        "parameter skill: given more than once",
		"GET /buckets?limit=5":                    "parameter limit: unknown",
		"GET /status?skill=ship":                  "parameter skill: unknown; this route takes none",
		"GET /skills/ship/holdouts?bye=model":     "parameter bye: unknown",
		"GET /backup?from=2024-06-01":             "parameter from: unknown",
		"DELETE /runs/a?dry_run=true":             "parameter dry_run: unknown",
		"DELETE /runs/a?id=b":                     "parameter id: unknown",
		"PUT /skills/ship/rules?origin=snyc":      "parameter origin:",
		"PUT /skills/ship/rules?force=absolutely": "parameter force:",
	} {
		method, path, _ := strings.Cut(request, " ")
		reply := s.Do(method, "/api/v1"+path, nil)
		if reply.Status != http.StatusBadRequest || !strings.Contains(reply.Body, want) {
			t.Errorf("%s: got %d %s, want %q", request, reply.Status, reply.Body, want)
		}
	}
	for _, path := range []string{
		"/api/v1/runs?skill=&limit=5&cursor=&attr.model=&mismatch=false&tz=UTC&range=all", "/api/v1/runs/-?id=a",
		"/api/v1/rates?step=week", "/runs?sesion_id=s1&utm_source=chat",
	} {
		s.Get(path)
	}
	wantWords(t, s.Get("/api/v1/status"), `"runs":1`)
}

func TestReadsOutliveAFailingWrite(t *testing.T) {
	s := apptest.New(t)
	s.PostRuns(turn("a", "10:00", ""))
	allow := refuseInserts(t, s, "runs")
	postSpans(t, s, agentSpan(1))
	for _, path := range []string{"/", "/runs/a", "/sources", "/api/v1/runs", "/api/v1/buckets"} {
		s.Get(path)
	}
	wantWords(t, s.Get("/api/v1/status"), `"runs":1`)
	allow()
	s.Settle()
	wantWords(t, s.Get("/api/v1/status"), `"runs":2`)
}
