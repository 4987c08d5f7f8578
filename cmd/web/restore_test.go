package main

import (
	"fmt"
	"io"
	"net/http"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/klauspost/compress/zstd"

	"github.com/skilltriage/skilltriage/internal/testkit/apptest"
)

// restoreUpTo sends a backup as far as the first row of a table, and returns once the server has stored runs from it.
func (p *process) restoreUpTo(backup, table string) (hangUp func()) {
	p.t.Helper()
	body, upload := io.Pipe()
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		response, err := http.Post(p.url+"/api/v1/restore", "application/zstd", body)
		if err == nil {
			response.Body.Close()
		}
	}()
	out, _ := zstd.NewWriter(upload)
	before, after, _ := strings.Cut(backup, "\n"+table+"\t")
	row, _, _ := strings.Cut(after, "\n")
	fmt.Fprintf(out, "%s\n%s\t%s\n", before, table, row)
	_ = out.Close()
	for deadline := time.Now().Add(time.Minute); len(p.column(`SELECT run_id FROM runs`)) == 0; time.Sleep(50 * time.Millisecond) {
		if time.Now().After(deadline) {
			p.t.Fatal("the restore stored no run")
		}
	}
	return func() {
		upload.CloseWithError(io.ErrUnexpectedEOF)
		<-ended
	}
}

func TestARestoreThatIsCutShortLeavesNothing(t *testing.T) {
	source := apptest.New(t)
	source.PutRules("ship", shipRules)
	source.PostRuns(batchOfRuns(0), batchOfRuns(1))
	backup, unpacked := source.Get("/api/v1/backup"), unpackedBackup(t, source)

	p := startProcess(t, t.TempDir())
	for _, victim := range []string{"server", "engine", "client"} {
		hangUp := p.restoreUpTo(unpacked, "texts")
		for _, path := range []string{"/api/v1/buckets", "/"} {
			if status, _, reply := p.call(http.MethodGet, path, ""); status != http.StatusServiceUnavailable || !strings.Contains(reply, "being restored") {
				t.Errorf("halfway, %s gave %d %.200s", path, status, reply)
			}
		}
		switch victim {
		case "server":
			_ = p.end(syscall.SIGKILL)
			p = startProcess(t, p.data)
		case "engine":
			p.killEngine()
		}
		hangUp()
		if status := p.insist(http.MethodGet, "/api/v1/status", ""); !strings.Contains(status, `"runs":0`) {
			t.Fatalf("without the %s, the status is %s", victim, status)
		}
		if left := p.column(`SELECT run_id FROM runs UNION ALL SELECT run_id FROM verdicts UNION ALL SELECT skill FROM rule_sets`); len(left) > 0 {
			t.Fatalf("without the %s, %d rows are left", victim, len(left))
		}
	}
	if status, _, reply := p.call(http.MethodPost, "/api/v1/restore", backup); status != http.StatusOK {
		t.Fatalf("the last try gave %d %s", status, reply)
	}
	_ = p.end(syscall.SIGKILL)
	if got, want := startProcess(t, p.data).insist(http.MethodGet, "/api/v1/buckets", ""), source.Get("/api/v1/buckets"); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
