// Package rollup maintains the tables that count verdicts and runs by the hour and by the day. Materialized views fill
// them. This package chooses the attributes that they count by, repairs them after a crash, and merges them.
package rollup

import (
	"context"
	"fmt"

	"github.com/skilltriage/skilltriage/internal/store/clickhouse"
)

// Tables is the rollups of one database. Reads are safe at any time, and writes must come one at a time.
type Tables struct {
	db         *clickhouse.DB
	attributes attributeIndex
	// recounted is called after each write of its own that may change the counts of any day.
	recounted func()
}

// New returns the rollups in db. Call LoadAttributes before anything else.
func New(db *clickhouse.DB, recounted func()) *Tables {
	return &Tables{db: db, recounted: recounted}
}

// ReconcileRollups adds to each rollup whatever it lacks of its source. A table and the views that it feeds are not
// written in one step, so a crash can leave them apart.
func (t *Tables) ReconcileRollups(ctx context.Context) error {
	defer t.recounted()
	feeds, err := t.db.Feeds(ctx)
	if err != nil {
		return err
	}
	for _, feed := range feeds {
		err := t.db.ExecLocal(ctx, fmt.Sprintf(`INSERT INTO %[1]s
			SELECT * EXCEPT n, sum(n) AS lacking FROM (SELECT * FROM (%[2]s) UNION ALL SELECT * REPLACE (-n AS n) FROM %[1]s)
			GROUP BY ALL HAVING lacking != 0`, feed.Rollup, feed.Select), nil)
		if err != nil {
			return fmt.Errorf("reconcile %s: %w", feed.Rollup, err)
		}
	}
	return nil
}

// MergeRollups leaves each rollup in one part, with one row for each key. It changes no sum, and may run beside any write.
func (t *Tables) MergeRollups(ctx context.Context) error {
	feeds, err := t.db.Feeds(ctx)
	if err != nil {
		return err
	}
	for _, feed := range feeds {
		if err := t.db.ExecLocal(ctx, `OPTIMIZE TABLE `+feed.Rollup+` FINAL SETTINGS optimize_skip_merged_partitions = 1`, nil); err != nil {
			return fmt.Errorf("merge %s: %w", feed.Rollup, err)
		}
	}
	return nil
}
