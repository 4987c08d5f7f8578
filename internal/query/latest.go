package query

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/skilltriage/skilltriage/internal/api"
	"github.com/skilltriage/skilltriage/internal/core/triage"
	"github.com/skilltriage/skilltriage/internal/store"
)

// keptList is the first page of a run list.
type keptList struct {
	api.RunList
	catalog *triage.Catalog
	read    store.Revision
}

// LatestRuns is the first page of Runs. It is read again only when something has come that may belong on it, or has changed
// what is on it. No caller may change the result.
func (s *Service) LatestRuns(ctx context.Context, f api.Filter, limit int) (list api.RunList, err error) {
	f = f.Between(f.From, f.To)
	err = withEntry(ctx, s, f, fmt.Sprint("latest runs ", limit), func(_ *entry, kept *keptList, _ holds) error {
		writes, latest, logged := s.store.Changes.Since(kept.read)
		reached := slices.ContainsFunc(writes, func(w store.Write) bool { return kept.isReachedBy(w, f) })
		if !logged || reached || kept.catalog != s.Catalog() || kept.hasTextBefore(s.TextCutoff()) {
			catalog := s.Catalog()
			fresh, err := s.Runs(ctx, f, "", limit)
			if err != nil {
				return err
			}
			kept.RunList, kept.catalog = fresh, catalog
		}
		list, kept.read = kept.RunList, latest
		return nil
	})
	return list, err
}

func (k *keptList) isReachedBy(w store.Write, f api.Filter) bool {
	if !f.NarrowsVerdicts() || !inRollups(f) {
		return true
	}
	listed := func(id string) bool {
		return slices.ContainsFunc(k.Runs, func(r api.RunSummary) bool { return r.ID == id })
	}
	matches := f.Matcher()
	for i := range w.Verdicts {
		if v := &w.Verdicts[i]; listed(v.RunID) || matches(new(kindOf(v))) && writtenVerdict(v).in(f) {
			return true
		}
	}
	return slices.ContainsFunc(w.Runs, func(r store.IndexRow) bool { return listed(r.ID) })
}

func (k *keptList) hasTextBefore(cutoff time.Time) bool {
	return slices.ContainsFunc(k.Runs, func(r api.RunSummary) bool { return r.Request != "" && r.Received.Before(cutoff) })
}
