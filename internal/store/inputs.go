package store

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/skilltriage/skilltriage/internal/core/run"
	"github.com/skilltriage/skilltriage/internal/core/triage"
	"github.com/skilltriage/skilltriage/internal/store/bodies"
)

// RunInput returns the run with the given id, or ErrNotFound, and the earlier turns that loaded a skill which was still in use.
// For a lesser copy of a turn it returns the run that counts.
func (s *Store) RunInput(ctx context.Context, id string) (c RunInput, loaders []RunInput, err error) {
	runs, err := s.sessionsHolding(ctx, []string{id})
	if err != nil {
		return RunInput{}, nil, err
	}
	if copies := copiesAmong(runs, id); len(copies) > 0 {
		id = copies[0].ID
	}
	for _, session := range Sessions(runs) {
		turn := slices.IndexFunc(session.Runs, func(r Run) bool { return r.ID == id })
		if turn < 0 {
			continue
		}
		inputs := []RunInput{s.InputAt(session, turn)}
		for _, earlier := range session.judged.StillOpen(turn, s.Catalog()) {
			inputs = append(inputs, s.InputAt(session, earlier))
		}
		inputs, err = s.completed(ctx, inputs)
		if err != nil {
			return RunInput{}, nil, err
		}
		return inputs[0], inputs[1:], nil
	}
	return RunInput{}, nil, fmt.Errorf("run %q: %w", id, ErrNotFound)
}

// CopiesOf returns the stored runs that tell of the same turn as the one with the id, first the one that counts.
func (s *Store) CopiesOf(ctx context.Context, id string) ([]Run, error) {
	runs, err := s.sessionsHolding(ctx, []string{id})
	return copiesAmong(runs, id), err
}

// RunInputs returns those of the runs that are stored, in the order of ids.
func (s *Store) RunInputs(ctx context.Context, ids []string) ([]RunInput, error) {
	runs, err := s.sessionsHolding(ctx, ids)
	if err != nil {
		return nil, err
	}
	place := make(map[string]int, len(ids))
	for i, id := range ids {
		place[id] = i + 1
	}
	inputs := s.InputsOf(Sessions(runs), func(r Run) bool { return place[r.ID] > 0 })
	slices.SortFunc(inputs, func(a, b RunInput) int { return place[a.Run.ID] - place[b.Run.ID] })
	return s.completed(ctx, inputs)
}

// SessionInputs returns the wanted runs of some sessions.
func (s *Store) SessionInputs(ctx context.Context, sessions []run.SessionKey, wanted func(Run) bool) ([]RunInput, error) {
	runs, err := s.SessionRuns(ctx, sessions)
	if err != nil {
		return nil, err
	}
	return s.completed(ctx, s.InputsOf(Sessions(runs), wanted))
}

func (s *Store) sessionsHolding(ctx context.Context, ids []string) ([]Run, error) {
	keys, err := s.Keys(ctx, ids)
	if err != nil {
		return nil, err
	}
	return s.SessionRuns(ctx, SessionsOf(keys))
}

// completed is Complete for a reader, which needs the stored verdicts only where text is gone.
func (s *Store) completed(ctx context.Context, inputs []RunInput) ([]RunInput, error) {
	if err := s.addBodies(ctx, inputs, nil); err != nil {
		return nil, err
	}
	var withoutText []*run.Record
	for _, c := range inputs {
		if s.lacksText(&c) {
			withoutText = append(withoutText, c.Run)
		}
	}
	verdicts, err := s.Verdicts(ctx, ScopeOf(withoutText))
	s.addMemories(inputs, verdicts)
	return inputs, err
}

// Complete gives each input its bodies, from those that came with it or else from the database, and where text is
// gone, what its stored verdicts remember of that.
func (s *Store) Complete(ctx context.Context, inputs []RunInput, stored Verdicts, arrived map[string]bodies.Body) error {
	err := s.addBodies(ctx, inputs, arrived)
	s.addMemories(inputs, stored)
	return err
}

func (s *Store) addBodies(ctx context.Context, inputs []RunInput, arrived map[string]bodies.Body) error {
	missing := map[string]bool{}
	for _, c := range inputs {
		for hash := range c.BodyHashes(s.Catalog()) {
			if arrived[hash].Text == "" {
				missing[hash] = true
			}
		}
	}
	texts, err := s.Bodies(ctx, slices.Collect(maps.Keys(missing)))
	if err != nil {
		return err
	}
	for hash, body := range arrived {
		texts[hash] = body.Text
	}
	for i := range inputs {
		inputs[i].Bodies = texts
	}
	return nil
}

func (s *Store) addMemories(inputs []RunInput, stored Verdicts) {
	for i := range inputs {
		c := &inputs[i]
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
func (s *Store) lacksText(c *RunInput) bool {
	for hash := range c.BodyHashes(s.Catalog()) {
		if _, there := c.Bodies[hash]; !there {
			return true
		}
	}
	return c.sessionLacksText
}

// TurnIDs returns the ids of a session's runs, oldest first.
func (s *Store) TurnIDs(ctx context.Context, sessionID string) (ids []string, err error) {
	runs, err := s.SessionRuns(ctx, []run.SessionKey{run.SessionKeyOf(sessionID)})
	for _, session := range Sessions(runs) {
		for _, r := range session.Runs {
			if r.SessionID == sessionID {
				ids = append(ids, r.ID)
			}
		}
	}
	return ids, err
}
