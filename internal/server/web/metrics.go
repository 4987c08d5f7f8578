package web

import (
	"strconv"
	"time"

	"github.com/gofiber/fiber/v2"
	"github.com/gofiber/fiber/v2/middleware/adaptor"
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/skilltriage/skilltriage/internal/core/safe"
	"github.com/skilltriage/skilltriage/internal/ingest"
)

type metrics struct {
	registry *prometheus.Registry
	requests *prometheus.HistogramVec
}

func newMetrics(writer *ingest.Writer) *metrics {
	registry := prometheus.NewRegistry()
	registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	with := promauto.With(registry)
	with.NewGaugeFunc(prometheus.GaugeOpts{Name: "skilltriage_rejudging_runs", Help: "Runs that wait to be judged again."},
		func() float64 { return float64(writer.Progress().Left()) })
	with.NewCounterFunc(prometheus.CounterOpts{Name: "skilltriage_runs_accepted_total", Help: "Runs that were acknowledged."},
		func() float64 { return float64(writer.Accepted.Load()) })
	with.NewCounterFunc(prometheus.CounterOpts{Name: "skilltriage_runs_rejected_total", Help: "Records that were turned away."},
		func() float64 { return float64(writer.Rejected.Load()) })
	return &metrics{registry, with.NewHistogramVec(
		prometheus.HistogramOpts{Name: "skilltriage_http_request_duration_seconds", Help: "Time to answer a request."},
		[]string{"method", "route", "status"})}
}

func (m *metrics) handler() fiber.Handler {
	return adaptor.HTTPHandler(promhttp.HandlerFor(m.registry, promhttp.HandlerOpts{}))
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
	if err := s.store.Health(c.UserContext()); err != nil {
		return err
	}
	return c.SendString("ok\n")
}
