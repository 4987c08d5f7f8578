package web

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"

	"github.com/gofiber/fiber/v2"

	"github.com/skilltriage/skilltriage/internal/api"
	"github.com/skilltriage/skilltriage/internal/core/safe"
	"github.com/skilltriage/skilltriage/internal/ingest"
	"github.com/skilltriage/skilltriage/internal/query"
	"github.com/skilltriage/skilltriage/internal/views"
)

const retryAfterSeconds = "2"

func badRequest(format string, args ...any) error {
	return fiber.NewError(http.StatusBadRequest, fmt.Sprintf(format, args...))
}

// explain maps an error to a status and to words that are safe to show. An error of no known kind is logged instead.
func (s *Server) explain(err error) (status int, message string) {
	if e, ok := errors.AsType[*fiber.Error](err); ok {
		return e.Code, e.Message
	}
	if e, ok := errors.AsType[*api.ParamError](err); ok {
		return http.StatusBadRequest, e.Error()
	}
	_, refused := errors.AsType[*ingest.Refusal](err)
	switch {
	case errors.Is(err, query.ErrNotFound):
		return http.StatusNotFound, err.Error()
	case errors.Is(err, ingest.ErrConflict):
		return http.StatusConflict, err.Error()
	case errors.Is(err, ingest.ErrRestoring):
		return http.StatusServiceUnavailable, "A backup is being restored. Try again once that has ended."
	case errors.Is(err, query.ErrLeaseLost):
		return http.StatusServiceUnavailable, "Another server has taken over the database. Try again in a moment."
	case refused:
		return http.StatusBadRequest, err.Error()
	case errors.Is(err, query.ErrDiskFull):
		s.log.Warn("the disk is full", "error", err)
		return http.StatusServiceUnavailable, "ClickHouse's disk is full, so nothing new can be stored. Reads still work, and writes resume once there is room."
	case errors.Is(err, query.ErrUnavailable):
		s.log.Warn("ClickHouse is unavailable", "error", err)
		return http.StatusServiceUnavailable, "ClickHouse is not answering. Nothing that was stored is lost; try again in a moment."
	case errors.Is(err, context.DeadlineExceeded):
		return http.StatusServiceUnavailable, "ClickHouse took too long to answer. Try again, or narrow the filters."
	}
	s.log.Error("request failed", "error", err)
	return http.StatusInternalServerError, "Something went wrong. The server's log says what."
}

// answerError speaks the language of the route: JSON, OTLP or HTML.
func (s *Server) answerError(c *fiber.Ctx, err error) error {
	status, message := s.explain(err)
	if status == http.StatusServiceUnavailable || status == http.StatusTooManyRequests {
		c.Set(fiber.HeaderRetryAfter, retryAfterSeconds)
	}
	c.Response().ResetBody()
	c.Response().Header.Del(fiber.HeaderContentDisposition)
	switch {
	case isOTLP(c):
		return sendOTLPError(c, status, message)
	case !isPage(c):
		return c.Status(status).JSON(api.ErrorReply{Error: message})
	}
	// The request's deadline has ended by now, and a template stops when its context has.
	c.SetUserContext(context.WithoutCancel(c.UserContext()))
	if wantsPart(c) {
		// A whole page must not land inside a panel.
		c.Set("HX-Retarget", "body")
		c.Set("HX-Reselect", "body > *")
		c.Set("HX-Reswap", "innerHTML")
	}
	// Nothing above this recovers, and the error page shares its layout with the page that may have panicked.
	failure := safe.Call(func() error {
		return render(c.Status(status), views.ErrorPage(s.page(c, http.StatusText(status)), status, message))
	})
	if failure != nil {
		s.log.Error("the error page failed", "error", failure)
		return c.Type("txt", "utf-8").SendString(message)
	}
	return nil
}

func isOTLP(c *fiber.Ctx) bool { return strings.HasPrefix(c.Path(), api.OTLPPrefix.Path()) }

func isPage(c *fiber.Ctx) bool {
	path := c.Path()
	return !strings.HasPrefix(path, "/api/") && !isOTLP(c) && path != api.MetricsRoute.Path() && !strings.HasPrefix(path, api.HealthRoute.Path())
}
