package web

import (
	"context"
	"errors"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/gofiber/fiber/v2"
	"github.com/prometheus/client_golang/prometheus"

	"github.com/skilltriage/skilltriage/internal/api"
	"github.com/skilltriage/skilltriage/internal/core/safe"
	"github.com/skilltriage/skilltriage/internal/views"
)

func TestPanicFailsOnlyItsPanelOrRequest(t *testing.T) {
	var log strings.Builder
	// With no writer, the error page panics too.
	s := &Server{log: slog.New(slog.NewTextHandler(&log, nil)), metrics: newMetrics(prometheus.NewRegistry())}
	app := fiber.New()
	app.Use(s.observe)
	app.Get("/panel", func(c *fiber.Ctx) error {
		var broken, sound views.Fetched[string]
		p := &pageReads{ctx: c.UserContext(), server: s}
		panel(p, &broken, func(context.Context, api.Filter) (string, error) { panic("in a panel") }, api.Filter{})
		panel(p, &sound, func(context.Context, api.Filter) (string, error) { return "sound", nil }, api.Filter{})
		if err := p.Wait(); err != nil {
			return err
		}
		_, panicked := errors.AsType[*safe.PanicError](broken.Err)
		return c.JSON([]any{panicked, sound.Value})
	})
	app.Get("/read", func(c *fiber.Ctx) error {
		p := &pageReads{ctx: c.UserContext(), server: s}
		need(p, new(string), func(context.Context, api.Filter) (string, error) { panic("in a read") }, api.Filter{})
		return p.Wait()
	})
	app.Get("/api/handler", func(*fiber.Ctx) error { panic("in a handler") })

	const plain = "Something went wrong. The server's log says what."
	for _, want := range []struct {
		path         string
		status       int
		body, logged string
	}{
		{"/panel", http.StatusOK, `[true,"sound"]`, "panic: in a panel"},
		{"/read", http.StatusInternalServerError, plain, "panic: in a read"},
		{"/api/handler", http.StatusInternalServerError, `{"error":"` + plain + `"}`, "panic: in a handler"},
	} {
		response, err := app.Test(httptest.NewRequest(http.MethodGet, want.path, nil), -1)
		if err != nil {
			t.Fatal(err)
		}
		body, _ := io.ReadAll(response.Body)
		response.Body.Close()
		if response.StatusCode != want.status || string(body) != want.body || !strings.Contains(log.String(), want.logged) {
			t.Errorf("%s: got %d %s, and the log:\n%s", want.path, response.StatusCode, body, &log)
		}
	}
}
