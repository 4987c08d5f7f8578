package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/alecthomas/kong"

	"github.com/skilltriage/skilltriage/internal/cli/importer"
	"github.com/skilltriage/skilltriage/internal/source"
)

type hookCmd struct {
	Timeout time.Duration `default:"2s" help:"Give up after this long. The next turn sends what was missed."`
	Verbose bool          `help:"Say on standard error what happened."`
	Project string        `placeholder:"NAME" help:"Put every run in this project, in place of the repository that it names."`
	clientFlags
}

// Run never fails, and waits for nothing past the timeout: not for its input, the disk or the server.
func (c *hookCmd) Run(ctx context.Context, std streams) error {
	ctx, cancel := context.WithTimeout(ctx, c.Timeout)
	defer cancel()
	sent := make(chan string, 1)
	go func() { sent <- c.attempt(ctx, std.in) }()
	report := fmt.Sprintf("Gave up after %v.\n", c.Timeout)
	select {
	case report = <-sent:
	case <-ctx.Done():
	}
	if c.Verbose {
		fmt.Fprint(std.err, report)
	}
	return nil
}

// attempt sends the transcript and says how that went.
func (c *hookCmd) attempt(ctx context.Context, in io.Reader) (report string) {
	defer func() {
		if cause := recover(); cause != nil {
			report = fmt.Sprintln("panic:", cause)
		}
	}()
	summary, err := c.send(ctx, in)
	if err != nil {
		return fmt.Sprintln(err)
	}
	var text strings.Builder
	summary.Print(&text)
	return text.String()
}

func (c *hookCmd) send(ctx context.Context, in io.Reader) (*importer.Summary, error) {
	var event struct {
		Transcript string `json:"transcript_path"`
		// TranscriptPath is Copilot CLI's spelling.
		TranscriptPath string
		Timestamp      source.Time
	}
	if err := json.NewDecoder(in).Decode(&event); err != nil {
		return nil, fmt.Errorf("read the hook's JSON from standard input: %w", err)
	}
	transcript := cmp.Or(event.Transcript, event.TranscriptPath)
	if transcript == "" {
		return nil, errors.New("the hook's JSON has no transcript_path")
	}
	var dueAfter time.Time
	if event.TranscriptPath != "" {
		// Copilot CLI writes its log only after a pause in its events, and the start of this hook is one of them.
		dueAfter = event.Timestamp.Time
	}
	server, err := c.client()
	if err != nil {
		return nil, err
	}
	return (&importer.Importer{Client: server, Project: strings.TrimSpace(c.Project)}).ImportEndedTurn(ctx, kong.ExpandPath(transcript), dueAfter)
}
