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

	"github.com/prometheus/client_golang/prometheus"

	"github.com/skilltriage/skilltriage/internal/core/safe"
	"github.com/skilltriage/skilltriage/internal/ingest"
	"github.com/skilltriage/skilltriage/internal/query"
	"github.com/skilltriage/skilltriage/internal/server/web"
	"github.com/skilltriage/skilltriage/internal/store"
	"github.com/skilltriage/skilltriage/internal/store/clickhouse"
	"github.com/skilltriage/skilltriage/internal/store/clickhouse/engine"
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

	config   Config
	log      *slog.Logger
	listener *net.TCPListener
	// engine is nil with an external ClickHouse.
	engine  *engine.Engine
	metrics *prometheus.Registry
	// connected is DB without the lease.
	connected *clickhouse.DB
	// closers last as long as the app, and parts while it is the one that writes, or else while it stands by.
	closers, parts closers
	standby        *standby
	failed         chan error
}

// closers run in reverse, so each part stops before those that it uses.
type closers []func() error

func (c *closers) add(closer func() error) { *c = append(*c, closer) }

func (c *closers) run() (err error) {
	for _, closer := range slices.Backward(*c) {
		err = errors.Join(err, closer())
	}
	*c = nil
	return err
}

// Start returns once the server answers. It writes to progress only if it has to fetch the engine.
// If another server is writing to the database, this one stands by: it has no DB, Store, Query or Writer until Wait takes over.
func Start(ctx context.Context, config Config, log *slog.Logger, progress io.Writer) (*App, error) {
	if err := config.check(); err != nil {
		return nil, err
	}
	// The port is taken first, so that a busy one is reported at once.
	listener, err := net.Listen("tcp", config.Listen)
	if err != nil {
		return nil, err
	}
	a := &App{URL: "http://" + listener.Addr().String(), config: config, log: log, listener: listener.(*net.TCPListener)}
	a.closers.add(listener.Close)
	err = a.connect(ctx, progress)
	if err == nil {
		err = a.takeOver(ctx)
	}
	if _, held := errors.AsType[*clickhouse.HeldError](err); held {
		err = a.standBy(err)
	}
	if err != nil {
		return nil, errors.Join(err, a.Close())
	}
	return a, nil
}

func (a *App) connect(ctx context.Context, progress io.Writer) (err error) {
	dsn := a.config.ClickHouse
	if dsn == "" {
		dsn, err = a.startEngine(ctx, a.config, progress)
		if err != nil {
			return err
		}
	}
	a.connected, err = clickhouse.Connect(ctx, dsn, a.config.Cluster)
	if err != nil {
		return err
	}
	a.closers.add(a.connected.Close)
	return a.refuseEmbeddedDatabase()
}

// takeOver makes this the server that writes to the database, and serves it.
func (a *App) takeOver(ctx context.Context) error {
	db, err := a.takeLease(ctx)
	if err != nil {
		return err
	}
	// Requests now wait in the port's queue.
	_ = a.parts.run()
	a.DB, a.standby = db, nil
	a.parts.add(func() error {
		db.ReleaseLease()
		return nil
	})
	if err := a.open(ctx, a.config); err != nil {
		return err
	}
	return a.serve(ctx, a.config)
}

func (a *App) open(ctx context.Context, config Config) (err error) {
	if err := a.DB.Migrate(ctx); err != nil {
		return err
	}
	a.metrics = a.newMetrics()
	now := config.Now
	if now == nil {
		now = time.Now
	}
	retention := store.Retention{Text: time.Duration(config.TextRetention), Runs: time.Duration(config.Retention)}
	a.Store, err = store.Open(ctx, a.DB, retention, now)
	if err != nil {
		return err
	}
	a.Writer, err = ingest.Open(ctx, a.Store, ingest.Config{Sample: config.Sample, Log: a.log, Metrics: a.metrics})
	if err != nil {
		return err
	}
	a.parts.add(a.Writer.Close)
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
	a.engine = e
	a.closers.add(e.Close)
	// The engine holds about 8 MB for each connection, and a new one is cheap. These are gone when trimWhenIdle comes.
	return e.DSN(clickhouse.DefaultDatabase) + "?conn_max_lifetime=" + (idleCheck / 2).String(), nil
}

func (a *App) serve(ctx context.Context, config Config) error {
	if err := a.startRegistry(ctx, config.Registry); err != nil {
		return err
	}
	if err := a.startAlerts(ctx, config.Alerts); err != nil {
		return err
	}
	a.background(ctx, "trim memory", a.trimWhenIdle)
	server, err := web.New(ctx, web.Config{
		Query: a.Query, Writer: a.Writer, Access: config.Access, Sample: config.Sample, Log: a.log, Metrics: a.metrics,
	})
	if err != nil {
		return err
	}
	a.background(ctx, "save sign-outs and refused senders", server.SaveAccessState)
	listener, err := a.borrowListener()
	if err != nil {
		return err
	}
	grpcListener, err := a.listenGRPC(config.GRPCListen)
	if err != nil {
		return errors.Join(err, listener.Close())
	}
	failed := make(chan error, 2)
	a.failed = failed
	if grpcListener != nil {
		go func() { failed <- safe.Call(func() error { return server.ServeGRPC(grpcListener) }) }()
	}
	go func() { failed <- safe.Call(func() error { return server.Serve(listener) }) }()
	a.parts.add(func() error {
		ctx, cancel := context.WithTimeout(context.Background(), drainTimeout)
		defer cancel()
		// Shutdown does not know of a listener that Serve has yet to take up.
		defer listener.Close()
		return server.Shutdown(ctx)
	})
	return nil
}

// borrowListener returns a listener on the app's port that can be closed without giving up the port.
func (a *App) borrowListener() (net.Listener, error) {
	file, err := a.listener.File()
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return net.FileListener(file)
}

// background runs task until the app's parts stop, which waits for it. A task that panics starts again.
func (a *App) background(ctx context.Context, name string, task func(context.Context)) {
	ctx, cancel := context.WithCancel(context.WithoutCancel(ctx))
	var running sync.WaitGroup
	running.Go(func() { safe.Supervise(ctx, a.log, name, task) })
	a.parts.add(func() error {
		cancel()
		running.Wait()
		return nil
	})
}

// Wait serves until ctx ends or the listener fails, and then closes the app. It stands by while another server has the
// database, and takes over when that is gone.
func (a *App) Wait(ctx context.Context) (err error) {
	for err == nil && ctx.Err() == nil {
		if a.standby != nil {
			err = a.awaitTurn(ctx)
			continue
		}
		select {
		case <-ctx.Done():
			a.log.Info("finishing the requests under way")
		case err := <-a.failed:
			return errors.Join(err, a.Close())
		case <-a.DB.LeaseLost():
			err = a.standBy(clickhouse.ErrLeaseLost)
		}
	}
	return errors.Join(err, a.Close())
}

// Close answers the requests under way, and then stops every part. A second call does nothing.
func (a *App) Close() error { return errors.Join(a.parts.run(), a.closers.run()) }
