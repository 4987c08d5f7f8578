package engine

import (
	"cmp"
	"errors"
	"net"
	"os"
	"runtime/debug"
	"syscall"
)

// The guard and the engine's process share a pair of Unix sockets. The child sends one byte when it takes connections, and
// the guard then sends one byte for each connection, with the connection's descriptor attached.
// The byte restSignal, with nothing attached, says that the server has become idle.

// handoffFD is the child's end: the first descriptor after the standard three.
const handoffFD = 3

const restSignal = 1

func newHandoff() (parent *net.UnixConn, child *os.File, err error) {
	// The lock keeps a process that starts meanwhile from inheriting the sockets.
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	pair, err := syscall.Socketpair(syscall.AF_UNIX, syscall.SOCK_STREAM, 0)
	if err != nil {
		return nil, nil, err
	}
	syscall.CloseOnExec(pair[0])
	syscall.CloseOnExec(pair[1])
	child = os.NewFile(uintptr(pair[1]), "handoff")
	parent, err = openHandoff(pair[0])
	if err != nil {
		return nil, nil, errors.Join(err, child.Close())
	}
	return parent, child, nil
}

func openHandoff(fd int) (*net.UnixConn, error) {
	file := os.NewFile(uintptr(fd), "handoff")
	defer file.Close()
	conn, err := net.FileConn(file)
	if err != nil {
		return nil, err
	}
	return conn.(*net.UnixConn), nil
}

func sendConnection(handoff *net.UnixConn, conn *net.TCPConn) error {
	raw, err := conn.SyscallConn()
	if err != nil {
		return err
	}
	controlErr := raw.Control(func(fd uintptr) {
		_, _, err = handoff.WriteMsgUnix([]byte{0}, syscall.UnixRights(int(fd)), nil)
	})
	return cmp.Or(err, controlErr)
}

// receiveConnections calls take with each descriptor that the guard sends and rest for each restSignal, until the guard is gone.
func receiveConnections(handoff *net.UnixConn, rest func(), take func(fd int)) {
	sent, attached := make([]byte, 1), make([]byte, syscall.CmsgSpace(4))
	for {
		n, size, _, _, err := handoff.ReadMsgUnix(sent, attached)
		if err != nil || n == 0 {
			return
		}
		if sent[0] == restSignal {
			debug.FreeOSMemory()
			rest()
			releaseOwnCode()
		}
		// A process that has too many open files gets the byte alone, and the client sees its connection close.
		messages, _ := syscall.ParseSocketControlMessage(attached[:size])
		for _, message := range messages {
			fds, _ := syscall.ParseUnixRights(&message)
			for _, fd := range fds {
				take(fd)
			}
		}
	}
}
