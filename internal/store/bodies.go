package store

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/skilltriage/skilltriage/internal/core/skill"
	"github.com/skilltriage/skilltriage/internal/store/clickhouse"
)

// Body is a skill's text, redacted, under the hash that it had before.
type Body struct {
	Hash  string `ch:"hash"`
	Skill string `ch:"skill"`
	Text  string `ch:"body"`
	// Personal says that the text holds a user's arguments, so that it expires like a request.
	Personal bool `ch:"personal"`
	// Received is when the latest run that brought it first arrived.
	Received time.Time `ch:"received"`
}

type bodyRow struct {
	Body
	Seq Seq `ch:"seq"`
}

// PutRunBodies stores bodies that came with runs. One that was ever found personal stays so, since another run may bring
// the same text and not say what is in it. A published version's text is never personal.
func (s *Store) PutRunBodies(ctx context.Context, seq Seq, bodies []Body) error {
	var unsure clickhouse.Set[string]
	for _, body := range bodies {
		if !body.Personal && !s.bodies.Contains(body.Hash) {
			unsure = append(unsure, body.Hash)
		}
	}
	var personal []string
	if unsure != nil {
		var err error
		personal, err = clickhouse.Column[string](ctx, s.db, `SELECT hash FROM bodies FINAL WHERE hash IN hashes AND personal`,
			clickhouse.Params{"hashes": unsure})
		if err != nil {
			return fmt.Errorf("read bodies: %w", err)
		}
	}
	for i, body := range bodies {
		published := slices.ContainsFunc(s.Catalog().Skill(body.Skill).History.Versions(), func(v skill.Version) bool {
			return v.Body != "" && v.FileHash == body.Hash
		})
		bodies[i].Personal = !published && (body.Personal || slices.Contains(personal, body.Hash))
	}
	return s.putBodies(ctx, seq, bodies)
}

// putBodies stores the bodies that are not known to be stored already.
func (s *Store) putBodies(ctx context.Context, seq Seq, bodies []Body) error {
	var rows []bodyRow
	for _, body := range bodies {
		if body.Personal || !s.bodies.Contains(body.Hash) {
			rows = append(rows, bodyRow{body, seq})
		}
	}
	if err := clickhouse.Insert(ctx, s.db, "bodies", rows); err != nil {
		return err
	}
	for _, row := range rows {
		s.remember(row.Body)
	}
	return nil
}

func (s *Store) remember(body Body) {
	if body.Personal {
		s.bodies.Remove(body.Hash)
	} else {
		s.bodies.Add(body.Hash, body.Text)
	}
}

// Body returns the text with the given hash, or ErrNotFound if it never came or has expired.
func (s *Store) Body(ctx context.Context, hash string) (string, error) {
	bodies, err := s.Bodies(ctx, []string{hash})
	if err != nil {
		return "", err
	}
	text, ok := bodies[hash]
	if !ok {
		return "", fmt.Errorf("body %s: %w", hash, ErrNotFound)
	}
	return text, nil
}

// Bodies returns, by hash, those of the texts that are stored and have not expired.
func (s *Store) Bodies(ctx context.Context, hashes []string) (map[string]string, error) {
	texts := map[string]string{}
	var missing clickhouse.Set[string]
	for _, hash := range hashes {
		if text, ok := s.bodies.Get(hash); ok {
			texts[hash] = text
		} else {
			missing = append(missing, hash)
		}
	}
	if missing == nil {
		return texts, nil
	}
	var bodies []Body
	err := s.db.Select(ctx, &bodies, `SELECT `+clickhouse.Columns[Body]()+` FROM bodies FINAL
		WHERE hash IN hashes AND (NOT personal OR received >= {cutoff:DateTime('UTC')})`,
		clickhouse.Params{"hashes": missing, "cutoff": s.TextCutoff()})
	if err != nil {
		return nil, fmt.Errorf("read bodies: %w", err)
	}
	for _, body := range bodies {
		texts[body.Hash] = body.Text
		s.remember(body)
	}
	return texts, nil
}

// MarkFilledBodies sets to expire the stored bodies that a skill's versions show to hold a user's arguments.
func (s *Store) MarkFilledBodies(ctx context.Context, seq Seq, name string) error {
	var lasting, filled []Body
	err := s.db.Select(ctx, &lasting, `SELECT `+clickhouse.Columns[Body]()+` FROM bodies FINAL
		WHERE skill = {skill:String} AND NOT personal`, clickhouse.Params{"skill": name})
	if err != nil {
		return fmt.Errorf("read bodies: %w", err)
	}
	for _, body := range lasting {
		if body.Personal = s.Catalog().FilledIn(name, body.Text); body.Personal {
			filled = append(filled, body)
		}
	}
	return s.PutRunBodies(ctx, seq, filled)
}
