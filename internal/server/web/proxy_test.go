package web_test

import (
	"io"
	"net/http"
	"net/http/cookiejar"
	"net/http/httptest"
	"net/http/httputil"
	"net/netip"
	"net/url"
	"strings"
	"testing"

	"github.com/skilltriage/skilltriage/internal/server/app"
	"github.com/skilltriage/skilltriage/internal/testkit/apptest"
)

// behindTLS puts a proxy that ends TLS in front of a server. Like a sign-on proxy, it names the user if there is one.
func behindTLS(t *testing.T, s *apptest.Server, user string) (*http.Client, string) {
	target, _ := url.Parse(s.URL)
	proxy := httptest.NewTLSServer(&httputil.ReverseProxy{Rewrite: func(r *httputil.ProxyRequest) {
		r.SetURL(target)
		r.SetXForwarded()
		r.Out.Header.Set("X-Forwarded-User", user)
	}})
	t.Cleanup(proxy.Close)
	client := proxy.Client()
	client.Jar, _ = cookiejar.New(nil)
	return client, proxy.URL
}

// postFrom sends a form as a browser does from a page at origin, and follows where that leads.
func postFrom(t *testing.T, client *http.Client, origin, address string, form url.Values) (status int, body string) {
	t.Helper()
	request, _ := http.NewRequestWithContext(t.Context(), http.MethodPost, address, strings.NewReader(form.Encode()))
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	request.Header.Set("Origin", origin)
	response, err := client.Do(request)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	text, _ := io.ReadAll(response.Body)
	return response.StatusCode, string(text)
}

func trusting(cidr string) func(*app.Config) {
	return func(c *app.Config) {
		c.Access.Token, c.Access.UserHeader = "a-token-for-the-test", "X-Forwarded-User"
		c.Access.TrustedProxy = []netip.Prefix{netip.MustParsePrefix(cidr)}
	}
}

func TestSigningInThroughAProxy(t *testing.T) {
	s := apptest.New(t, trusting("127.0.0.1/32"))
	s.PostRuns(neededRun("ship", mayDay(1)))
	marks, note := "/runs/"+neededRun("ship", mayDay(1)).ID+"/marks", url.Values{"kind": {"note"}, "note": {"Seen it"}}
	client, origin := behindTLS(t, s, "kim@example.com")
	status, page := postFrom(t, client, origin, origin+marks, note)
	if status != http.StatusOK || !strings.Contains(page, "kim@example.com ·") || strings.Contains(page, "Sign out") {
		t.Errorf("a note gave %d, and not the run with its author:\n%s", status, page)
	}
	if status, _ := postFrom(t, client, "https://elsewhere.example", origin+marks, note); status != http.StatusForbidden {
		t.Errorf("a form from another site gave %d", status)
	}
	_, page = postFrom(t, client, origin, origin+"/postmortems", url.Values{"view": {"/"}, "title": {"Behind TLS"}})
	if !strings.Contains(page, "by kim@example.com") {
		t.Errorf("the postmortem has no author:\n%s", page)
	}
	client, origin = behindTLS(t, s, "")
	if status, page := postFrom(t, client, origin, origin+marks, note); status != http.StatusUnauthorized || !strings.Contains(page, "Sign in") {
		t.Errorf("with no user, a note gave %d", status)
	}
}

func TestTheCookieIsSecureOnlyBehindATrustedProxyWithTLS(t *testing.T) {
	for cidr, want := range map[string]bool{"127.0.0.1/32": true, "10.0.0.0/8": false} {
		client, origin := behindTLS(t, apptest.New(t, trusting(cidr)), "")
		var cookies []*http.Cookie
		client.CheckRedirect = func(r *http.Request, _ []*http.Request) error {
			cookies = append(cookies, r.Response.Cookies()...)
			return nil
		}
		status, page := postFrom(t, client, "", origin+"/login", url.Values{"token": {"a-token-for-the-test"}, "next": {"/sources"}})
		if status != http.StatusOK || len(cookies) != 1 || cookies[0].Secure != want || !cookies[0].HttpOnly {
			t.Errorf("trusting %s: got %d and the cookies %v", cidr, status, cookies)
		}
		if got := strings.Contains(page, "--server "+origin); got != want {
			t.Errorf("trusting %s: the page names the proxy's address: %v", cidr, got)
		}
	}
}
