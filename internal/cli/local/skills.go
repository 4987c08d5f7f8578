package local

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"github.com/skilltriage/skilltriage/internal/cli/gitsync"
	"github.com/skilltriage/skilltriage/internal/cli/skilldir"
	"github.com/skilltriage/skilltriage/internal/core/run"
	"github.com/skilltriage/skilltriage/internal/core/safe"
	"github.com/skilltriage/skilltriage/internal/source/project"
	"github.com/skilltriage/skilltriage/internal/source/runtimes"
)

// syncsAtOnce lets the server store the versions of several projects together.
const syncsAtOnce = 4

// folder is a checkout as a run names it.
type folder struct {
	Project string `json:"project"`
	Dir     string `json:"dir"`
}

func (f *feeder) noteFolder(r *run.Record) {
	f.active[r.Project()] = true
	at := folder{strings.Clone(r.Project()), strings.Clone(r.Workdir)}
	if at.Project != "" && filepath.IsAbs(at.Dir) && r.Time.After(f.folders[at]) {
		f.folders[at] = r.Time
	}
}

// target is one sync, and what came of it.
type target struct {
	folder
	// within are the only folders to search, unless the folder is a repository.
	within []string
	report gitsync.Report
	err    error
}

// targets returns the home folder and one checkout of each project, and counts the projects that have none left.
// Two checkouts on different branches would take turns at being current, so it is the repository that was last used.
func (f *feeder) targets() (targets []target, gone int) {
	personal := slices.DeleteFunc(runtimes.Skills(f.Home), func(dir string) bool { return !exists(dir) })
	if len(personal) > 0 {
		targets = append(targets, target{folder: folder{gitsync.Personal, f.Home.Dir}, within: personal})
	}
	chosen, missing := map[string]target{}, map[string]bool{}
	latestFirst := func(a, b folder) int { return cmp.Or(f.folders[b].Compare(f.folders[a]), cmp.Compare(a.Dir, b.Dir)) }
	for _, at := range slices.SortedFunc(maps.Keys(f.folders), latestFirst) {
		clone := project.CloneOf(at.Dir)
		before, taken := chosen[at.Project]
		switch dir := cmp.Or(clone.Root, at.Dir); {
		case project.Within(f.Home.Dir, dir):
			// The skills of the home folder are the personal ones, and all else in it is no project's.
		case !exists(dir), clone.FromRemote && clone.Name != at.Project:
			missing[at.Project] = true
		case clone.Root != "" && (!taken || before.within != nil):
			chosen[at.Project] = target{folder: folder{at.Project, dir}}
		case !taken:
			chosen[at.Project] = target{folder: at, within: skilldir.RuntimeFolders(dir)}
		}
	}
	for _, name := range slices.Sorted(maps.Keys(chosen)) {
		delete(missing, name)
		if t := chosen[name]; t.within == nil || len(t.within) > 0 {
			targets = append(targets, t)
		}
	}
	return targets, len(missing)
}

// sync fills in each target's result. One that fails stops no other.
func (f *feeder) sync(ctx context.Context, targets []target) {
	clear(f.active)
	var group safe.Group
	group.SetLimit(syncsAtOnce)
	for i := range targets {
		group.Go(func() error {
			t := &targets[i]
			t.err = safe.Call(func() (err error) {
				t.report, err = gitsync.Sync(ctx, f.Server, t.Dir, gitsync.Options{Project: t.Project, Within: t.within, Unattended: true})
				return err
			})
			return nil
		})
	}
	// Each target keeps its own error.
	_ = group.Wait()
}

func (f *feeder) syncAll(ctx context.Context) error {
	targets, gone := f.targets()
	if len(targets) == 0 && gone == 0 {
		return nil
	}
	fmt.Fprintln(f.Out, "\nReading the skills, and their history in git, of:")
	f.sync(ctx, targets)
	if ctx.Err() != nil {
		return ctx.Err()
	}
	for _, t := range targets {
		places := []string{f.short(t.Dir)}
		if t.within != nil {
			places = nil
			for _, dir := range t.within {
				places = append(places, f.short(dir))
			}
		}
		outcome := english.Plural(len(t.report.Skills), "skill", "")
		if t.failed() {
			outcome = "failed"
		}
		owner := skilldir.Printable(t.Project)
		if t.Project == gitsync.Personal {
			owner = "Your own"
		}
		fmt.Fprintf(f.Out, "  %s (%s): %s\n", owner, strings.Join(places, ", "), outcome)
		f.sayProblems(t)
	}
	if gone > 0 {
		fmt.Fprintf(f.Out, "  Not on this machine, and judged by the texts in the logs alone: %s.\n", english.Plural(gone, "project", ""))
	}
	return nil
}

// syncActive keeps up with edits to the personal skills, and to those of the projects in use.
func (f *feeder) syncActive(ctx context.Context) {
	targets, _ := f.targets()
	targets = slices.DeleteFunc(targets, func(t target) bool { return t.Project != gitsync.Personal && !f.active[t.Project] })
	f.sync(ctx, targets)
	if ctx.Err() != nil {
		return
	}
	for _, t := range targets {
		if slices.ContainsFunc(t.report.Skills, func(s gitsync.Outcome) bool { return s.Sent > 0 || s.Rules == gitsync.RulesSent }) {
			fmt.Fprintln(f.Out, "Read new versions or rules of the skills in", f.short(t.Dir))
		}
		f.sayProblems(t)
	}
}

func (t target) failed() bool { return t.err != nil && !errors.Is(t.err, gitsync.ErrNoSkills) }

func (f *feeder) sayProblems(t target) {
	for _, problem := range t.report.Problems {
		f.sayProblem(problem)
	}
	if t.failed() {
		f.sayProblem(t.err)
	}
}
