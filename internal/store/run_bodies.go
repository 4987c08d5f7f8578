package store

import (
	"context"
	"slices"
	"time"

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
		resent := body.Received.Before(s.Now().Truncate(time.Second))
		if body.Personal && resent || !body.Personal && !s.bodies.IsCached(body.Hash) {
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
		received, wasPersonal := personal[body.Hash]
		list[i].Personal = !published && (body.Personal || wasPersonal)
		// An old run that is sent again must not shorten the life of a text that a later one brought too.
		if received.After(body.Received) {
			list[i].Received = received
		}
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
