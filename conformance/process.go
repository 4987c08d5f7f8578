package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"time"
)

const (
	// startedFile is what a command that is to be interrupted makes, once it runs.
	startedFile = "started"
	// onTerminal runs its arguments on a pseudo-terminal.
	onTerminal = `exec script -qfec "stty rows 40 cols 120; $(printf '%q ' "$@")" /dev/null`
	// reactionTime is how long a person takes to act on what they see. A runtime is done with its log by then.
	reactionTime = 3 * time.Second
)

// start runs the runtime until it ends, or until a person would press Ctrl-C or close its terminal.
func (p *session) start(ctx context.Context, t turn, args []string) error {
	cmd := p.home.shell(ctx, p.Recipe.launcher(p.driver.command), args...)
	interrupts, interactive := t.Model[len(t.Model)-1].Interrupt, t.Typed && p.driver.typedInTerminal
	if interactive {
		cmd = p.home.shell(ctx, onTerminal, append([]string{p.driver.command}, args...)...)
	}
	screen, err := os.Create(filepath.Join(p.home.dir, "..", "printed.txt"))
	if err != nil {
		return err
	}
	defer screen.Close()
	printed := func() string {
		text, _ := os.ReadFile(screen.Name())
		return string(text)
	}
	cmd.Stdout, cmd.Stderr, cmd.SysProcAttr = screen, screen, &syscall.SysProcAttr{Setpgid: true}
	var keyboard io.Writer
	if interactive {
		keyboard, err = cmd.StdinPipe()
		if err != nil {
			return err
		}
	}
	if err := cmd.Start(); err != nil {
		return err
	}
	// A signal goes to the runtime's whole process group, as a terminal sends it. The group may be gone already.
	signal := func(s syscall.Signal) { _ = syscall.Kill(-cmd.Process.Pid, s) }
	defer signal(syscall.SIGKILL)

	if interactive && p.driver.ready != "" {
		reactTo(ctx, func() bool { return strings.Contains(printed(), p.driver.ready) })
		fmt.Fprint(keyboard, "/release "+t.Prompt)
		reactTo(ctx, func() bool { return strings.Contains(printed(), t.Prompt) })
		fmt.Fprint(keyboard, "\r")
	}
	if interactive || interrupts {
		reactTo(ctx, func() bool { return p.model.isDone() && (!interrupts || p.home.has(startedFile)) })
		signal(syscall.SIGINT)
	}
	if err := cmd.Wait(); ctx.Err() != nil || err != nil && !interactive && !interrupts {
		return fmt.Errorf("%s %s: %w\n%q", p.driver.command, strings.Join(args, " "), errors.Join(ctx.Err(), err), lastPart(printed()))
	}
	return nil
}

// reactTo returns a little while after something has happened.
func reactTo(ctx context.Context, happened func() bool) {
	for !happened() && ctx.Err() == nil {
		time.Sleep(100 * time.Millisecond)
	}
	time.Sleep(reactionTime)
}

func lastPart(text string) string { return text[max(0, len(text)-2000):] }
