package ingest

import (
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
)

type metrics struct {
	accepted, rejected, repairs, sweeps prometheus.Counter
	// wait is the time from asking for the writer's lock to having it.
	wait prometheus.Histogram
}

// newMetrics registers the writer's metrics, unless registry is nil.
func newMetrics(registry prometheus.Registerer, w *Writer) metrics {
	with := promauto.With(registry)
	counter := func(name, help string) prometheus.Counter {
		return with.NewCounter(prometheus.CounterOpts{Name: name, Help: help})
	}
	with.NewGaugeFunc(prometheus.GaugeOpts{Name: "skilltriage_rejudging_runs", Help: "Runs that wait to be judged again."},
		func() float64 { return float64(w.Progress().Left()) })
	return metrics{
		accepted: counter("skilltriage_runs_accepted_total", "Runs that were acknowledged."),
		rejected: counter("skilltriage_runs_rejected_total", "Records that were turned away."),
		repairs:  counter("skilltriage_repairs_total", "Repairs that were begun, after a crash, a failed write or a restore."),
		sweeps:   counter("skilltriage_sweeps_total", "Sweeps for expired text and runs that were completed."),
		wait: with.NewHistogram(prometheus.HistogramOpts{
			Name: "skilltriage_writer_wait_seconds", Help: "Time that a write waited for those before it.",
			Buckets: prometheus.ExponentialBuckets(0.001, 4, 10),
		}),
	}
}
