package main

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"text/tabwriter"
	"time"

	"github.com/dustin/go-humanize/english"

	"github.com/skilltriage/skilltriage/internal/api"
	"github.com/skilltriage/skilltriage/internal/cli/client"
	"github.com/skilltriage/skilltriage/internal/cli/skilldir"
	"github.com/skilltriage/skilltriage/internal/core/backtest"
	"github.com/skilltriage/skilltriage/internal/core/rule"
)

type rulesTestCmd struct {
	clientFlags
	File    string `arg:"" help:"A triage.yaml."`
	Skill   string `required:"" placeholder:"NAME" help:"The skill that the rules are for."`
	Project string `placeholder:"NAME" help:"Try them in place of this project's rules only."`
	Range   string `default:"all" help:"How far back to go, such as 30d."`
	Runs    int    `default:"500" help:"The most runs to judge, from the newest back."`
}

// Run prints what saving the file would change, and changes nothing.
func (c *rulesTestCmd) Run(ctx context.Context, std streams) error {
	source, err := readRulesFile(c.File)
	if err == nil {
		_, err = rule.Parse(source)
	}
	if err != nil {
		printMistakes(std.err, c.File, err)
		return fmt.Errorf("%s failed the check", c.File)
	}
	server, err := c.client()
	if err != nil {
		return err
	}
	reply := api.Backtest{Report: &backtest.Report{}}
	query := url.Values{"project": {c.Project}, "range": {c.Range}, "runs": {strconv.Itoa(c.Runs)}}
	path := api.BacktestRoute.URL(query, c.Skill)
	if err := server.Call(ctx, http.MethodPost, path, client.Raw{ContentType: "application/yaml", Data: source}, &reply); err != nil {
		return err
	}
	printBacktest(std.out, reply.Report, reply.Cut)
	return nil
}

func printBacktest(w io.Writer, r *backtest.Report, cut bool) {
	if r.Runs == 0 {
		fmt.Fprintln(w, "No run in this range used or needed the skill.")
		return
	}
	fmt.Fprintf(w, "%d of %s would change, in runs from %s to %s.\n", r.Changed(), english.Plural(r.Runs, "verdict", ""),
		r.Oldest.Format(time.DateOnly), r.Newest.Format(time.DateOnly))
	if cut {
		fmt.Fprintln(w, "Older runs were left out: raise --runs to try them too.")
	}
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "\nBUCKET\tNOW\tDRAFT")
	for _, b := range r.Buckets {
		fmt.Fprintf(table, "%s\t%d\t%d\n", b.Bucket, b.Before, b.After)
	}
	table.Flush()
	for _, report := range r.Rules {
		fmt.Fprintf(w, "\n%s\n", skilldir.Printable(report.ID))
		for _, result := range report.Results {
			example := result.Examples[0]
			fmt.Fprintf(table, "  %d\t%s\t%s\n", result.Runs, result.Result, skilldir.Printable(example.RunID+": "+example.Text))
		}
		table.Flush()
	}
	if len(r.Disputes) > 0 {
		fmt.Fprintf(w, "\nThis would settle %d of %s.\n", r.Settled(), english.Plural(len(r.Disputes), "dispute", ""))
	}
	for _, d := range r.Disputes {
		fmt.Fprintf(table, "  %s\t%s\n", map[bool]string{true: "settled", false: "not settled"}[d.Settled], skilldir.Printable(d.RunID+": "+d.Text))
	}
	table.Flush()
	for _, warning := range r.Warnings {
		fmt.Fprintf(w, "\nWarning, %s\n", skilldir.Printable(warning.Rule+": "+warning.Text))
	}
}
