package store

import (
	"context"

	"github.com/skilltriage/skilltriage/internal/store/clickhouse"
)

// ErrDiskFull marks a write that failed for lack of space.
var ErrDiskFull = clickhouse.ErrDiskFull

// CheckRoom returns ErrDiskFull if there is too little free space to write.
func (s *Store) CheckRoom(ctx context.Context) error { return s.db.CheckRoom(ctx) }
