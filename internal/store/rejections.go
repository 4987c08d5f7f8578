package store

import (
	"context"
	"time"

	"github.com/skilltriage/skilltriage/internal/store/clickhouse"
)

// Rejection counts records of one runtime that were turned away for one reason.
type Rejection struct {
	Received time.Time `ch:"received"`
	Runtime  string    `ch:"runtime"`
	Reason   string    `ch:"reason"`
	N        uint64    `ch:"n"`
}

// PutRejections stores rejections.
func (s *Store) PutRejections(ctx context.Context, rejections []Rejection) error {
	return clickhouse.Insert(ctx, s.db, "rejections", rejections)
}
