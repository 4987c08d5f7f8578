package main

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/skilltriage/skilltriage/internal/source"
	"github.com/skilltriage/skilltriage/internal/source/runtimes"
)

// recipe is how a session reaches the server, in blocks of code from the docs. With none, it is imported afterwards.
type recipe struct {
	// File is saved as Path below the home folder, or added to the settings there.
	File block
	Path string
	// Watch is a command that runs beside the session.
	Watch block
	// Before runs in the shell that starts the runtime.
	Before block
	// Launch starts the runtime, and gets the turn's arguments added. Whole does so with arguments of its own.
	Launch, Whole block
	// After runs once the session is over.
	After block
	// Fill replaces pieces of the blocks, such as SESSION_ID, with shell text. TOKEN is always the server's.
	Fill map[string]string
	// UsualLogs has the runtime's logs imported by the path that the Sources page and the table of runtimes give.
	UsualLogs bool `yaml:"usual_logs"`
	// Lacks names what does not arrive in this way: the skill's "text", the "reply" or the "project".
	Lacks []string
}

// block is a fenced block of code in the docs, found by a piece of its text.
type block struct {
	Doc, Has string
	text     string
}

var fenced = regexp.MustCompile("(?ms)^ *```(\\w+)\n(.*?)^ *```")

func (r *recipe) blocks() []*block {
	return []*block{&r.File, &r.Watch, &r.Before, &r.Launch, &r.Whole, &r.After}
}

// read gives each block its text.
func (r *recipe) read(docs string) error {
	for _, b := range r.blocks() {
		if b.Doc == "" {
			continue
		}
		page, err := os.ReadFile(filepath.Join(docs, b.Doc))
		if err != nil {
			return err
		}
		var found []string
		for _, match := range fenced.FindAllStringSubmatch(string(page), -1) {
			if strings.Contains(match[2], b.Has) {
				found = append(found, match[2])
			}
		}
		if len(found) != 1 {
			return fmt.Errorf("%s has %d blocks with %q, want one", b.Doc, len(found), b.Has)
		}
		b.text = found[0]
	}
	return nil
}

// script returns a block with its placeholders filled in.
func (r *recipe) script(b block) string {
	text := strings.ReplaceAll(b.text, "TOKEN", token)
	for placeholder, value := range r.Fill {
		text = strings.ReplaceAll(text, placeholder, value)
	}
	return strings.TrimSpace(text)
}

// launcher returns the script that starts the runtime, with the turn's arguments as its own.
func (r *recipe) launcher(command string) string {
	return r.script(r.Before) + "\n" + cmp.Or(r.script(r.Whole), cmp.Or(r.script(r.Launch), "exec "+command)+` "$@"`)
}

// around plays a session under the recipe, and checks what arrived.
func (r *recipe) around(ctx context.Context, h *home, runtime string, play, check func(context.Context) error) error {
	if r.Path != "" {
		if err := h.add(r.Path, r.File.text); err != nil {
			return err
		}
	}
	if r.Watch.text != "" {
		ctx, stop := context.WithCancel(ctx)
		watch := h.shell(ctx, "exec "+r.script(r.Watch))
		if err := watch.Start(); err != nil {
			stop()
			return err
		}
		defer func() { stop(); _ = watch.Wait() }()
	}
	if err := play(ctx); err != nil {
		return err
	}
	after := r.script(r.After)
	switch all := runtimes.All(); {
	case r.UsualLogs:
		after = "skilltriage import " + all[slices.IndexFunc(all, func(r source.Runtime) bool { return r.Name == runtime })].UsualLogs()
	case r.isEmpty():
		after = "skilltriage import --all"
	}
	if after == "" {
		return waitFor(ctx, check)
	}
	summary, err := output(h.shell(ctx, after))
	switch {
	case err != nil:
		return fmt.Errorf("%w\n%s", err, summary)
	case strings.Contains(summary, "Skipped:"), strings.Contains(summary, "Warnings:"):
		return fmt.Errorf("the import did not take everything:\n%s", summary)
	}
	return check(ctx)
}

func (r *recipe) isEmpty() bool {
	for _, b := range r.blocks() {
		if b.Doc != "" {
			return false
		}
	}
	return true
}
