package store

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/skilltriage/skilltriage/internal/run"
	"github.com/skilltriage/skilltriage/internal/triage"
)

// Case is a stored run, ready to be judged, with its place in its session.
type Case struct {
	triage.Case
	Received time.Time
	// Later holds the session's later runs, oldest first.
	Later []*run.Record
}

// Case returns the run with the given id, or ErrNotFound.
func (s *Store) Case(ctx context.Context, id string) (Case, error) {
	cases, err := s.Cases(ctx, []string{id})
	if err != nil {
		return Case{}, err
	}
	if len(cases) == 0 {
		return Case{}, fmt.Errorf("run %q: %w", id, ErrNotFound)
	}
	return cases[0], nil
}

// Cases returns those of the runs that are stored, in the order of ids.
func (s *Store) Cases(ctx context.Context, ids []string) ([]Case, error) {
	keys, err := s.Keys(ctx, ids)
	if err != nil {
		return nil, err
	}
	runs, err := s.Threads(ctx, ThreadsOf(keys))
	if err != nil {
		return nil, err
	}
	place := make(map[string]int, len(ids))
	for i, id := range ids {
		place[id] = i + 1
	}
	cases := s.CasesOf(Sessions(runs), func(r Run) bool { return place[r.ID] > 0 })
	slices.SortFunc(cases, func(a, b Case) int { return place[a.Run.ID] - place[b.Run.ID] })
	if err := s.giveBodies(ctx, cases, nil); err != nil {
		return nil, err
	}
	var forgetful []*run.Record
	for _, c := range cases {
		if c.lacksText() {
			forgetful = append(forgetful, c.Run)
		}
	}
	verdicts, err := s.Verdicts(ctx, ScopeOf(forgetful))
	remind(cases, verdicts)
	return cases, err
}

// CasesOf returns a case for each wanted run of sessions. Complete must see them before they are judged.
func (s *Store) CasesOf(sessions []Session, wanted func(Run) bool) []Case {
	var cases []Case
	for _, session := range sessions {
		records := session.Records()
		for i, r := range session {
			if wanted(r) {
				cases = append(cases, Case{
					Case:     triage.Case{Run: r.Record, Earlier: records[:i:i], Marks: s.Marks(r.ID)},
					Received: r.Received,
					Later:    records[i+1:],
				})
			}
		}
	}
	return cases
}

// Complete gives each case its bodies, from those that came with it or else from the database, and where text is
// gone, what its stored verdicts remember of that.
func (s *Store) Complete(ctx context.Context, cases []Case, stored Verdicts, arrived map[string]Body) error {
	err := s.giveBodies(ctx, cases, arrived)
	remind(cases, stored)
	return err
}

func (s *Store) giveBodies(ctx context.Context, cases []Case, arrived map[string]Body) error {
	missing := map[string]bool{}
	for _, c := range cases {
		for hash := range c.bodyHashes {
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

func remind(cases []Case, stored Verdicts) {
	for i := range cases {
		if c := &cases[i]; c.lacksText() {
			for _, row := range stored[c.Run.ID] {
				c.Memory = append(c.Memory, row.Memory...)
			}
		}
	}
}

// bodyHashes yields the hash of each body that came with the run, or with a turn that it carries loads from.
func (c Case) bodyHashes(yield func(string) bool) {
	loaders := []*run.Record{c.Run}
	if c.Run.CarriesLoads {
		loaders = append(loaders, c.Earlier...)
	}
	for _, r := range loaders {
		for i := range r.Injected {
			if in := &r.Injected[i]; in.BodySeen && !yield(in.BodySHA256) {
				return
			}
		}
	}
}

// lacksText reports whether any text has expired, or a body was deleted with another run that had the same.
func (c Case) lacksText() bool {
	for hash := range c.bodyHashes {
		if _, there := c.Bodies[hash]; !there {
			return true
		}
	}
	return c.Run.TextExpired || slices.ContainsFunc(c.Earlier, func(r *run.Record) bool { return r.TextExpired })
}
