package main

import (
	"fmt"
	"io"
	"log"
	"runtime"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
)

// The sizes, in runs, at which goals are set: a large user's, and a usual year.
const (
	largeSize = 5_000_000
	usualSize = 144_000
)

// goal bounds a ratio to a baseline. The zero goal is none.
type goal struct {
	// large holds from largeSize on, and usual from usualSize up to that. Where one is 0 there is no goal.
	large, usual float64
	upper        bool
}

func atLeast(bound float64) goal { return goal{large: bound} }
func atMost(bound float64) goal  { return goal{large: bound, upper: true} }

func (g goal) orWhenSmaller(bound float64) goal {
	g.usual = bound
	return g
}

// judge words the goal that applies to so many runs, and says whether the ratio meets it. Both are empty if none does.
func (g goal) judge(runs int, ratio float64) (words, met string) {
	var bound float64
	switch {
	case runs >= largeSize:
		bound = g.large
	case runs >= usualSize:
		bound = g.usual
	}
	answer := map[bool]string{true: "yes", false: "no"}
	switch {
	case bound == 0:
		return "", ""
	case g.upper:
		return fmt.Sprintf("at most %g×", bound), answer[ratio <= bound]
	}
	return fmt.Sprintf("at least %g×", bound), answer[ratio >= bound]
}

// table is the results so far.
type table struct {
	runs    int
	caption string
	rows    []string
}

func (t *table) describe(f flags, data dataset) {
	t.runs = f.Runs
	t.caption = fmt.Sprintf("%s runs of 31 calls over a year (%s of JSON), on %d cores of %s/%s. Ingest uses %d clients and %d MiB a request. "+
		"Pages are the median of %d loads. Most goals apply only from 5 million runs on. A ratio of times says how many times faster skilltriage is.",
		humanize.Comma(int64(f.Runs)), size(data.bytes), runtime.NumCPU(), runtime.GOOS, runtime.GOARCH, f.Clients, f.RequestMB, tries)
}

func (t *table) add(work, measured, baseline string, ratio float64, g goal) {
	words, met := g.judge(t.runs, ratio)
	t.addRow(work, measured, baseline, fmt.Sprintf("%.2f×", ratio), words, met)
}

// addAlone adds a figure that has nothing to be compared with.
func (t *table) addAlone(work, measured, note string) { t.addRow(work, measured, note, "", "", "") }

func (t *table) addRow(cells ...string) {
	row := "| " + strings.Join(cells, " | ") + " |"
	log.Println(row)
	t.rows = append(t.rows, row)
}

func (t *table) print(w io.Writer) {
	if len(t.rows) > 0 {
		fmt.Fprintf(w, "%s\n\n| Work | skilltriage | Baseline | Ratio | Goal | Met |\n|---|---|---|---|---|---|\n%s\n", t.caption, strings.Join(t.rows, "\n"))
	}
}

func perSecond(runs int, d time.Duration) float64 { return float64(runs) / d.Seconds() }

func rate(perSecond float64) string { return humanize.Comma(int64(perSecond+0.5)) + " runs/s" }

func size(bytes int64) string { return humanize.CommafWithDigits(float64(bytes)/1e6, 1) + " MB" }

func duration(d time.Duration) string {
	if d < time.Second {
		return fmt.Sprintf("%d ms", d.Milliseconds())
	}
	return fmt.Sprintf("%.1f s", d.Seconds())
}
