package app_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/skilltriage/skilltriage/internal/server/app"
	"github.com/skilltriage/skilltriage/internal/store/clickhouse"
	"github.com/skilltriage/skilltriage/internal/testkit/apptest"
)

// disk is a data folder that can run out of space.
type disk struct {
	data       string
	fill, free func()
}

// smallMount is a real file system, filled to its last byte.
func smallMount(t *testing.T) disk {
	dir := t.TempDir()
	out, err := exec.Command("mount", "-t", "tmpfs", "-o", "size=64m", "tmpfs", dir).CombinedOutput()
	if err != nil {
		t.Skipf("this user may not mount a tmpfs: %v: %s", err, out)
	}
	t.Cleanup(func() { _ = exec.Command("umount", "-l", dir).Run() })
	filler := filepath.Join(dir, "filler")
	return disk{
		data: filepath.Join(dir, "data"),
		fill: func() {
			err := os.WriteFile(filler, make([]byte, 64<<20), 0o600)
			if !errors.Is(err, syscall.ENOSPC) {
				t.Fatalf("filling the disk gave %v", err)
			}
		},
		free: func() { _ = os.Remove(filler) },
	}
}

// keptFree tells the engine to keep more space free than any disk has. It reads that setting when it is started again.
func keptFree(t *testing.T) disk {
	data := t.TempDir()
	keep := func(bytes int64) {
		writeFile(t, filepath.Join(data, "config.d", "disk.xml"), fmt.Sprintf(`<clickhouse><storage_configuration><disks><default>
			<keep_free_space_bytes>%d</keep_free_space_bytes></default></disks></storage_configuration></clickhouse>`, bytes))
		killEngine(data)
	}
	return disk{data: data, fill: func() { keep(1 << 60) }, free: func() { keep(0) }}
}

// killEngine kills the embedded engine in a data folder, if it has one.
func killEngine(data string) {
	status, _ := os.ReadFile(filepath.Join(data, "tables", "status"))
	found := regexp.MustCompile(`PID: (\d+)`).FindSubmatch(status)
	if found != nil {
		pid, _ := strconv.Atoi(string(found[1]))
		_ = syscall.Kill(pid, syscall.SIGKILL)
	}
}

// await repeats a request until its reply has the status and the text.
func await(t *testing.T, s *apptest.Server, method, path string, body any, status int, text string) {
	t.Helper()
	for deadline := time.Now().Add(2 * time.Minute); ; time.Sleep(50 * time.Millisecond) {
		reply := s.Do(method, path, body)
		if reply.Status == status && strings.Contains(reply.Body, text) {
			return
		}
		if time.Now().After(deadline) {
			t.Fatalf("%s %s: got %d %.300s, want %d with %q", method, path, reply.Status, reply.Body, status, text)
		}
	}
}

func TestFullDiskStopsOnlyWrites(t *testing.T) {
	const full = "disk is full"
	runOf := func(id string) string {
		return `{"run_id":"` + id + `","ts":"2024-06-13T10:00:00Z","request":"ship it","skills_injected":[{"name":"ship"}]}`
	}
	for name, newDisk := range map[string]func(*testing.T) disk{"a small mount": smallMount, "space kept free": keptFree} {
		t.Run(name, func(t *testing.T) {
			d := newDisk(t)
			s := apptest.New(t, func(c *app.Config) { c.ClickHouse, c.Data, c.Access.Token = "", d.data, "all" })
			s.PostRuns(runOf("before"))
			wantOnlyReads := func() {
				t.Helper()
				await(t, s, http.MethodGet, "/healthz", nil, http.StatusServiceUnavailable, full)
				for path, body := range map[string]any{
					"/api/v1/runs": runOf("during"), "/api/v1/reports": `{"run_id":"before"}`, "/postmortems": url.Values{"view": {"/"}, "title": {"Full"}},
				} {
					reply := s.Do(http.MethodPost, path, body)
					if reply.Status != http.StatusServiceUnavailable || reply.Header.Get("Retry-After") == "" || !strings.Contains(reply.Body, full) {
						t.Errorf("POST %s: %d %.300s", path, reply.Status, reply.Body)
					}
				}
				for path, text := range map[string]string{
					"/": "The " + full, "/runs/before": "ship it", "/api/v1/status": `"runs":1`, "/api/v1/runs?q=ship": `"run_id":"before"`,
				} {
					body := s.Get(path)
					if !strings.Contains(body, text) || strings.Contains(body, "could not be loaded") {
						t.Errorf("%s lacks %q, or a panel failed:\n%.2000s", path, text, body)
					}
				}
				restored := apptest.New(t)
				if got := restored.Must(http.MethodPost, "/api/v1/restore", s.Get("/api/v1/backup")); !strings.Contains(got, `"runs":1`) {
					t.Errorf("restoring a backup of the full disk gave %s", got)
				}
			}
			d.fill()
			wantOnlyReads()

			err := s.Close()
			if err != nil && !errors.Is(err, clickhouse.ErrDiskFull) {
				t.Fatal(err)
			}
			// Whatever the stop set free is taken too.
			d.fill()
			s.Restart()
			wantOnlyReads()

			d.free()
			await(t, s, http.MethodGet, "/healthz", nil, http.StatusOK, "ok")
			s.PostRuns(runOf("after"))
			await(t, s, http.MethodGet, "/api/v1/status", nil, http.StatusOK, `"runs":2`)
			if strings.Contains(s.Get("/"), full) {
				t.Error("the overview still says that the disk is full")
			}

			// A server that stopped cleanly starts on a full disk too.
			err = s.Close()
			if err != nil {
				t.Fatal(err)
			}
			d.fill()
			s.Restart()
			await(t, s, http.MethodGet, "/", nil, http.StatusOK, "The "+full)
			d.free()
			await(t, s, http.MethodPost, "/api/v1/runs", runOf("last"), http.StatusOK, `"accepted":1`)
		})
	}
}

func TestARestoreThatFillsTheDiskIsUndone(t *testing.T) {
	d := smallMount(t)
	s := apptest.New(t, func(c *app.Config) { c.ClickHouse, c.Data = "", d.data })
	source := apptest.New(t)
	source.PostRuns(`{"run_id":"small","ts":1718272800}`)
	small := source.Get("/api/v1/backup")
	noise, random := make([]byte, 600<<10), rand.NewChaCha8([32]byte{})
	for i := range 110 {
		_, _ = random.Read(noise)
		source.PostRuns(fmt.Sprintf(`{"run_id":"%d","ts":1718272800,"request":"% x"}`, i, noise[:340<<10]), fmt.Sprintf(`{"run_id":"b%d","ts":1718272800,"request":"% x"}`, i, noise[340<<10:]))
	}
	if reply := s.Do(http.MethodPost, "/api/v1/restore", source.Get("/api/v1/backup")); !strings.Contains(reply.Body, "disk is full") {
		t.Fatalf("got %d %s", reply.Status, reply.Body)
	}
	await(t, s, http.MethodGet, "/api/v1/status", nil, http.StatusOK, `"runs":0`)
	await(t, s, http.MethodPost, "/api/v1/restore", small, http.StatusOK, `"runs":1`)
}
