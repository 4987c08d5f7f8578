package web

import (
	"context"
	"fmt"
	"time"

	"github.com/gofiber/fiber/v2"

	"github.com/skilltriage/skilltriage/internal/core/safe"
)

// flushPatience is how long a read waits for the writer before it answers from what is stored.
const flushPatience = 5 * time.Second

// flushTraces lets a request see the runs of all the spans that were acknowledged before it. A write fails without them,
// because it might miss a run that it is about. A read never does.
func (s *Server) flushTraces(c *fiber.Ctx) error {
	switch {
	case isOTLP(c):
	case changesNothing(c):
		s.tryFlush(c.UserContext())
	default:
		err := s.writer.Traces.Flush(c.UserContext())
		if err != nil {
			return fmt.Errorf("store the runs of spans: %w", err)
		}
	}
	return c.Next()
}

// tryFlush flushes in the background, one read's flush at a time, so that a writer that hangs does not collect goroutines.
func (s *Server) tryFlush(ctx context.Context) {
	patience, cancel := context.WithTimeout(ctx, flushPatience)
	defer cancel()
	err := s.flushers.Acquire(patience, 1)
	if err != nil {
		return
	}
	go func() {
		defer cancel()
		defer s.flushers.Release(1)
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), writeDeadline)
		defer cancel()
		err := safe.Call(func() error { return s.writer.Traces.Flush(ctx) })
		if err != nil {
			// The writer tries again every second, and warns of its own failures.
			s.log.Debug("a read goes without the latest spans", "error", err)
		}
	}()
	<-patience.Done()
}
