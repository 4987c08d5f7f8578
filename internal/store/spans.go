package store

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/skilltriage/skilltriage/internal/store/clickhouse"
)

// StagedTrace is spans to keep, with the time from which their retention counts.
type StagedTrace struct {
	ID       string
	Spans    []Span
	Received time.Time
}

type spanRow struct {
	TraceID  string    `ch:"trace_id"`
	Seq      Seq       `ch:"seq"`
	Received time.Time `ch:"received"`
	Spans    []byte    `ch:"spans"`
}

// PutSpans adds redacted spans to their traces. Unlike the other writes, it may run beside any.
func (s *Store) PutSpans(ctx context.Context, seq Seq, traces []StagedTrace) error {
	rows := make([]spanRow, len(traces))
	for i, trace := range traces {
		spans, err := encodeSpans(trace.Spans)
		if err != nil {
			return err
		}
		rows[i] = spanRow{trace.ID, seq, trace.Received, spans}
	}
	return clickhouse.Insert(ctx, s.db, "spans", rows)
}

// Spans returns, by trace id, the staged spans that have not expired.
func (s *Store) Spans(ctx context.Context, traceIDs []string) (map[string][]Span, error) {
	staged := map[string][]Span{}
	if len(traceIDs) == 0 {
		return staged, nil
	}
	const sql = `SELECT trace_id, spans FROM spans WHERE trace_id IN {ids:Array(String)} AND received >= {cutoff:DateTime('UTC')}`
	err := s.db.Each(ctx, sql, clickhouse.Params{"ids": traceIDs, "cutoff": s.TextCutoff()}, func(scan clickhouse.Scan) error {
		var id, text string
		if err := scan(&id, &text); err != nil {
			return err
		}
		spans, err := decodeSpans([]byte(text))
		staged[id] = append(staged[id], spans...)
		return err
	})
	if err != nil {
		return nil, fmt.Errorf("read staged spans: %w", err)
	}
	return staged, nil
}

// Unassembled returns the traces that have spans whose runs may not be stored, and the highest seq that spans have had.
func (s *Store) Unassembled(ctx context.Context) (traceIDs []string, last Seq, err error) {
	var done Seq
	err = s.db.Get(ctx, `SELECT max(seq) FROM assembled`, nil, &done)
	if err != nil {
		return nil, 0, err
	}
	err = s.db.Get(ctx, `SELECT groupUniqArray(trace_id), max(seq) FROM spans WHERE seq > {done:UInt64}`,
		clickhouse.Params{"done": done}, &traceIDs, &last)
	return traceIDs, max(done, last), err
}

// PutAssembled records that the runs of all spans up to seq are stored.
func (s *Store) PutAssembled(ctx context.Context, seq Seq) error {
	type row struct {
		Seq Seq `ch:"seq"`
	}
	return clickhouse.Insert(ctx, s.db, "assembled", []row{{seq}})
}

// EachTrace visits the id of every trace that has staged spans, some of them more than once.
func (s *Store) EachTrace(ctx context.Context, visit func(id string)) error {
	return s.db.Each(ctx, `SELECT trace_id FROM spans`, nil, func(scan clickhouse.Scan) error {
		var id string
		err := scan(&id)
		visit(id)
		return err
	})
}

// RemoveSpans removes all that is staged of the traces.
func (s *Store) RemoveSpans(ctx context.Context, traceIDs []string) error {
	if len(traceIDs) == 0 {
		return nil
	}
	return s.remove(ctx, clickhouse.Params{"ids": traceIDs}, removal{"spans", `trace_id IN {ids:Array(String)}`})
}

// TracesWithoutRun returns the traces that have made no run and have a span that fits. Only spans that name a session or
// have attributes are tried.
func (s *Store) TracesWithoutRun(ctx context.Context, fits func(*Span) bool) ([]string, error) {
	const sql = `SELECT trace_id, spans FROM spans
		WHERE trace_id NOT IN (SELECT run_id FROM run_keys WHERE run_id GLOBAL IN (SELECT trace_id FROM spans))
			AND multiSearchAny(spans, ['"session":', '"attributes":']) SETTINGS max_threads = 1`
	found := map[string]bool{}
	err := s.db.Each(ctx, sql, nil, func(scan clickhouse.Scan) error {
		var id, text string
		if err := scan(&id, &text); err != nil {
			return err
		}
		spans, err := decodeSpans([]byte(text))
		for i := range spans {
			if !s.IsErasedTrace(id) && fits(&spans[i]) {
				found[id] = true
			}
		}
		return err
	})
	if err != nil {
		return nil, fmt.Errorf("search the staged spans: %w", err)
	}
	return slices.Sorted(maps.Keys(found)), nil
}
