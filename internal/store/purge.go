package store

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/skilltriage/skilltriage/internal/store/clickhouse"
)

// ClickHouse keeps the text of each mutation in a file, so the statements here name everything by its hash.

// Purge is the erasures whose rows are still in the tables.
type Purge struct{ erasures []erasureRow }

// Unpurged returns what there is to purge.
func (s *Store) Unpurged() Purge {
	s.erased.mu.RLock()
	defer s.erased.mu.RUnlock()
	return Purge{slices.Clone(s.erased.unpurged)}
}

// Len counts the erasures.
func (p Purge) Len() int { return len(p.erasures) }

// Among returns those of p's erasures that other has too, and the one at seq.
func (p Purge) Among(other Purge, seq Seq) Purge {
	wanted := other.set(func(e erasureRow) []uint64 { return []Seq{e.Seq} })
	return Purge{slices.DeleteFunc(p.erasures, func(e erasureRow) bool { return !wanted[e.Seq] && e.Seq != seq })}
}

// HasSession returns a test for the sessions that p erases whole.
func (p Purge) HasSession() func(id string) bool {
	return p.set(func(e erasureRow) []uint64 { return e.Sessions }).has
}

func (p Purge) list(field func(erasureRow) []uint64) (hashes []uint64) {
	for _, e := range p.erasures {
		hashes = append(hashes, field(e)...)
	}
	return hashes
}

func (p Purge) set(field func(erasureRow) []uint64) hashSet {
	set := hashSet{}
	set.add(p.list(field)...)
	return set
}

// PurgeRuns rewrites the tables without the erased runs. It may run beside any write.
func (s *Store) PurgeRuns(ctx context.Context, p Purge) error {
	const (
		ofRun     = `xxHash64(run_id) IN {runs:Array(UInt64)}`
		ofSession = ` OR thread IN {sessions:Array(UInt64)}`
	)
	params := clickhouse.Params{
		"runs":     p.list(func(e erasureRow) []uint64 { return e.Runs }),
		"sessions": p.list(func(e erasureRow) []uint64 { return e.Sessions }),
		"traces":   p.list(func(e erasureRow) []uint64 { return slices.Concat(e.Traces, e.Runs) }),
	}
	for _, r := range []removal{
		{"texts", ofRun + ofSession}, {"runs", ofRun + ofSession}, {"run_keys", ofRun}, {"marks", ofRun},
		{"spans", `xxHash64(trace_id) IN {traces:Array(UInt64)}`},
	} {
		if err := s.rewrite(ctx, `DELETE`, r, params); err != nil {
			return err
		}
	}
	// A record that was turned away does not say for sure whose it was.
	if err := s.removeReasons(ctx, `true`, nil); err != nil {
		return err
	}
	return s.MergeAway(ctx)
}

// MergeAway merges each signed table and rollup whole, so that the rows which were taken back leave the disk. Deleting
// them would not do: that goes part by part, and until both halves of a row were gone, sums would be wrong.
func (s *Store) MergeAway(ctx context.Context) error {
	feeds, err := s.db.Feeds(ctx)
	if err != nil {
		return err
	}
	tables := []string{"verdicts", "run_index"}
	for _, feed := range feeds {
		tables = append(tables, feed.Rollup)
	}
	for _, table := range tables {
		if err := s.mergeWhole(ctx, table); err != nil {
			return err
		}
	}
	return nil
}

func (s *Store) mergeWhole(ctx context.Context, table string) error {
	err := s.db.ExecLocal(ctx, `OPTIMIZE TABLE `+table+` FINAL SETTINGS optimize_throw_if_noop = 1, optimize_skip_merged_partitions = 0`, nil)
	if err != nil {
		return fmt.Errorf("merge %s: %w", table, err)
	}
	return nil
}

// FinishPurge records that nothing of p is left in the tables.
func (s *Store) FinishPurge(ctx context.Context, p Purge) error {
	rows, done := make([]erasureRow, len(p.erasures)), hashSet{}
	for i, e := range p.erasures {
		rows[i], done[e.Seq] = erasureRow{Seq: e.Seq, Purged: true, Runs: e.Runs, Sessions: e.Sessions, Traces: e.Traces}, true
	}
	if err := clickhouse.Insert(ctx, s.db, "erasures", rows); err != nil {
		return err
	}
	s.erased.mu.Lock()
	s.erased.unpurged = slices.DeleteFunc(s.erased.unpurged, func(e erasureRow) bool { return done[e.Seq] })
	s.erased.mu.Unlock()
	return s.mergeWhole(ctx, "erasures")
}

const oldFilesPoll = 250 * time.Millisecond

// AwaitOldFiles returns once ClickHouse has removed the files that it has replaced until now.
func (s *Store) AwaitOldFiles(ctx context.Context) error {
	left, err := s.db.OldParts(ctx)
	for err == nil && len(left) > 0 {
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(oldFilesPoll):
		}
		var old map[string]bool
		old, err = s.db.OldParts(ctx)
		maps.DeleteFunc(left, func(part string, _ bool) bool { return !old[part] })
	}
	return err
}
