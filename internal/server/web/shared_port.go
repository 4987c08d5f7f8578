package web

import (
	"bytes"
	"context"
	"io"
	"net"
	"sync"
	"sync/atomic"
	"time"
)

// SDKs take one endpoint and differ in whether they speak HTTP or gRPC to it, so the server's port serves both.

// http2Start begins every connection of gRPC without TLS, and no HTTP/1 request that this server would answer.
var http2Start = []byte("PRI")

// sharedConn is a connection to the HTTP server. If its first bytes are those of gRPC, it goes to that server instead,
// and looks to this one as if it had ended.
type sharedConn struct {
	net.Conn
	grpc *handoverListener
	// stopping ends the wait for the first bytes, or a connection that a browser opened in advance would hold up a shutdown.
	stopping   context.Context
	begun      bool
	handedOver atomic.Bool
}

func (c *sharedConn) Read(p []byte) (int, error) {
	if c.begun {
		return c.Conn.Read(p)
	}
	c.begun = true
	keep := context.AfterFunc(c.stopping, func() { _ = c.SetReadDeadline(time.Now()) })
	n, err := io.ReadAtLeast(c.Conn, p, len(http2Start))
	if !keep() {
		return 0, io.EOF
	}
	if err != nil || !bytes.HasPrefix(p[:n], http2Start) {
		return n, err
	}
	c.handedOver.Store(true)
	_ = c.SetDeadline(time.Time{})
	c.grpc.hand(&replayedConn{c.Conn, io.MultiReader(bytes.NewReader(bytes.Clone(p[:n])), c.Conn)})
	return 0, io.EOF
}

func (c *sharedConn) Close() error {
	if c.handedOver.Load() {
		return nil
	}
	return c.Conn.Close()
}

// replayedConn is a connection of which some bytes had been read already.
type replayedConn struct {
	net.Conn
	all io.Reader
}

func (c *replayedConn) Read(p []byte) (int, error) { return c.all.Read(p) }

// handoverListener accepts the connections that are handed to it.
type handoverListener struct {
	addr   net.Addr
	conns  chan net.Conn
	closed chan struct{}
	once   sync.Once
}

func newHandoverListener(addr net.Addr) *handoverListener {
	return &handoverListener{addr: addr, conns: make(chan net.Conn), closed: make(chan struct{})}
}

func (l *handoverListener) hand(conn net.Conn) {
	select {
	case l.conns <- conn:
	case <-l.closed:
		_ = conn.Close()
	}
}

func (l *handoverListener) Accept() (net.Conn, error) {
	select {
	case conn := <-l.conns:
		return conn, nil
	case <-l.closed:
		return nil, net.ErrClosed
	}
}

func (l *handoverListener) Close() error {
	l.once.Do(func() { close(l.closed) })
	return nil
}

func (l *handoverListener) Addr() net.Addr { return l.addr }
