package safe_test

import (
	"context"
	"errors"
	"io"
	"log/slog"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/skilltriage/skilltriage/internal/core/safe"
)

func TestPanicFailsItsGroupAndEndsTheOthers(t *testing.T) {
	group, ctx := safe.WithContext(t.Context())
	group.Go(func() error { panic("boom") })
	group.Go(func() error {
		<-ctx.Done()
		return ctx.Err()
	})
	err := group.Wait()
	panicked, ok := errors.AsType[*safe.PanicError](err)
	if !ok || panicked.Value != "boom" || !strings.Contains(err.Error(), "safe_test.go") {
		t.Errorf("got %v, want the panic with its stack", err)
	}
}

func TestZeroGroupReturnsAnOrdinaryError(t *testing.T) {
	var group safe.Group
	group.Go(func() error { return io.EOF })
	err := group.Wait()
	if !errors.Is(err, io.EOF) {
		t.Errorf("got %v, want EOF", err)
	}
}

func TestSupervisedTaskStartsAgainAfterEachPanic(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var log strings.Builder
		starts := 0
		safe.Supervise(t.Context(), slog.New(slog.NewTextHandler(&log, nil)), "alerts", func(context.Context) {
			starts++
			if starts < 3 {
				panic("boom")
			}
		})
		if starts != 3 || strings.Count(log.String(), "task=alerts") != 2 {
			t.Errorf("%d starts, and the log:\n%s", starts, &log)
		}
	})
}
