// Package safe turns a panic into an error, so that a bug in one goroutine does not end the server.
package safe

import (
	"context"
	"fmt"
	"log/slog"
	"runtime/debug"
	"time"

	"golang.org/x/sync/errgroup"
)

// PanicError is a panic that was recovered. Its message holds the stack, so it is for the log and not for a reply.
type PanicError struct {
	Value any
	Stack []byte
}

func (e *PanicError) Error() string { return fmt.Sprintf("panic: %v\n%s", e.Value, e.Stack) }

// Call returns f's error, or a *PanicError if f panics.
func Call(f func() error) (err error) {
	defer func() {
		value := recover()
		if value != nil {
			err = &PanicError{value, debug.Stack()}
		}
	}()
	return f()
}

// Group is an errgroup.Group in which a function that panics fails with a *PanicError. The zero value is ready.
type Group struct{ group *errgroup.Group }

// WithContext returns a group and a context that ends when a function of the group fails or Wait returns.
func WithContext(ctx context.Context) (*Group, context.Context) {
	group, ctx := errgroup.WithContext(ctx)
	return &Group{group}, ctx
}

func (g *Group) inner() *errgroup.Group {
	if g.group == nil {
		g.group = new(errgroup.Group)
	}
	return g.group
}

// Go calls f in a new goroutine.
func (g *Group) Go(f func() error) { g.inner().Go(func() error { return Call(f) }) }

// SetLimit makes Go wait while n functions are running.
func (g *Group) SetLimit(n int) { g.inner().SetLimit(n) }

// Wait returns the first error once every function has returned.
func (g *Group) Wait() error { return g.inner().Wait() }

// The pause after a panic doubles each time, so that a task that always panics does not fill the log.
const (
	firstPause   = 100 * time.Millisecond
	longestPause = time.Minute
)

// Supervise runs a long-lived task until it returns or ctx ends. After a panic it logs the stack and starts the task again.
func Supervise(ctx context.Context, log *slog.Logger, name string, task func(context.Context)) {
	for pause := firstPause; ; pause = min(2*pause, longestPause) {
		err := Call(func() error {
			task(ctx)
			return nil
		})
		if err == nil {
			return
		}
		log.Error("a background task panicked, and will start again", "task", name, "in", pause, "error", err)
		select {
		case <-ctx.Done():
			return
		case <-time.After(pause):
		}
	}
}
