// Command web is the skilltriage binary: the dashboard and the clients of its API.
package main

import (
	"context"
	"fmt"
	"io"
	"os"
	"os/signal"
	"strings"
	"syscall"
	_ "time/tzdata" // Time zones in URLs must work on a machine that has no zone files.

	"github.com/alecthomas/kong"

	"github.com/skilltriage/skilltriage/internal/store/clickhouse/engine"
)

// version is set by the build.
var version = "unknown"

type cli struct {
	Local    localCmd    `cmd:"" help:"Run the dashboard on this machine's own agent logs and skills, and keep following them."`
	Serve    serveCmd    `cmd:"" help:"Run the dashboard."`
	Demo     demoCmd     `cmd:"" help:"Run the dashboard on a throwaway folder, with generated runs."`
	Import   importCmd   `cmd:"" help:"Send transcripts, traces or run records to the server."`
	Hook     hookCmd     `cmd:"" help:"Send the transcript that a hook of Claude Code, Copilot CLI or Gemini CLI names."`
	Sync     syncCmd     `cmd:"" help:"Send every skill under a folder: its versions from git, and its rules."`
	Manifest manifestCmd `cmd:"" help:"Create or verify a release's list of skill hashes."`
	Rules    rulesCmd    `cmd:"" help:"Work with rules files."`
	Labels   labelsCmd   `cmd:"" help:"Work with trigger sets."`
	Check    checkCmd    `cmd:"" help:"Fail if a skill's rates are below a floor."`
	Forget   forgetCmd   `cmd:"" help:"Erase a session, a person or any other runs that a filter picks."`
	Backup   backupCmd   `cmd:"" help:"Save all of a server's data in a file."`
	Restore  restoreCmd  `cmd:"" help:"Load a backup into an empty server."`
	Engine   engineCmd   `cmd:"" help:"Print the path of the embedded engine's library, fetching it if need be."`

	Version kong.VersionFlag `env:"-" help:"Print the version."`
}

// streams are a command's standard input and outputs.
type streams struct {
	in       io.Reader
	out, err io.Writer
}

func main() {
	engine.RunIfChild()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := execute(ctx, os.Args[1:], streams{os.Stdin, os.Stdout, os.Stderr})
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "skilltriage:", err)
		os.Exit(1)
	}
}

func execute(ctx context.Context, args []string, std streams) (err error) {
	if len(args) > 0 && args[0] == "hook" {
		// Claude Code shows what a hook prints, and takes exit code 2 as an order to go on.
		defer func() { _, err = recover(), nil }()
	}
	parser, err := newParser(ctx, std)
	if err != nil {
		return err
	}
	if len(args) == 0 {
		args = []string{"--help"}
	}
	command, err := parser.Parse(args)
	if err != nil {
		return err
	}
	return command.Run()
}

func newParser(ctx context.Context, std streams) (*kong.Kong, error) {
	return kong.New(&cli{},
		kong.Name("skilltriage"),
		kong.Description("Says why an AI agent's skill did not do its job."),
		kong.DefaultEnvars("SKILLTRIAGE"),
		kong.Resolvers(kong.ResolverFunc(fromFile)),
		kong.Vars{"version": version},
		kong.Writers(std.out, std.err),
		kong.BindTo(ctx, (*context.Context)(nil)),
		kong.Bind(std),
	)
}

// fromFile reads a flag from the file that its variable names with _FILE added, which keeps a secret out of the environment.
func fromFile(_ *kong.Context, _ *kong.Path, flag *kong.Flag) (any, error) {
	for _, variable := range flag.Envs {
		if path := os.Getenv(variable + "_FILE"); path != "" {
			value, err := os.ReadFile(path)
			return strings.TrimSpace(string(value)), err
		}
	}
	return nil, nil
}
