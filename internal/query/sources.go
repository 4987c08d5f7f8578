package query

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/skilltriage/skilltriage/internal/api"
	"github.com/skilltriage/skilltriage/internal/core/run"
	"github.com/skilltriage/skilltriage/internal/core/safe"
	"github.com/skilltriage/skilltriage/internal/store/clickhouse"
)

type coverageRow struct {
	Runtime    string    `ch:"runtime"`
	Source     string    `ch:"source"`
	Selection  bool      `ch:"has_selection"`
	Candidates bool      `ch:"has_candidates"`
	Injected   bool      `ch:"has_injected"`
	Identity   bool      `ch:"has_identity"`
	Calls      bool      `ch:"has_calls"`
	Exits      bool      `ch:"has_exits"`
	Runs       int64     `ch:"total"`
	Last       time.Time `ch:"latest"`
}

type rejectionRow struct {
	api.Rejection
	Runtime string `ch:"runtime"`
	Total   int64  `ch:"total"`
}

// An hour whose runs were all replaced or deleted sums to nothing, and must not pass for the last one seen.
const coverageSQL = `
SELECT runtime, source, has_selection, has_candidates, has_injected, has_identity, has_calls, has_exits,
    sum(runs) AS total, max(received) AS latest
FROM (
    SELECT runtime, source, has_selection, has_candidates, has_injected, has_identity, has_calls, has_exits, received, sum(n) AS runs
    FROM run_hours GROUP BY ALL HAVING runs > 0
)
GROUP BY ALL`

const rejectionsSQL = `
SELECT runtime, reason, times, latest, sum(times) OVER (PARTITION BY runtime) AS total
FROM (
    SELECT runtime, if(received < {cutoff:DateTime('UTC')}, '', r.reason) AS reason, toInt64(sum(n)) AS times, max(received) AS latest
    FROM rejections AS r GROUP BY runtime, reason
)
ORDER BY latest DESC, times DESC, runtime, reason
LIMIT 10 BY runtime`

// Runtimes returns every runtime that has sent something, those with the most runs first.
func (s *Service) Runtimes(ctx context.Context) ([]*api.Runtime, error) {
	var coverage []coverageRow
	var rejections []rejectionRow
	var reads safe.Group
	reads.Go(func() error { return s.db.Select(ctx, &coverage, coverageSQL, nil) })
	reads.Go(func() error {
		return s.db.Select(ctx, &rejections, rejectionsSQL, clickhouse.Params{"cutoff": s.store.TextCutoff()})
	})
	if err := reads.Wait(); err != nil {
		return nil, fmt.Errorf("count runs by runtime: %w", err)
	}

	byName := map[string]*api.Runtime{}
	named := func(name string) *api.Runtime {
		if byName[name] == nil {
			byName[name] = newRuntime(name)
		}
		return byName[name]
	}
	for _, row := range coverage {
		addCoverage(named(row.Runtime), row)
	}
	for _, row := range rejections {
		r := named(row.Runtime)
		r.Rejected = row.Total
		if row.Reason != "" {
			r.Rejections = append(r.Rejections, row.Rejection)
		}
	}
	runtimes := slices.AppendSeq([]*api.Runtime{}, maps.Values(byName))
	for _, r := range runtimes {
		r.Gaps = slices.DeleteFunc(r.Gaps, func(g api.Gap) bool { return g.Runs == 0 })
	}
	slices.SortFunc(runtimes, func(a, b *api.Runtime) int { return cmp.Or(cmp.Compare(b.Runs, a.Runs), cmp.Compare(a.Name, b.Name)) })
	return runtimes, nil
}

// newRuntime starts with a gap for every field, in the order in which add counts them.
func newRuntime(name string) *api.Runtime {
	r := &api.Runtime{Name: name, With: map[run.Field]int64{}, Rejections: []api.Rejection{}}
	for _, field := range []run.Field{run.FieldSelection, run.FieldCandidates, run.FieldInjected, run.FieldIdentity, run.FieldCalls, run.FieldExits} {
		r.With[field], r.Gaps = 0, append(r.Gaps, api.Gap{Field: field})
	}
	return r
}

func addCoverage(r *api.Runtime, row coverageRow) {
	r.Runs, r.LastSeen = r.Runs+row.Runs, laterOf(r.LastSeen, row.Last)
	if run.Source(row.Source) == run.Eval {
		r.EvalRuns += row.Runs
	}
	has := [...]bool{row.Selection, row.Candidates, row.Injected, row.Identity, row.Calls, row.Exits}
	for i := range r.Gaps {
		switch gap, isDetail := &r.Gaps[i], i%2 == 1; {
		case has[i]:
			r.With[gap.Field] += row.Runs
		case !isDetail || has[i-1]:
			gap.Runs, gap.LastSeen = gap.Runs+row.Runs, laterOf(gap.LastSeen, row.Last)
		}
	}
}

func laterOf(a, b time.Time) time.Time {
	if b.After(a) {
		return b
	}
	return a
}
