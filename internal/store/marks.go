package store

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/skilltriage/skilltriage/internal/core/triage"
	"github.com/skilltriage/skilltriage/internal/store/clickhouse"
)

type markRow struct {
	RunID    string    `ch:"run_id"`
	ID       string    `ch:"id"`
	Seq      Seq       `ch:"seq"`
	Removed  bool      `ch:"removed"`
	Kind     string    `ch:"kind"`
	Skill    string    `ch:"skill"`
	Note     string    `ch:"note"`
	Author   string    `ch:"author"`
	Received time.Time `ch:"received"`
	Verdict  string    `ch:"verdict"`
}

// markIndex holds every mark by run id. Marks are people's clicks, so they are few. A list is replaced, never changed.
type markIndex struct {
	sync.RWMutex
	byRun map[string][]triage.Mark
}

func (s *Store) loadMarks(ctx context.Context) error {
	var rows []markRow
	if err := s.db.Select(ctx, &rows, `SELECT `+clickhouse.Columns[markRow]()+` FROM marks FINAL WHERE NOT removed ORDER BY seq`, nil); err != nil {
		return fmt.Errorf("read marks: %w", err)
	}
	byRun := map[string][]triage.Mark{}
	for _, row := range rows {
		if s.IsErasedRun(row.RunID) || s.hasExpired(row.Received) {
			continue
		}
		byRun[row.RunID] = append(byRun[row.RunID], triage.Mark{
			ID: row.ID, RunID: row.RunID, Kind: triage.MarkKind(row.Kind), Skill: row.Skill, Note: row.Note, Author: row.Author, At: row.Received,
			Verdict: row.Verdict,
		})
	}
	s.marks.Lock()
	defer s.marks.Unlock()
	s.marks.byRun = byRun
	return nil
}

// Marks returns a run's marks, oldest first.
func (s *Store) Marks(runID string) []triage.Mark {
	s.marks.RLock()
	defer s.marks.RUnlock()
	return s.marks.byRun[runID]
}

// PutMark stores a new mark.
func (s *Store) PutMark(ctx context.Context, seq Seq, m triage.Mark) error {
	row := markRow{
		RunID: m.RunID, ID: m.ID, Seq: seq, Kind: string(m.Kind), Skill: m.Skill, Note: m.Note, Author: m.Author, Received: m.At,
		Verdict: m.Verdict,
	}
	return s.putMarkRow(ctx, row, append(slices.Clone(s.Marks(m.RunID)), m))
}

// RemoveMark takes a mark back.
func (s *Store) RemoveMark(ctx context.Context, seq Seq, runID, id string) error {
	left := slices.DeleteFunc(slices.Clone(s.Marks(runID)), func(m triage.Mark) bool { return m.ID == id })
	return s.putMarkRow(ctx, markRow{RunID: runID, ID: id, Seq: seq, Removed: true, Received: s.Now()}, left)
}

func (s *Store) putMarkRow(ctx context.Context, row markRow, after []triage.Mark) error {
	if err := clickhouse.Insert(ctx, s.db, "marks", []markRow{row}); err != nil {
		return err
	}
	s.marks.Lock()
	defer s.marks.Unlock()
	s.marks.byRun[row.RunID] = after
	return nil
}
