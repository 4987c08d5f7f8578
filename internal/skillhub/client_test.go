package skillhub_test

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/skilltriage/skilltriage/internal/core/hub"
	"github.com/skilltriage/skilltriage/internal/skillhub"
	"github.com/skilltriage/skilltriage/internal/skillhub/standin"
)

var shipIt = hub.Coordinate{Namespace: "platform", Slug: "ship-it"}

func release(label string) standin.Version {
	return standin.Version{
		Namespace: "platform", Slug: "ship-it", Label: label, PublishedAt: time.Date(2026, 9, 1, 10, 0, 0, 0, time.UTC),
		Files:    map[string]string{"SKILL.md": "Run preflight " + label, "references/cc8.md": "Preflight is mandatory.\n"},
		Controls: []hub.Control{{Standard: "soc2", Edition: "2017", ID: "CC8.1"}},
	}
}

// connect serves a registry under a path prefix, and fails the test if anything is downloaded from it.
func connect(t *testing.T, token string, registry http.Handler) *skillhub.Client {
	t.Helper()
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if strings.HasSuffix(r.URL.Path, "/download") {
			t.Errorf("called %s", r.URL)
		}
		http.StripPrefix("/hub", registry).ServeHTTP(w, r)
	}))
	t.Cleanup(server.Close)
	client, err := skillhub.NewClient(server.URL+"/hub/", token, time.Minute)
	if err != nil {
		t.Fatal(err)
	}
	return client
}

func answer(status int, body string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(status)
		fmt.Fprint(w, body)
	}
}

// except answers the paths with the suffix from one handler, and all others from the registry.
func except(registry http.Handler, suffix string, handler http.HandlerFunc) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if strings.HasSuffix(r.URL.Path, suffix) {
			handler(w, r)
			return
		}
		registry.ServeHTTP(w, r)
	}
}

func TestVersionsReadsEveryPage(t *testing.T) {
	registry := standin.New()
	for i := range 230 {
		registry.Publish(release(fmt.Sprint("1.0.", i)))
	}
	versions, err := connect(t, "", registry).Versions(t.Context(), shipIt)
	if err != nil || len(versions) != 230 {
		t.Fatalf("got %d versions, %v", len(versions), err)
	}

	yankMidway := except(registry, "/versions", func(w http.ResponseWriter, r *http.Request) {
		if r.FormValue("page") == "1" {
			registry.Yank("platform", "ship-it", "1.0.229")
		}
		registry.ServeHTTP(w, r)
	})
	if versions, err := connect(t, "", yankMidway).Versions(t.Context(), shipIt); err == nil {
		t.Errorf("a list that shifted between pages gave %d versions", len(versions))
	}
}

func TestVersionsReadsNullsAndUnknownKeys(t *testing.T) {
	got, err := connect(t, "", answer(200, `{"code":0,"msg":"ok","data":{"items":[
		{"id":9007199254740993,"version":"20260901.100211","status":"PUBLISHED","changelog":null,"fileCount":2,"totalSize":420,
		 "publishedAt":"2026-09-01T10:02:11.482913Z","downloadAvailable":true,"complianceSnapshot":null},
		{"id":7,"version":"next","status":"DRAFT","publishedAt":null}],"total":2,"page":0,"size":20},"requestId":"r"}`)).Versions(t.Context(), shipIt)
	want := []hub.Version{
		{ID: 9007199254740993, Label: "20260901.100211", Status: hub.Published, FileCount: 2, PublishedAt: time.Date(2026, 9, 1, 10, 2, 11, 482913000, time.UTC)},
		{ID: 7, Label: "next", Status: "DRAFT"},
	}
	if diff := cmp.Diff(want, got); err != nil || diff != "" {
		t.Error(err, diff)
	}
}

func TestRefusals(t *testing.T) {
	private := release("1")
	private.Private = true
	for name, c := range map[string]struct {
		token    string
		registry http.Handler
		is       error
		says     string
	}{
		"unknown skill":      {"", standin.New(), skillhub.ErrNotFound, "Skill not found"},
		"bad token":          {"sk_expired", standin.New(release("1")), skillhub.ErrUnauthorized, "token"},
		"private skill":      {"", standin.New(private), skillhub.ErrForbidden, "denies access"},
		"rate limit":         {"", answer(429, `{"code":429,"msg":"Rate limit exceeded","data":null}`), skillhub.ErrRateLimited, "rate limit"},
		"storage down":       {"", answer(503, `{"code":503,"msg":"x","data":null}`), nil, "503"},
		"the web app":        {"", answer(200, "<!doctype html><title>SkillHub</title>"), nil, "check the registry's address"},
		"other JSON":         {"", answer(200, `{"items":[],"total":0}`), nil, "check the registry's address"},
		"other data":         {"", answer(200, `{"code":0,"data":{}}`), nil, "not a list"},
		"a proxy's own 404":  {"", answer(404, "<html>nginx</html>"), nil, "404"},
		"a list without end": {"", answer(200, `{"code":0,"data":{"items":[{"id":1}],"total":5}}`), nil, "changed"},
		"too many versions":  {"", answer(200, `{"code":0,"data":{"items":[{"id":1}],"total":10001}}`), nil, "limit is 10000"},
	} {
		t.Run(name, func(t *testing.T) {
			_, err := connect(t, c.token, c.registry).Versions(t.Context(), shipIt)
			if err == nil || !strings.Contains(err.Error(), c.says) || (c.is != nil && !errors.Is(err, c.is)) {
				t.Fatalf("got %v, want %v saying %q", err, c.is, c.says)
			}
			if c.is == nil && errors.Is(err, skillhub.ErrNotFound) {
				t.Errorf("%v would withdraw the skill's versions", err)
			}
		})
	}
}

