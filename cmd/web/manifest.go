package main

import (
	"encoding/json"
	"fmt"
	"strings"

	"github.com/skilltriage/skilltriage/internal/cli/manifest"
	"github.com/skilltriage/skilltriage/internal/cli/skilldir"
)

type manifestCmd struct {
	Create manifestCreateCmd `cmd:"" help:"Print the hashes of the skills under a folder, and of the files that they bundle."`
	Verify manifestVerifyCmd `cmd:"" help:"Fail if the skills under a folder are not those of a manifest. Needs no server."`
}

type manifestCreateCmd struct {
	Dir string `arg:"" help:"Folder that holds the release's skills."`
}

func (c *manifestCreateCmd) Run(std streams) error {
	m, err := manifest.Create(c.Dir)
	if err != nil {
		return err
	}
	out := json.NewEncoder(std.out)
	out.SetIndent("", "  ")
	return out.Encode(m)
}

type manifestVerifyCmd struct {
	Dir      string `arg:"" help:"Folder that holds the worker's skills."`
	Manifest string `required:"" placeholder:"FILE" help:"What \"manifest create\" printed for the release."`
}

func (c *manifestVerifyCmd) Run(std streams) error {
	m, err := manifest.Read(c.Manifest)
	if err != nil {
		return err
	}
	differences, err := m.Verify(c.Dir)
	if err != nil {
		return err
	}
	if len(differences) == 0 {
		fmt.Fprintf(std.out, "Every skill matches the manifest (%d checked).\n", len(m.Skills))
		return nil
	}
	var names []string
	for _, skill := range differences {
		names = append(names, skilldir.Printable(skill.Name))
		fmt.Fprintf(std.out, "%-7s  %s\n", skill.Change, skilldir.Printable(skill.Name))
		for _, file := range skill.Files {
			fmt.Fprintf(std.out, "         %-7s  %s\n", file.Change, skilldir.Printable(file.Name))
		}
	}
	return fmt.Errorf("not as in the release manifest: %s", strings.Join(names, ", "))
}
