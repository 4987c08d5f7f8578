// Package engine runs an embedded ClickHouse server in a child process, and keeps it running.
package engine

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/sha256"
	_ "embed"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	ch "github.com/ClickHouse/clickhouse-go/v2"
	"github.com/gofrs/flock"
)

var (
	//go:embed config.xml
	configXML string
	//go:embed users.xml
	usersXML string
)

const (
	user         = "skilltriage"
	logName      = "engine.log"
	restartPause = 500 * time.Millisecond
)

// Config says where an engine lives.
type Config struct {
	// Dir holds the engine's data, configuration and log. Files in its config.d add to the configuration.
	Dir string
	// Library is the path of the chDB library.
	Library string
	// Throwaway makes the engine remove Dir when it stops, even if this process was killed.
	Throwaway bool
	// Port and Password are chosen at random unless they are set.
	Port     int
	Password string
	Log      *slog.Logger
}

// Engine is a running ClickHouse server on loopback.
type Engine struct {
	config Config
	lock   *flock.Flock
	// process belongs to the supervisor once Start has returned.
	process *process
	stop    context.CancelFunc
	stopped chan struct{}
}

type process struct {
	// The engine runs until its standard input closes, which also happens when this process dies.
	stdin  io.Closer
	exited chan struct{}
	// exit is how it ended, once exited is closed.
	exit error
}

// Start starts an engine and returns once it answers. If it dies it is started again, on the same port.
func Start(ctx context.Context, config Config) (*Engine, error) {
	e := &Engine{config: config, lock: flock.New(filepath.Join(config.Dir, "server.lock")), stopped: make(chan struct{})}
	err := e.prepare()
	if err == nil {
		err = e.launch(ctx)
	}
	if err != nil {
		return nil, errors.Join(err, e.lock.Close())
	}
	ctx, e.stop = context.WithCancel(context.WithoutCancel(ctx))
	go e.supervise(ctx)
	return e, nil
}

// DSN returns the address of a database on the engine, password included.
func (e *Engine) DSN(database string) string {
	return fmt.Sprintf("clickhouse://%s:%s@127.0.0.1:%d/%s", user, e.config.Password, e.config.Port, database)
}

// Close stops the engine and waits for it.
func (e *Engine) Close() error {
	e.stop()
	<-e.stopped
	return e.lock.Close()
}

func (e *Engine) prepare() error {
	if err := os.MkdirAll(e.config.Dir, 0o700); err != nil {
		return err
	}
	if locked, err := e.lock.TryLock(); err != nil {
		return err
	} else if !locked {
		return fmt.Errorf("another skilltriage is using %s: stop it, or give this one its own --data", e.config.Dir)
	}
	e.config.Password = cmp.Or(e.config.Password, rand.Text())
	if e.config.Port == 0 {
		port, err := FreePort()
		if err != nil {
			return err
		}
		e.config.Port = port
	}
	for name, text := range map[string]string{"config.xml": configXML, "users.xml": usersXML, "start.sql": "SYSTEM START LISTEN TCP;\n"} {
		if err := os.WriteFile(filepath.Join(e.config.Dir, name), []byte(text), 0o600); err != nil {
			return err
		}
	}
	return nil
}

// FreePort returns a loopback port on which nothing listens just now.
func FreePort() (int, error) {
	listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	if err != nil {
		return 0, err
	}
	return listener.Addr().(*net.TCPAddr).Port, listener.Close()
}

func (e *Engine) supervise(ctx context.Context) {
	defer close(e.stopped)
	for {
		select {
		case <-ctx.Done():
			e.process.stop()
			return
		case <-e.process.exited:
		}
		e.config.Log.Error("the ClickHouse engine stopped; starting it again", "exit", e.process.exit, "log", e.lastWords())
		select {
		case <-ctx.Done():
		case <-time.After(restartPause):
			if err := e.launch(ctx); err == nil {
				e.config.Log.Info("the ClickHouse engine is back")
			}
		}
	}
}

func (e *Engine) launch(ctx context.Context) error {
	p, err := e.spawn()
	if err != nil {
		return fmt.Errorf("start the ClickHouse engine: %w", err)
	}
	e.process = p
	options, err := ch.ParseDSN(e.DSN(""))
	if err != nil {
		return err
	}
	conn, err := ch.Open(options)
	if err != nil {
		return err
	}
	defer conn.Close()
	for conn.Ping(ctx) != nil {
		select {
		case <-p.exited:
			// An engine that fails to start may still exit with 0. Only its log has the reason.
			return fmt.Errorf("the ClickHouse engine did not start: %s", e.lastWords())
		case <-ctx.Done():
			p.stop()
			return ctx.Err()
		case <-time.After(25 * time.Millisecond):
		}
	}
	return nil
}

func (e *Engine) spawn() (*process, error) {
	binary, err := os.Executable()
	if err != nil {
		return nil, err
	}
	log, err := os.Create(filepath.Join(e.config.Dir, logName))
	if err != nil {
		return nil, err
	}
	defer log.Close()
	fate := keepData
	if e.config.Throwaway {
		fate = discardData
	}
	cmd := exec.Command(binary, childCommand, e.config.Library, fate)
	cmd.Dir, cmd.Stdout, cmd.Stderr = e.config.Dir, log, log
	cmd.Env = append(cmd.Environ(),
		fmt.Sprintf("ENGINE_PORT=%d", e.config.Port),
		fmt.Sprintf("ENGINE_PASSWORD_SHA256=%x", sha256.Sum256([]byte(e.config.Password))))
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	stdin, err := cmd.StdinPipe()
	if err != nil {
		return nil, err
	}
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	p := &process{stdin: stdin, exited: make(chan struct{})}
	go func() {
		p.exit = cmd.Wait()
		close(p.exited)
	}()
	return p, nil
}

func (p *process) stop() {
	_ = p.stdin.Close()
	<-p.exited
}

// lastWords returns the end of what the engine printed.
func (e *Engine) lastWords() string {
	log, _ := os.ReadFile(filepath.Join(e.config.Dir, logName))
	return cmp.Or(strings.TrimSpace(string(log[max(0, len(log)-2000):])), "it printed nothing")
}
