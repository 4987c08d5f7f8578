package web_test

import (
	"fmt"
	"net/http"
	"net/netip"
	"net/url"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/skilltriage/skilltriage/internal/api"
	"github.com/skilltriage/skilltriage/internal/cli/client"
	"github.com/skilltriage/skilltriage/internal/server/app"
	"github.com/skilltriage/skilltriage/internal/testkit/apptest"
)

func refusedSenders(s *apptest.Server) []api.RefusedSender {
	var reply struct{ Refused []api.RefusedSender }
	s.GetJSON("/api/v1/sources", &reply)
	return reply.Refused
}

func TestRefusedSendersShowOnTheSourcesPage(t *testing.T) {
	now := time.Date(2024, 6, 14, 9, 30, 0, 0, time.UTC)
	s := apptest.New(t, withTokens, func(c *app.Config) {
		c.Now = func() time.Time { return now }
		c.Access.TrustedProxy = []netip.Prefix{netip.MustParsePrefix("127.0.0.1/32")}
	})
	const stale = "yesterdays-token"
	hook, err := client.New(s.URL, stale)
	if err != nil {
		t.Fatal(err)
	}
	for range 3 {
		_ = hook.Call(t.Context(), http.MethodPost, api.RunsRoute.Path(), client.Raw{Data: []byte("{}")}, nil)
	}
	s.Do(http.MethodPost, "/v1/traces", "{}", "Authorization", "", "User-Agent", "OTel", "X-Forwarded-For", "203.0.113.1, 192.0.2.7")
	s.Do(http.MethodPut, "/api/v1/skills/"+stale+"/rules", "", "Authorization", "Bearer send", "User-Agent", "curl")
	s.Do(http.MethodPost, "/api/v1/runs?token="+stale, "", "Authorization", "Bearer "+stale, "User-Agent", "bot "+stale)
	for _, path := range []string{"/", "/wp-admin", "/api/v1/nothing"} {
		s.Do(http.MethodGet, path, nil, "Authorization", "")
	}

	host, _ := os.Hostname()
	refused := func(address, client, route string, reason api.RefusalReason, count int64) api.RefusedSender {
		return api.RefusedSender{Sender: api.Sender{Address: address, Client: client, Route: route, Reason: reason}, Count: count, LastSeen: now}
	}
	want := []api.RefusedSender{
		refused("127.0.0.1", "bot [redacted]", "POST /api/v1/runs", "wrong_token", 1),
		refused("127.0.0.1", "curl", "PUT /api/v1/skills/{skill}/rules", "not_allowed", 1),
		refused("192.0.2.7", "OTel", "POST /v1/traces", "no_token", 1),
		refused("127.0.0.1", "skilltriage ("+url.PathEscape(host)+")", "POST /api/v1/runs", "wrong_token", 3),
	}
	s.Restart()
	if diff := cmp.Diff(want, refusedSenders(s)); diff != "" {
		t.Errorf("after a restart (-want +got):\n%s", diff)
	}
	page := s.Get("/sources")
	wantWords(t, page, "Refused senders", "192.0.2.7", "POST /v1/traces", "No token", "Wrong token")
	if strings.Contains(page, stale) || strings.Contains(page, "Nothing has arrived") {
		t.Errorf("the page shows the token, or says that nothing came:\n%s", readable(page))
	}
}

func TestRefusedSendersAreBoundedAndExpire(t *testing.T) {
	s := apptest.New(t, withTokens)
	for i := range 150 {
		s.Do(http.MethodPost, "/api/v1/runs", "", "Authorization", "", "User-Agent", fmt.Sprint(i, strings.Repeat(" x", 500)), "X-Forwarded-For", "192.0.2.7")
	}
	got := refusedSenders(s)
	if len(got) != 100 || !strings.HasPrefix(got[0].Client, "149 ") || len(got[0].Client) != 100 || got[0].Address != "127.0.0.1" {
		t.Fatalf("%d senders, the first %+v", len(got), got[:min(1, len(got))])
	}
	s.Restart()
	s.Advance(31 * oneDay)
	s.Restart()
	var stored string
	err := s.DB.Get(t.Context(), `SELECT arrayStringConcat(groupArray(senders)) FROM refused_senders`, nil, &stored)
	if err != nil || stored != "[]" || refusedSenders(s) != nil {
		t.Errorf("after a month the table holds %.200s (%v)", stored, err)
	}
}
