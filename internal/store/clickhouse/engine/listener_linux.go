package engine

import (
	"errors"
	"fmt"
	"net"
	"sync/atomic"

	"github.com/ebitengine/purego"
	"golang.org/x/sys/unix"
)

// maxWaiting is far fewer datagrams than a socket's buffer holds, so no ring of the bell is lost.
const maxWaiting = 32

// privateListener stands in for the engine's listening socket. The engine can listen only on a TCP port, which every local
// user could reach, so its calls of bind, listen and accept are answered here: it opens no port, and gets the guard's connections.
type privateListener struct {
	handoff *net.UnixConn
	// bell is what the engine polls. It has an IP address, as the engine expects, and is connected to itself, so nobody else
	// can ring it. It holds a datagram for each waiting connection.
	bell      int
	waiting   chan int
	listening atomic.Bool

	libcBind, libcAccept uintptr
}

// takeConnections makes the engine serve the connections from handoff. It returns the port for the engine's configuration,
// which is the guard's, so that the engine recognizes itself in a cluster.
func takeConnections(handoff *net.UnixConn, guardPort int, library string, handle uintptr) (port int, err error) {
	l := &privateListener{handoff: handoff, waiting: make(chan int, maxWaiting)}
	l.bell, err = newBell()
	if err != nil {
		return 0, err
	}
	l.libcBind, err = purego.Dlsym(handle, "bind")
	if err != nil {
		return 0, err
	}
	l.libcAccept, err = purego.Dlsym(handle, "accept")
	if err != nil {
		return 0, err
	}
	im, err := readImage(library, handle)
	if err != nil {
		return 0, fmt.Errorf("read %s: %w", library, err)
	}
	go receiveConnections(handoff, im.code.release, func(fd int) {
		// Go made the socket non-blocking, and the engine's reads block.
		_ = unix.SetNonblock(fd, false)
		l.waiting <- fd
		_, _ = unix.Write(l.bell, []byte{0})
	})
	return guardPort, im.redirectImports(map[string]uintptr{
		"bind":   purego.NewCallback(l.bind),
		"listen": purego.NewCallback(l.listen),
		"accept": purego.NewCallback(l.accept),
	})
}

func newBell() (int, error) {
	fd, err := unix.Socket(unix.AF_INET, unix.SOCK_DGRAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return 0, err
	}
	err = unix.Bind(fd, &unix.SockaddrInet4{Addr: [4]byte{127, 0, 0, 1}})
	if err != nil {
		return 0, err
	}
	self, err := unix.Getsockname(fd)
	if err != nil {
		return 0, err
	}
	err = unix.Connect(fd, self)
	// A stranger may have rung between the bind and the connect.
	for drained := error(nil); drained == nil; {
		_, _, drained = unix.Recvfrom(fd, make([]byte, 1), unix.MSG_DONTWAIT)
	}
	return fd, err
}

// bind does nothing for the listening socket, which is the first that the engine binds.
func (l *privateListener) bind(fd int32, address uintptr, length uint32) int32 {
	if !l.listening.Load() {
		return 0
	}
	result, _, _ := purego.SyscallN(l.libcBind, uintptr(fd), address, uintptr(length))
	return int32(result)
}

// listen puts the bell in the place of the engine's socket. It fails for any listener but the first.
func (l *privateListener) listen(fd, _ int32) int32 {
	first := l.listening.CompareAndSwap(false, true)
	if !first {
		return -1
	}
	err := unix.Dup3(l.bell, int(fd), unix.O_CLOEXEC)
	if err == nil {
		_, err = l.handoff.Write([]byte{0})
	}
	if err != nil {
		return -1
	}
	return 0
}

// accept is called when the bell has rung, and when the engine shuts its socket down in order to stop.
func (l *privateListener) accept(_ int32, address, length uintptr) int32 {
	rings, _, err := unix.Recvfrom(l.bell, make([]byte, 1), 0)
	for errors.Is(err, unix.EINTR) {
		rings, _, err = unix.Recvfrom(l.bell, make([]byte, 1), 0)
	}
	if rings <= 0 {
		// The real function fails on the bell, and sets errno, which the engine reads.
		result, _, _ := purego.SyscallN(l.libcAccept, uintptr(l.bell), 0, 0)
		return int32(result)
	}
	fd := <-l.waiting
	// The engine wants a valid address here, and asks for the peer's later. The peer may have gone; our own end has not.
	_, _, _ = unix.Syscall(unix.SYS_GETSOCKNAME, uintptr(fd), address, length)
	return int32(fd)
}
