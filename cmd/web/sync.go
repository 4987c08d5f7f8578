package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"text/tabwriter"

	"github.com/skilltriage/skilltriage/internal/cli/gitsync"
	"github.com/skilltriage/skilltriage/internal/cli/skilldir"
)

type syncCmd struct {
	clientFlags
	Dir     string `arg:"" help:"Folder that holds the skills, usually a git checkout."`
	Project string `placeholder:"NAME" help:"The project that the skills belong to. The default is the repository's name."`
	Force   bool   `help:"Replace rules that were edited in the dashboard."`
}

func (c *syncCmd) Run(ctx context.Context, std streams) error {
	server, err := c.client()
	if err != nil {
		return err
	}
	report, err := gitsync.Sync(ctx, server, c.Dir, gitsync.Options{Project: c.Project, Force: c.Force})
	printSynced(std.out, report.Skills)
	for _, note := range report.Notes {
		fmt.Fprintln(std.out, note)
	}
	return errors.Join(append(report.Problems, err)...)
}

func printSynced(w io.Writer, skills []gitsync.Outcome) {
	if len(skills) == 0 {
		return
	}
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "SKILL\tVERSIONS\tSENT\tRULES")
	for _, s := range skills {
		name := skilldir.Printable(s.Name)
		if s.Deleted {
			name += " (deleted)"
		}
		fmt.Fprintf(table, "%s\t%d\t%d\t%s\n", name, s.Versions, s.Sent, s.Rules)
	}
	table.Flush()
}
