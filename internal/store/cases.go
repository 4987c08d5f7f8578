package store

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/skilltriage/skilltriage/internal/core/run"
	"github.com/skilltriage/skilltriage/internal/core/triage"
)

// Case returns the run with the given id, or ErrNotFound, and the earlier turns that loaded a skill which was still in use.
// For a lesser copy of a turn it returns the run that counts.
func (s *Store) Case(ctx context.Context, id string) (c Case, loaders []Case, err error) {
	runs, err := s.threadsHolding(ctx, []string{id})
	if err != nil {
		return Case{}, nil, err
	}
	if copies := copiesAmong(runs, id); len(copies) > 0 {
		id = copies[0].ID
	}
	for _, session := range Sessions(runs) {
		turn := slices.IndexFunc(session.Runs, func(r Run) bool { return r.ID == id })
		if turn < 0 {
			continue
		}
		cases := []Case{s.CaseAt(session, turn)}
		for _, earlier := range session.judged.Unsettled(turn, s.Catalog()) {
			cases = append(cases, s.CaseAt(session, earlier))
		}
		cases, err = s.completed(ctx, cases)
		if err != nil {
			return Case{}, nil, err
		}
		return cases[0], cases[1:], nil
	}
	return Case{}, nil, fmt.Errorf("run %q: %w", id, ErrNotFound)
}

// CopiesOf returns the stored runs that tell of the same turn as the one with the id, first the one that counts.
func (s *Store) CopiesOf(ctx context.Context, id string) ([]Run, error) {
	runs, err := s.threadsHolding(ctx, []string{id})
	return copiesAmong(runs, id), err
}

// Cases returns those of the runs that are stored, in the order of ids.
func (s *Store) Cases(ctx context.Context, ids []string) ([]Case, error) {
	runs, err := s.threadsHolding(ctx, ids)
	if err != nil {
		return nil, err
	}
	place := make(map[string]int, len(ids))
	for i, id := range ids {
		place[id] = i + 1
	}
	cases := s.CasesOf(Sessions(runs), func(r Run) bool { return place[r.ID] > 0 })
	slices.SortFunc(cases, func(a, b Case) int { return place[a.Run.ID] - place[b.Run.ID] })
	return s.completed(ctx, cases)
}

func (s *Store) threadsHolding(ctx context.Context, ids []string) ([]Run, error) {
	keys, err := s.Keys(ctx, ids)
	if err != nil {
		return nil, err
	}
	return s.Threads(ctx, ThreadsOf(keys))
}

// completed is Complete for a reader, which needs the stored verdicts only where text is gone.
func (s *Store) completed(ctx context.Context, cases []Case) ([]Case, error) {
	if err := s.giveBodies(ctx, cases, nil); err != nil {
		return nil, err
	}
	var forgetful []*run.Record
	for _, c := range cases {
		if s.lacksText(&c) {
			forgetful = append(forgetful, c.Run)
		}
	}
	verdicts, err := s.Verdicts(ctx, ScopeOf(forgetful))
	s.remind(cases, verdicts)
	return cases, err
}

// Complete gives each case its bodies, from those that came with it or else from the database, and where text is
// gone, what its stored verdicts remember of that.
func (s *Store) Complete(ctx context.Context, cases []Case, stored Verdicts, arrived map[string]Body) error {
	err := s.giveBodies(ctx, cases, arrived)
	s.remind(cases, stored)
	return err
}

func (s *Store) giveBodies(ctx context.Context, cases []Case, arrived map[string]Body) error {
	missing := map[string]bool{}
	for _, c := range cases {
		for hash := range c.BodyHashes(s.Catalog()) {
			if arrived[hash].Text == "" {
				missing[hash] = true
			}
		}
	}
	bodies, err := s.Bodies(ctx, slices.Collect(maps.Keys(missing)))
	if err != nil {
		return err
	}
	for hash, body := range arrived {
		bodies[hash] = body.Text
	}
	for i := range cases {
		cases[i].Bodies = bodies
	}
	return nil
}

func (s *Store) remind(cases []Case, stored Verdicts) {
	for i := range cases {
		c := &cases[i]
		if !s.lacksText(c) {
			continue
		}
		c.Memories = map[string]triage.Memory{}
		for _, row := range stored[c.Run.ID] {
			c.Memories[row.Skill], c.MemoryImplied = row.Memory, c.MemoryImplied || !row.NotesTried
		}
	}
}

// lacksText reports whether any text has expired, or a body was deleted with another run that had the same.
func (s *Store) lacksText(c *Case) bool {
	for hash := range c.BodyHashes(s.Catalog()) {
		if _, there := c.Bodies[hash]; !there {
			return true
		}
	}
	return c.sessionLacksText
}
