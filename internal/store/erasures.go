package store

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/cespare/xxhash/v2"

	"github.com/skilltriage/skilltriage/internal/core/erasure"
	"github.com/skilltriage/skilltriage/internal/core/run"
	"github.com/skilltriage/skilltriage/internal/store/clickhouse"
)

// SplitErased splits the runs of some sessions into those that a selection erases, with all copies of their turns, and the others.
func SplitErased(s erasure.Selection, runs []Run) (erased, kept []Run) {
	turns := map[string]bool{}
	for _, r := range runs {
		if slices.Contains(s.Runs, r.ID) {
			turns[cmp.Or(r.CopyOf, r.ID)] = true
		}
	}
	for _, r := range runs {
		if turns[cmp.Or(r.CopyOf, r.ID)] || slices.Contains(s.Sessions, r.SessionKey()) {
			erased = append(erased, r)
		} else {
			kept = append(kept, r)
		}
	}
	return erased, kept
}

// erasureRow is a row of the table erasures.
type erasureRow struct {
	Seq      Seq              `ch:"seq"`
	Purged   bool             `ch:"purged"`
	Runs     []uint64         `ch:"runs"`
	Sessions []run.SessionKey `ch:"sessions"`
	Traces   []uint64         `ch:"traces"`
	// These are what the purge has left to do, and are empty afterwards. Touched are the sessions that lost a run.
	Touched    []run.SessionKey `ch:"threads"`
	Bodies     []uint64         `ch:"bodies"`
	Attributes []uint64         `ch:"attributes"`
}

type hashSet map[uint64]bool

func (set hashSet) add(hashes ...uint64) {
	for _, hash := range hashes {
		set[hash] = true
	}
}

func (set hashSet) has(text string) bool { return len(set) > 0 && set[xxhash.Sum64String(text)] }

func attributeHash(name, value string) uint64 { return xxhash.Sum64String(AttrLine(name, value)) }

// erasedIndex holds what is never stored again. Readers pass over its rows, which stay in some tables until a purge.
type erasedIndex struct {
	mu                     sync.RWMutex
	runs, sessions, traces hashSet
	unpurged               []erasureRow
}

func (index *erasedIndex) add(e erasureRow) {
	index.runs.add(e.Runs...)
	index.sessions.add(e.Sessions...)
	index.traces.add(e.Traces...)
	if !e.Purged {
		index.unpurged = append(index.unpurged, e)
	}
}

func (index *erasedIndex) hasRun(id string, session run.SessionKey) bool {
	index.mu.RLock()
	defer index.mu.RUnlock()
	return index.sessions[session] || index.runs.has(id)
}

// IsErased reports whether a run was erased: itself, as another copy of its turn, or with its session.
func (s *Store) IsErased(r *run.Record) bool {
	s.erased.mu.RLock()
	defer s.erased.mu.RUnlock()
	runs := s.erased.runs
	return s.erased.sessions[r.SessionKey()] || len(runs) > 0 && (runs.has(r.ID) || slices.ContainsFunc(turnKeys(r), runs.has))
}

// IsErasedRun reports whether the run with the id was erased.
func (s *Store) IsErasedRun(id string) bool {
	s.erased.mu.RLock()
	defer s.erased.mu.RUnlock()
	return s.erased.runs.has(id)
}

// IsErasedSession reports whether a whole session was erased.
func (s *Store) IsErasedSession(id string) bool {
	s.erased.mu.RLock()
	defer s.erased.mu.RUnlock()
	return id != "" && s.erased.sessions.has(id)
}

// IsErasedTrace reports whether a trace, or any run that was made from it, was erased.
func (s *Store) IsErasedTrace(id string) bool {
	s.erased.mu.RLock()
	defer s.erased.mu.RUnlock()
	return s.erased.traces.has(id) || s.erased.runs.has(id)
}

