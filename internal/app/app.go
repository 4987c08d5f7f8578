// Package app assembles a running skilltriage from its parts, for serve, for demo and for tests.
package app

import (
	"context"
	"errors"
	"io"
	"log/slog"
	"net"
	"slices"
	"sync"
	"time"

	"github.com/skilltriage/skilltriage/internal/clickhouse"
	"github.com/skilltriage/skilltriage/internal/clickhouse/engine"
	"github.com/skilltriage/skilltriage/internal/ingest"
	"github.com/skilltriage/skilltriage/internal/query"
	"github.com/skilltriage/skilltriage/internal/safe"
	"github.com/skilltriage/skilltriage/internal/store"
	"github.com/skilltriage/skilltriage/internal/web"
)

const drainTimeout = time.Minute

// App is a running server.
type App struct {
	// URL is where it listens, with no trailing slash.
	URL string
	// GRPCAddress is the further address for OTLP over gRPC, if it has one.
	GRPCAddress string

	DB     *clickhouse.DB
	Store  *store.Store
	Query  *query.Service
	Writer *ingest.Writer

	log *slog.Logger
	// closers run in reverse, so each part stops before those that it uses.
	closers []func() error
	failed  chan error
}

// Start returns once the server answers. It writes to progress only if it has to fetch the engine.
func Start(ctx context.Context, config Config, log *slog.Logger, progress io.Writer) (*App, error) {
	if err := config.check(); err != nil {
		return nil, err
	}
	// The port is taken first, so that a busy one is reported at once.
	listener, err := net.Listen("tcp", config.Listen)
	if err != nil {
		return nil, err
	}
	a := &App{URL: "http://" + listener.Addr().String(), log: log, failed: make(chan error, 2)}
	if err = a.open(ctx, config, progress); err == nil {
		err = a.serve(ctx, config, listener)
	}
	if err != nil {
		return nil, errors.Join(err, listener.Close(), a.Close())
	}
	return a, nil
}

func (a *App) open(ctx context.Context, config Config, progress io.Writer) (err error) {
	dsn := config.ClickHouse
	if dsn == "" {
		if dsn, err = a.startEngine(ctx, config, progress); err != nil {
			return err
		}
	}
	if a.DB, err = clickhouse.Open(ctx, dsn, config.Cluster); err != nil {
		return err
	}
	a.closers = append(a.closers, a.DB.Close)

	now := config.Now
	if now == nil {
		now = time.Now
	}
	retention := store.Retention{Text: time.Duration(config.TextRetention), Runs: time.Duration(config.Retention)}
	if a.Store, err = store.Open(ctx, a.DB, retention, now); err != nil {
		return err
	}
	if a.Writer, err = ingest.Open(ctx, a.Store, ingest.Config{Sample: config.Sample, Log: a.log}); err != nil {
		return err
	}
	a.closers = append(a.closers, a.Writer.Close)
	if config.Sample < 1 {
		a.log.Info("keeping only a share of the production sessions, and every eval run", "sample", config.Sample)
	}
	a.Query = query.New(a.DB, a.Store)
	return nil
}

func (a *App) startEngine(ctx context.Context, config Config, progress io.Writer) (dsn string, err error) {
	library, err := engine.Library(ctx, progress)
	if err != nil {
		return "", err
	}
	e, err := engine.Start(ctx, engine.Config{Dir: config.Data, Library: library, Throwaway: config.Throwaway, Log: a.log})
	if err != nil {
		return "", err
	}
	a.closers = append(a.closers, e.Close)
	return e.DSN(clickhouse.DefaultDatabase), nil
}

func (a *App) serve(ctx context.Context, config Config, listener net.Listener) error {
	if err := a.startRegistry(ctx, config.Registry); err != nil {
		return err
	}
	if err := a.startAlerts(ctx, config.Alerts); err != nil {
		return err
	}
	a.background(ctx, "trim memory", func(ctx context.Context) { a.trimWhenIdle(ctx, config.ClickHouse == "") })
	server, err := web.New(ctx, web.Config{Store: a.Store, Query: a.Query, Writer: a.Writer, Access: config.Access, Sample: config.Sample, Log: a.log})
	if err != nil {
		return err
	}
	a.background(ctx, "save sign-outs and refused senders", server.SaveAccessState)
	grpcListener, err := a.listenGRPC(config.GRPCListen)
	if err != nil {
		return err
	}
	if grpcListener != nil {
		go func() { a.failed <- server.ServeGRPC(grpcListener) }()
	}
	go func() { a.failed <- server.Serve(listener) }()
	a.closers = append(a.closers, func() error {
		ctx, cancel := context.WithTimeout(context.Background(), drainTimeout)
		defer cancel()
		// Shutdown does not know of a listener that Serve has yet to take up.
		defer listener.Close()
		return server.Shutdown(ctx)
	})
	return nil
}

// background runs task until the app closes, which waits for it. A task that panics starts again.
func (a *App) background(ctx context.Context, name string, task func(context.Context)) {
	ctx, cancel := context.WithCancel(context.WithoutCancel(ctx))
	var running sync.WaitGroup
	running.Go(func() { safe.Supervise(ctx, a.log, name, task) })
	a.closers = append(a.closers, func() error {
		cancel()
		running.Wait()
		return nil
	})
}

// Wait serves until ctx ends or the listener fails, and then closes the app.
func (a *App) Wait(ctx context.Context) error {
	select {
	case <-ctx.Done():
		a.log.Info("finishing the requests under way")
		return a.Close()
	case err := <-a.failed:
		return errors.Join(err, a.Close())
	}
}

// Close answers the requests under way, and then stops every part. A second call does nothing.
func (a *App) Close() error {
	var err error
	for _, closer := range slices.Backward(a.closers) {
		err = errors.Join(err, closer())
	}
	a.closers = nil
	return err
}
