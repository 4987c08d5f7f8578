package store

import (
	"context"
	"fmt"
	"slices"

	"github.com/skilltriage/skilltriage/internal/core/run"
	"github.com/skilltriage/skilltriage/internal/core/safe"
	"github.com/skilltriage/skilltriage/internal/store/clickhouse"
)

// Replacement is a run to store, and the stored one that it replaces, if any.
type Replacement struct {
	Run
	Old *run.Record
}

// PutRuns stores runs with their text. They cannot be found by id until PutDerived has stored their keys.
func (s *Store) PutRuns(ctx context.Context, seq Seq, runs []Replacement) error {
	// A run that has moved leaves a tombstone in its old session.
	type entry struct {
		*Replacement
		tombstone bool
	}
	all := make([]entry, 0, len(runs))
	for i := range runs {
		r := &runs[i]
		all = append(all, entry{r, false})
		if r.Old != nil && r.Old.SessionKey() != r.SessionKey() {
			all = append(all, entry{r, true})
		}
	}
	cutoff := s.TextCutoff()
	withText := slices.DeleteFunc(slices.Clone(all), func(e entry) bool { return e.Received.Before(cutoff) })

	var group safe.Group
	group.Go(func() error {
		var w fieldWriter
		return clickhouse.InsertWide(ctx, s.db, "runs", len(all), func(i int) *runRow {
			if e := all[i]; e.tombstone {
				return &runRow{Session: e.Old.SessionKey(), ID: e.ID, Seq: seq, Moved: true, Received: e.Received}
			}
			return new(newRunRow(all[i].Run, seq, &w))
		})
	})
	group.Go(func() error {
		var w fieldWriter
		return clickhouse.InsertWide(ctx, s.db, "texts", len(withText), func(i int) *textRow {
			if e := withText[i]; e.tombstone {
				return &textRow{Session: e.Old.SessionKey(), ID: e.ID, Seq: seq, Received: e.Received}
			}
			return new(newTextRow(withText[i].Run, seq, &w))
		})
	})
	return group.Wait()
}

// Keys returns the keys of those ids that were ever stored, deleted runs included.
func (s *Store) Keys(ctx context.Context, ids []string) ([]Key, error) {
	if len(ids) == 0 {
		return nil, nil
	}
	var keys []Key
	err := s.db.Select(ctx, &keys, `SELECT `+clickhouse.Columns[Key]()+` FROM run_keys FINAL WHERE run_id IN ids`,
		clickhouse.Params{"ids": clickhouse.Set[string](ids)})
	if err != nil {
		return nil, fmt.Errorf("look up runs: %w", err)
	}
	return slices.DeleteFunc(keys, func(key Key) bool { return !key.Deleted && s.hasExpired(key.Received) }), nil
}

// EachKey calls visit with run.SessionKeyOf the id of every run that was ever stored, and with the key of every session.
// It may repeat them.
func (s *Store) EachKey(ctx context.Context, visit func(key uint64)) error {
	var id, session uint64
	return s.db.Each(ctx, `SELECT xxHash64(run_id), thread FROM run_keys`, nil, func(scan clickhouse.Scan) error {
		err := scan(&id, &session)
		visit(id)
		if session != id {
			visit(session)
		}
		return err
	})
}

// CountKeys returns about how many different keys EachKey visits.
func (s *Store) CountKeys(ctx context.Context) (n uint64, err error) {
	err = s.db.Get(ctx, `SELECT count() + uniqIf(thread, thread != xxHash64(run_id)) FROM run_keys`, nil, &n)
	return n, err
}

// CountRuns returns how many runs are stored.
func (s *Store) CountRuns(ctx context.Context) (int64, error) {
	var n int64
	err := s.db.Get(ctx, `SELECT sum(n) FROM run_hours`, nil, &n)
	return n, err
}

// Requests returns, by run id, the requests of those runs whose text has not expired, given their sessions.
func (s *Store) Requests(ctx context.Context, sessions []run.SessionKey, ids []string) (map[string]string, error) {
	if len(sessions) == 0 {
		return nil, nil
	}
	requests := make(map[string]string, len(ids))
	err := s.db.Each(ctx, `SELECT run_id, request FROM texts FINAL PREWHERE thread IN threads
		WHERE run_id IN ids AND request != '' AND received >= {cutoff:DateTime('UTC')}`,
		clickhouse.Params{"threads": clickhouse.Set[run.SessionKey](sessions), "ids": clickhouse.Set[string](ids), "cutoff": s.TextCutoff()},
		func(scan clickhouse.Scan) error {
			var id, request string
			err := scan(&id, &request)
			requests[id] = request
			return err
		})
	return requests, err
}

// SessionsOf returns the sessions of the keys whose runs are not deleted.
func SessionsOf(keys []Key) []run.SessionKey {
	var sessions []run.SessionKey
	for _, key := range keys {
		if !key.Deleted {
			sessions = append(sessions, key.Session)
		}
	}
	return sessions
}
