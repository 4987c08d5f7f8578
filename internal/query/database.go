package query

import (
	"context"
	"time"

	"github.com/skilltriage/skilltriage/internal/api"
	"github.com/skilltriage/skilltriage/internal/store"
	"github.com/skilltriage/skilltriage/internal/store/clickhouse"
)

// The failures of the database that callers tell apart.
var (
	// ErrNotFound says that what was asked for is not stored.
	ErrNotFound    = store.ErrNotFound
	ErrUnavailable = clickhouse.ErrUnavailable
	ErrDiskFull    = clickhouse.ErrDiskFull
	ErrLeaseLost   = clickhouse.ErrLeaseLost
)

// Ping returns nil if the database answers.
func (s *Service) Ping(ctx context.Context) error { return s.db.Ping(ctx) }

// Health returns nil if the database answers and takes writes.
func (s *Service) Health(ctx context.Context) error { return s.db.Health(ctx) }

// DiskFull reports whether the disk was full at the latest write or check. It costs no query.
func (s *Service) DiskFull() bool { return s.db.DiskFull() }

// StoredRuns counts the runs of all sources. It fails while the database is away, even if the count is kept.
func (s *Service) StoredRuns(ctx context.Context) (int64, error) {
	if err := s.Ping(ctx); err != nil {
		return 0, err
	}
	return remember(ctx, s, api.Filter{}, "stored runs", func() (int64, error) { return s.store.CountRuns(ctx) })
}

// TextCutoff returns the time before which a run must have arrived for its text to have expired.
func (s *Service) TextCutoff() time.Time { return s.store.TextCutoff() }

// DatabaseID tells this database from any other, also from one into which its backup was restored.
func (s *Service) DatabaseID(ctx context.Context) (string, error) { return s.store.DatabaseID(ctx) }

// SignedOut reports whether a browser's session has ended.
func (s *Service) SignedOut(ctx context.Context, session string) (bool, error) {
	return s.store.SignedOut(ctx, session)
}

// RefusedSenders returns the programs that were refused for their token, as they were last stored.
func (s *Service) RefusedSenders(ctx context.Context) ([]api.RefusedSender, error) {
	return s.store.RefusedSenders(ctx)
}