func TestStall(t *testing.T) {
	for name, begin := range map[string]func(http.ResponseWriter){
		"before the headers": func(http.ResponseWriter) {},
		"within the body":    func(w http.ResponseWriter) { fmt.Fprint(w, `{"code":`); w.(http.Flusher).Flush() },
	} {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			begin(w)
			<-r.Context().Done()
		}))
		client, _ := skillhub.NewClient(server.URL, "", 50*time.Millisecond)
		if _, err := client.Versions(t.Context(), shipIt); err == nil || !strings.Contains(err.Error(), "in time") {
			t.Errorf("%s: got %v", name, err)
		}
		server.Close()
	}
}

func TestRedirectIsNotFollowed(t *testing.T) {
	var calls atomic.Int32
	other := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { calls.Add(1) }))
	defer other.Close()
	_, err := connect(t, standin.MemberToken, http.RedirectHandler(other.URL, http.StatusFound)).Versions(t.Context(), shipIt)
	if err == nil || !strings.Contains(err.Error(), "redirect") || calls.Load() != 0 {
		t.Errorf("got %v, and the other host was called %d times", err, calls.Load())
	}
}

func TestOnlyASlugIsAskedFor(t *testing.T) {
	client := connect(t, "", http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { t.Errorf("called %s", r.URL) }))
	for _, slug := range []string{"", "..", "a/download", "a?b", "what the user typed", strings.Repeat("a", 65)} {
		if _, err := client.Versions(t.Context(), hub.Coordinate{Namespace: "global", Slug: slug}); !errors.Is(err, skillhub.ErrNotFound) {
			t.Errorf("%q: got %v", slug, err)
		}
	}
}

func TestFetch(t *testing.T) {
	for _, c := range []struct{ name, slug, label, token string }{
		{"published", "ship-it", "1.4.0", ""},
		{"odd names", "发布-🚀", "1.0+b/2 #?%", standin.MemberToken},
		{"yanked", "ship-it", "1.4.0", standin.ManagerToken},
	} {
		t.Run(c.name, func(t *testing.T) {
			published := release(c.label)
			published.Slug = c.slug
			registry := standin.New(published)
			if c.name == "yanked" {
				registry.Yank("platform", c.slug, c.label)
			}
			client, pin := connect(t, c.token, registry), registry.Pin("", "platform", c.slug, c.label)
			listed, err := client.Versions(t.Context(), hub.CoordinateOf(pin))
			if err != nil {
				t.Fatal(err)
			}
			got, body, err := client.Fetch(t.Context(), hub.CoordinateOf(pin), listed[0])
			if err != nil || body != published.Files["SKILL.md"] || got.Fingerprint != pin.PackageDigest || got.ComplianceDigest() != pin.ComplianceDigest {
				t.Errorf("got %+v, %q, %v; want %+v", got, body, err, pin)
			}
		})
	}
}

func TestFetchRefusesTheWrongText(t *testing.T) {
	registry := standin.New(release("1"))
	listed, _ := connect(t, "", registry).Versions(t.Context(), shipIt)

	errorPage := except(registry, "/file", func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "<html>") })
	if _, body, err := connect(t, "", errorPage).Fetch(t.Context(), shipIt, listed[0]); err == nil {
		t.Errorf("took %q for SKILL.md", body)
	}
	registry.Publish(release("1"))
	if _, _, err := connect(t, "", registry).Fetch(t.Context(), shipIt, listed[0]); !errors.Is(err, skillhub.ErrNotFound) {
		t.Errorf("a replaced version gave %v", err)
	}
}

func TestBaseURL(t *testing.T) {
	for address, want := range map[string]string{
		"HTTPS://Hub.Example.com:443/SkillHub/": "https://hub.example.com/SkillHub",
		"http://hub.example.com:443":            "http://hub.example.com:443",
		"hub.example.com":                       "",
		"javascript://hub.example.com":          "",
		"https://me:secret@hub.example.com":     "",
		"https://hub.example.com?x=1":           "",
	} {
		if got, err := hub.BaseURL(address); got != want || (err == nil) != (want != "") {
			t.Errorf("%q: got %q, %v", address, got, err)
		}
	}
}
