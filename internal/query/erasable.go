package query

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/skilltriage/skilltriage/internal/api"
	"github.com/skilltriage/skilltriage/internal/api/postmortem"
	"github.com/skilltriage/skilltriage/internal/core/erasure"
	"github.com/skilltriage/skilltriage/internal/core/run"
	"github.com/skilltriage/skilltriage/internal/store"
	"github.com/skilltriage/skilltriage/internal/store/clickhouse"
)

// erasable is what erasing by a filter reaches.
type erasable struct {
	erasure.Selection
	// IDs holds every run that matches, also those that go with their session.
	IDs map[string]bool
	// Partial counts the sessions that keep some of their turns.
	Partial        int
	Oldest, Newest time.Time
}

// erasable finds f's runs. A session goes whole if all of its runs match.
func (s *Service) erasable(ctx context.Context, f api.Filter) (erasable, error) {
	e := erasable{Selection: erasure.Selection{Attributes: f.Attrs}, IDs: map[string]bool{}}
	bySession := map[run.SessionKey][]string{}
	sc := s.runRows(f)
	err := s.db.Each(ctx, `SELECT thread, run_id, ts`+sc.fromFinal()+`ORDER BY ts`, sc.params, func(scan clickhouse.Scan) error {
		var session run.SessionKey
		var id string
		err := scan(&session, &id, &e.Newest)
		if len(e.IDs) == 0 {
			e.Oldest = e.Newest
		}
		e.IDs[id], bySession[session] = true, append(bySession[session], id)
		return err
	})
	if err == nil {
		err = s.splitSessions(ctx, &e, bySession)
	}
	if err == nil && namesWho(f) {
		e.Traces, err = s.store.TracesWithoutRun(ctx, func(span *store.Span) bool { return fitsSpan(f, span) })
	}
	if err != nil {
		return erasable{}, fmt.Errorf("find what to erase: %w", err)
	}
	return e, nil
}

func (s *Service) splitSessions(ctx context.Context, e *erasable, bySession map[run.SessionKey][]string) error {
	params := clickhouse.Params{"threads": clickhouse.Set[run.SessionKey](slices.Collect(maps.Keys(bySession)))}
	const sql = `SELECT thread, sum(n) FROM run_index WHERE thread IN threads GROUP BY thread ORDER BY thread`
	return s.db.Each(ctx, sql, params, func(scan clickhouse.Scan) error {
		var session run.SessionKey
		var turns int64
		err := scan(&session, &turns)
		if ids := bySession[session]; int64(len(ids)) == turns {
			e.Sessions = append(e.Sessions, session)
		} else {
			e.Runs, e.Partial = append(e.Runs, ids...), e.Partial+1
		}
		return err
	})
}

// namesWho reports whether f asks for a session or for attributes, and for nothing else. Only such a filter can be tried
// on what is not a stored run: spans that have made none, and a postmortem's copy of one that has expired.
func namesWho(f api.Filter) bool {
	who := api.Filter{Session: f.Session, Attrs: f.Attrs, Source: api.AllSources, Zone: f.Zone, Range: f.Range}
	return (f.Session != "" || len(f.Attrs) > 0) && who.Values().Encode() == f.Values().Encode()
}

// fitsWho reports whether something with a session and attributes meets a filter that namesWho.
func fitsWho(f api.Filter, session run.SessionKey, attributes map[string]string) bool {
	for name, value := range f.Attrs {
		if attributes[name] != value {
			return false
		}
	}
	return f.Session == "" || session == run.SessionKeyOf(f.Session)
}

func fitsSpan(f api.Filter, span *store.Span) bool {
	var attributes map[string]string
	if span.Tags != nil {
		attributes = span.Tags.Attributes
	}
	return fitsWho(f, run.SessionKeyOf(span.Session), attributes)
}

// PlanErasure returns what erasing by f takes away, and an account of it.
func (s *Service) PlanErasure(ctx context.Context, f api.Filter) (erasure.Selection, api.Erasure, error) {
	e, err := s.erasable(ctx, f)
	if err != nil {
		return erasure.Selection{}, api.Erasure{}, err
	}
	reply := api.Erasure{
		Runs: len(e.IDs), Sessions: len(e.Sessions), PartialSessions: e.Partial, Oldest: e.Oldest.UTC(), Newest: e.Newest.UTC(),
		PendingTraces: len(e.Traces), Postmortems: []api.ErasedPostmortem{},
	}
	named := namesWho(f) && len(f.Attrs) == 0
	if named && len(e.Sessions) == 0 {
		e.Sessions = []run.SessionKey{run.SessionKeyOf(f.Session)}
	}
	erased := erasure.Erased{
		Run:     func(id string) bool { return e.IDs[id] },
		Session: func(session run.SessionKey) bool { return named && session == e.Sessions[0] },
		Touched: func(run.SessionKey) bool { return false },
		Value: func(name, value string) (bool, error) {
			return namesWho(f) && value != "" && f.Attrs[name] == value, nil
		},
	}
	err = s.store.EachPostmortem(ctx, func(stored postmortem.Stored) error {
		p, err := postmortem.Decode(stored)
		if err != nil {
			return err
		}
		if namesWho(f) {
			if err := s.addExpiredRuns(ctx, &e, f, p.Runs); err != nil {
				return err
			}
		}
		after, err := postmortem.Erase(stored, erased)
		if after != stored {
			reply.Postmortems = append(reply.Postmortems, api.ErasedPostmortem{ID: stored.ID, Title: stored.Title})
		}
		return err
	})
	return e.Selection, reply, err
}

// addExpiredRuns adds the runs that meet f and of which only a postmortem's copy is left.
func (s *Service) addExpiredRuns(ctx context.Context, e *erasable, f api.Filter, frozen []postmortem.FrozenRun) error {
	for _, r := range frozen {
		if e.IDs[r.ID] || !fitsWho(f, r.Thread, r.Attributes) {
			continue
		}
		keys, err := s.store.Keys(ctx, []string{r.ID})
		if err != nil {
			return err
		}
		if len(store.SessionsOf(keys)) == 0 {
			e.IDs[r.ID], e.Runs = true, append(e.Runs, r.ID)
		}
	}
	return nil
}

// IsErasedSession reports whether the session with the id was erased.
func (s *Service) IsErasedSession(id string) bool { return s.store.IsErasedSession(id) }
