package app

import (
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
)

// newMetrics returns a registry with the metrics of the database. The writer and the web server add their own.
func (a *App) newMetrics() *prometheus.Registry {
	registry := prometheus.NewRegistry()
	with := promauto.With(registry)
	times := with.NewHistogramVec(prometheus.HistogramOpts{
		Name: "skilltriage_insert_duration_seconds", Help: "Time to put a block of rows on disk, with its rollups.",
	}, []string{"table"})
	rows := with.NewCounterVec(prometheus.CounterOpts{Name: "skilltriage_inserted_rows_total", Help: "Rows that were inserted."}, []string{"table"})
	a.DB.ObserveInserts(func(table string, n int, took time.Duration) {
		times.WithLabelValues(table).Observe(took.Seconds())
		rows.WithLabelValues(table).Add(float64(n))
	})
	if a.engine != nil {
		with.NewCounterFunc(prometheus.CounterOpts{
			Name: "skilltriage_engine_restarts_total", Help: "Times that the embedded ClickHouse was started again after it had died.",
		}, func() float64 { return float64(a.engine.Restarts()) })
	}
	return registry
}