func (s *Store) loadErasures(ctx context.Context) error {
	var rows []erasureRow
	err := s.db.Select(ctx, &rows, `SELECT `+clickhouse.Columns[erasureRow]()+` FROM erasures FINAL ORDER BY seq`, nil)
	if err != nil {
		return fmt.Errorf("read erasures: %w", err)
	}
	deleted, err := clickhouse.Column[string](ctx, s.db, `SELECT run_id FROM run_keys WHERE deleted`, nil)
	if err != nil {
		return fmt.Errorf("read the ids of deleted runs: %w", err)
	}
	index := &s.erased
	index.mu.Lock()
	defer index.mu.Unlock()
	index.runs, index.sessions, index.traces, index.unpurged = hashSet{}, hashSet{}, hashSet{}, nil
	for _, row := range rows {
		index.add(row)
	}
	for _, id := range deleted {
		index.runs.add(xxhash.Sum64String(id))
		// This is how schema 8 marked a trace that had lost a later turn.
		if trace, ok := strings.CutSuffix(id, "-*"); ok {
			index.traces.add(xxhash.Sum64String(trace))
		}
	}
	return nil
}

// Withdraw takes the selection, whose stored runs are given, out of every read and count. From then on it is not stored again.
func (s *Store) Withdraw(ctx context.Context, seq Seq, selection erasure.Selection, runs []Run) error {
	if err := s.putErasure(ctx, newErasure(seq, selection, runs)); err != nil {
		return err
	}
	records := make([]*run.Record, len(runs))
	s.marks.Lock()
	for i, r := range runs {
		records[i] = r.Record
		delete(s.marks.byRun, r.ID)
	}
	s.marks.Unlock()
	if len(runs) == 0 {
		return nil
	}
	prewhere, params := ScopeOf(records).prewhere()
	return s.retract(ctx, prewhere, params)
}

// ForbidTraces keeps traces of which nothing is stored from ever being stored.
func (s *Store) ForbidTraces(ctx context.Context, seq Seq, ids []string) error {
	e := newErasure(seq, erasure.Selection{Traces: ids}, nil)
	e.Purged = true
	return s.putErasure(ctx, e)
}

func (s *Store) putErasure(ctx context.Context, e erasureRow) error {
	if err := clickhouse.Insert(ctx, s.db, "erasures", []erasureRow{e}); err != nil {
		return err
	}
	s.erased.mu.Lock()
	defer s.erased.mu.Unlock()
	s.erased.add(e)
	return nil
}

func newErasure(seq Seq, selection erasure.Selection, runs []Run) erasureRow {
	ids, traces, touched, texts, attributes := hashSet{}, hashSet{}, hashSet{}, hashSet{}, hashSet{}
	note := func(set hashSet, names ...string) {
		for _, name := range names {
			if name != "" {
				set.add(xxhash.Sum64String(name))
			}
		}
	}
	noteAttributes := func(all map[string]string) {
		for name, value := range all {
			attributes.add(attributeHash(name, value))
		}
	}
	note(ids, selection.Runs...)
	note(traces, selection.Traces...)
	noteAttributes(selection.Attributes)
	for _, r := range runs {
		note(ids, append(turnKeys(r.Record), r.ID)...)
		note(traces, r.TraceID)
		touched.add(r.SessionKey())
		noteAttributes(r.Attributes)
		for i := range r.Injected {
			note(texts, r.Injected[i].BodySHA256)
		}
	}
	list := func(set hashSet) []uint64 { return slices.Sorted(maps.Keys(set)) }
	return erasureRow{
		Seq: seq, Runs: list(ids), Sessions: selection.Sessions, Traces: list(traces),
		Touched: list(touched), Bodies: list(texts), Attributes: list(attributes),
	}
}

// RetractErased finishes each Withdraw after seq, which may have been cut short.
func (s *Store) RetractErased(ctx context.Context, seq Seq) error {
	var runs clickhouse.Set[uint64]
	for _, e := range s.Unpurged().erasures {
		if e.Seq > seq {
			runs = append(runs, e.Runs...)
		}
	}
	if runs == nil {
		return nil
	}
	return s.retract(ctx, ` PREWHERE xxHash64(run_id) IN erased`, clickhouse.Params{"erased": runs})
}
