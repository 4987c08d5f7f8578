package store

import (
	"context"
	"time"

	"github.com/skilltriage/skilltriage/internal/store/clickhouse"
)

// Alert is a drop that was posted, with the date that it had then and the days that it could as well have had.
// For a problem that was posted, Metric names the problem, and there is no date.
type Alert struct {
	Skill    string    `ch:"skill"`
	Metric   string    `ch:"metric"`
	At       time.Time `ch:"at"`
	Earliest time.Time `ch:"earliest"`
	Latest   time.Time `ch:"latest"`
}

// Alerts returns all that was posted.
func (s *Store) Alerts(ctx context.Context) ([]Alert, error) {
	var alerts []Alert
	err := s.db.Select(ctx, &alerts, `SELECT `+clickhouse.Columns[Alert]()+` FROM alerts FINAL ORDER BY skill, metric, at`, nil)
	return alerts, err
}

// PutAlerts records that something was posted. No verdict depends on it, so it may run beside the other writes.
func (s *Store) PutAlerts(ctx context.Context, alerts ...Alert) error {
	return clickhouse.Insert(ctx, s.db, "alerts", alerts)
}
