package store

import (
	"context"
	"fmt"
	"time"

	"github.com/skilltriage/skilltriage/internal/store/clickhouse"
)

const (
	oldText = `received < {text:DateTime('UTC')}`
	oldRun  = `received < {runs:DateTime('UTC')}`
)

// ExpireText removes the text that has outlived its retention. It may run beside any write.
func (s *Store) ExpireText(ctx context.Context) error {
	params := clickhouse.Params{"text": s.TextCutoff()}
	err := s.remove(ctx, params, removal{"texts", oldText}, removal{"spans", oldText}, personalBodies(oldText))
	if err != nil {
		return err
	}
	return s.removeReasons(ctx, oldText, params)
}

// removeReasons keeps the count of rejections, and drops their reasons, which quote the records.
func (s *Store) removeReasons(ctx context.Context, where string, params clickhouse.Params) error {
	return s.rewrite(ctx, `UPDATE reason = ''`, removal{"rejections", `reason != '' AND ` + where}, params)
}

// HideExpired takes the runs and marks that have outlived their retention out of every read and count, and reports
// whether there were any such runs. It only inserts, so it is quick. One that is sent again afterwards is a new run.
// Runs go a whole day at a time, because freeing their space rewrites most of their table.
func (s *Store) HideExpired(ctx context.Context) (bool, error) {
	cutoff := s.Now().Add(-s.retention.Runs).Truncate(24 * time.Hour)
	params := clickhouse.Params{"runs": cutoff}
	due, err := s.isDue(ctx, removal{"runs", oldRun}, params)
	if due {
		const old = ` FROM run_index FINAL PREWHERE ` + oldRun
		err = s.retract(ctx, ` PREWHERE ts IN (SELECT ts`+old+`) AND run_id IN (SELECT run_id`+old+`)`, params)
	}
	if err != nil {
		return due, err
	}
	s.expiredBefore.Store(max(cutoff.Unix(), 0))
	return due, s.loadMarks(ctx)
}

// ShowExpired undoes the hiding, for tables that are filled anew.
func (s *Store) ShowExpired() { s.expiredBefore.Store(0) }

func (s *Store) hasExpired(received time.Time) bool { return received.Unix() < s.expiredBefore.Load() }

// RemoveExpired rewrites the tables without what HideExpired has hidden. It may run beside any write.
func (s *Store) RemoveExpired(ctx context.Context) error {
	params := clickhouse.Params{"runs": time.Unix(s.expiredBefore.Load(), 0)}
	// The runs go last, since HideExpired tells by them that a sweep was cut short.
	for _, r := range []removal{{"rejections", oldRun}, {"marks", oldRun}, {"run_keys", `NOT deleted AND ` + oldRun}, {"runs", oldRun}} {
		if err := s.rewrite(ctx, `DELETE`, r, params); err != nil {
			return err
		}
	}
	return nil
}

// retract cancels runs' rows in the signed tables, which corrects the rollups too. Both halves vanish when they merge.
// The index goes last, so prewhere may read it.
func (s *Store) retract(ctx context.Context, prewhere string, params clickhouse.Params) error {
	defer s.Changes.recordAll()
	for _, table := range []string{"verdicts", "run_index"} {
		err := s.db.ExecLocal(ctx, fmt.Sprintf(`INSERT INTO %[1]s SELECT * REPLACE (toInt8(-n) AS n) FROM %[1]s FINAL %s`, table, prewhere), params)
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

// rewrite changes or deletes rows, and returns once their files are written anew.
func (s *Store) rewrite(ctx context.Context, change string, r removal, params clickhouse.Params) error {
	due, err := s.isDue(ctx, r, params)
	if due {
		err = s.db.ExecLocal(ctx, `ALTER TABLE `+r.table+` `+change+` WHERE `+r.where+` SETTINGS mutations_sync = 2`, params)
	}
	if err != nil {
		return fmt.Errorf("rewrite %s: %w", r.table, err)
	}
	return nil
}

func (s *Store) isDue(ctx context.Context, r removal, params clickhouse.Params) (bool, error) {
	return s.db.HasLocal(ctx, `SELECT 1 FROM `+r.table+` WHERE `+r.where, params)
}
