package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"os"
	"path/filepath"
	"syscall"
	"time"

	"github.com/skilltriage/skilltriage/internal/cli/client"
	"github.com/skilltriage/skilltriage/internal/cli/local"
	"github.com/skilltriage/skilltriage/internal/server/app"
	"github.com/skilltriage/skilltriage/internal/source"
)

// looksPerSync makes the skills of the projects in use be read about once a minute.
const looksPerSync = 30

type localCmd struct {
	Listen   string        `default:"127.0.0.1:8080" help:"Address to listen on. If its port is taken, a free one is used. Any but loopback needs --token."`
	Data     string        `placeholder:"DIR" help:"Folder for all that is stored. The default is ~/.local/share/skilltriage."`
	Token    string        `help:"Token to sign in with."`
	Interval time.Duration `default:"2s" help:"How often to look for new sessions."`
}

func (cmd *localCmd) Validate() error {
	if cmd.Interval <= 0 {
		return errors.New("--interval must be longer than 0")
	}
	return nil
}

func (cmd *localCmd) Run(ctx context.Context, std streams) error {
	dir, err := os.UserHomeDir()
	if err != nil {
		return err
	}
	home := source.Home{Dir: dir, Getenv: os.Getenv}
	data := cmp.Or(cmd.Data, filepath.Join(home.Folder("XDG_DATA_HOME", ".local", "share"), "skilltriage"))
	server, err := cmd.start(ctx, data, std)
	if err != nil {
		return err
	}
	fmt.Fprintln(std.out, "skilltriage is at", server.URL)
	fmt.Fprintf(std.out, "It keeps its data in %s. It changes no other file, apart from fetching its engine once, and sends nothing anywhere.\n", data)
	config := local.Config{
		Home: home, URL: server.URL, Data: data, Version: version, Interval: cmd.Interval, SyncInterval: looksPerSync * cmd.Interval, Out: std.out,
	}
	if isTerminal(std.err) {
		config.Terminal = std.err
	}
	config.Server, err = client.New(server.URL, cmd.Token)
	if err == nil {
		err = local.Run(ctx, config)
	}
	return errors.Join(err, server.Close())
}

func (cmd *localCmd) start(ctx context.Context, data string, std streams) (*app.App, error) {
	config, err := app.Defaults()
	if err != nil {
		return nil, err
	}
	config.Listen, config.Data, config.Access.Token = cmd.Listen, data, cmd.Token
	log := logFlags{LogLevel: slog.LevelWarn}.logger(std)
	server, err := app.Start(ctx, config, log, std.err)
	if !errors.Is(err, syscall.EADDRINUSE) {
		return server, err
	}
	// The address was good enough to be found taken.
	host, _, _ := net.SplitHostPort(cmd.Listen)
	config.Listen = net.JoinHostPort(host, "0")
	server, err = app.Start(ctx, config, log, std.err)
	if err == nil {
		fmt.Fprintf(std.err, "%s is taken, so another port is used.\n", cmd.Listen)
	}
	return server, err
}
