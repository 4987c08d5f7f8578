package store

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/skilltriage/skilltriage/internal/clickhouse"
)

// Forbid records that runs are deleted, so that no later import brings them back. Erase then removes their rows.
func (s *Store) Forbid(ctx context.Context, seq Seq, keys ...Key) error {
	rows := slices.Clone(keys)
	for i := range rows {
		rows[i].Seq, rows[i].Deleted = seq, true
	}
	return clickhouse.Insert(ctx, s.db, "run_keys", rows)
}

// LaterTurns is the id that is forbidden when any but a trace's first run is deleted, and with it all of the trace's spans.
func LaterTurns(traceID string) string { return traceID + "-*" }

// Erase removes all that is stored of a run but its id. It can run again after a crash, since the run's own row goes last.
func (s *Store) Erase(ctx context.Context, key Key) error {
	runs, err := s.Threads(ctx, []Thread{key.Thread})
	if err != nil {
		return err
	}
	traces, hashes := []string{key.ID}, []string{}
	for _, r := range runs {
		if r.ID != key.ID {
			continue
		}
		traces = append(traces, r.TraceID)
		for _, in := range r.Injected {
			hashes = append(hashes, in.BodySHA256)
		}
		if r.TraceID != "" && strings.HasPrefix(r.ID, r.TraceID+"-") {
			if err := s.Forbid(ctx, key.Seq, Key{ID: LaterTurns(r.TraceID), Received: key.Received}); err != nil {
				return err
			}
		}
	}
	const thisRun = `run_id = {id:String}`
	params := clickhouse.Params{"id": key.ID, "traces": traces, "hashes": hashes}
	if err := s.takeBack(ctx, thisRun, params); err != nil {
		return err
	}
	err = s.remove(ctx, params,
		removal{"spans", `trace_id IN {traces:Array(String)}`},
		personalBodies(`hash IN {hashes:Array(String)}`),
		removal{"texts", thisRun}, removal{"marks", thisRun}, removal{"runs", thisRun})
	if err != nil {
		return err
	}
	return s.loadMarks(ctx)
}

// Expire removes what has outlived its retention, and reports whether any run was among it. Runs go a whole day at a
// time, because freeing their space rewrites most of their table.
func (s *Store) Expire(ctx context.Context) (bool, error) {
	const (
		oldText = `received < {text:DateTime('UTC')}`
		oldRun  = `received < {runs:DateTime('UTC')}`
	)
	params := clickhouse.Params{"text": s.TextCutoff(), "runs": s.Now().Add(-s.retention.Runs).Truncate(24 * time.Hour)}
	err := s.remove(ctx, params, removal{"texts", oldText}, removal{"spans", oldText}, personalBodies(oldText),
		removal{"rejections", oldRun}, removal{"marks", oldRun})
	if err == nil {
		err = s.loadMarks(ctx)
	}
	if err != nil {
		return false, err
	}
	if due, err := s.isDue(ctx, removal{"runs", oldRun}, params); err != nil || !due {
		return false, err
	}
	if err := s.takeBack(ctx, `run_id IN (SELECT run_id FROM runs WHERE `+oldRun+`)`, params); err != nil {
		return true, err
	}
	return true, s.remove(ctx, params, removal{"run_keys", `NOT deleted AND ` + oldRun}, removal{"runs", oldRun})
}

// takeBack cancels runs' rows in the signed tables, which corrects the rollups too. Both halves vanish when they merge.
func (s *Store) takeBack(ctx context.Context, where string, params clickhouse.Params) error {
	for _, table := range []string{"verdicts", "run_index"} {
		err := s.db.ExecLocal(ctx, fmt.Sprintf(`INSERT INTO %[1]s SELECT * REPLACE (toInt8(-n) AS n) FROM %[1]s FINAL PREWHERE %s`, table, where), params)
		if err != nil {
			return fmt.Errorf("take back rows of %s: %w", table, err)
		}
	}
	return nil
}

type removal struct{ table, where string }

// personalBodies takes every row of a hash, also one from before the body was known to be personal.
func personalBodies(where string) removal {
	return removal{"bodies", `hash IN (SELECT hash FROM bodies FINAL WHERE personal AND ` + where + `)`}
}

// remove hides rows at once, and leaves ClickHouse to rewrite their files in the background.
func (s *Store) remove(ctx context.Context, params clickhouse.Params, removals ...removal) error {
	for _, r := range removals {
		due, err := s.isDue(ctx, r, params)
		if due {
			err = s.db.ExecLocal(ctx, `DELETE FROM `+r.table+` WHERE `+r.where+` SETTINGS allow_nondeterministic_mutations = 1`, params)
		}
		if due && err == nil {
			err = s.db.ExecLocal(ctx, `ALTER TABLE `+r.table+` APPLY DELETED MASK`, nil)
		}
		if err != nil {
			return fmt.Errorf("delete from %s: %w", r.table, err)
		}
	}
	return nil
}

func (s *Store) isDue(ctx context.Context, r removal, params clickhouse.Params) (bool, error) {
	var found bool
	err := s.db.Get(ctx, `SELECT toBool(count()) FROM (SELECT 1 FROM `+r.table+` WHERE `+r.where+` LIMIT 1)`, params, &found)
	return found, err
}
