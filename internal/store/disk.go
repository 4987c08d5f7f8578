package store

import (
	"context"

	"github.com/skilltriage/skilltriage/internal/store/clickhouse"
)

// ErrDiskFull marks a write that failed for lack of space.
var ErrDiskFull = clickhouse.ErrDiskFull

// Health returns nil if the database answers and takes writes.
func (s *Store) Health(ctx context.Context) error { return s.db.Health(ctx) }

// CheckRoom returns ErrDiskFull if there is too little free space to write.
func (s *Store) CheckRoom(ctx context.Context) error { return s.db.CheckRoom(ctx) }

// DiskFull reports whether the disk was full at the latest write or check. It costs no query.
func (s *Store) DiskFull() bool { return s.db.DiskFull() }
