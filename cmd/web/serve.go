package main

import (
	"context"
	"fmt"
	"log/slog"
	"os"
	"runtime/debug"

	"github.com/skilltriage/skilltriage/internal/server/app"
)

type serveCmd struct {
	Config app.Config `embed:""`
	Log    logFlags   `embed:"" group:"Logs"`
}

type logFlags struct {
	LogLevel slog.Level `default:"info" help:"Least level to log: debug, info, warn or error."`
	LogJSON  bool       `name:"log-json" help:"Log as JSON."`
}

func (f logFlags) logger(std streams) *slog.Logger {
	options := &slog.HandlerOptions{Level: f.LogLevel}
	if f.LogJSON {
		return slog.New(slog.NewJSONHandler(std.err, options))
	}
	return slog.New(slog.NewTextHandler(std.err, options))
}

func (cmd *serveCmd) Run(ctx context.Context, std streams) error {
	if os.Getenv("GOGC") == "" {
		// Batches are short-lived garbage. Collecting less often speeds them up, and an idle server hands the memory back.
		debug.SetGCPercent(200)
	}
	server, err := app.Start(ctx, cmd.Config, cmd.Log.logger(std), std.err)
	if err != nil {
		return err
	}
	fmt.Fprintln(std.out, "skilltriage is at", server.URL)
	return server.Wait(ctx)
}
