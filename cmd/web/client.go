package main

import "github.com/skilltriage/skilltriage/internal/cli/client"

// clientFlags are embedded in every command that calls the server.
type clientFlags struct {
	Server string `default:"http://127.0.0.1:8080" placeholder:"URL" help:"Address of the server (default ${default})."`
	Token  string `help:"Bearer token, if the server asks for one."`
}

func (f clientFlags) client() (*client.Client, error) { return client.New(f.Server, f.Token) }
