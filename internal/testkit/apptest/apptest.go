// Package apptest gives a test a running server on a real database of its own.
package apptest

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"log/slog"
	"net/http"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/skilltriage/skilltriage/internal/server/app"
	"github.com/skilltriage/skilltriage/internal/testkit/chtest"
)

// Server is a running app. Its helpers fail the test when a request does not succeed.
type Server struct {
	*app.App
	Config app.Config

	t    testing.TB
	skew atomic.Int64
}

// New starts a server, which stops when the test ends. Each option may change the default configuration.
func New(t testing.TB, options ...func(*app.Config)) *Server {
	t.Helper()
	config, err := app.Defaults()
	if err != nil {
		t.Fatal(err)
	}
	s := &Server{t: t}
	config.Listen, config.GRPCListen, config.ClickHouse = "127.0.0.1:0", "", chtest.DSN(t)
	config.Now = func() time.Time { return time.Now().Add(time.Duration(s.skew.Load())) }
	for _, option := range options {
		option(&config)
	}
	s.Config = config
	s.start()
	t.Cleanup(s.stop)
	return s
}

func (s *Server) start() {
	s.t.Helper()
	log := slog.New(slog.NewTextHandler(s.t.Output(), &slog.HandlerOptions{Level: slog.LevelWarn}))
	started, err := app.Start(s.t.Context(), s.Config, log, io.Discard)
	if err != nil {
		s.t.Fatal(err)
	}
	s.App = started
}

func (s *Server) stop() {
	http.DefaultClient.CloseIdleConnections()
	if err := s.Close(); err != nil {
		s.t.Error(err)
	}
}

// Restart stops the server and starts it again with s.Config, on the same database and at a new URL.
func (s *Server) Restart() {
	s.t.Helper()
	s.stop()
	s.start()
}

// Advance moves the server's clock forward, and removes what has expired by then.
func (s *Server) Advance(d time.Duration) {
	s.t.Helper()
	s.Settle()
	s.skew.Add(int64(d))
	if err := s.Writer.Expire(s.t.Context()); err != nil {
		s.t.Fatal(err)
	}
}

// Settle waits until the verdicts show every change, and no table has what was erased.
func (s *Server) Settle() {
	s.t.Helper()
	if err := errors.Join(s.Writer.Traces.Flush(s.t.Context()), s.Writer.Purge(s.t.Context())); err != nil {
		s.t.Fatal(err)
	}
	for deadline := time.Now().Add(2 * time.Minute); s.Writer.Progress().Left() > 0; time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			s.t.Fatalf("still re-judging: %+v", s.Writer.Progress())
		}
	}
}

// Reply is the answer to a request.
type Reply struct {
	Status int
	Header http.Header
	Body   string
}

// Do sends a request and follows no redirect. A body that is a string or bytes goes as it is, url.Values as a form, and
// anything else as JSON. Headers are pairs of name and value; unless one is Authorization, the server's token is sent.
func (s *Server) Do(method, path string, body any, headers ...string) Reply {
	s.t.Helper()
	payload, contentType := s.encode(body)
	request, err := http.NewRequestWithContext(s.t.Context(), method, s.URL+path, bytes.NewReader(payload))
	if err != nil {
		s.t.Fatal(err)
	}
	request.Header.Set("Content-Type", contentType)
	request.Header.Set("Authorization", "Bearer "+s.Config.Access.Token)
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
		if headers[i] == "Host" {
			request.Host = headers[i+1]
		}
	}
	response, err := http.DefaultTransport.RoundTrip(request)
	if err != nil {
		s.t.Fatal(err)
	}
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	if err != nil {
		s.t.Fatal(err)
	}
	return Reply{response.StatusCode, response.Header, string(text)}
}

func (s *Server) encode(body any) (payload []byte, contentType string) {
	switch body := body.(type) {
	case nil:
	case string:
		payload = []byte(body)
	case []byte:
		payload = body
	case url.Values:
		return []byte(body.Encode()), "application/x-www-form-urlencoded"
	default:
		var err error
		payload, err = json.Marshal(body)
		if err != nil {
			s.t.Fatal(err)
		}
	}
	return payload, "application/json"
}

// Must is Do for a request that has to succeed or redirect. It returns the reply's body.
func (s *Server) Must(method, path string, body any, headers ...string) string {
	s.t.Helper()
	reply := s.Do(method, path, body, headers...)
	if reply.Status >= http.StatusBadRequest {
		s.t.Fatalf("%s %s: %d %s", method, path, reply.Status, reply.Body)
	}
	return reply.Body
}

// Get returns the body at path.
func (s *Server) Get(path string) string {
	s.t.Helper()
	return s.Must(http.MethodGet, path, nil)
}

// GetJSON decodes the body at path into dest.
func (s *Server) GetJSON(path string, dest any) {
	s.t.Helper()
	if err := json.Unmarshal([]byte(s.Get(path)), dest); err != nil {
		s.t.Fatalf("GET %s: %v", path, err)
	}
}

// PostRuns sends records, each JSON text or a value such as a run.Record. All of them must be accepted.
func (s *Server) PostRuns(records ...any) {
	s.t.Helper()
	var lines []byte
	for _, record := range records {
		line, _ := s.encode(record)
		lines = append(append(lines, line...), '\n')
	}
	if reply := s.Must(http.MethodPost, "/api/v1/runs", lines); !strings.Contains(reply, `"rejected":[]`) {
		s.t.Fatalf("POST /api/v1/runs: %s", reply)
	}
}

// PostVersion publishes a version and waits for the verdicts to show it.
func (s *Server) PostVersion(skill, label, publishedAt, body string) {
	s.t.Helper()
	s.Must(http.MethodPost, "/api/v1/skills/"+url.PathEscape(skill)+"/versions", map[string]string{"version": label, "published_at": publishedAt, "body": body})
	s.Settle()
}

// PutRules saves a skill's rules and waits for the verdicts to show them.
func (s *Server) PutRules(skill, yaml string) {
	s.t.Helper()
	s.Must(http.MethodPut, "/api/v1/skills/"+url.PathEscape(skill)+"/rules", yaml)
	s.Settle()
}
