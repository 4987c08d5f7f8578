// Package engine runs an embedded ClickHouse server in a child process, and keeps it running.
package engine

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"os"
	"path/filepath"
	"sync/atomic"
	"time"

	ch "github.com/ClickHouse/clickhouse-go/v2"
	"github.com/ClickHouse/clickhouse-go/v2/lib/driver"
	"github.com/gofrs/flock"

	"github.com/skilltriage/skilltriage/internal/core/safe"
)

const (
	user         = "skilltriage"
	restartPause = 500 * time.Millisecond
)

var loopback = net.IPv4(127, 0, 0, 1)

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
	// listener stays open while the engine restarts, so that nobody else can take the port and collect the password.
	listener *net.TCPListener
	// running is the latest process, which may have exited.
	running  atomic.Pointer[process]
	restarts atomic.Int64
	stop     context.CancelFunc
	stopped  chan struct{}
}

// Start starts an engine and returns once it takes connections. If it dies it is started again, on the same port.
func Start(ctx context.Context, config Config) (*Engine, error) {
	config.Password = cmp.Or(config.Password, rand.Text())
	listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: loopback, Port: config.Port})
	if err != nil {
		return nil, err
	}
	config.Port = listener.Addr().(*net.TCPAddr).Port
	e := &Engine{config: config, listener: listener, lock: flock.New(filepath.Join(config.Dir, "server.lock")), stopped: make(chan struct{})}
	err = e.lockFolder()
	if err == nil {
		err = withReserve(config.Dir, func() error { return e.firstLaunch(ctx) })
	}
	if err != nil {
		return nil, errors.Join(err, listener.Close(), e.lock.Close())
	}
	go (&guard{engine: e, listener: listener, seen: map[string]time.Time{}}).serve()
	ctx, e.stop = context.WithCancel(context.WithoutCancel(ctx))
	go func() {
		defer close(e.stopped)
		safe.Supervise(ctx, config.Log, "restart the ClickHouse engine", e.keepRunning)
		e.running.Load().stop()
	}()
	return e, nil
}

// DSN returns the address of a database on the engine, password included.
func (e *Engine) DSN(database string) string {
	return fmt.Sprintf("clickhouse://%s:%s@%s/%s", user, e.config.Password, e.listener.Addr(), database)
}

// Restarts counts the times that the engine was started again after it had died.
func (e *Engine) Restarts() int64 { return e.restarts.Load() }

// Rest has this process and the engine's let go of memory that they can get back when they need to.
func (e *Engine) Rest() {
	// An engine that is away holds none.
	_, _ = e.running.Load().handoff.Write([]byte{restSignal})
	releaseOwnCode()
}

// Close stops the engine and waits for it. A second call does nothing.
func (e *Engine) Close() error {
	e.stop()
	<-e.stopped
	_ = e.listener.Close()
	return e.lock.Close()
}

func (e *Engine) connect() (driver.Conn, error) {
	options, err := ch.ParseDSN(e.DSN(""))
	if err != nil {
		return nil, err
	}
	return ch.Open(options)
}

func (e *Engine) lockFolder() error {
	err := os.MkdirAll(e.config.Dir, 0o700)
	if err != nil {
		return err
	}
	locked, err := e.lock.TryLock()
	if err == nil && !locked {
		err = fmt.Errorf("another skilltriage is using %s: stop it, or give this one its own --data", e.config.Dir)
	}
	return err
}

// FreePort returns a loopback port on which nothing listens just now.
func FreePort() (int, error) {
	listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: loopback})
	if err != nil {
		return 0, err
	}
	return listener.Addr().(*net.TCPAddr).Port, listener.Close()
}

func (e *Engine) firstLaunch(ctx context.Context) error {
	err := e.writeFolder()
	if err != nil {
		return err
	}
	return e.launch(ctx)
}

func (e *Engine) launch(ctx context.Context) error {
	p, err := spawn(e.config)
	if err != nil {
		return fmt.Errorf("start the ClickHouse engine: %w", err)
	}
	e.running.Store(p)
	select {
	case <-p.ready:
		return nil
	case <-p.exited:
		// An engine that fails to start may still exit with 0. Only its log has the reason.
		return fmt.Errorf("the ClickHouse engine did not start: %s", logTail(e.config.Dir))
	case <-ctx.Done():
		p.stop()
		return ctx.Err()
	}
}

func (e *Engine) keepRunning(ctx context.Context) {
	for {
		p := e.running.Load()
		select {
		case <-ctx.Done():
			return
		case <-p.exited:
		}
		e.config.Log.Error("the ClickHouse engine stopped; starting it again", "exit", p.exit, "log", logTail(e.config.Dir))
		select {
		case <-ctx.Done():
			return
		case <-time.After(restartPause):
		}
		e.restarts.Add(1)
		err := withReserve(e.config.Dir, func() error { return e.launch(ctx) })
		if err == nil {
			e.config.Log.Info("the ClickHouse engine is back")
		}
	}
}
