package query

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/skilltriage/skilltriage/internal/api"
	"github.com/skilltriage/skilltriage/internal/core/run"
	"github.com/skilltriage/skilltriage/internal/core/triage"
	"github.com/skilltriage/skilltriage/internal/store"
)

// keptList is the first page of a run list.
type keptList struct {
	api.RunList
	catalog *triage.Catalog
	read    store.Revision
}

// LatestRuns is the first page of Runs. New runs are added to it as they were written, and it is read again only when
// something else bears on it. No caller may change the result.
func (s *Service) LatestRuns(ctx context.Context, f api.Filter, limit int) (list api.RunList, err error) {
	f = f.Between(f.From, f.To)
	err = withEntry(ctx, s, f, fmt.Sprint("latest runs ", limit), func(_ *entry, kept *keptList, _ holds) error {
		catalog := s.Catalog()
		writes, latest, logged := s.store.Changes.Since(kept.read)
		arrived, onlyNew := kept.arrivals(writes, f)
		if logged && onlyNew && kept.catalog == catalog && !kept.hasTextBefore(s.TextCutoff()) {
			list, err = s.withArrivals(ctx, kept.RunList, arrived, f, limit)
		} else {
			list, err = s.Runs(ctx, f, "", limit)
		}
		if err == nil {
			*kept = keptList{list, catalog, latest}
		}
		return err
	})
	return list, err
}

func (k *keptList) hasTextBefore(cutoff time.Time) bool {
	return slices.ContainsFunc(k.Runs, func(r api.RunSummary) bool { return r.Request != "" && r.Received.Before(cutoff) })
}

// arrival is the rows that were written for one run.
type arrival struct {
	index    []*store.IndexRow
	verdicts []*store.VerdictRow
}

// isNew reports whether the rows are those that the run was first stored with, and so are all that it has.
func (a *arrival) isNew() bool {
	return len(a.index) == 1 && a.index[0].N > 0 &&
		!slices.ContainsFunc(a.verdicts, func(v *store.VerdictRow) bool { return v.N < 0 || v.Seq != a.index[0].Seq })
}

// arrivals returns the new runs among the writes that f takes in. It reports false if anything else may bear on k.
func (k *keptList) arrivals(writes []store.Write, f api.Filter) (arrived []*arrival, onlyNew bool) {
	if !f.NarrowsVerdicts() || !inRollups(f) {
		return nil, len(writes) == 0
	}
	written := map[string]*arrival{}
	rowsOf := func(id string) *arrival {
		written[id] = cmp.Or(written[id], new(arrival))
		return written[id]
	}
	for _, w := range writes {
		for i := range w.Runs {
			a := rowsOf(w.Runs[i].ID)
			a.index = append(a.index, &w.Runs[i])
		}
		for i := range w.Verdicts {
			a := rowsOf(w.Verdicts[i].RunID)
			a.verdicts = append(a.verdicts, &w.Verdicts[i])
		}
	}
	for v := range verdictsIn(writes, f) {
		if a := written[v.RunID]; !slices.Contains(arrived, a) {
			arrived = append(arrived, a)
		}
	}
	return arrived, !slices.ContainsFunc(arrived, func(a *arrival) bool { return !a.isNew() }) &&
		!slices.ContainsFunc(k.Runs, func(r api.RunSummary) bool { return written[r.ID] != nil })
}

// withArrivals returns a list with new runs in their places. It has to read only their requests.
func (s *Service) withArrivals(ctx context.Context, list api.RunList, arrived []*arrival, f api.Filter, limit int) (api.RunList, error) {
	if len(arrived) == 0 {
		return list, nil
	}
	var sessions []run.SessionKey
	var ids []string
	for _, a := range arrived {
		sessions, ids = append(sessions, a.index[0].Session), append(ids, a.index[0].ID)
	}
	requests, err := s.store.Requests(ctx, sessions, ids)
	if err != nil {
		return api.RunList{}, fmt.Errorf("read the listed runs: %w", err)
	}
	runs := slices.Clone(list.Runs)
	for i, a := range arrived {
		runs = append(runs, s.summaryOf(a, requests[ids[i]], f))
	}
	slices.SortFunc(runs, func(a, b api.RunSummary) int { return cmp.Or(b.Time.Compare(a.Time), strings.Compare(b.ID, a.ID)) })
	if len(runs) <= limit {
		return api.RunList{Runs: runs}, nil
	}
	return api.RunList{Runs: runs[:limit], Next: runKey{runs[limit-1].Time, runs[limit-1].ID}.cursor()}, nil
}

func (s *Service) summaryOf(a *arrival, request string, f api.Filter) api.RunSummary {
	row, matches := a.index[0], f.Matcher()
	r := api.RunSummary{
		ID: row.ID, Time: row.Time.UTC(), Received: row.Received.UTC(), Source: run.Source(row.Source),
		Attributes: store.AttrsOf(row.Attrs), Request: oneLine(request),
	}
	if row.HasCalls {
		r.Calls = new(row.CallCount)
	}
	for _, v := range a.verdicts {
		kind := kindOf(v)
		r.Verdicts = append(r.Verdicts, s.verdictSummary(&kind, matches(&kind)))
	}
	slices.SortFunc(r.Verdicts, func(a, b api.VerdictSummary) int { return strings.Compare(a.Skill, b.Skill) })
	return r
}
