package store

import (
	"context"
	"fmt"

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
	rows, texts := make([]runRow, 0, len(runs)), make([]textRow, 0, len(runs))
	cutoff := s.TextCutoff()
	var w fieldWriter
	for _, r := range runs {
		rows = append(rows, newRunRow(r.Run, seq, &w))
		moved := r.Old != nil && r.Old.SessionKey() != r.SessionKey()
		if moved {
			rows = append(rows, runRow{Session: r.Old.SessionKey(), ID: r.ID, Seq: seq, Moved: true, Received: r.Received})
		}
		if r.Received.Before(cutoff) {
			continue
		}
		texts = append(texts, newTextRow(r.Run, seq, &w))
		if moved {
			texts = append(texts, textRow{Session: r.Old.SessionKey(), ID: r.ID, Seq: seq, Received: r.Received})
		}
	}
	var group safe.Group
	group.Go(func() error { return clickhouse.Insert(ctx, s.db, "runs", rows) })
	group.Go(func() error { return clickhouse.Insert(ctx, s.db, "texts", texts) })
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
	return keys, nil
}

// EachKey calls visit with the id and session of every run that was ever stored, perhaps more than once.
func (s *Store) EachKey(ctx context.Context, visit func(id string, session run.SessionKey)) error {
	var id string
	var session run.SessionKey
	return s.db.Each(ctx, `SELECT run_id, thread FROM run_keys`, nil, func(scan clickhouse.Scan) error {
		err := scan(&id, &session)
		visit(id, session)
		return err
	})
}

// CountRuns returns how many runs are stored.
func (s *Store) CountRuns(ctx context.Context) (int64, error) {
	var n int64
	err := s.db.Get(ctx, `SELECT sum(n) FROM run_hours`, nil, &n)
	return n, err
}

// SessionRuns returns every run of the given sessions that is not erased, with its text unless that has expired.
func (s *Store) SessionRuns(ctx context.Context, sessions []run.SessionKey) ([]Run, error) {
	if len(sessions) == 0 {
		return nil, nil
	}
	cutoff := s.TextCutoff()
	params := clickhouse.Params{"threads": clickhouse.Set[run.SessionKey](sessions), "cutoff": cutoff}
	var rows []runRow
	var texts []textRow
	var group safe.Group
	group.Go(func() error {
		return s.db.Select(ctx, &rows, `SELECT `+clickhouse.Columns[runRow]()+` FROM runs FINAL
			PREWHERE thread IN threads WHERE NOT moved`, params)
	})
	group.Go(func() error {
		return s.db.Select(ctx, &texts, `SELECT `+clickhouse.Columns[textRow]()+` FROM texts FINAL
			PREWHERE thread IN threads WHERE received >= {cutoff:DateTime('UTC')}`, params)
	})
	if err := group.Wait(); err != nil {
		return nil, fmt.Errorf("read runs: %w", err)
	}

	type write struct {
		id  string
		seq Seq
		in  run.SessionKey
	}
	textOf := make(map[write]*textRow, len(texts))
	for i := range texts {
		textOf[write{texts[i].ID, texts[i].Seq, texts[i].Session}] = &texts[i]
	}
	runs := make([]Run, 0, len(rows))
	for i := range rows {
		row := &rows[i]
		if s.erased.hasRun(row.ID, row.Session) {
			continue
		}
		r, err := row.run()
		if err != nil {
			return nil, err
		}
		// After a crash a run can lack its text, or have another copy's. It must not pass for one that printed nothing.
		text := textOf[write{row.ID, row.Seq, row.Session}]
		r.TextExpired = text == nil
		if text != nil {
			text.fill(r.Record)
		}
		runs = append(runs, r)
	}
	return runs, s.fillDescriptions(ctx, runs)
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
