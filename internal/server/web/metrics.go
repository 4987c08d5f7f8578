package web

import (
	"net/http"
	"net/http/pprof"
	"strconv"
	"time"

	"github.com/gofiber/fiber/v2"
	"github.com/gofiber/fiber/v2/middleware/adaptor"
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/skilltriage/skilltriage/internal/core/safe"
)

type metrics struct {
	registry *prometheus.Registry
	requests *prometheus.HistogramVec
}

func newMetrics(registry *prometheus.Registry) *metrics {
	registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	return &metrics{registry, promauto.With(registry).NewHistogramVec(
		prometheus.HistogramOpts{Name: "skilltriage_http_request_duration_seconds", Help: "Time to answer a request."},
		[]string{"method", "route", "status"})}
}

func (m *metrics) handler() fiber.Handler {
	return adaptor.HTTPHandler(promhttp.HandlerFor(m.registry, promhttp.HandlerOpts{}))
}

// mountProfiles serves Go's profiles. It leaves out pprof's cmdline, since a command line can hold tokens and passwords.
func mountProfiles(router fiber.Router) {
	profiles := router.Group("/debug/pprof", func(c *fiber.Ctx) error {
		if visitorOf(c).role != roleAdmin {
			return fiber.NewError(http.StatusForbidden, "A profile needs the token that allows everything.")
		}
		return c.Next()
	})
	profiles.Get("/profile", adaptor.HTTPHandlerFunc(pprof.Profile))
	profiles.Get("/trace", adaptor.HTTPHandlerFunc(pprof.Trace))
	profiles.Get("/:name?", adaptor.HTTPHandlerFunc(pprof.Index))
}

// observe answers a request that failed or panicked itself, so that it knows every status.
func (s *Server) observe(c *fiber.Ctx) error {
	start := time.Now()
	err := safe.Call(c.Next)
	if err != nil {
		err = s.answerError(c, err)
	}
	status, took := c.Response().StatusCode(), time.Since(start)
	s.metrics.requests.WithLabelValues(c.Method(), c.Route().Path, strconv.Itoa(status)).Observe(took.Seconds())
	s.log.Debug("request", "method", c.Method(), "route", c.Route().Path, "status", status, "took", took)
	return err
}

func (s *Server) health(c *fiber.Ctx) error {
	if err := s.query.Health(c.UserContext()); err != nil {
		return err
	}
	return c.SendString("ok\n")
}
