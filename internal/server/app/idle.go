package app

import (
	"context"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"time"

	"github.com/skilltriage/skilltriage/internal/core/shell"
)

const (
	idleCheck = 10 * time.Second
	// busyBytes is more than the background tasks allocate between two checks.
	busyBytes = 8 << 20
)

// trimWhenIdle hands memory back to the system once a spell of work has ended. Left alone, Go and the embedded engine
// would each hold on to what a large import needed for many minutes.
func (a *App) trimWhenIdle(ctx context.Context) {
	allocated := []metrics.Sample{{Name: "/gc/heap/allocs:bytes"}}
	var checked, trimmed uint64
	for {
		select {
		case <-ctx.Done():
			return
		case <-time.After(idleCheck):
		}
		metrics.Read(allocated)
		now := allocated[0].Value.Uint64()
		if now-checked < busyBytes && now-trimmed >= busyBytes {
			shell.ForgetRepeated()
			// The first collection only moves pooled buffers aside.
			runtime.GC()
			debug.FreeOSMemory()
			if a.engine != nil {
				_ = a.DB.Exec(ctx, `SYSTEM JEMALLOC PURGE`, nil)
				a.engine.Rest()
			}
			trimmed = now
		}
		checked = now
	}
}
