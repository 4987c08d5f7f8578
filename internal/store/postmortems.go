package store

import (
	"context"
	"fmt"
	"time"

	"github.com/skilltriage/skilltriage/internal/core/erasure"
	"github.com/skilltriage/skilltriage/internal/core/run"
	"github.com/skilltriage/skilltriage/internal/store/clickhouse"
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

// Postmortem is a postmortem as it is stored. No verdict depends on one, so its writes may run beside any other.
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
	s.postmortems.Lock()
	defer s.postmortems.Unlock()
	return s.remove(ctx, clickhouse.Params{"id": id}, removal{"postmortems", `id = {id:String}`})
}

// EachPostmortem visits every postmortem.
func (s *Store) EachPostmortem(ctx context.Context, visit func(Postmortem) error) error {
	var all []Postmortem
	if err := s.db.Select(ctx, &all, `SELECT `+clickhouse.Columns[Postmortem]()+` FROM postmortems FINAL ORDER BY saved_at, id`, nil); err != nil {
		return fmt.Errorf("read postmortems: %w", err)
	}
	for _, p := range all {
		if err := visit(p); err != nil {
			return err
		}
	}
	return nil
}

// EraseFromPostmortems stores what erase makes of each postmortem, where that differs. It may run beside any write.
func (s *Store) EraseFromPostmortems(ctx context.Context, p Purge, erase func(Postmortem, erasure.Erased) (Postmortem, error)) error {
	s.postmortems.Lock()
	defer s.postmortems.Unlock()
	erased := s.erasedBy(ctx, p)
	return s.EachPostmortem(ctx, func(before Postmortem) error {
		after, err := erase(before, erased)
		if err != nil || after == before {
			return err
		}
		return s.PutPostmortem(ctx, after)
	})
}

// PurgePostmortems removes from disk the postmortems as they were before EraseFromPostmortems.
func (s *Store) PurgePostmortems(ctx context.Context) error { return s.mergeWhole(ctx, "postmortems") }

func (s *Store) erasedBy(ctx context.Context, p Purge) erasure.Erased {
	sessions := p.set(func(e erasureRow) []uint64 { return e.Sessions })
	touched := p.set(func(e erasureRow) []uint64 { return e.Touched })
	attributes := p.set(func(e erasureRow) []uint64 { return e.Attributes })
	checked := hashSet{}
	return erasure.Erased{
		Run:     p.set(func(e erasureRow) []uint64 { return e.Runs }).has,
		Session: func(session run.SessionKey) bool { return sessions[session] },
		Touched: func(session run.SessionKey) bool { return touched[session] },
		Value: func(name, value string) (gone bool, err error) {
			key := attributeHash(name, value)
			if attributes[key] && !checked[key] {
				err = s.db.Get(ctx, `SELECT toBool(sum(n) <= 0) FROM run_index WHERE position(attrs, {line:String}) > 0`,
					clickhouse.Params{"line": AttrLine(name, value)}, &gone)
				attributes[key], checked[key] = gone, true
			}
			return attributes[key], err
		},
	}
}
