package store

import (
	"context"
	"fmt"
	"time"

	"github.com/skilltriage/skilltriage/internal/clickhouse"
)

// PostmortemHead is what a list shows of a postmortem.
type PostmortemHead struct {
	ID      string    `ch:"id"`
	SavedAt time.Time `ch:"saved_at"`
	Author  string    `ch:"author"`
	Title   string    `ch:"title"`
	// View is the path and query of the live view.
	View string `ch:"view"`
}

// Postmortem is a postmortem as it is stored. No verdict depends on one, so it is written without the writer.
type Postmortem struct {
	PostmortemHead
	Notes    string `ch:"notes"`
	Format   uint16 `ch:"format"`
	Snapshot string `ch:"snapshot"`
}

// PutPostmortem stores a new postmortem.
func (s *Store) PutPostmortem(ctx context.Context, p Postmortem) error {
	return clickhouse.Insert(ctx, s.db, "postmortems", []Postmortem{p})
}

// Postmortem returns the postmortem with the given id, or ErrNotFound.
func (s *Store) Postmortem(ctx context.Context, id string) (Postmortem, error) {
	var rows []Postmortem
	err := s.db.Select(ctx, &rows, `SELECT `+clickhouse.Columns[Postmortem]()+` FROM postmortems FINAL WHERE id = {id:String}`,
		clickhouse.Params{"id": id})
	if err == nil && len(rows) == 0 {
		err = ErrNotFound
	}
	if err != nil {
		return Postmortem{}, fmt.Errorf("postmortem %.64q: %w", id, err)
	}
	return rows[0], nil
}

// Postmortems returns every postmortem's head, newest first.
func (s *Store) Postmortems(ctx context.Context) ([]PostmortemHead, error) {
	var heads []PostmortemHead
	err := s.db.Select(ctx, &heads, `SELECT `+clickhouse.Columns[PostmortemHead]()+` FROM postmortems FINAL ORDER BY saved_at DESC, id`, nil)
	if err != nil {
		return nil, fmt.Errorf("list postmortems: %w", err)
	}
	return heads, nil
}

// DeletePostmortem removes a postmortem, if it is there.
func (s *Store) DeletePostmortem(ctx context.Context, id string) error {
	return s.remove(ctx, clickhouse.Params{"id": id}, removal{"postmortems", `id = {id:String}`})
}
