package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os/exec"
	"strings"
	"syscall"
	"time"

	"github.com/skilltriage/skilltriage/internal/store/clickhouse/engine"
)

// process is a server that the benchmark started, with whatever that starts in turn.
type process struct {
	url    string
	pid    int
	exited chan struct{}
}

// startProcess runs the command that listens on a free loopback port, and returns once healthPath answers.
func startProcess(ctx context.Context, healthPath string, command func(port string) *exec.Cmd) (*process, error) {
	port, err := engine.FreePort()
	if err != nil {
		return nil, err
	}
	cmd := command(fmt.Sprint(port))
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	p := &process{url: fmt.Sprint("http://127.0.0.1:", port), pid: cmd.Process.Pid, exited: make(chan struct{})}
	go func() {
		_ = cmd.Wait()
		close(p.exited)
	}()
	for {
		if _, err := p.request(ctx, http.MethodGet, healthPath, nil, nil); err == nil {
			return p, nil
		}
		select {
		case <-p.exited:
			return nil, fmt.Errorf("%s ended with %s", cmd.Path, cmd.ProcessState)
		case <-ctx.Done():
			p.stop()
			return nil, ctx.Err()
		case <-time.After(200 * time.Millisecond):
		}
	}
}

// stop ends the process group that startProcess made.
func (p *process) stop() {
	_ = syscall.Kill(-p.pid, syscall.SIGTERM)
	select {
	case <-p.exited:
	case <-time.After(2 * time.Minute):
		_ = syscall.Kill(-p.pid, syscall.SIGKILL)
	}
}

// request returns the whole body of a 200 reply.
func (p *process) request(ctx context.Context, method, path string, header http.Header, body io.Reader) (string, error) {
	req, err := http.NewRequestWithContext(ctx, method, p.url+path, body)
	if err != nil {
		return "", err
	}
	if header != nil {
		req.Header = header
	}
	reply, err := http.DefaultClient.Do(req)
	if err != nil {
		return "", err
	}
	defer reply.Body.Close()
	text, err := io.ReadAll(reply.Body)
	if err == nil && reply.StatusCode != http.StatusOK {
		err = fmt.Errorf("%s %s: %s: %.200s", method, path, reply.Status, text)
	}
	return string(text), err
}

// idleMemory lets the process rest, and then adds up the resident bytes of it and its descendants.
func (p *process) idleMemory(ctx context.Context, rest time.Duration) (int64, error) {
	if err := sleep(ctx, rest); err != nil {
		return 0, err
	}
	listing, err := exec.CommandContext(ctx, "ps", "-A", "-o", "pid=,ppid=,rss=").Output()
	if err != nil {
		return 0, fmt.Errorf("run ps: %w", err)
	}
	children, kilobytes := map[int][]int{}, map[int]int64{}
	for line := range strings.Lines(string(listing)) {
		var pid, parent int
		var rss int64
		if _, err := fmt.Sscan(line, &pid, &parent, &rss); err != nil {
			return 0, fmt.Errorf("read ps: %w", err)
		}
		children[parent], kilobytes[pid] = append(children[parent], pid), rss
	}
	if kilobytes[p.pid] == 0 {
		return 0, errors.New("the server is gone")
	}
	var total int64
	for tree := []int{p.pid}; len(tree) > 0; tree = append(tree[1:], children[tree[0]]...) {
		total += kilobytes[tree[0]] << 10
	}
	return total, nil
}
