package web

import (
	"context"
	"net"
	"strconv"
	"strings"
	"time"

	"go.opentelemetry.io/collector/pdata/ptrace/ptraceotlp"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	_ "google.golang.org/grpc/encoding/gzip" // It is the one compression that OTLP asks of a server.
	"google.golang.org/grpc/keepalive"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/peer"
	"google.golang.org/grpc/status"
	"google.golang.org/grpc/tap"

	"github.com/skilltriage/skilltriage/internal/api"
	"github.com/skilltriage/skilltriage/internal/core/safe"
	"github.com/skilltriage/skilltriage/internal/source/otlp"
)

const (
	// maxGRPCReceivers bounds the messages that are being read, since gRPC tells a message's size only once it has it all.
	maxGRPCReceivers = 4
	// A request that waits for its turn holds at most grpcWindowBytes, and a connection at most maxGRPCStreams of those.
	grpcWindowBytes = 256 << 10
	maxGRPCStreams  = 32
)

// exportFunc takes the body of an export request, and returns a partial success or nil.
type exportFunc func(ctx context.Context, body []byte) (*ptraceotlp.ExportResponse, error)

// newGRPCServer serves OTLP. Its methods are declared as streams, so that a sender is known before its message is read.
func (s *Server) newGRPCServer() *grpc.Server {
	server := grpc.NewServer(
		grpc.ForceServerCodec(rawCodec{}), grpc.InTapHandle(withGRPCDeadline),
		grpc.MaxRecvMsgSize(maxBodyBytes), grpc.MaxHeaderListSize(maxHeaderBytes),
		grpc.StaticStreamWindowSize(grpcWindowBytes), grpc.StaticConnWindowSize(maxGRPCStreams*grpcWindowBytes),
		grpc.MaxConcurrentStreams(maxGRPCStreams), grpc.KeepaliveParams(keepalive.ServerParameters{MaxConnectionIdle: idleTimeout}),
	)
	drop := func(context.Context, []byte) (*ptraceotlp.ExportResponse, error) { return nil, nil }
	for service, export := range map[string]exportFunc{
		"trace.v1.TraceService": func(ctx context.Context, body []byte) (*ptraceotlp.ExportResponse, error) {
			return s.takeTraces(ctx, body, otlp.DecodeProtobuf)
		},
		"metrics.v1.MetricsService": drop,
		"logs.v1.LogsService":       drop,
	} {
		route := service[strings.LastIndex(service, ".")+1:] + "/Export"
		server.RegisterService(&grpc.ServiceDesc{
			ServiceName: "opentelemetry.proto.collector." + service,
			Streams:     []grpc.StreamDesc{{StreamName: "Export", Handler: s.grpcHandler(route, export)}},
		}, nil)
	}
	return server
}

// rawCodec leaves messages as bytes, because a request is measured before it is decoded.
type rawCodec struct{}

func (rawCodec) Name() string                  { return "proto" }
func (rawCodec) Marshal(v any) ([]byte, error) { return v.([]byte), nil }

func (rawCodec) Unmarshal(data []byte, v any) error {
	*v.(*[]byte) = data
	return nil
}

// withGRPCDeadline bounds a request whose sender has set no deadline, the reading of its message included.
func withGRPCDeadline(ctx context.Context, _ *tap.Info) (context.Context, error) {
	ctx, cancel := context.WithTimeout(ctx, writeDeadline)
	context.AfterFunc(ctx, cancel)
	return ctx, nil
}

func (s *Server) grpcHandler(route string, export exportFunc) grpc.StreamHandler {
	return func(_ any, stream grpc.ServerStream) error {
		start := time.Now()
		err := s.authorizeGRPC(stream.Context(), route)
		if err == nil {
			err = s.grpcError(safe.Call(func() error { return s.answerGRPC(stream, export) }))
		}
		code, took := status.Code(err), time.Since(start)
		s.metrics.requests.WithLabelValues("gRPC", route, strconv.Itoa(int(code))).Observe(took.Seconds())
		s.log.Debug("request", "method", "gRPC", "route", route, "status", code, "took", took)
		return err
	}
}

// authorizeGRPC admits whom HTTP would admit by token. A proxy's user header stands for a person, and does not count.
func (s *Server) authorizeGRPC(ctx context.Context, route string) error {
	header := func(name string) string { return strings.Join(metadata.ValueFromIncomingContext(ctx, name), ",") }
	if !s.access.AsksToSignIn() {
		if !isLoopbackHost(header(":authority")) {
			return status.Error(codes.PermissionDenied, onlyAsLocalhost)
		}
		return nil
	}
	credential := header("authorization")
	reason, refusal := tokenFault(credential), status.Error(codes.Unauthenticated, "This server needs a valid token: send authorization: Bearer TOKEN.")
	switch s.access.roleOfBearer(credential) {
	case roleAdmin, roleWorker:
		return nil
	case roleReader:
		reason, refusal = api.NotAllowed, status.Error(codes.PermissionDenied, "This token can only read.")
	}
	sender, _ := peer.FromContext(ctx)
	tcp, _ := sender.Addr.(*net.TCPAddr)
	s.refused.add(api.Sender{
		Address: s.senderAddress(tcp.AddrPort().Addr().Unmap(), header("x-forwarded-for")).String(),
		Client:  s.clientName(header("user-agent"), credential), Route: "gRPC " + route, Reason: reason,
	})
	return refusal
}

func (s *Server) answerGRPC(stream grpc.ServerStream, export exportFunc) error {
	room := &share{of: s.inFlight}
	defer room.release()
	body, err := s.receiveGRPC(stream, room)
	if err != nil {
		return err
	}
	// As over HTTP, spans that have arrived are stored even if their sender leaves.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(stream.Context()), writeDeadline)
	defer cancel()
	partial, err := export(ctx, body)
	if err != nil {
		return err
	}
	reply, err := successProtobuf(partial)
	if err != nil {
		return err
	}
	return stream.SendMsg(reply)
}

// receiveGRPC returns the request's message, decompressed, which then counts against maxBytesInFlight.
func (s *Server) receiveGRPC(stream grpc.ServerStream, room *share) (body []byte, err error) {
	err = s.receivers.Acquire(stream.Context(), 1)
	if err != nil {
		return nil, errBusy
	}
	defer s.receivers.Release(1)
	err = stream.RecvMsg(&body)
	if err == nil && !room.growTo(len(body)) {
		err = errBusy
	}
	return body, err
}

// grpcError gives an error the code that stands for its HTTP status. Unavailable is the one that every SDK retries.
func (s *Server) grpcError(err error) error {
	if _, hasCode := status.FromError(err); hasCode {
		return err
	}
	httpStatus, message := s.explain(err)
	code := codes.InvalidArgument
	if mayRetry(httpStatus) {
		code = codes.Unavailable
	}
	return status.Error(code, message)
}

// ServeGRPC answers OTLP over gRPC on a further listener, until Shutdown.
func (s *Server) ServeGRPC(listener net.Listener) error { return s.grpc.Serve(listener) }

// stopGRPC waits for the requests under way until ctx ends.
func (s *Server) stopGRPC(ctx context.Context) {
	defer context.AfterFunc(ctx, s.grpc.Stop)()
	s.grpc.GracefulStop()
}
