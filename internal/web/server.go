// Package web serves the pages and the API. A handler parses, asks and renders.
package web

import (
	"context"
	"log/slog"
	"net"
	"time"

	"github.com/gofiber/fiber/v2"
	"golang.org/x/sync/semaphore"

	"github.com/skilltriage/skilltriage/internal/ingest"
	"github.com/skilltriage/skilltriage/internal/query"
	"github.com/skilltriage/skilltriage/internal/store"
)

// Config is what a server is made of.
type Config struct {
	Store  *store.Store
	Query  *query.Service
	Writer *ingest.Writer
	Access Access
	// Sample is the share of production sessions that Writer keeps.
	Sample float64
	Log    *slog.Logger
}

// Server is the HTTP side of skilltriage.
type Server struct {
	store  *store.Store
	query  *query.Service
	writer *ingest.Writer
	access Access
	sample float64
	log    *slog.Logger

	fiber   *fiber.App
	metrics *metrics
	// inFlight weighs the request bodies that are in memory, and decoders counts those of OTLP that are being decoded.
	inFlight, decoders *semaphore.Weighted
}

// New returns a server with all its routes.
func New(config Config) *Server {
	s := &Server{
		store: config.Store, query: config.Query, writer: config.Writer,
		access: config.Access, sample: config.Sample, log: config.Log,
		metrics:  newMetrics(config.Writer),
		inFlight: semaphore.NewWeighted(maxBytesInFlight), decoders: semaphore.NewWeighted(maxOTLPDecoders),
	}
	s.fiber = fiber.New(fiber.Config{
		DisableStartupMessage: true,
		ErrorHandler:          s.answerError,
		CaseSensitive:         true,
		// Without this a string from the request is a view of a buffer that the next request reuses.
		Immutable: true,
		// A body is read only by readBody, once its sender is known and there is room for it.
		StreamRequestBody:            true,
		DisablePreParseMultipartForm: true,
		// Single sign-on brings large cookies.
		ReadBufferSize:          32 << 10,
		ReadTimeout:             5 * time.Minute,
		IdleTimeout:             2 * time.Minute,
		EnableTrustedProxyCheck: true,
		TrustedProxies:          config.Access.trustedRanges(),
	})
	s.routes()
	return s
}

// Serve answers requests until Shutdown.
func (s *Server) Serve(listener net.Listener) error {
	return s.fiber.Listener(lingeringListener{listener})
}

// Shutdown stops listening, and waits for the requests under way until ctx ends.
func (s *Server) Shutdown(ctx context.Context) error { return s.fiber.ShutdownWithContext(ctx) }
