package main

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/skilltriage/skilltriage/internal/cli/client"
	"github.com/skilltriage/skilltriage/internal/demo"
	"github.com/skilltriage/skilltriage/internal/server/app"
)

type demoCmd struct {
	Listen string   `default:"127.0.0.1:8080" help:"Address to listen on. Any but loopback needs --token."`
	Scale  float64  `default:"1" help:"Multiply the everyday runs, 12,000 a month at 1. The story of deploy-release is there even at 0."`
	Seed   uint64   `default:"1" help:"Another seed tells the same story with other runs."`
	Token  string   `help:"Token to sign in with."`
	Log    logFlags `embed:"" group:"Logs"`
}

func (cmd *demoCmd) Validate() error {
	if !(cmd.Scale >= 0 && cmd.Scale <= 100) {
		return errors.New("--scale must be from 0 to 100")
	}
	return nil
}

func (cmd *demoCmd) Run(ctx context.Context, std streams) error {
	team, err := demo.New(demo.Options{Seed: cmd.Seed, Scale: cmd.Scale})
	if err != nil {
		return err
	}
	defer team.Close()
	config, err := app.Defaults()
	if err != nil {
		return err
	}
	config.Listen, config.Access.Token, config.Throwaway = cmd.Listen, cmd.Token, true
	// Real spans must not end up in data that is thrown away.
	config.GRPCListen = ""
	config.Registry.URLs = []string{team.RegistryURL()}
	config.Data, err = os.MkdirTemp("", "skilltriage-demo-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(config.Data)

	server, err := app.Start(ctx, config, cmd.Log.logger(std), std.err)
	if err != nil {
		return err
	}
	fmt.Fprintln(std.err, "Sending 90 days of an invented team's runs…")
	api, err := client.New(server.URL, cmd.Token)
	if err == nil {
		err = team.Send(ctx, api)
	}
	if err != nil {
		return errors.Join(err, server.Close())
	}
	fmt.Fprintln(std.out, "skilltriage is at", server.URL)
	fmt.Fprintf(std.out, "The release that should not have gone out: %s/runs/%s\n", server.URL, demo.IncidentRun)
	return server.Wait(ctx)
}
