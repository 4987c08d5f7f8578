// Package local feeds a server with what one machine has: its runtimes' logs, and the skills of the projects that they name.
// It only reads, apart from one file in the server's data folder.
package local

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/skilltriage/skilltriage/internal/api"
	"github.com/skilltriage/skilltriage/internal/cli/client"
	"github.com/skilltriage/skilltriage/internal/cli/importer"
	"github.com/skilltriage/skilltriage/internal/cli/skilldir"
	"github.com/skilltriage/skilltriage/internal/core/cause"
	"github.com/skilltriage/skilltriage/internal/core/format"
	"github.com/skilltriage/skilltriage/internal/source"
	"github.com/skilltriage/skilltriage/internal/source/runtimes"
)

const findingsShown = 5

// Config says what to read and where to send it.
type Config struct {
	Home source.Home
	// Server is the client of the server at URL, which keeps its tables in Data.
	Server    *client.Client
	URL, Data string
	// Version is this program's. Another one may make better records, so it reads all logs again.
	Version string
	// Interval is how often the logs are looked at, and SyncInterval how often the skills of the projects in use are.
	Interval, SyncInterval time.Duration
	Out                    io.Writer
	// Terminal, if set, shows a progress bar.
	Terminal io.Writer
}

type feeder struct {
	Config
	watcher *importer.Watcher
	// folders has the latest run's time for each folder that runs took place in.
	folders map[folder]time.Time
	// active holds the projects that have had runs since they were last synced.
	active map[string]bool
	// said holds the problems that have been printed, since every sync brings them up again.
	said map[string]bool
}

// Run imports, syncs, prints the findings, and then follows the logs until ctx ends.
func Run(ctx context.Context, config Config) error {
	f := &feeder{Config: config, active: map[string]bool{}, said: map[string]bool{}}
	im := &importer.Importer{Client: f.Server, Logs: runtimes.Logs(f.Home), Terminal: f.Terminal, Seen: f.noteFolder}
	f.watcher = im.NewWatcher(nil, f.load(), f.Out)
	err := f.start(ctx)
	if err == nil {
		err = f.follow(ctx)
	}
	if ctx.Err() != nil {
		err = nil
	}
	return errors.Join(err, f.save())
}

func (f *feeder) start(ctx context.Context) error {
	hasLogs := f.sayLogs()
	summary, err := f.watcher.Look(ctx)
	if err != nil {
		return fmt.Errorf("import the logs: %w", err)
	}
	if hasLogs {
		summary.Print(f.Out)
	}
	if err := f.save(); err != nil {
		return err
	}
	if err := f.syncAll(ctx); err != nil {
		return err
	}
	if err := f.Server.AwaitVerdicts(ctx); err != nil {
		return fmt.Errorf("wait for the verdicts: %w", err)
	}
	return f.sayFindings(ctx)
}

func (f *feeder) follow(ctx context.Context) error {
	synced := time.Now()
	return f.watcher.Follow(ctx, f.Interval, func() {
		if len(f.active) == 0 || time.Since(synced) < f.SyncInterval {
			return
		}
		f.syncActive(ctx)
		f.sayProblem(f.save())
		synced = time.Now()
	})
}

// sayLogs names the logs that exist or, if none does, the places where they were sought.
func (f *feeder) sayLogs() (found bool) {
	var present, usual []string
	for _, r := range runtimes.All() {
		if r.Logs == nil {
			continue
		}
		usual = append(usual, "  "+r.Title+": "+f.short(r.Logs(f.Home)[0]))
		for _, path := range r.Logs(f.Home) {
			if exists(path) {
				present = append(present, "  "+r.Title+": "+f.short(path))
			}
		}
	}
	if present == nil {
		fmt.Fprintf(f.Out, "\nFound no logs. They are imported as soon as they appear in:\n%s\n", strings.Join(usual, "\n"))
		return false
	}
	fmt.Fprintf(f.Out, "\nReading the logs of:\n%s\n", strings.Join(present, "\n"))
	return true
}

func (f *feeder) sayFindings(ctx context.Context) error {
	var reply api.FindingsReply
	if err := f.Server.Call(ctx, http.MethodGet, api.FindingsRoute.Path(), nil, &reply); err != nil {
		return fmt.Errorf("ask for the findings: %w", err)
	}
	var listed api.ProblemsReply
	if err := f.Server.Call(ctx, http.MethodGet, api.ProblemsRoute.Path(), nil, &listed); err != nil {
		return fmt.Errorf("ask for the problems: %w", err)
	}
	// Findings say what did not load or start, so the problems add the rules that were broken.
	broken := slices.DeleteFunc(listed.Problems, func(p api.Problem) bool {
		return p.Rule == "" || p.Cause == cause.CouldNotStart || !p.State.NeedsWork()
	})
	switch {
	case reply.Gaps.All == 0:
		fmt.Fprintln(f.Out, "\nThere are no runs yet. To look around meanwhile, run `skilltriage demo`.")
	case len(reply.List)+len(broken) == 0:
		fmt.Fprintln(f.Out, "\nNo findings. Each skill's Text tab shows which of its lines were checked.")
	case len(reply.List) > 0:
		fmt.Fprintln(f.Out, "\nFindings, worst first:")
	}
	for i, d := range reply.List[:min(len(reply.List), findingsShown)] {
		fmt.Fprintf(f.Out, "  %d. %s\n     %s%s\n", i+1, skilldir.Printable(d.Sentence), f.URL, d.URL)
	}
	if len(broken) > 0 {
		fmt.Fprintln(f.Out, "\nBroken rules, worst first:")
	}
	for i, p := range broken[:min(len(broken), findingsShown)] {
		fmt.Fprintf(f.Out, "  %d. %s, in %d of %s.\n     %s%s\n", i+1, skilldir.Printable(p.Title), p.Runs, format.CountOf(p.Of, "run"),
			f.URL, api.ProblemURL(p.ID, api.Filter{Range: api.AllTime}))
	}
	fmt.Fprintf(f.Out, "\nThe dashboard is at %s/?range=all\n", f.URL)
	return nil
}

func (f *feeder) sayProblem(err error) {
	if err != nil && !f.said[err.Error()] {
		f.said[err.Error()] = true
		fmt.Fprintln(f.Out, "    "+skilldir.Printable(strings.Join(strings.Fields(err.Error()), " ")))
	}
}

// short spells a path as one types it in a shell.
func (f *feeder) short(path string) string {
	if relative, err := filepath.Rel(f.Home.Dir, path); err == nil && filepath.IsLocal(relative) {
		path = filepath.Join("~", relative)
	}
	return skilldir.Printable(path)
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
