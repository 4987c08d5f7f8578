package client

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/skilltriage/skilltriage/internal/api"
)

func clientOf(t *testing.T, handler http.HandlerFunc) *Client {
	t.Helper()
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	c, err := New(server.URL+"/", "secret")
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func answers(status int, body string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Retry-After", "0")
		w.Header().Set("Location", "/sign-in")
		w.WriteHeader(status)
		fmt.Fprint(w, body)
	}
}

func TestCallRetriesABusyServer(t *testing.T) {
	statuses := []int{http.StatusTooManyRequests, http.StatusServiceUnavailable, http.StatusOK}
	var requests []string
	c := clientOf(t, func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		requests = append(requests, fmt.Sprintf("%s %s %s", r.RequestURI, r.Header.Get("Authorization"), body))
		answers(statuses[len(requests)-1], `{"changed":true}`)(w, r)
	})
	var reply struct{ Changed bool }
	if err := c.Call(t.Context(), http.MethodPut, api.Route("/api/v1/skills/:skill").Path("a/b?#%")+"?x=1", []int{1}, &reply); err != nil || !reply.Changed {
		t.Fatalf("got %+v, %v", reply, err)
	}
	const want = "/api/v1/skills/a%2Fb%3F%23%25?x=1 Bearer secret [1]"
	if diff := cmp.Diff([]string{want, want, want}, requests); diff != "" {
		t.Error(diff)
	}
}

func TestRefusals(t *testing.T) {
	for _, c := range []struct {
		status     int
		body, want string
	}{
		{http.StatusConflict, `{"error":"the rules changed"}`, "the rules changed"},
		{http.StatusServiceUnavailable, `{"error":"storage is down"}`, "storage is down"},
		{http.StatusBadGateway, "<html>", "502 Bad Gateway"},
		{http.StatusFound, "", "302 Found"},
		{http.StatusUnauthorized, "", "--token"},
	} {
		err := clientOf(t, answers(c.status, c.body)).Call(t.Context(), http.MethodPost, "/api/v1/x", nil, nil)
		if refused, ok := errors.AsType[*Error](err); !ok || refused.Status != c.status || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%d: got %v, want %q", c.status, err, c.want)
		}
	}
}

func TestNoServer(t *testing.T) {
	if _, err := New("localhost:8080", ""); err == nil {
		t.Error("an address without a scheme was accepted")
	}
	server := httptest.NewServer(nil)
	server.Close()
	c, _ := New(server.URL, "")
	if err := c.Call(t.Context(), http.MethodGet, api.StatusRoute.Path(), nil, nil); err == nil || !strings.Contains(err.Error(), "no server answers at "+server.URL) {
		t.Errorf("got %v", err)
	}
}

func twoRuns() *Batch {
	var b Batch
	b.Add([]byte("{}\n"), "a:7")
	b.Add([]byte("{}\n"), "b:9")
	return &b
}

func TestRemarksNameTheRecordsOrigin(t *testing.T) {
	const reply = `{"accepted":0,"rejected":[{"line":2,"error":"bad"}],"warnings":["line 1: odd: very","run \"x\" was deleted"]}`
	want := Receipt{Rejected: []Remark{{"b:9", "bad"}}, Warnings: []Remark{{"a:7", "odd: very"}, {"", `run "x" was deleted`}}}
	for _, status := range []int{http.StatusOK, http.StatusBadRequest} {
		got, err := clientOf(t, answers(status, reply)).SendRuns(t.Context(), twoRuns())
		if diff := cmp.Diff(want, got); err != nil || diff != "" {
			t.Errorf("%d: %v %s", status, err, diff)
		}
	}
}

func TestAnotherServersSuccessIsNone(t *testing.T) {
	for _, body := range []string{"<html>", "{}"} {
		if _, err := clientOf(t, answers(http.StatusOK, body)).SendRuns(t.Context(), twoRuns()); err == nil {
			t.Errorf("%s passed for a receipt", body)
		}
	}
}

func TestBatchIsBounded(t *testing.T) {
	large := make([]byte, maxBatchBytes+1)
	if !new(Batch).Fits(large) || twoRuns().Fits(large) {
		t.Error("a large record should go, and alone")
	}
	var b Batch
	for b.Fits([]byte("{}\n")) {
		b.Add([]byte("{}\n"), "")
	}
	if len(b.origins) != maxBatchRuns {
		t.Errorf("a batch took %d runs", len(b.origins))
	}
}
