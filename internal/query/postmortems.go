package query

import (
	"context"

	"github.com/skilltriage/skilltriage/internal/api/postmortem"
)

// Postmortems returns every postmortem without its notes and figures, newest first.
func (s *Service) Postmortems(ctx context.Context) ([]postmortem.Postmortem, error) {
	heads, err := s.store.Postmortems(ctx)
	if err != nil {
		return nil, err
	}
	list := make([]postmortem.Postmortem, len(heads))
	for i, head := range heads {
		list[i], err = postmortem.DecodeHead(head)
		if err != nil {
			return nil, err
		}
	}
	return list, nil
}

// Postmortem returns the postmortem with the given id, or ErrNotFound.
func (s *Service) Postmortem(ctx context.Context, id string) (postmortem.Postmortem, error) {
	stored, err := s.store.Postmortem(ctx, id)
	if err != nil {
		return postmortem.Postmortem{}, err
	}
	return postmortem.Decode(stored)
}
