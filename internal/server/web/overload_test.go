package web_test

import (
	"fmt"
	"net"
	"net/http"
	"strings"
	"testing"
	"time"

	"google.golang.org/grpc/codes"

	"github.com/skilltriage/skilltriage/internal/testkit/apptest"
)

// takeAllRoom begins two of the largest bodies, which leaves no room for another until the function that it returns is called.
func takeAllRoom(t *testing.T, s *apptest.Server) (release func()) {
	var senders []net.Conn
	for range 2 {
		conn, err := net.Dial("tcp", strings.TrimPrefix(s.URL, "http://"))
		if err != nil {
			t.Fatal(err)
		}
		fmt.Fprintf(conn, "POST /api/v1/runs HTTP/1.1\r\nHost: localhost\r\nContent-Length: %d\r\n\r\n%s", 64<<20, strings.Repeat(" ", 16<<10))
		senders = append(senders, conn)
	}
	release = func() {
		for _, conn := range senders {
			conn.Close()
		}
	}
	t.Cleanup(release)
	return release
}

func TestOverloadIsAnswered429(t *testing.T) {
	s := apptest.New(t)
	release := takeAllRoom(t, s)
	postUntil := func(status int) apptest.Reply {
		t.Helper()
		for deadline := time.Now().Add(time.Minute); ; {
			time.Sleep(200 * time.Millisecond)
			reply := s.Do(http.MethodPost, "/api/v1/runs", turn("a", "10:00", ""))
			if reply.Status == status {
				return reply
			}
			if time.Now().After(deadline) {
				t.Fatalf("got %d, want %d", reply.Status, status)
			}
		}
	}
	if reply := postUntil(http.StatusTooManyRequests); reply.Header.Get("Retry-After") == "" {
		t.Error("the 429 has no Retry-After")
	}
	s.Get("/")

	// Not every OpenTelemetry SDK sends again after a 429.
	reply := s.Do(http.MethodPost, "/v1/traces", otlpJSON(agentSpan(1)))
	if reply.Status != http.StatusServiceUnavailable || reply.Header.Get("Retry-After") == "" {
		t.Errorf("OTLP over HTTP got %d %v", reply.Status, reply.Header)
	}
	_, err := exportGRPC(t, dialGRPC(t, s.URL), otlpExport(agentSpan(1)))
	wantCode(t, "OTLP over gRPC", err, codes.Unavailable, "busy")
	release()
	postUntil(http.StatusOK)
	for _, want := range []string{`route="/`, `status="429"`, "skilltriage_runs_accepted_total", "skilltriage_rejudging_runs 0"} {
		if !strings.Contains(s.Get("/metrics"), want) {
			t.Errorf("/metrics lacks %s", want)
		}
	}
}

func TestTinyRecordsCannotFillTheHeap(t *testing.T) {
	s := apptest.New(t)
	manyCalls := `{"run_id":"a","ts":1718272800,"tool_calls":[{}` + strings.Repeat(",{}", 99_999) + "]}\n"
	for _, body := range []string{strings.Repeat(manyCalls, 20), strings.Repeat(`{"run_id":"a","ts":1718272800}`+"\n", 200_001)} {
		if reply := s.Do(http.MethodPost, "/api/v1/runs", body); reply.Status != http.StatusRequestEntityTooLarge || !strings.Contains(reply.Body, "list items") {
			t.Errorf("got %d %.200s", reply.Status, reply.Body)
		}
	}
	s.PostRuns(manyCalls)
	wantStored(t, s, 1)
}
