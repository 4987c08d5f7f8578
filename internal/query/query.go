// Package query is the read path: typed questions, and the SELECTs behind the pages and the API.
package query

import (
	"github.com/skilltriage/skilltriage/internal/store"
	"github.com/skilltriage/skilltriage/internal/store/clickhouse"
)

// ErrNotFound says that what was asked for is not stored.
var ErrNotFound = store.ErrNotFound

// Service answers questions about one database. It is safe to use side by side.
type Service struct {
	db    *clickhouse.DB
	store *store.Store
}

// New returns a service that reads db.
func New(db *clickhouse.DB, s *store.Store) *Service { return &Service{db: db, store: s} }
