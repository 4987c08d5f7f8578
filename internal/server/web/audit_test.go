package web_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/skilltriage/skilltriage/internal/api"
	"github.com/skilltriage/skilltriage/internal/core/hub"
	"github.com/skilltriage/skilltriage/internal/core/run"
	"github.com/skilltriage/skilltriage/internal/core/skill"
	"github.com/skilltriage/skilltriage/internal/server/app"
	"github.com/skilltriage/skilltriage/internal/skillhub/standin"
	"github.com/skilltriage/skilltriage/internal/testkit/apptest"
)

// hubServer is a dashboard with a stand-in registry, which can be made to answer in other ways.
type hubServer struct {
	*apptest.Server
	t     *testing.T
	hub   *standin.Registry
	base  string
	fault atomic.Pointer[http.HandlerFunc]
}

func hubRelease(slug, label string, day int, controls ...string) standin.Version {
	v := standin.Version{
		Namespace: "platform", Slug: slug, Label: label, PublishedAt: time.Date(2024, 6, day, 0, 0, 0, 0, time.UTC),
		Files: map[string]string{"SKILL.md": fmt.Sprintf("%s as of day %d", slug, day)},
	}
	for _, id := range controls {
		v.Controls = append(v.Controls, hub.Control{Standard: "soc2", Edition: "2017", ID: id})
	}
	return v
}

func newHubServer(t *testing.T, interval time.Duration, versions ...standin.Version) *hubServer {
	s := &hubServer{t: t, hub: standin.New(versions...)}
	registry := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "Bearer "+standin.MemberToken || strings.Contains(r.URL.String(), "download") {
			t.Errorf("the registry got %s with %v", r.URL, r.Header)
		}
		if fault := s.fault.Load(); fault != nil {
			(*fault)(w, r)
			return
		}
		s.hub.ServeHTTP(w, r)
	}))
	t.Cleanup(registry.Close)
	s.base = registry.URL
	s.Server = apptest.New(t, func(c *app.Config) {
		c.Registry = app.RegistryConfig{URLs: []string{s.base + "/"}, Tokens: []string{standin.MemberToken}, Interval: app.Period(interval)}
	})
	return s
}

func (s *hubServer) pin(slug, label string) run.Registry {
	return s.hub.Pin(s.base, "platform", slug, label)
}

func pinnedRun(id string, pins ...run.Registry) run.Record {
	r := run.Record{ID: id, Time: time.Date(2024, 6, 20, 0, 0, 0, 0, time.UTC)}
	for _, pin := range pins {
		r.Injected = append(r.Injected, run.Injection{Registry: pin})
	}
	return r
}

// await returns a run's first check once it is as wanted.
func (s *hubServer) await(id string, wanted func(hub.Check) bool) hub.Check {
	s.t.Helper()
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(20 * time.Millisecond) {
		var reply struct{ Checks []hub.Check }
		s.GetJSON("/api/v1/runs/"+id+"/registry", &reply)
		if wanted(reply.Checks[0]) {
			return reply.Checks[0]
		}
		if time.Now().After(deadline) {
			s.t.Fatalf("the check of %s stays %+v", id, reply.Checks[0])
		}
	}
}

func isFetched(c hub.Check) bool { return c.Version != nil && c.Version.Fetched }

// history writes the versions of ship-it, newest first, with ! after a withdrawn one and ? after one without text.
func (s *hubServer) history() string {
	var h api.VersionHistory
	s.GetJSON("/api/v1/skills/platform%2Fship-it/versions", &h)
	var refs []string
	for _, v := range h.Published {
		if !v.WithdrawnAt.IsZero() {
			v.Ref += "!"
		}
		if !v.HasBody {
			v.Ref += "?"
		}
		refs = append(refs, v.Ref)
	}
	return strings.Join(refs, " ")
}

func (s *hubServer) wantHistory(want string) {
	s.t.Helper()
	if got := s.history(); got != want {
		s.t.Fatalf("the versions are %q, want %q", got, want)
	}
}

