// Package web serves the pages and the API. A handler parses, asks and renders.
package web

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"time"

	"github.com/gofiber/fiber/v2"
	"github.com/prometheus/client_golang/prometheus"
	"golang.org/x/sync/semaphore"
	"google.golang.org/grpc"

	"github.com/skilltriage/skilltriage/internal/ingest"
	"github.com/skilltriage/skilltriage/internal/query"
)

const (
	// maxHeaderBytes leaves room for the large cookies of single sign-on.
	maxHeaderBytes = 32 << 10
	idleTimeout    = 2 * time.Minute
)

// Config is what a server is made of.
type Config struct {
	Query  *query.Service
	Writer *ingest.Writer
	Access Access
	// Sample is the share of production sessions that Writer keeps.
	Sample float64
	Log    *slog.Logger
	// Metrics is what /metrics serves. The server adds its own to it.
	Metrics *prometheus.Registry
}

// Server is the HTTP side of skilltriage.
type Server struct {
	query  *query.Service
	writer *ingest.Writer
	access Access
	sample float64
	log    *slog.Logger

	fiber     *fiber.App
	grpc      *grpc.Server
	allRoutes []fiber.Route
	metrics   *metrics
	sessions  *browserSessions
	refused   *refusedSenders
	// flushers admits one read at a time to storing the runs of spans.
	flushers *semaphore.Weighted
	// inFlight weighs the request bodies that are in memory, and decoders counts those of OTLP that are being decoded.
	inFlight, decoders *semaphore.Weighted
	// receivers counts the messages of gRPC that are being read.
	receivers *semaphore.Weighted
	// stopping ends when Shutdown begins.
	stopping context.Context
	stop     context.CancelFunc
}

// New returns a server with all its routes.
func New(ctx context.Context, config Config) (*Server, error) {
	databaseID, err := config.Query.DatabaseID(ctx)
	if err != nil {
		return nil, fmt.Errorf("identify the database: %w", err)
	}
	refused, err := config.Query.RefusedSenders(ctx)
	if err != nil {
		return nil, err
	}
	s := &Server{
		query: config.Query, writer: config.Writer,
		access: config.Access, sample: config.Sample, log: config.Log,
		metrics:  newMetrics(config.Metrics),
		sessions: &browserSessions{query: config.Query, writer: config.Writer, access: config.Access, databaseID: databaseID},
		refused:  &refusedSenders{query: config.Query, writer: config.Writer, senders: refused},
		flushers: semaphore.NewWeighted(1),
		inFlight: semaphore.NewWeighted(maxBytesInFlight), decoders: semaphore.NewWeighted(maxOTLPDecoders),
		receivers: semaphore.NewWeighted(maxGRPCReceivers),
	}
	s.stopping, s.stop = context.WithCancel(context.WithoutCancel(ctx))
	s.fiber = fiber.New(fiber.Config{
		DisableStartupMessage: true,
		ErrorHandler:          s.answerError,
		CaseSensitive:         true,
		// Without this a string from the request is a view of a buffer that the next request reuses.
		Immutable: true,
		// A body is read only by readBody, once its sender is known and there is room for it.
		StreamRequestBody:            true,
		DisablePreParseMultipartForm: true,
		ReadBufferSize:               maxHeaderBytes,
		ReadTimeout:                  5 * time.Minute,
		IdleTimeout:                  idleTimeout,
		EnableTrustedProxyCheck:      true,
		TrustedProxies:               config.Access.trustedRanges(),
	})
	s.routes()
	s.grpc = s.newGRPCServer()
	return s, nil
}

// saveInterval bounds how often strangers can make the server write.
const saveInterval = 10 * time.Second

// SaveAccessState stores the refused senders, and any sign-out that could not be stored at once. It does so from time to
// time, and once more when ctx ends.
func (s *Server) SaveAccessState(ctx context.Context) {
	for last := false; !last; {
		select {
		case <-ctx.Done():
			last = true
		case <-time.After(saveInterval):
		}
		saving, cancel := context.WithTimeout(context.WithoutCancel(ctx), saveInterval)
		err := errors.Join(s.sessions.save(saving), s.refused.save(saving))
		cancel()
		if err != nil {
			s.log.Warn("sign-outs or refused senders could not be stored", "error", err)
		}
	}
}

// Serve answers requests, OTLP over gRPC among them, until Shutdown.
func (s *Server) Serve(listener net.Listener) error {
	handover := newHandoverListener(listener.Addr())
	// This ends only at Shutdown, since the listener cannot fail.
	go func() { _ = s.grpc.Serve(handover) }()
	return s.fiber.Listener(lingeringListener{listener, handover, s.stopping})
}

// Shutdown stops listening, and waits for the requests under way until ctx ends.
func (s *Server) Shutdown(ctx context.Context) error {
	s.stop()
	defer s.stopGRPC(ctx)
	return s.fiber.ShutdownWithContext(ctx)
}
