package web_test

import (
	"io"
	"log/slog"
	"net/http"
	"net/netip"
	"net/url"
	"strings"
	"testing"

	"github.com/skilltriage/skilltriage/internal/server/app"
	"github.com/skilltriage/skilltriage/internal/server/web"
	"github.com/skilltriage/skilltriage/internal/testkit/apptest"
)

func withTokens(c *app.Config) {
	c.Access = web.Access{Token: "all", ReadToken: "read", IngestToken: "send"}
}

func TestEachTokenAllowsItsOwnRoutes(t *testing.T) {
	s := apptest.New(t, withTokens)
	tokens := []string{"wrong", "send", "read", "all"}
	for _, c := range []struct {
		method, path string
		body         any
		want         [4]int
	}{
		{"GET", "/healthz", nil, [4]int{200, 200, 200, 200}},
		{"GET", "/static/app.css", nil, [4]int{200, 200, 200, 200}},
		{"GET", "/", nil, [4]int{401, 403, 200, 200}},
		{"GET", "/runs.csv", nil, [4]int{401, 403, 200, 200}},
		{"GET", "/metrics", nil, [4]int{401, 403, 200, 200}},
		{"GET", "/debug/pprof/", nil, [4]int{401, 403, 403, 200}},
		{"GET", "/debug/pprof/heap", nil, [4]int{401, 403, 403, 200}},
		{"GET", "/debug/pprof/profile?seconds=1", nil, [4]int{401, 403, 403, 200}},
		{"GET", "/debug/pprof/cmdline", nil, [4]int{401, 403, 403, 404}},
		{"GET", "/api/v1/status", nil, [4]int{401, 403, 200, 200}},
		{"GET", "/api/v1/backup", nil, [4]int{401, 403, 403, 200}},
		{"POST", "/api/v1/runs", turn("a", "10:00", ""), [4]int{401, 200, 403, 200}},
		{"POST", "/v1/logs", "{}", [4]int{401, 200, 403, 200}},
		{"PUT", "/api/v1/skills/ship/rules", preflightRules, [4]int{401, 403, 403, 200}},
		{"POST", "/api/v1/restore", "x", [4]int{401, 403, 403, 400}},
		{"POST", "/api/v1/rejections", `{"reason":"ts is missing"}`, [4]int{401, 200, 403, 200}},
		{"DELETE", "/api/v1/runs/a", nil, [4]int{401, 403, 403, 204}},
	} {
		for i, token := range tokens {
			if got := s.Do(c.method, c.path, c.body, "Authorization", "Bearer "+token).Status; got != c.want[i] {
				t.Errorf("%s %s with token %q: got %d, want %d", c.method, c.path, token, got, c.want[i])
			}
		}
	}
}

func TestPermalinkLeadsThroughSignIn(t *testing.T) {
	s := apptest.New(t, withTokens)
	const permalink = "/runs/a%2Fb?skill=ship&tz=Europe%2FParis"
	form, err := url.Parse(s.Do("GET", permalink, nil, "Authorization", "").Header.Get("Location"))
	if err != nil || form.Path != "/login" {
		t.Fatalf("led to %v (%v)", form, err)
	}
	signIn := func(token, next string) apptest.Reply {
		return s.Do("POST", "/login", url.Values{"token": {token}, "next": {next}}, "Authorization", "")
	}
	reply := signIn("read", form.Query().Get("next"))
	if got := reply.Header.Get("Location"); got != permalink {
		t.Errorf("signing in led to %q", got)
	}
	cookie, _, _ := strings.Cut(reply.Header.Get("Set-Cookie"), ";")
	status := func(cookie string) int {
		return s.Do("GET", "/api/v1/status", nil, "Authorization", "", "Cookie", cookie).Status
	}
	if got := status(cookie); got != http.StatusOK {
		t.Errorf("with the cookie: %d", got)
	}
	if got := status(strings.Replace(cookie, "reader", "admin", 1)); got != http.StatusUnauthorized {
		t.Errorf("with an edited cookie: %d", got)
	}
	s.Advance(31 * oneDay)
	if got := status(cookie); got != http.StatusUnauthorized {
		t.Errorf("with an old cookie: %d", got)
	}

	for _, token := range []string{"", "wrong", "send"} {
		if reply := signIn(token, "/"); reply.Header.Get("Set-Cookie") != "" {
			t.Errorf("token %q got a cookie", token)
		}
	}
	for _, next := range []string{"https://example.com", "//example.com", `/\example.com`, "/\t/example.com"} {
		if got := signIn("all", next).Header.Get("Location"); got != "/" {
			t.Errorf("next %q led to %q", next, got)
		}
	}
}

func TestUserHeaderCountsOnlyFromTheProxy(t *testing.T) {
	for proxy, want := range map[string]string{"127.0.0.1/32": `"author":"on-call"`, "192.0.2.1/32": "needs a valid token"} {
		s := apptest.New(t, func(c *app.Config) {
			c.Access = web.Access{UserHeader: "X-Forwarded-User", TrustedProxy: []netip.Prefix{netip.MustParsePrefix(proxy)}}
		})
		if reply := s.Do("POST", "/api/v1/reports", `{"run_id":"a"}`, "X-Forwarded-User", "on-call"); !strings.Contains(reply.Body, want) {
			t.Errorf("proxy %s: got %s, want %s", proxy, reply.Body, want)
		}
	}
}

func TestOtherSitesAreKeptOut(t *testing.T) {
	s := apptest.New(t)
	for _, c := range []struct {
		header, value string
		want          int
	}{
		{"Sec-Fetch-Site", "same-origin", 200},
		{"Origin", s.URL, 200},
		{"Host", "localhost:1", 200},
		{"Host", "[::1]:1", 200},
		{"Sec-Fetch-Site", "cross-site", 403},
		{"Sec-Fetch-Site", "same-site", 403},
		{"Origin", "https://example.com", 403},
		{"Host", "example.com", 403},
		{"Host", "localhost.example.com", 403},
	} {
		if got := s.Do("POST", "/api/v1/reports", `{"run_id":"a"}`, c.header, c.value).Status; got != c.want {
			t.Errorf("%s: %s gave %d, want %d", c.header, c.value, got, c.want)
		}
	}
	if policy := s.Do("GET", "/", nil).Header.Get("Content-Security-Policy"); !strings.HasPrefix(policy, "default-src 'none'") || strings.Contains(policy, "unsafe") {
		t.Errorf("the CSP is %q", policy)
	}
}

func TestUnsafeSettingsAreRefused(t *testing.T) {
	for want, change := range map[string]func(*app.Config){
		"without sign-in": func(c *app.Config) { c.Listen = ":0" },
		"need --token":    func(c *app.Config) { c.Access.ReadToken = "read" },
		"--trusted-proxy": func(c *app.Config) { c.Access.UserHeader = "X-User" },
		"must differ":     func(c *app.Config) { c.Access = web.Access{Token: "same", IngestToken: "same"} },
		"--sample":        func(c *app.Config) { c.Sample = 10 },
	} {
		config, err := app.Defaults()
		if err != nil {
			t.Fatal(err)
		}
		change(&config)
		if _, err := app.Start(t.Context(), config, slog.Default(), io.Discard); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want a refusal with %q", err, want)
		}
	}
}

func TestBrowserWithAProxysCredentialIsLedToSignIn(t *testing.T) {
	s := apptest.New(t, withTokens)
	if reply := s.Do(http.MethodGet, "/runs", nil, "Authorization", "Basic dTpw", "Accept", "text/html,*/*"); reply.Status != http.StatusSeeOther {
		t.Errorf("got %d", reply.Status)
	}
}
