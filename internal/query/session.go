package query

import (
	"context"
	"fmt"

	"github.com/skilltriage/skilltriage/internal/api"
)

// Session returns a page of a session's turns, from the one at the index first on, or ErrNotFound.
func (s *Service) Session(ctx context.Context, id string, first int) (api.Session, error) {
	ids, err := s.store.TurnIDs(ctx, id)
	if err != nil {
		return api.Session{}, err
	}
	if first < 0 || first >= len(ids) {
		return api.Session{}, fmt.Errorf("turn %d of session %.256q: %w", first+1, id, ErrNotFound)
	}
	runs, err := s.JudgedRuns(ctx, ids[first:min(len(ids), first+api.TurnsPerPage)])
	session := api.Session{ID: id, First: first, Total: len(ids)}
	for _, r := range runs {
		session.Turns = append(session.Turns, api.SessionTurn{JudgedRun: r, Loads: r.Loads(r.Catalog)})
	}
	return session, err
}