func TestRegistryVersionsComeAndGo(t *testing.T) {
	s := newHubServer(t, 50*time.Millisecond, hubRelease("ship-it", "1.0", 1), hubRelease("ship-it", "1.1", 10))
	s.PostRuns(pinnedRun("old", s.pin("ship-it", "1.0")), pinnedRun("new", s.pin("ship-it", "1.1")))
	s.await("old", isFetched)
	s.wantHistory("1.1 1.0")
	s.Settle()
	if got := s.Get("/api/v1/runs?stale=true"); !strings.Contains(got, `"old"`) || strings.Contains(got, `"new"`) {
		t.Errorf("the stale runs are %s", got)
	}

	beforeYank := time.Now().Truncate(time.Millisecond)
	s.hub.Yank("platform", "ship-it", "1.1")
	withdrawn := s.await("new", func(c hub.Check) bool { return !c.Version.WithdrawnAt.IsZero() })
	if withdrawn.Version.WithdrawnAt.Before(beforeYank) || withdrawn.PackageDigest.Result != hub.Matches {
		t.Errorf("after the yank: %+v", withdrawn)
	}

	s.hub.Publish(hubRelease("ship-it", "1.1", 15))
	s.PostRuns(pinnedRun("reused", s.pin("ship-it", "1.1")))
	s.await("reused", func(c hub.Check) bool { return c.VersionID.Result == hub.Matches })
	s.Restart()
	later := s.await("new", func(c hub.Check) bool { return c.ReadAt.After(withdrawn.ReadAt) })
	if !later.Version.WithdrawnAt.Equal(withdrawn.Version.WithdrawnAt) || later.Mismatch() {
		t.Errorf("later: %+v", later)
	}
	s.wantHistory("1.1 1.1@4102! 1.0")
	if page := s.Get("/skills/platform%2Fship-it/diff?b=1.1"); !strings.Contains(page, "1.1@4102") {
		t.Errorf("the diff of a reused label: %s", page)
	}
}

func TestRegistryFaultsWithdrawNothing(t *testing.T) {
	s := newHubServer(t, 50*time.Millisecond, hubRelease("ship-it", "1.0", 1))
	s.PostRuns(pinnedRun("r", s.pin("ship-it", "1.0")))
	s.await("r", isFetched)
	answer := func(status int, body, says string) hub.Check {
		s.fault.Store(new(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			w.WriteHeader(status)
			fmt.Fprint(w, body)
		})))
		return s.await("r", func(c hub.Check) bool { return strings.Contains(c.Problem, says) })
	}
	for _, c := range []struct {
		status     int
		body, says string
	}{
		{401, `{"code":401}`, "token"}, {403, `{"code":403}`, "denies"}, {429, `{"code":429}`, "rate limit"},
		{503, `{"code":503}`, "503"}, {404, "<html>", "404"}, {200, "<html>", "address"},
	} {
		if check := answer(c.status, c.body, c.says); check.VersionID.Result != hub.Matches || check.ReadAt.IsZero() {
			t.Errorf("after a %d: %+v", c.status, check)
		}
		s.wantHistory("1.0")
	}
	s.Advance(3 * time.Hour)
	if page := s.Get("/audit/versions/4101"); !strings.Contains(page, "cached copy, last read 3 hours ago") {
		t.Errorf("the page does not give the copy's age: %s", page)
	}

	answer(400, `{"code":400,"msg":"Skill not found: ship-it"}`, "not found")
	s.wantHistory("1.0!")
	s.fault.Store(nil)
	s.await("r", func(c hub.Check) bool { return c.Problem == "" })
	s.wantHistory("1.0")
}

func TestNothingWaitsForARegistry(t *testing.T) {
	s := newHubServer(t, time.Hour, hubRelease("ship-it", "1.0", 1))
	stalled, release := make(chan struct{}, 1), make(chan struct{})
	s.fault.Store(new(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.fault.Store(nil)
		stalled <- struct{}{}
		<-release
		s.hub.ServeHTTP(w, r)
	})))
	s.PostRuns(pinnedRun("r", s.pin("ship-it", "1.0")))
	<-stalled
	s.PostRuns(pinnedRun("during", s.pin("ship-it", "1.0")))
	if page := s.Get("/audit"); !strings.Contains(page, "has not been read yet") {
		t.Errorf("during the stall: %s", page)
	}
	close(release)
	s.await("r", isFetched)

	// The interval is an hour, so only the run can bring this reading about.
	s.hub.Publish(hubRelease("ship-it", "1.1", 10))
	s.PostRuns(pinnedRun("next", s.pin("ship-it", "1.1")))
	s.await("next", isFetched)
}

