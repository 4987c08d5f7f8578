package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"text/tabwriter"
)

// result is what came of one scenario in one runtime.
type result struct {
	runtime, scenario string
	// cannot says why the runtime cannot play the scenario, which is neither a pass nor a failure.
	cannot  string
	failure error
}

func (r result) word() string {
	switch {
	case r.cannot != "":
		return "cannot play"
	case r.failure != nil:
		return "FAILED"
	}
	return "passed"
}

func (r result) String() string {
	line := fmt.Sprintf("%s, %s: %s", r.runtime, r.scenario, r.word())
	switch {
	case r.cannot != "":
		return line + ": " + r.cannot
	case r.failure != nil:
		return line + strings.ReplaceAll("\n"+r.failure.Error(), "\n", "\n    ")
	}
	return line
}

type report []result

// print writes a row for each scenario and a column for each runtime.
func (results report) print(out io.Writer) {
	var runtimes, scenarios []string
	cells, counts := map[[2]string]string{}, map[string]int{}
	for _, r := range results {
		if !slices.Contains(runtimes, r.runtime) {
			runtimes = append(runtimes, r.runtime)
		}
		if !slices.Contains(scenarios, r.scenario) {
			scenarios = append(scenarios, r.scenario)
		}
		cells[[2]string{r.scenario, r.runtime}] = r.word()
		counts[r.word()]++
	}
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	fmt.Fprintf(table, "\n\t%s\t\n", strings.Join(runtimes, "\t"))
	for _, scenario := range scenarios {
		fmt.Fprint(table, scenario, "\t")
		for _, runtime := range runtimes {
			fmt.Fprint(table, cmp.Or(cells[[2]string{scenario, runtime}], "-"), "\t")
		}
		fmt.Fprintln(table)
	}
	_ = table.Flush()
	fmt.Fprintf(out, "\n%d passed, %d failed, %d cannot be played.\n", counts["passed"], counts["FAILED"], counts["cannot play"])
}

func (results report) err() error {
	switch {
	case slices.ContainsFunc(results, func(r result) bool { return r.failure != nil }):
		return errors.New("conformance failed")
	case !slices.ContainsFunc(results, func(r result) bool { return r.cannot == "" }):
		return errors.New("nothing was played")
	}
	return nil
}
