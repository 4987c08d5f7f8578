package ingest

import (
	"context"
	"time"
)

const (
	// A burst is at least burstRows verdict rows, and has ended when none is written for quietInterval.
	burstRows     = 10_000
	quietInterval = time.Second
	// mergeRest is how many times as long as a merge took the next one waits, which bounds their share of a core.
	mergeRest = 20
)

// rollupMerger tidies the rollups after an import or a pass. These leave the same keys in many parts, and ClickHouse is
// in no hurry to merge them, while a page that reads them takes up to twice as long.
type rollupMerger struct {
	writer *Writer
	// seen and merged are the verdict rows written by the last look and by the last merge.
	seen, merged int64
	restUntil    time.Time
}

func (m *rollupMerger) mergeAfterBurst(ctx context.Context) error {
	written, start := m.writer.store.VerdictsWritten(), time.Now()
	quiet := written == m.seen && m.writer.Progress().Left() == 0
	m.seen = written
	if !quiet || written-m.merged < burstRows || start.Before(m.restUntil) {
		return nil
	}
	err := m.writer.store.MergeRollups(ctx)
	m.merged, m.restUntil = written, time.Now().Add(mergeRest*time.Since(start))
	return err
}
