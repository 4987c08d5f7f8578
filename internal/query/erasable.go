package query

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/skilltriage/skilltriage/internal/core/erasure"
	"github.com/skilltriage/skilltriage/internal/core/run"
	"github.com/skilltriage/skilltriage/internal/store"
	"github.com/skilltriage/skilltriage/internal/store/clickhouse"
)

// Erasable is what erasing by a filter reaches.
type Erasable struct {
	erasure.Selection
	// IDs holds every run that matches, also those that go with their session.
	IDs map[string]bool
	// Partial counts the sessions that keep some of their turns.
	Partial        int
	Oldest, Newest time.Time
}

// Erasable finds f's runs. A session goes whole if all of its runs match.
func (s *Service) Erasable(ctx context.Context, f Filter) (Erasable, error) {
	e := Erasable{Selection: erasure.Selection{Attributes: f.Attrs}, IDs: map[string]bool{}}
	byThread := map[run.SessionKey][]string{}
	sc := s.runRows(f)
	err := s.db.Each(ctx, `SELECT thread, run_id, ts`+sc.fromFinal()+`ORDER BY ts`, sc.params, func(scan clickhouse.Scan) error {
		var thread run.SessionKey
		var id string
		err := scan(&thread, &id, &e.Newest)
		if len(e.IDs) == 0 {
			e.Oldest = e.Newest
		}
		e.IDs[id], byThread[thread] = true, append(byThread[thread], id)
		return err
	})
	if err == nil {
		err = s.splitSessions(ctx, &e, byThread)
	}
	if err == nil && f.NamesWho() {
		e.Traces, err = s.store.TracesWithoutRun(ctx, f.fitsSpan)
	}
	if err != nil {
		return Erasable{}, fmt.Errorf("find what to erase: %w", err)
	}
	return e, nil
}

func (s *Service) splitSessions(ctx context.Context, e *Erasable, byThread map[run.SessionKey][]string) error {
	params := clickhouse.Params{"threads": clickhouse.Set[run.SessionKey](slices.Collect(maps.Keys(byThread)))}
	const sql = `SELECT thread, sum(n) FROM run_index WHERE thread IN threads GROUP BY thread ORDER BY thread`
	return s.db.Each(ctx, sql, params, func(scan clickhouse.Scan) error {
		var thread run.SessionKey
		var turns int64
		err := scan(&thread, &turns)
		if ids := byThread[thread]; int64(len(ids)) == turns {
			e.Sessions = append(e.Sessions, thread)
		} else {
			e.Runs, e.Partial = append(e.Runs, ids...), e.Partial+1
		}
		return err
	})
}

// NamesWho reports whether f asks for a session or for attributes, and for nothing else. Only such a filter can be tried
// on what is not a stored run: spans that have made none, and a postmortem's copy of one that has expired.
func (f Filter) NamesWho() bool {
	who := Filter{Session: f.Session, Attrs: f.Attrs, Source: AllSources, Zone: f.Zone, Range: f.Range}
	return (f.Session != "" || len(f.Attrs) > 0) && who.Values().Encode() == f.Values().Encode()
}

// FitsWho reports whether something with a thread and attributes meets a filter that NamesWho.
func (f Filter) FitsWho(thread run.SessionKey, attributes map[string]string) bool {
	for name, value := range f.Attrs {
		if attributes[name] != value {
			return false
		}
	}
	return f.Session == "" || thread == run.SessionKeyOf(f.Session)
}

func (f Filter) fitsSpan(span *store.Span) bool {
	var attributes map[string]string
	if span.Tags != nil {
		attributes = span.Tags.Attributes
	}
	return f.FitsWho(run.SessionKeyOf(span.Session), attributes)
}
