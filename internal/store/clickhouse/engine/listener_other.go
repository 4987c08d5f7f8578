//go:build !linux

package engine

import (
	"io"
	"net"
	"os"
	"time"
)

// takeConnections makes the engine serve the connections from handoff. It returns the port for the engine's configuration.
// Only on Linux can the engine be kept from opening that port; here the connections are relayed to it.
func takeConnections(handoff *net.UnixConn, _ int, _ string, _ uintptr) (port int, err error) {
	port, err = FreePort()
	address := &net.TCPAddr{IP: loopback, Port: port}
	go func() {
		awaitListener(address)
		_, _ = handoff.Write([]byte{0})
		receiveConnections(handoff, func() {}, func(fd int) { go relay(fd, address) })
	}()
	return port, err
}

func awaitListener(address *net.TCPAddr) {
	for ; ; time.Sleep(25 * time.Millisecond) {
		conn, err := net.DialTCP("tcp", nil, address)
		if err == nil {
			conn.Close()
			return
		}
	}
}

func relay(fd int, address *net.TCPAddr) {
	client := os.NewFile(uintptr(fd), "client")
	defer client.Close()
	server, err := net.DialTCP("tcp", nil, address)
	if err != nil {
		return
	}
	defer server.Close()
	go func() {
		_, _ = io.Copy(server, client)
		_ = server.CloseWrite()
	}()
	_, _ = io.Copy(client, server)
}