func TestAVersionWhoseTextFailsDoesNotHoldBackTheOthers(t *testing.T) {
	s := newHubServer(t, 50*time.Millisecond, hubRelease("ship-it", "1.0", 1), hubRelease("ship-it", "1.1", 10))
	s.fault.Store(new(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if strings.HasSuffix(r.URL.Path, "/1.1/file") {
			w.WriteHeader(http.StatusServiceUnavailable)
			return
		}
		s.hub.ServeHTTP(w, r)
	})))
	s.PostRuns(pinnedRun("r", s.pin("ship-it", "1.0")))
	s.await("r", isFetched)
	s.wantHistory("1.1? 1.0")
	s.fault.Store(nil)
	s.await("r", func(c hub.Check) bool { return c.Problem == "" })
	s.wantHistory("1.1 1.0")
}

func TestAuditFilters(t *testing.T) {
	stranger := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		t.Errorf("a registry that only a run names got %s", r.URL)
	}))
	defer stranger.Close()
	s := newHubServer(t, time.Hour, hubRelease("ship-it", "1.0", 1), hubRelease("ship-it", "1.1", 10, "CC8.1"), hubRelease("audit", "2", 1, "CC8.1", "CC7.2"))
	shipIt := s.pin("ship-it", "1.1")
	tampered, replaced, elsewhere := shipIt, shipIt, shipIt
	tampered.PackageDigest = skill.Sum("other files")
	replaced.VersionID, replaced.ComplianceDigest, replaced.PackageDigest = "77", "", ""
	elsewhere.URL = stranger.URL
	s.PostRuns(
		pinnedRun("early", s.pin("ship-it", "1.0")), pinnedRun("both", s.pin("audit", "2"), shipIt), pinnedRun("plain"),
		pinnedRun("tampered", tampered), pinnedRun("replaced", replaced), pinnedRun("elsewhere", elsewhere),
		pinnedRun("bare", run.Registry{Namespace: "platform", Slug: "ship-it", ResolvedVersion: "1.1"}),
	)
	s.await("early", isFetched)
	s.await("both", isFetched)

	here := "&registry=" + url.QueryEscape(s.base)
	for filter, want := range map[string]string{
		"control=soc2:CC8.1":                                    "bare both tampered",
		"control=cc7.2":                                         "both",
		"control=soc2&skill=platform%2Faudit":                   "both",
		"control=CC7.2&version_id=4102":                         "",
		"control=unheard-of":                                    "",
		"version_id=4102":                                       "bare both elsewhere tampered",
		"version_id=4102" + here:                                "bare both tampered",
		"digest=" + shipIt.PackageDigest + here:                 "bare both",
		"digest=" + strings.ToUpper(tampered.PackageDigest[:8]): "tampered",
		"mismatch=true":                                         "replaced tampered",
	} {
		var list api.RunList
		var audit api.Audit
		s.GetJSON("/api/v1/runs?"+filter, &list)
		s.GetJSON("/api/v1/audit?"+filter, &audit)
		var ids []string
		for _, r := range list.Runs {
			ids = append(ids, r.ID)
		}
		slices.Sort(ids)
		if strings.Join(ids, " ") != want || audit.Runs != int64(len(ids)) {
			t.Errorf("%s: listed %v and counted %d, want %s", filter, ids, audit.Runs, want)
		}
		s.Get("/?" + filter)
	}

	var audit api.Audit
	s.GetJSON("/api/v1/audit", &audit)
	want := []api.DeclaredControl{
		{Key: "soc2:CC7.2", Skills: []string{"platform/audit"}, Runs: 1},
		{Key: "soc2:CC8.1", Skills: []string{"platform/audit", "platform/ship-it"}, Runs: 3},
	}
	if diff := cmp.Diff(want, audit.Controls); diff != "" || audit.Runs != 6 || audit.Mismatches != 2 || len(audit.Unlisted) != 2 {
		t.Errorf("%s%+v", diff, audit)
	}
	if page := s.Get("/runs/elsewhere"); strings.Contains(page, `href="`+stranger.URL) || !strings.Contains(page, "never called") {
		t.Errorf("the page of a run from another registry: %s", page)
	}
	for path, status := range map[string]int{
		"/audit/versions/77": 404, "/audit?digest=abc": 400, "/api/v1/runs?mismatch=perhaps": 400, "/audit?registry=hub": 400,
	} {
		if reply := s.Do(http.MethodGet, path, nil); reply.Status != status {
			t.Errorf("%s: got %d, want %d", path, reply.Status, status)
		}
	}
}
