// Package gate holds a skill's rates on a server against floors, for continuous integration.
package gate

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"net/http"
	"strings"
	"time"

	"github.com/skilltriage/skilltriage/internal/api"
	"github.com/skilltriage/skilltriage/internal/cli/client"
	"github.com/skilltriage/skilltriage/internal/core/stats"
	"github.com/skilltriage/skilltriage/internal/core/triage"
)

const (
	pollEvery = 250 * time.Millisecond
	// listedRuns is how many of a rate's failing runs are linked one by one.
	listedRuns = 20
)

// Gate is a set of floors for the runs that a filter picks.
type Gate struct {
	Client *client.Client
	Filter api.Filter
	// Floors are the lowest rates that pass. A metric without one is shown and not judged.
	Floors map[api.Metric]float64
	// MinRuns is the fewest runs that a judged rate may rest on.
	MinRuns int64
	// Wait is how long the server may take to finish re-judging.
	Wait time.Duration
}

// Check writes the rates and their failing runs to out. It returns an error if a rate does not pass.
func (g Gate) Check(ctx context.Context, out io.Writer) error {
	if err := g.awaitVerdicts(ctx); err != nil {
		return err
	}
	var series api.Series
	if err := g.Client.Call(ctx, http.MethodGet, api.RatesRoute.URL(g.Filter.Values()), nil, &series); err != nil {
		return fmt.Errorf("read the rates: %w", err)
	}
	var problems []string
	for _, m := range api.Metrics() {
		rate := series.Total.Of(m)
		outcome, problem := g.judge(m, rate)
		fmt.Fprintf(out, "%-4s  %s  %s\n", outcome, m, g.describe(m, series.Total))
		if problem != "" {
			problems = append(problems, problem)
		}
		if err := g.listMisses(ctx, out, m, rate.Misses()); err != nil {
			return err
		}
	}
	switch {
	case series.Total.Verdicts() == 0:
		return fmt.Errorf("no run of %q matches: check the skill's name, --source and the other filters", g.Filter.Skill)
	case problems != nil:
		return errors.New(strings.Join(problems, "; "))
	}
	return nil
}

// awaitVerdicts returns once every change that the server has accepted, such as new rules, shows in its verdicts.
func (g Gate) awaitVerdicts(ctx context.Context) error {
	deadline := time.Now().Add(g.Wait)
	for {
		var status api.Status
		if err := g.Client.Call(ctx, http.MethodGet, api.StatusRoute.Path(), nil, &status); err != nil {
			return err
		}
		if status.Rejudging == 0 {
			return nil
		}
		if time.Now().After(deadline) {
			return fmt.Errorf("the server is still judging past runs again after %s: allow it longer with --wait", g.Wait)
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(pollEvery):
		}
	}
}

// judge returns the word for a rate's line, and what is wrong with the rate if anything is.
func (g Gate) judge(m api.Metric, rate stats.Rate) (outcome, problem string) {
	floor, judged := g.Floors[m]
	switch {
	case !judged:
		return "-", ""
	case rate.N == 0 && m == api.Activation:
		return "FAIL", "activation has no runs: it needs labels, or a rule with a guarded action"
	case rate.N == 0:
		return "FAIL", "compliance has no runs: it needs a rule that was met or broken"
	case rate.N < g.MinRuns:
		return "FAIL", fmt.Sprintf("%s rests on too few runs: %d, and --min-runs is %d", m, rate.N, g.MinRuns)
	case rate.Value() < floor:
		return "FAIL", fmt.Sprintf("%s is %s, below %.10g%%", m, percent(rate), 100*floor)
	}
	return "ok", ""
}

func (g Gate) describe(m api.Metric, total api.Rates) string {
	text := "no runs"
	if rate := total.Of(m); rate.N > 0 {
		low, high := rate.Interval()
		text = fmt.Sprintf("%s (%d/%d, %.0f-%.0f%%)", percent(rate), rate.K, rate.N, 100*low, 100*high)
	}
	if floor, judged := g.Floors[m]; judged {
		text += fmt.Sprintf(", floor %.10g%%", 100*floor)
	}
	if m == api.Compliance && total.Undecided > 0 {
		text += fmt.Sprintf(", %d undecided left out", total.Undecided)
	}
	return text
}

// percent rounds down, so that a rate under its floor never reads as the floor.
func percent(r stats.Rate) string {
	return fmt.Sprintf("%.1f%%", math.Floor(1000*float64(r.K)/float64(r.N))/10)
}

func (g Gate) listMisses(ctx context.Context, out io.Writer, m api.Metric, misses int64) error {
	if _, judged := g.Floors[m]; !judged || misses == 0 {
		return nil
	}
	failing := g.Filter.WithTally(m, triage.Miss)
	var page api.RunList
	path := fmt.Sprintf("%s?%s&limit=%d", api.RunsRoute.Path(), failing.Values().Encode(), listedRuns)
	if err := g.Client.Call(ctx, http.MethodGet, path, nil, &page); err != nil {
		return fmt.Errorf("list the failing runs: %w", err)
	}
	for _, r := range page.Runs {
		fmt.Fprintf(out, "      %s\n", g.Client.Link(api.RunURL(r.ID, nil)))
	}
	if misses > int64(len(page.Runs)) {
		if failing.From.IsZero() && failing.To.IsZero() {
			failing = failing.Last(api.AllTime)
		}
		fmt.Fprintf(out, "      all %d: %s\n", misses, g.Client.Link(api.RunsURL(failing)))
	}
	return nil
}
