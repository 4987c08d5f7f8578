// Package store maps runs, verdicts and what is known of skills to their tables and back.
// Its writes are not safe to run side by side: ingest.Writer is their one caller, and orders them.
package store

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/skilltriage/skilltriage/internal/core/triage"
	"github.com/skilltriage/skilltriage/internal/store/clickhouse"
)

// ErrNotFound says that no such thing is stored.
var ErrNotFound = errors.New("not found")

// Seq orders writes. Of two rows with one key, the one with the higher Seq stands.
type Seq = uint64

// Retention is how long things are kept, counted from when they first arrived.
type Retention struct {
	// Text covers requests, replies, tool output, staged spans, the reasons for rejections, and bodies that hold a user's arguments.
	Text time.Duration
	// Runs covers all else about a run. What is known of skills is kept for good.
	Runs time.Duration
}

// Store reads and writes one database. It keeps the catalog and the marks in memory, since every verdict needs them.
type Store struct {
	db        *clickhouse.DB
	retention Retention
	now       func() time.Time

	catalog      atomic.Pointer[triage.Catalog]
	marks        markIndex
	descriptions descriptionIndex
	attributes   attributeIndex
	erased       erasedIndex
	// postmortems keeps a postmortem from being deleted while it is rewritten.
	postmortems sync.Mutex
	// tokenCounts holds the table of that name, by skill. Only writes use it.
	tokenCounts map[string][]tokenCount
	// bodies caches, by hash, stored bodies that do not expire.
	bodies *lru.Cache[string, string]

	verdictsWritten atomic.Int64
}

const cachedBodies = 1024

// Open returns a store on db.
func Open(ctx context.Context, db *clickhouse.DB, retention Retention, now func() time.Time) (*Store, error) {
	bodies, err := lru.New[string, string](cachedBodies)
	if err != nil {
		return nil, err
	}
	s := &Store{db: db, retention: retention, now: now, bodies: bodies}
	return s, s.Reload(ctx)
}

// Reload replaces all that the store keeps in memory with what the database holds.
func (s *Store) Reload(ctx context.Context) error {
	s.bodies.Purge()
	for _, load := range []func(context.Context) error{
		s.trimNames, s.loadErasures, s.loadTokenCounts, s.loadCatalog, s.loadDescriptions, s.loadAttributes, s.loadMarks,
	} {
		err := load(ctx)
		if err != nil {
			return err
		}
	}
	return nil
}

// Now returns the time by the store's clock.
func (s *Store) Now() time.Time { return s.now().UTC() }

// Retention returns how long things are kept.
func (s *Store) Retention() Retention { return s.retention }

// TextCutoff returns the time before which a run must have arrived for its text to have expired.
func (s *Store) TextCutoff() time.Time {
	return s.Now().Add(-min(s.retention.Text, s.retention.Runs)).Truncate(time.Second)
}

// Ping reports whether the database answers.
func (s *Store) Ping(ctx context.Context) error { return s.db.Ping(ctx) }
