package app

import (
	"fmt"
	"net"
)

// usualGRPCAddress is where OpenTelemetry's SDKs send gRPC unless they are told otherwise.
const usualGRPCAddress = "127.0.0.1:4317"

// listenGRPC returns nil if there is to be no further port. A collector on the same machine may well have the usual one,
// so only an address that the user chose has to be free.
func (a *App) listenGRPC(address string) (net.Listener, error) {
	if address == "" {
		return nil, nil
	}
	listener, err := net.Listen("tcp", address)
	switch {
	case err == nil:
		a.GRPCAddress = listener.Addr().String()
	case address == usualGRPCAddress:
		a.log.Warn("OTLP's usual port for gRPC is not free, so senders must be pointed at the server's own", "endpoint", a.URL, "error", err)
	default:
		return nil, fmt.Errorf("--grpc-listen: %w", err)
	}
	return listener, nil
}
