package store

import (
	"context"
	"fmt"
)

// ReconcileRollups adds to each rollup whatever it lacks of its source. A table and the views that it feeds are not
// written in one step, so a crash can leave them apart.
func (s *Store) ReconcileRollups(ctx context.Context) error {
	feeds, err := s.db.Feeds(ctx)
	if err != nil {
		return err
	}
	for _, feed := range feeds {
		err := s.db.ExecLocal(ctx, fmt.Sprintf(`INSERT INTO %[1]s
			SELECT * EXCEPT n, sum(n) AS lacking FROM (SELECT * FROM (%[2]s) UNION ALL SELECT * REPLACE (-n AS n) FROM %[1]s)
			GROUP BY ALL HAVING lacking != 0`, feed.Rollup, feed.Select), nil)
		if err != nil {
			return fmt.Errorf("reconcile %s: %w", feed.Rollup, err)
		}
	}
	return nil
}

// VerdictsWritten counts the rows that PutVerdicts was given since the store opened.
func (s *Store) VerdictsWritten() int64 { return s.verdictsWritten.Load() }

// MergeRollups leaves each rollup in one part, with one row for each key. It changes no sum, and may run beside any write.
func (s *Store) MergeRollups(ctx context.Context) error {
	feeds, err := s.db.Feeds(ctx)
	if err != nil {
		return err
	}
	for _, feed := range feeds {
		if err := s.db.ExecLocal(ctx, `OPTIMIZE TABLE `+feed.Rollup+` FINAL SETTINGS optimize_skip_merged_partitions = 1`, nil); err != nil {
			return fmt.Errorf("merge %s: %w", feed.Rollup, err)
		}
	}
	return nil
}
