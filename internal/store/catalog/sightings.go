package catalog

import (
	"context"
	"fmt"
	"time"

	"github.com/skilltriage/skilltriage/internal/core/run"
	"github.com/skilltriage/skilltriage/internal/core/triage"
	"github.com/skilltriage/skilltriage/internal/store/clickhouse"
)

type sightingRow struct {
	Skill   string    `ch:"skill"`
	Project string    `ch:"project"`
	At      time.Time `ch:"at"`
	Seq     uint64    `ch:"seq"`
	Job     bool      `ch:"job"`
}

func (s *Skills) readSightings(ctx context.Context, sql string) ([]triage.Sighting, error) {
	var list []triage.Sighting
	err := s.db.Each(ctx, sql, nil, func(scan clickhouse.Scan) error {
		var next triage.Sighting
		err := scan(&next.Skill, &next.Project, &next.At)
		list = append(list, next)
		return err
	})
	if err != nil {
		return nil, fmt.Errorf("read where skills were seen: %w", err)
	}
	return list, nil
}

// LearnSightings adds to the catalog where and since when the runs, which are not stored yet, show skills to exist.
// It returns the sightings that may change stored verdicts.
func (s *Skills) LearnSightings(ctx context.Context, seq uint64, runs []*run.Record) (changed []triage.Sighting, err error) {
	catalog := s.Catalog()
	added := catalog.NewSightings(runs)
	if len(added) == 0 {
		return nil, nil
	}
	var newest time.Time
	err = s.db.Get(ctx, `SELECT max(ts) FROM run_index`, nil, &newest)
	if err != nil {
		return nil, fmt.Errorf("find the newest run: %w", err)
	}
	rows := make([]sightingRow, len(added))
	for i, sighting := range added {
		job := !sighting.At.After(newest) && catalog.Changes(sighting)
		rows[i] = sightingRow{sighting.Skill, sighting.Project, sighting.At, seq, job}
		if job {
			changed = append(changed, sighting)
		}
	}
	return changed, s.putSightings(ctx, rows, added)
}

func (s *Skills) putSightings(ctx context.Context, rows []sightingRow, added []triage.Sighting) error {
	if err := clickhouse.Insert(ctx, s.db, "sightings", rows); err != nil {
		return err
	}
	s.current.Store(s.Catalog().WithSightings(added))
	return nil
}

const storedSightingsSQL = `
SELECT skill, JSONExtractString(attrs, 'project') AS project, min(first) FROM (
	SELECT arrayJoin(splitByChar('\n', CAST(listed AS String))) AS skill, attrs, first FROM (
		SELECT listed, CAST(attrs AS String) AS attrs, min(ts) AS first FROM run_index FINAL GROUP BY ALL)
	UNION ALL
	SELECT CAST(skill AS String), CAST(attrs AS String) AS attrs, min(ts) FROM verdicts FINAL WHERE loaded GROUP BY ALL)
WHERE skill != '' GROUP BY ALL`

// RecountSightings learns from the stored runs what LearnSightings learns from new ones.
func (s *Skills) RecountSightings(ctx context.Context, seq uint64) error {
	added, err := s.readSightings(ctx, storedSightingsSQL)
	if err != nil {
		return err
	}
	rows := make([]sightingRow, len(added))
	for i, sighting := range added {
		rows[i] = sightingRow{Skill: sighting.Skill, Project: sighting.Project, At: sighting.At, Seq: seq}
	}
	return s.putSightings(ctx, rows, added)
}
