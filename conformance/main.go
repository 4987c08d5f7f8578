// Command conformance proves the importers and the judge against the real runtimes. It installs the makers' releases,
// plays each scenario and recipe in each against a scripted model, and checks what a real server makes of it.
package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/alecthomas/kong"
)

type flags struct {
	Binary  string            `default:"bin/skilltriage" type:"existingfile" help:"The binary to prove."`
	Docs    string            `default:"docs" type:"existingdir" help:"The folder of the docs, whose recipes are run."`
	Latest  bool              `help:"Install each runtime's latest release in place of the pinned one."`
	Release map[string]string `placeholder:"NAME=VERSION" help:"Install this release of a runtime."`
	Runtime []string          `placeholder:"NAME" help:"Only these runtimes."`
	Only    []string          `placeholder:"NAME" help:"Only these scenarios and recipes."`
	Keep    bool              `help:"Leave the scratch folder, with what the runtimes wrote and what the model was sent."`

	// Installed maps a runtime's name to its release, and is how the process inside the sandbox knows that it is there.
	Installed map[string]string `hidden:""`
}

func (f flags) wants(name string) bool { return f.Only == nil || slices.Contains(f.Only, name) }

func (f flags) releaseOf(d driver) string {
	if f.Latest {
		return cmp.Or(f.Release[d.name], "latest")
	}
	return cmp.Or(f.Release[d.name], d.pinned)
}

func main() {
	log.SetFlags(0)
	var f flags
	kong.Parse(&f, kong.Name("conformance"))
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	run := prepare
	if f.Installed != nil {
		run = prove
	}
	err := run(ctx, f)
	stop()
	if err != nil {
		log.Fatal(err)
	}
}

// prepare fetches all that needs a network, and then starts this program again in the sandbox.
func prepare(ctx context.Context, f flags) error {
	chosen, err := chooseDrivers(f.Runtime)
	if err != nil {
		return err
	}
	if err := checkPrograms(ctx); err != nil {
		return err
	}
	args := slices.Clone(os.Args[1:])
	for _, d := range chosen {
		release, err := install(ctx, d, f.releaseOf(d))
		if err != nil {
			return fmt.Errorf("install %s: %w", d.npm, err)
		}
		args = append(args, "--installed", d.name+"="+release)
	}
	engine, err := output(exec.CommandContext(ctx, f.Binary, "engine"))
	if err != nil {
		return fmt.Errorf("fetch the engine: %w", err)
	}
	return inSandbox(ctx, args, "CHDB_LIB_PATH="+strings.TrimSpace(engine))
}

// prove plays everything, and prints the table of results.
func prove(ctx context.Context, f flags) error {
	if err := checkSandbox(); err != nil {
		return err
	}
	scratch, err := os.MkdirTemp("", "skilltriage-conformance-")
	if err != nil {
		return err
	}
	if f.Keep {
		defer log.Println("Kept", scratch)
	} else {
		defer os.RemoveAll(scratch)
	}
	scenarios, err := loadScenarios(f.Docs)
	if err != nil {
		return err
	}
	scenarios = slices.DeleteFunc(scenarios, func(t scenario) bool { return !f.wants(t.Name) })
	server, err := startServer(ctx, f.Binary, filepath.Join(scratch, "data"))
	if err != nil {
		return err
	}
	defer server.stop()

	var results report
	for _, d := range drivers {
		release, chosen := f.Installed[d.name]
		for _, s := range scenarios {
			if !chosen || !s.isFor(d) || ctx.Err() != nil {
				continue
			}
			result := result{runtime: d.name + " " + release, scenario: s.Name, cannot: s.Cannot[d.name]}
			if result.cannot == "" {
				result.failure = play(ctx, s, d, release, server, filepath.Join(scratch, d.name, s.slug()))
			}
			log.Println(result)
			results = append(results, result)
		}
	}
	results.print(os.Stdout)
	return errors.Join(ctx.Err(), results.err())
}

// output runs a command and returns what it printed. Its error has what it printed to standard error.
func output(cmd *exec.Cmd) (string, error) {
	var complaint strings.Builder
	cmd.Stderr = &complaint
	out, err := cmd.Output()
	if err != nil {
		return string(out), fmt.Errorf("%s: %w: %s", strings.Join(cmd.Args, " "), err, strings.TrimSpace(complaint.String()))
	}
	return string(out), nil
}
