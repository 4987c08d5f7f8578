package app

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"os"
	"strings"
	"sync/atomic"
	"time"

	"github.com/skilltriage/skilltriage/internal/api"
	"github.com/skilltriage/skilltriage/internal/store/clickhouse"
	"github.com/skilltriage/skilltriage/internal/store/clickhouse/engine"
)

const (
	// leaseTerm is how long after the writer has died or stalled another server may take over.
	leaseTerm = 15 * time.Second
	leasePoll = 500 * time.Millisecond
)

// takeLease is needed only on an external ClickHouse. The embedded one has a lock on its folder.
func (a *App) takeLease(ctx context.Context) (*clickhouse.DB, error) {
	if a.config.ClickHouse == "" {
		return a.connected, nil
	}
	host, _ := os.Hostname()
	return a.connected.TakeLease(ctx, fmt.Sprintf("%s/%d", host, os.Getpid()), leaseTerm)
}

// refuseEmbeddedDatabase keeps a second writer from coming in through the DSN file of an embedded engine.
func (a *App) refuseEmbeddedDatabase() error {
	if a.config.ClickHouse == "" || a.connected.Name() != clickhouse.DefaultDatabase {
		return nil
	}
	name, err := a.connected.ServerName()
	if name == engine.ServerName {
		return errors.New("this database belongs to the skilltriage that embeds its engine, which is the only one that may write to it")
	}
	return err
}

// standby answers for a server that waits for the lease. It reads nothing: the schema may be an earlier release's, and
// what it knew of the skills would go stale.
type standby struct{ cutOff atomic.Bool }

func (s *standby) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	message := "This server is standing by while another has the database. Try again in a moment."
	switch {
	case s.cutOff.Load():
		message = "ClickHouse is not answering. Nothing that was stored is lost; try again in a moment."
	case r.URL.Path == api.HealthRoute.Path():
		fmt.Fprintln(w, "standing by")
		return
	}
	w.Header().Set("Retry-After", "2")
	if !strings.HasPrefix(r.URL.Path, "/api/") {
		w.Header().Set("Refresh", "2")
		http.Error(w, message, http.StatusServiceUnavailable)
		return
	}
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(http.StatusServiceUnavailable)
	_ = json.NewEncoder(w).Encode(map[string]string{"error": message})
}

// standBy stops every part, and with them all that they remember, and answers 503 in their place.
func (a *App) standBy(why error) error {
	a.log.Warn("standing by", "reason", why)
	// Without the lease their last writes fail, which the next holder repairs.
	_ = a.parts.run()
	listener, err := a.borrowListener()
	if err != nil {
		return err
	}
	a.standby = new(standby)
	server := &http.Server{Handler: a.standby, ReadHeaderTimeout: leaseTerm}
	// No connection is left over for a takeover to break.
	server.SetKeepAlivesEnabled(false)
	go func() { _ = server.Serve(listener) }()
	a.parts.add(func() error {
		ctx, cancel := context.WithTimeout(context.Background(), time.Second)
		defer cancel()
		defer listener.Close()
		_ = server.Shutdown(ctx)
		return nil
	})
	return nil
}

// awaitTurn tries once to take over, after a pause. It fails only for what waiting cannot mend.
func (a *App) awaitTurn(ctx context.Context) error {
	select {
	case <-ctx.Done():
		return nil
	case <-time.After(leasePoll):
	}
	err := a.takeOver(ctx)
	stopping := errors.Is(ctx.Err(), context.Canceled)
	_, held := errors.AsType[*clickhouse.HeldError](err)
	away := errors.Is(err, clickhouse.ErrUnavailable) || errors.Is(err, context.DeadlineExceeded)
	switch {
	case err == nil:
		a.log.Info("took over the database")
	case stopping:
	case !held && !away && !errors.Is(err, clickhouse.ErrLeaseLost):
		return err
	case a.standby == nil:
		return a.standBy(err)
	default:
		a.standby.cutOff.Store(away)
	}
	return nil
}
