package store

import (
	"context"
	"time"

	"github.com/skilltriage/skilltriage/internal/store/clickhouse"
)

// Alert is a drop that was posted, with the date that it had then and the days that it could as well have had.
type Alert struct {
	Skill    string    `ch:"skill"`
	Metric   string    `ch:"metric"`
	At       time.Time `ch:"at"`
	Earliest time.Time `ch:"earliest"`
	Latest   time.Time `ch:"latest"`
}

// Alerts returns every drop that was posted.
func (s *Store) Alerts(ctx context.Context) ([]Alert, error) {
	var alerts []Alert
	err := s.db.Select(ctx, &alerts, `SELECT `+clickhouse.Columns[Alert]()+` FROM alerts FINAL ORDER BY skill, metric, at`, nil)
	return alerts, err
}

// PutAlert records that a drop was posted. No verdict depends on it, so it may run beside the other writes.
func (s *Store) PutAlert(ctx context.Context, a Alert) error {
	return clickhouse.Insert(ctx, s.db, "alerts", []Alert{a})
}
