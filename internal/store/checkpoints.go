package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"

	"github.com/skilltriage/skilltriage/internal/core/run"
	"github.com/skilltriage/skilltriage/internal/core/triage"
	"github.com/skilltriage/skilltriage/internal/store/clickhouse"
)

// Checkpoint says that every write up to Seq is whole. Clean adds that there was none after it.
type Checkpoint struct {
	Seq   Seq  `ch:"seq"`
	Clean bool `ch:"clean"`
	// Judge is the triage.Version that made all stored verdicts.
	Judge uint32 `ch:"judge"`
	// Restoring says that a restore has begun and not ended, so that all data is to be discarded.
	Restoring bool `ch:"restoring"`
}

// LastCheckpoint returns the latest checkpoint. A new database has a clean one.
func (s *Store) LastCheckpoint(ctx context.Context) (Checkpoint, error) {
	var last Checkpoint
	err := s.db.Get(ctx, `SELECT seq, clean, judge, restoring FROM checkpoints ORDER BY seq DESC LIMIT 1`, nil,
		&last.Seq, &last.Clean, &last.Judge, &last.Restoring)
	if errors.Is(err, sql.ErrNoRows) {
		return Checkpoint{Clean: true, Judge: triage.Version}, nil
	}
	return last, err
}

// PutCheckpoint stores a checkpoint.
func (s *Store) PutCheckpoint(ctx context.Context, c Checkpoint) error {
	return clickhouse.Insert(ctx, s.db, "checkpoints", []Checkpoint{c})
}

// Unfinished is what was written after a checkpoint, and so may lack some of the rows that derive from it.
type Unfinished struct {
	// Last is the highest seq in the database.
	Last Seq
	// Sessions hold the runs that were written, moved or marked.
	Sessions []run.SessionKey
	// Deleted are the keys of the runs that a release with schema 8 had begun to delete.
	Deleted []Key
}

// UnfinishedSince finds the writes after seq. Each write begins in runs, marks or erasures.
func (s *Store) UnfinishedSince(ctx context.Context, seq Seq) (Unfinished, error) {
	params := clickhouse.Params{"seq": seq}
	var u Unfinished
	err := s.db.Get(ctx, `SELECT max(last) FROM (SELECT max(seq) AS last FROM runs UNION ALL SELECT max(seq) FROM run_keys
		UNION ALL SELECT max(seq) FROM verdicts UNION ALL SELECT max(seq) FROM marks UNION ALL SELECT max(seq) FROM versions
		UNION ALL SELECT max(seq) FROM rule_sets UNION ALL SELECT max(seq) FROM labels UNION ALL SELECT max(seq) FROM token_counts
		UNION ALL SELECT max(seq) FROM run_index UNION ALL SELECT max(seq) FROM texts UNION ALL SELECT max(seq) FROM bodies
		UNION ALL SELECT max(seq) FROM sightings UNION ALL SELECT max(seq) FROM erasures UNION ALL SELECT max(seq) FROM attribute_names
		UNION ALL SELECT max(seq) FROM problems UNION ALL SELECT max(seq) FROM checkpoints)`, nil, &u.Last)
	if err == nil {
		u.Sessions, err = clickhouse.Column[run.SessionKey](ctx, s.db, `SELECT DISTINCT thread FROM (
			SELECT thread FROM runs WHERE seq > {seq:UInt64}
			UNION ALL SELECT arrayJoin(threads) FROM erasures WHERE seq > {seq:UInt64}
			UNION ALL SELECT thread FROM run_keys WHERE run_id GLOBAL IN (SELECT run_id FROM marks WHERE seq > {seq:UInt64}))`, params)
	}
	if err == nil {
		err = s.db.Select(ctx, &u.Deleted, `SELECT `+clickhouse.Columns[Key]()+` FROM run_keys WHERE deleted AND seq > {seq:UInt64}`, params)
	}
	if err != nil {
		return Unfinished{}, fmt.Errorf("find unfinished writes: %w", err)
	}
	return u, nil
}
