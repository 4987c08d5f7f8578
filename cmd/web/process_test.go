package main

import (
	"bufio"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/skilltriage/skilltriage/internal/store/clickhouse"
	"github.com/skilltriage/skilltriage/internal/store/clickhouse/engine"
	_ "github.com/skilltriage/skilltriage/internal/testkit/chtest" // It lets the test binary be the engine.
)

// With this variable set, the test binary is skilltriage itself.
const actAsMain = "TEST_ACT_AS_MAIN"

func TestMain(m *testing.M) {
	if os.Getenv(actAsMain) != "" {
		main()
		return
	}
	m.Run()
}

// process is `skilltriage serve` on the embedded engine, as a process of its own.
type process struct {
	t    testing.TB
	cmd  *exec.Cmd
	data string
	url  string
}

func startProcess(t *testing.T, data string, flags ...string) *process {
	t.Helper()
	cmd := exec.Command(os.Args[0], append([]string{"serve", "--listen=127.0.0.1:0", "--grpc-listen=", "--log-level=error", "--data", data}, flags...)...)
	cmd.Env, cmd.Stderr = append(os.Environ(), actAsMain+"=1"), t.Output()
	out, err := cmd.StdoutPipe()
	if err != nil {
		t.Fatal(err)
	}
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	p := &process{t: t, cmd: cmd, data: data}
	t.Cleanup(func() { _ = p.end(syscall.SIGTERM) })
	line, err := bufio.NewReader(out).ReadString('\n')
	if err != nil {
		t.Fatalf("serve did not start: %v", err)
	}
	p.url = strings.TrimSpace(strings.TrimPrefix(line, "skilltriage is at"))
	return p
}

func (p *process) end(signal syscall.Signal) error {
	if err := p.cmd.Process.Signal(signal); err != nil {
		return err
	}
	return p.cmd.Wait()
}

// killEngine finds the server's engine by the id that it keeps in the data folder.
func (p *process) killEngine() {
	p.t.Helper()
	status, err := os.ReadFile(filepath.Join(p.data, "tables", "status"))
	if err != nil {
		p.t.Fatal(err)
	}
	pid, err := strconv.Atoi(string(regexp.MustCompile(`PID: (\d+)`).FindSubmatch(status)[1]))
	if err == nil {
		err = syscall.Kill(pid, syscall.SIGKILL)
	}
	if err != nil {
		p.t.Fatal(err)
	}
}

// call returns the status 0 when the server does not answer.
func (p *process) call(method, path, body string) (status int, header http.Header, reply string) {
	request, err := http.NewRequestWithContext(p.t.Context(), method, p.url+path, strings.NewReader(body))
	if err != nil {
		return 0, nil, err.Error()
	}
	request.Header.Set("Content-Type", "application/json")
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return 0, nil, err.Error()
	}
	defer response.Body.Close()
	text, _ := io.ReadAll(response.Body)
	return response.StatusCode, response.Header, string(text)
}

// insist repeats a request until it succeeds, as a sender does.
func (p *process) insist(method, path, body string) string {
	p.t.Helper()
	for deadline := time.Now().Add(2 * time.Minute); ; time.Sleep(50 * time.Millisecond) {
		status, _, reply := p.call(method, path, body)
		if status == http.StatusOK && !regexp.MustCompile(`"rejudging":[1-9]`).MatchString(reply) {
			return reply
		}
		if time.Now().After(deadline) {
			p.t.Fatalf("%s %s: %d %s", method, path, status, reply)
		}
	}
}

// column queries the engine as a user would, through the DSN in the data folder.
func (p *process) column(sql string) []string {
	p.t.Helper()
	dsn, err := os.ReadFile(filepath.Join(p.data, engine.DSNFile))
	if err != nil {
		p.t.Fatal(err)
	}
	db, err := clickhouse.Open(p.t.Context(), strings.TrimSpace(string(dsn)), "")
	if err != nil {
		p.t.Fatal(err)
	}
	defer db.Close()
	values, err := clickhouse.Column[string](p.t.Context(), db, sql, nil)
	if err != nil {
		p.t.Fatal(err)
	}
	return values
}

const (
	shipRules    = "rules: [{id: preflight, require: {command: make preflight}, before: {command: ./deploy.sh prod}}]"
	runsPerBatch = 50
)

// batchOfRuns returns runs that each get one verdict under shipRules. Every session has a turn in two batches.
func batchOfRuns(batch int) string {
	var lines strings.Builder
	for i := range runsPerBatch {
		fmt.Fprintf(&lines, `{"run_id":"b%d-%d","session_id":"s%d-%d","ts":%d,"request":"ship it","skills_injected":[{"name":"ship"}],`+
			`"tool_calls":[{"command":"./deploy.sh prod","exit":0}]}`+"\n", batch, i, batch/2, i, 1718272800+600*batch)
	}
	return lines.String()
}

// awaitErasing returns when what was erased is off the disk.
func (p *process) awaitErasing() {
	deadline := time.Now().Add(5 * time.Minute)
	for strings.Contains(p.insist(http.MethodGet, "/api/v1/status", ""), "erasing") {
		if time.Now().After(deadline) {
			p.t.Fatal("erasing does not end")
		}
		time.Sleep(100 * time.Millisecond)
	}
}
