package ingest

import (
	"context"
	"time"

	"github.com/skilltriage/skilltriage/internal/safe"
)

// supervise runs a task until the writer closes. If it panics, it starts again.
func (w *Writer) supervise(ctx context.Context, name string, task func(context.Context)) {
	w.workers.Go(func() { safe.Supervise(ctx, w.config.Log, name, task) })
}

// every runs a task now, and again after each interval. After a failure it waits no longer than maxRetryPause.
func (w *Writer) every(ctx context.Context, interval time.Duration, name string, task func(context.Context) error) {
	w.supervise(ctx, name, func(ctx context.Context) {
		for {
			pause := interval
			err := task(ctx)
			if err != nil && ctx.Err() == nil {
				w.config.Log.Warn("a background task failed, and will run again", "task", name, "error", err)
				pause = min(interval, maxRetryPause)
			}
			select {
			case <-ctx.Done():
				return
			case <-time.After(pause):
			}
		}
	})
}

const maxRetryPause = time.Minute
