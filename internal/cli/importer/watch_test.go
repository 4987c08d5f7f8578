package importer

import (
	"compress/gzip"
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/skilltriage/skilltriage/internal/cli/client"
)

// recorder is a server that tells the ids of the runs in each request that it takes.
type recorder struct {
	refusal atomic.Int32
	batches chan string
}

func newRecorder(t *testing.T) (*recorder, *client.Client) {
	t.Helper()
	rec := &recorder{batches: make(chan string, 100)}
	server := httptest.NewServer(rec)
	t.Cleanup(server.Close)
	c, err := client.New(server.URL, "")
	if err != nil {
		t.Fatal(err)
	}
	return rec, c
}

func (rec *recorder) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if status := rec.refusal.Swap(0); status != 0 {
		w.WriteHeader(int(status))
		return
	}
	if strings.HasSuffix(r.URL.Path, "/rejections") {
		rec.batches <- "rejections"
		return
	}
	zip, _ := gzip.NewReader(r.Body)
	body, _ := io.ReadAll(zip)
	rec.batches <- strings.Join(idsIn(string(body)), " ")
	fmt.Fprint(w, `{"accepted":1}`)
}

func TestWatchSendsOnlyWhatChanged(t *testing.T) {
	half, record := callLine("t1"), recordLine("r2")
	inFolder(t, map[string]string{
		"s1.jsonl": promptLine("s1", "u1") + promptLine("s1", "u2") + half[:40],
		"own":      recordLine("r1") + record[:15],
	})
	rec, server := newRecorder(t)
	ctx, stop := context.WithCancel(t.Context())
	var log strings.Builder
	ended := make(chan error)
	go func() { ended <- (&Importer{Client: server}).Watch(ctx, []string{"."}, time.Millisecond, &log) }()
	expect := func(want string) {
		t.Helper()
		if got := <-rec.batches; got != want {
			t.Errorf("sent %q, want %q", got, want)
		}
	}
	expect("r1 u1 u2")
	appendTo(t, "s1.jsonl", half[40:])
	expect("u2")
	appendTo(t, "own", record[15:])
	expect("r2")
	appendTo(t, "s1/subagents/agent-a1.jsonl", strings.Replace(subagentStart, "{", `{"timestamp":"2026-07-01T10:00:05Z",`, 1)+callLine("t2"))
	expect("u2")
	rec.refusal.Store(http.StatusBadGateway)
	appendTo(t, "new/s2.jsonl", promptLine("s2", "u3"))
	expect("u3")
	stop()
	if err := <-ended; err != nil || !strings.Contains(log.String(), "will keep trying") || strings.Contains(log.String(), "Rejected") {
		t.Errorf("got %v and\n%s", err, &log)
	}
}

func TestRejectionIsSentOnceHoweverOftenItIsRead(t *testing.T) {
	inFolder(t, map[string]string{"own": `{"run_id":"no-time"}` + "\n"})
	rec, server := newRecorder(t)
	im := &Importer{Client: server}
	for range 2 {
		if summary, err := im.Import(t.Context(), []string{"own"}); err != nil || summary.Err() == nil {
			t.Fatalf("got %v and %v", err, summary.Err())
		}
	}
	if len(rec.batches) != 1 || <-rec.batches != "rejections" {
		t.Error("want one request, with the rejection")
	}
}

func TestWatchStopsWhereWaitingDoesNotHelp(t *testing.T) {
	inFolder(t, map[string]string{"own": recordLine("r1")})
	rec, server := newRecorder(t)
	rec.refusal.Store(http.StatusUnauthorized)
	for path, want := range map[string]string{".": "token", StandardInput: "standard input", "gone": "no such file"} {
		if err := (&Importer{Client: server}).Watch(t.Context(), []string{path}, time.Millisecond, io.Discard); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v", path, err)
		}
	}
}

func TestWatchNoticesLogsThatDidNotExist(t *testing.T) {
	inFolder(t, map[string]string{"old/s1.jsonl": promptLine("s1", "u1")})
	rec, server := newRecorder(t)
	ctx, stop := context.WithCancel(t.Context())
	ended := make(chan error)
	go func() {
		ended <- (&Importer{Client: server, Logs: []string{"old", "new"}}).Watch(ctx, nil, time.Millisecond, io.Discard)
	}()
	first := <-rec.batches
	appendTo(t, "new/s2.jsonl", promptLine("s2", "u2"))
	second := <-rec.batches
	stop()
	if err := <-ended; err != nil || first != "u1" || second != "u2" {
		t.Errorf("sent %q and %q, and ended with %v", first, second, err)
	}
}

func TestTheEndOfATurnThatIsWrittenLateIsSent(t *testing.T) {
	inFolder(t, map[string]string{"s1.jsonl": promptLine("s1", "u1")})
	reply := `{"type":"assistant","sessionId":"s1","message":{"content":[{"type":"text","text":"Done."}]}}` + "\n"
	var records strings.Builder
	// The runtime writes its reply once the first copy has been delivered.
	delivered := writerFunc(func(record []byte) (int, error) {
		if records.Len() == 0 {
			appendTo(t, "s1.jsonl", reply)
		}
		return records.Write(record)
	})
	_, err := (&Importer{Print: delivered}).ImportEndedTurn(t.Context(), "s1.jsonl", time.Time{})
	if first, second, _ := strings.Cut(records.String(), "\n"); err != nil || !strings.Contains(first, `"open"`) || !strings.Contains(second, "Done.") {
		t.Errorf("got %v and\n%s", err, &records)
	}
}

func TestATurnOfWhichNothingIsWrittenYetIsSent(t *testing.T) {
	reply := `{"type":"assistant","sessionId":"s1","message":{"content":[{"type":"text","text":"Done."}]}}` + "\n"
	inFolder(t, map[string]string{"s1.jsonl": promptLine("s1", "u1") + reply})
	ended := time.Now().Add(-time.Minute)
	if err := os.Chtimes("s1.jsonl", time.Time{}, ended.Add(-time.Minute)); err != nil {
		t.Fatal(err)
	}
	var records strings.Builder
	delivered := writerFunc(func(record []byte) (int, error) {
		if records.Len() == 0 {
			appendTo(t, "s1.jsonl", promptLine("s1", "u2")+reply)
		}
		return records.Write(record)
	})
	_, err := (&Importer{Print: delivered}).ImportEndedTurn(t.Context(), "s1.jsonl", ended)
	if err != nil || !strings.Contains(records.String(), "u2") {
		t.Errorf("got %v and\n%s", err, &records)
	}
}

type writerFunc func([]byte) (int, error)

func (f writerFunc) Write(p []byte) (int, error) { return f(p) }
