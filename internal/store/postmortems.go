package store

import (
	"context"
	"fmt"

	"github.com/skilltriage/skilltriage/internal/api/postmortem"
	"github.com/skilltriage/skilltriage/internal/core/erasure"
	"github.com/skilltriage/skilltriage/internal/core/run"
	"github.com/skilltriage/skilltriage/internal/store/clickhouse"
)

// PutPostmortem stores a new postmortem. No verdict depends on one, so this may run beside any write.
func (s *Store) PutPostmortem(ctx context.Context, p postmortem.Stored) error {
	return clickhouse.Insert(ctx, s.db, "postmortems", []postmortem.Stored{p})
}

// Postmortem returns the postmortem with the given id, or ErrNotFound.
func (s *Store) Postmortem(ctx context.Context, id string) (postmortem.Stored, error) {
	var rows []postmortem.Stored
	err := s.db.Select(ctx, &rows, `SELECT `+clickhouse.Columns[postmortem.Stored]()+` FROM postmortems FINAL WHERE id = {id:String}`,
		clickhouse.Params{"id": id})
	if err == nil && len(rows) == 0 {
		err = ErrNotFound
	}
	if err != nil {
		return postmortem.Stored{}, fmt.Errorf("postmortem %.64q: %w", id, err)
	}
	return rows[0], nil
}

// Postmortems returns every postmortem's head, newest first.
func (s *Store) Postmortems(ctx context.Context) ([]postmortem.Head, error) {
	var heads []postmortem.Head
	err := s.db.Select(ctx, &heads, `SELECT `+clickhouse.Columns[postmortem.Head]()+` FROM postmortems FINAL ORDER BY saved_at DESC, id`, nil)
	if err != nil {
		return nil, fmt.Errorf("list postmortems: %w", err)
	}
	return heads, nil
}

// EditPostmortem stores what edit makes of a postmortem, and removes what it was from the disk.
func (s *Store) EditPostmortem(ctx context.Context, id string, edit func(*postmortem.Postmortem) error) error {
	s.postmortems.Lock()
	defer s.postmortems.Unlock()
	stored, err := s.Postmortem(ctx, id)
	if err != nil {
		return err
	}
	p, err := postmortem.Decode(stored)
	if err != nil {
		return err
	}
	if err := edit(&p); err != nil {
		return err
	}
	stored, err = p.Encode()
	if err == nil {
		err = s.PutPostmortem(ctx, stored)
	}
	if err != nil {
		return err
	}
	return s.PurgePostmortems(ctx)
}

// DeletePostmortem removes a postmortem, if it is there.
func (s *Store) DeletePostmortem(ctx context.Context, id string) error {
	s.postmortems.Lock()
	defer s.postmortems.Unlock()
	return s.remove(ctx, clickhouse.Params{"id": id}, removal{"postmortems", `id = {id:String}`})
}

// EachPostmortem visits every postmortem.
func (s *Store) EachPostmortem(ctx context.Context, visit func(postmortem.Stored) error) error {
	var all []postmortem.Stored
	if err := s.db.Select(ctx, &all, `SELECT `+clickhouse.Columns[postmortem.Stored]()+` FROM postmortems FINAL ORDER BY saved_at, id`, nil); err != nil {
		return fmt.Errorf("read postmortems: %w", err)
	}
	for _, p := range all {
		if err := visit(p); err != nil {
			return err
		}
	}
	return nil
}

// EraseFromPostmortems rewrites the postmortems that hold something of the purge. It may run beside any write.
func (s *Store) EraseFromPostmortems(ctx context.Context, p Purge) error {
	s.postmortems.Lock()
	defer s.postmortems.Unlock()
	erased := s.erasedBy(ctx, p)
	return s.EachPostmortem(ctx, func(before postmortem.Stored) error {
		after, err := postmortem.Erase(before, erased)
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
