package ingest

import (
	"context"
	"time"

	"github.com/skilltriage/skilltriage/internal/core/safe"
)

// supervise runs a task until the writer closes. If it panics, it starts again.
func (w *Writer) supervise(ctx context.Context, name string, task func(context.Context)) {
	w.workers.Go(func() { safe.Supervise(ctx, w.config.Log, name, task) })
}

// every runs a task now, and again after each interval or when it is woken. After a failure it tries again sooner.
func (w *Writer) every(ctx context.Context, interval time.Duration, wake <-chan struct{}, name string, task func(context.Context) error) {
	w.supervise(ctx, name, func(ctx context.Context) {
		for retry := retryPause; ; {
			pause := interval
			err := task(ctx)
			if err != nil && ctx.Err() == nil {
				w.config.Log.Warn("a background task failed, and will run again", "task", name, "error", err)
				pause, retry = min(interval, retry), min(2*retry, expiryInterval)
			} else {
				retry = retryPause
			}
			select {
			case <-ctx.Done():
				return
			case <-wake:
			case <-time.After(pause):
			}
		}
	})
}

// signal wakes the task that waits on a channel with room for one, or has it go round once more.
func signal(wake chan<- struct{}) {
	select {
	case wake <- struct{}{}:
	default:
	}
}
