// Package store maps runs and verdicts to their tables and back, and puts together the packages below it: catalog for
// what is known of skills, bodies for shared texts, rollup, and backup.
//
// Anyone may read. Only ingest.Writer writes, and it runs the writes one at a time unless a method says that it may run
// beside others.
//
// The tables call a run.SessionKey a thread.
package store

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/skilltriage/skilltriage/internal/core/problem"
	"github.com/skilltriage/skilltriage/internal/store/backup"
	"github.com/skilltriage/skilltriage/internal/store/bodies"
	"github.com/skilltriage/skilltriage/internal/store/catalog"
	"github.com/skilltriage/skilltriage/internal/store/clickhouse"
	"github.com/skilltriage/skilltriage/internal/store/rollup"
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
	*catalog.Skills
	*rollup.Tables
	Backups *backup.Database
	Changes *ChangeLog

	db        *clickhouse.DB
	retention Retention
	now       func() time.Time

	bodies *bodies.Table
	// listings holds, by hash, those that were used last.
	listings *lru.Cache[string, *Listing]
	marks    markIndex
	erased   erasedIndex
	// problems is replaced, never changed.
	problems atomic.Pointer[map[string]problem.Record]
	// postmortems keeps a postmortem from being deleted while it is rewritten.
	postmortems sync.Mutex

	// expiredBefore is the Unix time before which runs and marks must have arrived to be passed over. See HideExpired.
	expiredBefore   atomic.Int64
	verdictsWritten atomic.Int64
}

// Open returns a store on db.
func Open(ctx context.Context, db *clickhouse.DB, retention Retention, now func() time.Time) (*Store, error) {
	changes := &ChangeLog{days: map[int64]Revision{}}
	s := &Store{Tables: rollup.New(db, changes.recordAll), Changes: changes, Backups: backup.New(db), db: db, retention: retention, now: now}
	// New fails only for a size below 1.
	s.listings, _ = lru.New[string, *Listing](cachedListings)
	s.bodies = bodies.New(db, s.TextCutoff)
	s.Skills = catalog.New(db, s.bodies, s.Now)
	return s, s.Reload(ctx)
}

// Reload replaces all that the store keeps in memory with what the database holds.
func (s *Store) Reload(ctx context.Context) error {
	defer s.Changes.recordAll()
	s.bodies.ClearCache()
	s.listings.Purge()
	for _, load := range []func(context.Context) error{s.trimNames, s.loadErasures, s.LoadSkills, s.LoadAttributes, s.loadMarks, s.loadProblems} {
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
