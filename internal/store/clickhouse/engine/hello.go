package engine

import (
	"encoding/binary"
	"errors"
	"io"
	"net"
	"syscall"
)

const maxHelloBytes = 4096

var errNoHello = errors.New("the client does not speak ClickHouse's native protocol")

// hello is the packet with which a client of the native protocol signs in.
type hello struct {
	database, user, password string
	// size is its length in bytes.
	size int
}

// peekHello waits for a whole hello, and leaves it unread.
func peekHello(conn *net.TCPConn) (h hello, err error) {
	raw, err := conn.SyscallConn()
	if err != nil {
		return hello{}, err
	}
	buffer := make([]byte, maxHelloBytes)
	waitErr := raw.Read(func(fd uintptr) (done bool) {
		var n int
		n, _, err = syscall.Recvfrom(int(fd), buffer, syscall.MSG_PEEK)
		switch {
		case errors.Is(err, syscall.EAGAIN):
			return false
		case err != nil:
			return true
		case n == 0:
			err = io.EOF
			return true
		}
		h, err = parseHello(buffer[:n])
		return !errors.Is(err, io.ErrUnexpectedEOF) || n == len(buffer)
	})
	return h, errors.Join(err, waitErr)
}

// parseHello returns io.ErrUnexpectedEOF for the beginning of a hello. The driver's own decoder would allocate as much
// as a stranger's length field asks for.
func parseHello(packet []byte) (hello, error) {
	r := packetReader{rest: packet}
	const helloKind = 0
	if r.number() != helloKind {
		return hello{}, errNoHello
	}
	// The client's name, its major and minor version, and its revision of the protocol.
	_, _, _, _ = r.text(), r.number(), r.number(), r.number()
	h := hello{database: r.text(), user: r.text(), password: r.text()}
	h.size = len(packet) - len(r.rest)
	return h, r.err
}

// packetReader keeps its first error, after which it reads only zeros.
type packetReader struct {
	rest []byte
	err  error
}

func (r *packetReader) number() uint64 {
	value, n := binary.Uvarint(r.rest)
	switch {
	case r.err != nil:
	case n == 0:
		r.err = io.ErrUnexpectedEOF
	case n < 0:
		r.err = errNoHello
	default:
		r.rest = r.rest[n:]
		return value
	}
	return 0
}

func (r *packetReader) text() string {
	length := r.number()
	switch {
	case length > maxHelloBytes:
		r.err = errNoHello
	case length > uint64(len(r.rest)):
		r.err = io.ErrUnexpectedEOF
	default:
		text := string(r.rest[:length])
		r.rest = r.rest[length:]
		return text
	}
	return ""
}
