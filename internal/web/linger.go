package web

import (
	"io"
	"net"
	"sync/atomic"
	"time"
)

// lingerTime is how long a sender has to notice that it was answered.
const lingerTime = 5 * time.Second

type lingeringListener struct{ net.Listener }

func (l lingeringListener) Accept() (net.Conn, error) {
	conn, err := l.Listener.Accept()
	if tcp, ok := conn.(*net.TCPConn); ok {
		return &lingeringConn{TCPConn: tcp}, nil
	}
	return conn, err
}

// lingeringConn lets an answer reach a sender whose body is too long to wait for. Closing a socket that has unread data
// resets it, and the sender then sees the reset in place of the answer.
type lingeringConn struct {
	*net.TCPConn
	// unread is set when more of a body may be on its way.
	unread atomic.Bool
}

func (c *lingeringConn) Close() error {
	if !c.unread.Swap(false) {
		return c.TCPConn.Close()
	}
	err := c.CloseWrite()
	limit := time.AfterFunc(lingerTime, func() { _ = c.TCPConn.Close() })
	go func() {
		_, _ = io.Copy(io.Discard, c.TCPConn)
		limit.Reset(0)
	}()
	return err
}
