// Package demotest gives a test a running server that holds a small demo.
package demotest

import (
	"testing"

	"github.com/skilltriage/skilltriage/internal/cli/client"
	"github.com/skilltriage/skilltriage/internal/demo"
	"github.com/skilltriage/skilltriage/internal/server/app"
	"github.com/skilltriage/skilltriage/internal/testkit/apptest"
)

// New is apptest.New with the demo loaded and judged: all of deploy-release's story, and a twentieth of the other runs.
func New(t testing.TB, options ...func(*app.Config)) *apptest.Server {
	t.Helper()
	team, err := demo.New(demo.Options{Seed: 1, Scale: 0.05})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { team.Close() })
	server := apptest.New(t, append(options, func(c *app.Config) { c.Registry.URLs = []string{team.RegistryURL()} })...)
	api, err := client.New(server.URL, server.Config.Access.Token)
	if err != nil {
		t.Fatal(err)
	}
	if err := team.Send(t.Context(), api); err != nil {
		t.Fatal(err)
	}
	return server
}
