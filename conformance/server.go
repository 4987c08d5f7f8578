package main

import (
	"bufio"
	"context"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"slices"
	"time"

	"github.com/skilltriage/skilltriage/internal/api"
	"github.com/skilltriage/skilltriage/internal/cli/client"
	"github.com/skilltriage/skilltriage/internal/core/run"
)

// serverURL is the default address, which the recipes rely on. In the sandbox it is always free.
const serverURL = "http://127.0.0.1:8080"

// token is made up, and lets the recipes show that theirs arrives.
const token = "made-up-for-conformance"

// stopTime is how long a process has to end once it was asked to.
const stopTime = 20 * time.Second

// server is `skilltriage serve` with a token, and otherwise its default settings.
type server struct {
	binary string
	cmd    *exec.Cmd
	api    *client.Client
}

func startServer(ctx context.Context, binary, data string) (*server, error) {
	api, err := client.New(serverURL, token)
	if err != nil {
		return nil, err
	}
	cmd := exec.CommandContext(ctx, binary, "serve", "--data", data, "--token", token, "--log-level", "warn")
	cmd.Stderr = os.Stderr
	out, err := cmd.StdoutPipe()
	if err != nil {
		return nil, err
	}
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	// It prints its address once it listens.
	if _, err := bufio.NewReader(out).ReadString('\n'); err != nil {
		return nil, fmt.Errorf("the server did not start: %w", cmd.Wait())
	}
	return &server{binary, cmd, api}, nil
}

func (s *server) stop() {
	_ = s.cmd.Process.Signal(os.Interrupt)
	_ = s.cmd.Wait()
}

// judgedRun is a run as the API gives it.
type judgedRun struct {
	Run      run.Record
	Verdicts []verdict
}

type verdict struct {
	Skill, Bucket, Cause string
	Stale                bool
}

// runsSince returns the runs of either source that began after a time, oldest first, once their verdicts are final.
func (s *server) runsSince(ctx context.Context, since time.Time) (runs []judgedRun, err error) {
	if err := waitFor(ctx, s.isSettled); err != nil {
		return nil, err
	}
	for _, source := range []run.Source{run.Production, run.Eval} {
		var list api.RunList
		filter := url.Values{"source": {string(source)}, "from": {since.UTC().Format(time.RFC3339Nano)}}
		if err := s.api.Call(ctx, http.MethodGet, api.RunsRoute.URL(filter), nil, &list); err != nil {
			return nil, err
		}
		for _, listed := range slices.Backward(list.Runs) {
			var r judgedRun
			if err := s.api.Call(ctx, http.MethodGet, api.RunRoute.Path(listed.ID), nil, &r); err != nil {
				return nil, err
			}
			runs = append(runs, r)
		}
	}
	return runs, nil
}

func (s *server) isSettled(ctx context.Context) error {
	var status api.Status
	if err := s.api.Call(ctx, http.MethodGet, api.StatusRoute.Path(), nil, &status); err != nil || status.Rejudging == 0 {
		return err
	}
	return fmt.Errorf("the server is still judging %d skills again", status.Rejudging)
}

// waitFor tries a check until it passes, and returns its last error if it does not in time.
func waitFor(ctx context.Context, check func(context.Context) error) error {
	for deadline := time.Now().Add(stopTime); ; time.Sleep(100 * time.Millisecond) {
		if err := check(ctx); err == nil || ctx.Err() != nil || time.Now().After(deadline) {
			return err
		}
	}
}
