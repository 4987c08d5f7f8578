package web_test

import (
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/skilltriage/skilltriage/internal/testkit/apptest"
)

func signedIn(s *apptest.Server) (cookie string) {
	reply := s.Do(http.MethodPost, "/login", url.Values{"token": {"all"}}, "Authorization", "")
	cookie, _, _ = strings.Cut(reply.Header.Get("Set-Cookie"), ";")
	return cookie
}

func statusWith(s *apptest.Server, method, path, cookie string) int {
	return s.Do(method, path, nil, "Authorization", "", "Cookie", cookie).Status
}

func TestSigningOutEndsOneSessionForGood(t *testing.T) {
	s := apptest.New(t, withTokens)
	kept, ended, endedUnstored := signedIn(s), signedIn(s), signedIn(s)
	wantOnlyKept := func(when string) {
		t.Helper()
		for cookie, want := range map[string]int{kept: 200, ended: 401, endedUnstored: 401} {
			if got := statusWith(s, http.MethodGet, "/api/v1/status", cookie); got != want {
				t.Errorf("%s: got %d, want %d", when, got, want)
			}
		}
	}
	if got := statusWith(s, http.MethodPost, "/logout", ended); got != http.StatusSeeOther {
		t.Errorf("signing out gave %d", got)
	}
	allow := refuseInserts(t, s, "sign_outs")
	if got := statusWith(s, http.MethodPost, "/logout", endedUnstored); got != http.StatusInternalServerError {
		t.Errorf("a sign-out that could not be stored gave %d", got)
	}
	wantOnlyKept("at once")
	allow()
	s.Restart()
	wantOnlyKept("after a restart")

	// A sign-out on the new server does not stand in the restore's way, and the restore revives no session.
	moved := apptest.New(t, withTokens)
	statusWith(moved, http.MethodPost, "/logout", signedIn(moved))
	moved.Must(http.MethodPost, "/api/v1/restore", s.Get("/api/v1/backup"))
	if got := statusWith(moved, http.MethodGet, "/api/v1/status", ended); got != http.StatusUnauthorized {
		t.Errorf("after a restore: %d", got)
	}
}
