package engine

import (
	"context"
	"crypto/subtle"
	"errors"
	"fmt"
	"io"
	"net"
	"sync"
	"time"

	"github.com/ClickHouse/ch-go/proto"
	ch "github.com/ClickHouse/clickhouse-go/v2"

	"github.com/skilltriage/skilltriage/internal/core/safe"
)

const (
	helloTimeout = 10 * time.Second
	acceptPause  = 100 * time.Millisecond
	// databaseMemory is how long a database that was seen is taken to exist, which spares most connections a query.
	databaseMemory = 10 * time.Second
)

// guard owns the engine's port. The engine aborts on any sign-in that fails, and has a user with no password, so it gets only
// the connections whose first packet has the right user and password and a database that exists. The guard reads that
// packet without taking it and passes the socket itself on, so it has no part in the queries.
type guard struct {
	engine   *Engine
	listener *net.TCPListener

	mu   sync.Mutex
	seen map[string]time.Time
}

// serve admits connections until the listener is closed.
func (g *guard) serve() {
	for {
		conn, err := g.listener.AcceptTCP()
		if errors.Is(err, net.ErrClosed) {
			return
		}
		if err != nil {
			time.Sleep(acceptPause)
			continue
		}
		go func() {
			defer conn.Close()
			err := safe.Call(func() error { return g.admit(conn) })
			if err != nil {
				g.engine.config.Log.Debug("a connection to the ClickHouse engine was refused", "error", err)
			}
		}()
	}
}

func (g *guard) admit(conn *net.TCPConn) error {
	ctx, cancel := context.WithTimeout(context.Background(), helloTimeout)
	defer cancel()
	err := conn.SetDeadline(time.Now().Add(helloTimeout))
	if err != nil {
		return err
	}
	h, err := peekHello(conn)
	if err != nil {
		return err
	}
	if h.user != user || subtle.ConstantTimeCompare([]byte(h.password), []byte(g.engine.config.Password)) != 1 {
		return refuse(conn, h, proto.ErrAuthenticationFailed, "Authentication failed: the user and password are in "+DSNFile+", and change at each start")
	}
	exists, err := g.hasDatabase(ctx, h.database)
	if err != nil {
		return err
	}
	if !exists {
		return refuse(conn, h, proto.ErrUnknownDatabase, fmt.Sprintf("Database %s does not exist", h.database))
	}
	return g.engine.running.Load().take(conn)
}

func (g *guard) hasDatabase(ctx context.Context, name string) (bool, error) {
	g.mu.Lock()
	seen := time.Since(g.seen[name]) < databaseMemory
	g.mu.Unlock()
	if name == "" || seen {
		return true, nil
	}
	conn, err := g.engine.connect()
	if err != nil {
		return false, err
	}
	defer conn.Close()
	var exists bool
	err = conn.QueryRow(ctx, `SELECT toBool(count()) FROM system.databases WHERE name = {name:String}`, ch.Named("name", name)).Scan(&exists)
	if exists {
		g.mu.Lock()
		defer g.mu.Unlock()
		g.seen[name] = time.Now()
	}
	return exists, err
}

// refuse answers as a ClickHouse server would, and returns the reason.
func refuse(conn *net.TCPConn, h hello, code proto.Error, message string) error {
	// Closing a socket that has unread data resets it, and the client would miss the answer.
	_, _ = io.CopyN(io.Discard, conn, int64(h.size))
	var packet proto.Buffer
	proto.ServerCodeException.Encode(&packet)
	(&proto.Exception{Code: code, Name: "DB::Exception", Message: message}).EncodeAware(&packet, 0)
	_, _ = conn.Write(packet.Buf)
	return errors.New(message)
}
