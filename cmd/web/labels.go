package main

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"slices"
	"strings"

	"github.com/skilltriage/skilltriage/internal/api"
	"github.com/skilltriage/skilltriage/internal/cli/labels"
	"github.com/skilltriage/skilltriage/internal/cli/skilldir"
	"github.com/skilltriage/skilltriage/internal/source"
)

type labelsCmd struct {
	Import labelsImportCmd `cmd:"" help:"Send a trigger set: requests for which a skill should or should not load."`
}

type labelsImportCmd struct {
	clientFlags
	File  string `arg:"" help:"A trigger set in JSON, CSV or YAML, or - for standard input."`
	Skill string `placeholder:"NAME" help:"The skill that the labels are for, if the file does not say or has another name for it."`
	Print bool   `help:"Write the labels as JSON Lines and send nothing."`
}

func (c *labelsImportCmd) Run(ctx context.Context, std streams) error {
	set, err := c.read(std.in)
	if err != nil {
		return fmt.Errorf("%s: %w", skilldir.Printable(c.File), err)
	}
	if c.Print {
		return printLabels(std.out, set)
	}
	server, err := c.client()
	if err != nil {
		return err
	}
	if err := server.Call(ctx, http.MethodPost, api.LabelsRoute.Path(), set, nil); err != nil {
		return err
	}
	summarizeLabels(std.out, set)
	return nil
}

func (c *labelsImportCmd) read(stdin io.Reader) ([]labels.Label, error) {
	open := source.Open
	if c.File == "-" {
		open = func(string) (*source.File, error) { return source.Decode(stdin) }
	}
	file, err := open(c.File)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return labels.Read(file, labels.Options{Skill: strings.TrimSpace(c.Skill), FileName: c.File})
}

func printLabels(out io.Writer, set []labels.Label) error {
	encoder := json.NewEncoder(out)
	encoder.SetEscapeHTML(false)
	for _, label := range set {
		if err := encoder.Encode(label); err != nil {
			return err
		}
	}
	return nil
}

func summarizeLabels(out io.Writer, set []labels.Label) {
	all, wanted := map[string]int{}, map[string]int{}
	for _, label := range set {
		all[label.Skill]++
		if label.Wanted {
			wanted[label.Skill]++
		}
	}
	for _, skill := range slices.Sorted(maps.Keys(all)) {
		fmt.Fprintf(out, "%s: %d should load it, %d should not.\n", skilldir.Printable(skill), wanted[skill], all[skill]-wanted[skill])
	}
	fmt.Fprintln(out, "The labels apply to past and future runs with the same request.")
}
