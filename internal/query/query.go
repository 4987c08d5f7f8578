// Package query is the read path: typed questions, and the SELECTs behind the pages and the API.
package query

import (
	"time"

	"github.com/skilltriage/skilltriage/internal/core/skill"
	"github.com/skilltriage/skilltriage/internal/core/triage"
	"github.com/skilltriage/skilltriage/internal/store"
	"github.com/skilltriage/skilltriage/internal/store/clickhouse"
)

// Service answers questions about one database. It is safe to use side by side.
type Service struct {
	db     *clickhouse.DB
	store  *store.Store
	cache  *cache
	shifts shiftCache
}

// New returns a service that reads db.
func New(db *clickhouse.DB, s *store.Store) *Service {
	return &Service{db: db, store: s, cache: newCache(), shifts: newShiftCache()}
}

// Catalog returns the versions, rules and labels that runs are judged against.
func (s *Service) Catalog() *triage.Catalog { return s.store.Catalog() }

// Releases returns a skill's published versions, oldest first.
func (s *Service) Releases(name string) []skill.Version {
	return s.Catalog().Skill(name).History.Versions()
}

// Now is the server's clock.
func (s *Service) Now() time.Time { return s.store.Now() }
