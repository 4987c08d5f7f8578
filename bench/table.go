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

// goal bounds a ratio to a baseline.
type goal struct {
	bound float64
	upper bool
}

func atLeast(bound float64) goal { return goal{bound, false} }
func atMost(bound float64) goal  { return goal{bound, true} }

// table is the results so far.
type table struct {
	caption string
	rows    []string
}

func (t *table) describe(f flags, data dataset) {
	t.caption = fmt.Sprintf("%s runs of 31 calls over a year (%s of JSON), on %d cores of %s/%s. Ingest uses %d clients and %d MiB a request. "+
		"Pages are the median of %d loads; their goals are set for 5 million runs. A ratio of times says how many times faster skilltriage is.",
		humanize.Comma(int64(f.Runs)), size(data.bytes), runtime.NumCPU(), runtime.GOOS, runtime.GOARCH, f.Clients, f.RequestMB, tries)
}

func (t *table) add(work, measured, baseline string, ratio float64, g goal) {
	words, met := "at least", ratio >= g.bound
	if g.upper {
		words, met = "at most", ratio <= g.bound
	}
	verdict := "no"
	if met {
		verdict = "yes"
	}
	t.addRow(work, measured, baseline, fmt.Sprintf("%.2f×", ratio), fmt.Sprintf("%s %g×", words, g.bound), verdict)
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
