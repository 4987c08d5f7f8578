package web

import (
	"context"
	"io"
	"net"
	"sync/atomic"
	"time"
)

// lingerTime is how long a sender has to notice that it was answered.
const lingerTime = 5 * time.Second

// lingeringListener accepts the connections of the HTTP server, and passes on to grpc those that are not HTTP/1.
type lingeringListener struct {
	net.Listener
	grpc     *handoverListener
	stopping context.Context
}

func (l lingeringListener) Accept() (net.Conn, error) {
	conn, err := l.Listener.Accept()
	if tcp, ok := conn.(*net.TCPConn); ok {
		return &lingeringConn{Conn: &sharedConn{Conn: tcp, grpc: l.grpc, stopping: l.stopping}, tcp: tcp}, nil
	}
	return conn, err
}

// lingeringConn lets an answer reach a sender whose body is too long to wait for. Closing a socket that has unread data
// resets it, and the sender then sees the reset in place of the answer.
type lingeringConn struct {
	net.Conn
	tcp *net.TCPConn
	// unread is set when more of a body may be on its way.
	unread atomic.Bool
}

func (c *lingeringConn) Close() error {
	if !c.unread.Swap(false) {
		return c.Conn.Close()
	}
	err := c.tcp.CloseWrite()
	limit := time.AfterFunc(lingerTime, func() { _ = c.tcp.Close() })
	go func() {
		_, _ = io.Copy(io.Discard, c.tcp)
		limit.Reset(0)
	}()
	return err
}
