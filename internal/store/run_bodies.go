package store

import (
	"context"
	"slices"

	"github.com/skilltriage/skilltriage/internal/core/skill"
	"github.com/skilltriage/skilltriage/internal/store/bodies"
)

// Bodies returns, by hash, those of the skills' texts that are stored and have not expired.
func (s *Store) Bodies(ctx context.Context, hashes []string) (map[string]string, error) {
	return s.bodies.Texts(ctx, hashes)
}

// PutRunBodies stores bodies that came with runs. One that was ever found personal stays so, since another run may bring
// the same text and not say what is in it. A published version's text is never personal.
func (s *Store) PutRunBodies(ctx context.Context, seq Seq, list []bodies.Body) error {
	var unsure []string
	for _, body := range list {
		if !body.Personal && !s.bodies.IsCached(body.Hash) {
			unsure = append(unsure, body.Hash)
		}
	}
	personal, err := s.bodies.Personal(ctx, unsure)
	if err != nil {
		return err
	}
	for i, body := range list {
		published := slices.ContainsFunc(s.Catalog().Skill(body.Skill).History.Versions(), func(v skill.Version) bool {
			return v.Body != "" && v.FileHash == body.Hash
		})
		list[i].Personal = !published && (body.Personal || slices.Contains(personal, body.Hash))
	}
	return s.bodies.Put(ctx, seq, list)
}

// MarkFilledBodies sets to expire the stored bodies that a skill's versions show to hold a user's arguments.
func (s *Store) MarkFilledBodies(ctx context.Context, seq Seq, name string) error {
	lasting, err := s.bodies.Lasting(ctx, name)
	if err != nil {
		return err
	}
	var filled []bodies.Body
	for _, body := range lasting {
		if s.Catalog().FilledIn(name, body.Text) {
			body.Personal = true
			filled = append(filled, body)
		}
	}
	return s.PutRunBodies(ctx, seq, filled)
}
