package store

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/skilltriage/skilltriage/internal/core/run"
	"github.com/skilltriage/skilltriage/internal/core/safe"
	"github.com/skilltriage/skilltriage/internal/store/clickhouse"
)

// runColumns are those of a runRow that make up the run. The others are for searching.
const runColumns = `thread, run_id, seq, received, record, request_key, call_commands, call_targets, call_results, call_notes, descriptions`

// packedBlocks keeps the driver's buffers, which it grows in many small steps, within a core's cache.
const packedBlocks = ` SETTINGS max_block_size = 512`

// PackedRuns is the runs of some sessions as they are stored. Unpacked, they take several times the memory.
type PackedRuns struct {
	// rows are in the order of their sessions.
	rows  []runRow
	texts map[runWrite]*textRow
}

// runWrite tells one stored copy of a run from the others.
type runWrite struct {
	id  string
	seq Seq
	in  run.SessionKey
}

// SessionRuns returns every run of the given sessions that is not erased, with its text unless that has expired.
func (s *Store) SessionRuns(ctx context.Context, sessions []run.SessionKey) ([]Run, error) {
	packed, err := s.PackedSessions(ctx, sessions)
	if err != nil {
		return nil, err
	}
	return s.Unpack(ctx, packed)
}

// PackedSessions is the reading part of SessionRuns.
func (s *Store) PackedSessions(ctx context.Context, sessions []run.SessionKey) (PackedRuns, error) {
	if len(sessions) == 0 {
		return PackedRuns{}, nil
	}
	params := clickhouse.Params{"threads": clickhouse.Set[run.SessionKey](sessions), "cutoff": s.TextCutoff()}
	rows, texts := make([]runRow, 0, len(sessions)), make([]textRow, 0, len(sessions))
	var group safe.Group
	group.Go(func() error {
		return s.db.Select(ctx, &rows, `SELECT `+runColumns+` FROM runs FINAL
			PREWHERE thread IN threads WHERE NOT moved`+packedBlocks, params)
	})
	group.Go(func() error {
		return s.db.Select(ctx, &texts, `SELECT `+clickhouse.Columns[textRow]()+` FROM texts FINAL
			PREWHERE thread IN threads WHERE received >= {cutoff:DateTime('UTC')}`+packedBlocks, params)
	})
	if err := group.Wait(); err != nil {
		return PackedRuns{}, fmt.Errorf("read runs: %w", err)
	}
	slices.SortFunc(rows, func(a, b runRow) int { return cmp.Or(cmp.Compare(a.Session, b.Session), cmp.Compare(a.ID, b.ID)) })
	packed := PackedRuns{rows, make(map[runWrite]*textRow, len(texts))}
	for i := range texts {
		packed.texts[runWrite{texts[i].ID, texts[i].Seq, texts[i].Session}] = &texts[i]
	}
	return packed, nil
}

// Split returns parts of about size runs. A session stays in one part.
func (p PackedRuns) Split(size int) (parts []PackedRuns) {
	for _, rows := range splitBySession(p.rows, size, func(row *runRow) run.SessionKey { return row.Session }) {
		parts = append(parts, PackedRuns{rows, p.texts})
	}
	return parts
}

// Unpack is the rest of SessionRuns.
func (s *Store) Unpack(ctx context.Context, p PackedRuns) ([]Run, error) {
	runs, listings := make([]Run, 0, len(p.rows)), make([]string, 0, len(p.rows))
	for i := range p.rows {
		row := &p.rows[i]
		if s.erased.hasRun(row.ID, row.Session) || s.hasExpired(row.Received) {
			continue
		}
		r, err := row.run()
		if err != nil {
			return nil, err
		}
		// After a crash a run can lack its text, or have another copy's. It must not pass for one that printed nothing.
		text := p.texts[runWrite{row.ID, row.Seq, row.Session}]
		r.TextExpired = text == nil
		if text != nil {
			text.fill(r.Record)
		}
		runs, listings = append(runs, r), append(listings, row.Listing)
	}
	return runs, s.addListings(ctx, runs, listings)
}
