package web_test

import (
	"bytes"
	"encoding/hex"
	"io"
	"math/rand/v2"
	"net/http"
	"sync"
	"testing"

	"github.com/skilltriage/skilltriage/internal/testkit/apptest"
)

// interruptedBuffer calls interrupt before its first write.
type interruptedBuffer struct {
	bytes.Buffer
	interrupt func()
}

func (b *interruptedBuffer) Write(p []byte) (int, error) {
	if b.Len() == 0 {
		b.interrupt()
	}
	return b.Buffer.Write(p)
}

// withLongText starts a server whose backup is first written out in the middle, when it has got to the texts.
func withLongText(t *testing.T) *apptest.Server {
	s := apptest.New(t)
	noise := make([]byte, 500_000)
	_, _ = rand.NewChaCha8([32]byte{}).Read(noise)
	s.PostRuns(`{"run_id":"long","ts":1718272800,"request":"` + hex.EncodeToString(noise) + `"}`)
	return s
}

func TestRunsThatMoveOrGoDuringABackupAreRestoredRight(t *testing.T) {
	old := withLongText(t)
	old.PostRuns(turn("moves", "10:00", ""), turn("goes", "10:00", ""))
	moved := turn("moves", "10:00", `"session_id":"s",`)
	backup := interruptedBuffer{interrupt: func() {
		old.PostRuns(moved)
		old.Must(http.MethodDelete, "/api/v1/runs/goes", nil)
	}}
	if err := old.Writer.Backup(t.Context(), &backup); err != nil {
		t.Fatal(err)
	}
	s := apptest.New(t)
	s.Must(http.MethodPost, "/api/v1/restore", backup.Bytes())
	s.Get("/api/v1/runs/moves")
	s.PostRuns(moved)
	wantStored(t, s, 2, "moves ship unchecked")
}

func TestFailedRestoreLeavesNothingAndSpansWaitForAGoodOne(t *testing.T) {
	old := withLongText(t)
	postSpans(t, old, agentSpan(1), loadSpan(1, 2))
	backup := []byte(old.Get("/api/v1/backup"))
	s := apptest.New(t)
	if reply := s.Do(http.MethodPost, "/api/v1/restore", backup[:len(backup)-20]); reply.Status != http.StatusBadRequest {
		t.Fatalf("got %d %s", reply.Status, reply.Body)
	}
	if runs, err := s.Store.CountRuns(t.Context()); runs != 0 || err != nil {
		t.Errorf("after a failed restore there are %d runs, %v", runs, err)
	}

	src, feed := io.Pipe()
	var sending sync.WaitGroup
	sending.Go(func() {
		defer feed.Close()
		_, _ = feed.Write(backup[:1000])
		sending.Go(func() { postSpans(t, s, agentSpan(2), loadSpan(2, 2)) })
		_, _ = feed.Write(backup[1000:])
	})
	if err := s.Writer.Restore(t.Context(), src); err != nil {
		t.Error(err)
	}
	src.Close()
	sending.Wait()
	wantStored(t, s, 3, otlpTraceID(1)+" ship unchecked", otlpTraceID(2)+" ship unchecked")
}
