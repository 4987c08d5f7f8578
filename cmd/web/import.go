package main

import (
	"context"
	"errors"
	"io"
	"os"
	"runtime/debug"
	"strings"
	"time"

	"golang.org/x/term"

	"github.com/skilltriage/skilltriage/internal/cli/importer"
	"github.com/skilltriage/skilltriage/internal/core/run"
	"github.com/skilltriage/skilltriage/internal/source"
	"github.com/skilltriage/skilltriage/internal/source/runtimes"
)

type importCmd struct {
	Paths    []string      `arg:"" name:"path" optional:"" help:"Files or folders. With none, or -, standard input."`
	All      bool          `help:"Import the logs of every runtime on this machine."`
	Print    bool          `help:"Write the records as JSON Lines instead of sending them."`
	Watch    bool          `xor:"replace" help:"Keep following the files and folders, and send what changes."`
	Interval time.Duration `default:"2s" help:"How often --watch looks for changes."`
	Request  string        `placeholder:"TEXT" help:"The prompt of a Claude Code stream-json run, which the stream leaves out."`
	Source   run.Source    `enum:",production,eval" default:"" placeholder:"eval" help:"Mark every run as production or eval."`
	Project  string        `placeholder:"NAME" help:"Put every run in this project, in place of the repository that it names."`
	Replace  bool          `xor:"replace" help:"Replace the stored runs even if their revision is higher. Needs the token that allows everything."`
	clientFlags
}

// importMemory is a soft limit, which keeps garbage from doubling the memory that a very long run needs.
const importMemory = 200 << 20

func (c *importCmd) Run(ctx context.Context, std streams) (err error) {
	if os.Getenv("GOMEMLIMIT") == "" {
		defer debug.SetMemoryLimit(debug.SetMemoryLimit(importMemory))
	}
	im := &importer.Importer{Print: std.out, Stdin: std.in, Request: c.Request, Source: c.Source, Project: strings.TrimSpace(c.Project), Replace: c.Replace}
	if !c.Print {
		im.Client, err = c.client()
		if err != nil {
			return err
		}
	}
	if isTerminal(std.err) && (!c.Print || !isTerminal(std.out)) {
		im.Terminal = std.err
	}
	switch {
	case c.All:
		home, err := os.UserHomeDir()
		if err != nil {
			return err
		}
		im.Logs = runtimes.Logs(source.Home{Dir: home, Getenv: os.Getenv})
	case c.Paths == nil && isTerminal(std.in):
		return errors.New("name the files or folders to import, such as ~/.claude/projects, or give --all for every runtime's logs")
	case c.Paths == nil:
		c.Paths = []string{importer.StandardInput}
	}
	if c.Watch {
		if c.Interval <= 0 {
			return errors.New("--interval must be longer than 0")
		}
		return im.Watch(ctx, c.Paths, c.Interval, std.err)
	}
	summary, err := im.Import(ctx, c.Paths)
	if err != nil {
		return err
	}
	summary.Print(c.summaryTo(std))
	return summary.Err()
}

// summaryTo keeps the summary out of the printed records.
func (c *importCmd) summaryTo(std streams) io.Writer {
	if c.Print {
		return std.err
	}
	return std.out
}

func isTerminal(stream any) bool {
	file, ok := stream.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}
