package store

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"

	"github.com/skilltriage/skilltriage/internal/core/problem"
	"github.com/skilltriage/skilltriage/internal/store/clickhouse"
)

type problemRow struct {
	ID     string `ch:"id"`
	Seq    Seq    `ch:"seq"`
	Record string `ch:"record"`
}

func (s *Store) loadProblems(ctx context.Context) error {
	var rows []problemRow
	if err := s.db.Select(ctx, &rows, `SELECT `+clickhouse.Columns[problemRow]()+` FROM problems FINAL`, nil); err != nil {
		return fmt.Errorf("read problems: %w", err)
	}
	records := map[string]problem.Record{}
	for _, row := range rows {
		var r problem.Record
		if err := json.Unmarshal([]byte(row.Record), &r); err != nil {
			return fmt.Errorf("read problem %s: %w", row.ID, err)
		}
		records[row.ID] = r
	}
	s.problems.Store(&records)
	return nil
}

// Problems returns, by id, the problems that someone has said something about. The caller must not change them.
func (s *Store) Problems() map[string]problem.Record { return *s.problems.Load() }

// Problem returns what has been said about a problem. With nothing said, it is open.
func (s *Store) Problem(key problem.Key) problem.Record {
	if r, ok := s.Problems()[key.ID()]; ok {
		return r
	}
	return problem.Record{Key: key, State: problem.Open}
}

// PutProblem replaces a problem's record.
func (s *Store) PutProblem(ctx context.Context, seq Seq, r problem.Record) error {
	text, err := json.Marshal(r)
	if err != nil {
		return err
	}
	if err := clickhouse.Insert(ctx, s.db, "problems", []problemRow{{r.ID(), seq, string(text)}}); err != nil {
		return err
	}
	records := maps.Clone(s.Problems())
	records[r.ID()] = r
	s.problems.Store(&records)
	return nil
}
