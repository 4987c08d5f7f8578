// Package bodies stores the texts that many runs share, such as a skill's body, once each and under a hash.
// It keeps those in use in memory.
package bodies

import (
	"context"
	"fmt"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/skilltriage/skilltriage/internal/store/clickhouse"
)

const cacheSize = 1024

// Body is a text, redacted, under the hash that it had before.
type Body struct {
	Hash  string `ch:"hash"`
	Skill string `ch:"skill"`
	Text  string `ch:"body"`
	// Personal says that the text holds a user's arguments, so that it expires like a request.
	Personal bool `ch:"personal"`
	// Received is when the latest run that brought it first arrived.
	Received time.Time `ch:"received"`
}

type row struct {
	Body
	Seq uint64 `ch:"seq"`
}

// Table reads and writes the table bodies.
type Table struct {
	db *clickhouse.DB
	// cutoff returns the time before which a personal body has expired.
	cutoff func() time.Time
	// cache holds, by hash, stored bodies that do not expire.
	cache *lru.Cache[string, string]
}

// New returns the table in db.
func New(db *clickhouse.DB, cutoff func() time.Time) *Table {
	// New fails only for a size below 1.
	cache, _ := lru.New[string, string](cacheSize)
	return &Table{db, cutoff, cache}
}

// ClearCache makes every later read go to the database first.
func (t *Table) ClearCache() { t.cache.Purge() }

// IsCached reports whether a body is known, without a query, to be stored and not personal.
func (t *Table) IsCached(hash string) bool { return t.cache.Contains(hash) }

// Put stores the bodies that are not known to be stored already.
func (t *Table) Put(ctx context.Context, seq uint64, bodies []Body) error {
	var rows []row
	for _, body := range bodies {
		if body.Personal || !t.IsCached(body.Hash) {
			rows = append(rows, row{body, seq})
		}
	}
	if err := clickhouse.Insert(ctx, t.db, "bodies", rows); err != nil {
		return err
	}
	for _, row := range rows {
		t.updateCache(row.Body)
	}
	return nil
}

func (t *Table) updateCache(body Body) {
	if body.Personal {
		t.cache.Remove(body.Hash)
	} else {
		t.cache.Add(body.Hash, body.Text)
	}
}

// Texts returns, by hash, those of the texts that are stored and have not expired.
func (t *Table) Texts(ctx context.Context, hashes []string) (map[string]string, error) {
	texts := map[string]string{}
	var missing clickhouse.Set[string]
	for _, hash := range hashes {
		if text, ok := t.cache.Get(hash); ok {
			texts[hash] = text
		} else {
			missing = append(missing, hash)
		}
	}
	if missing == nil {
		return texts, nil
	}
	bodies, err := t.read(ctx, `hash IN hashes AND (NOT personal OR received >= {cutoff:DateTime('UTC')})`,
		clickhouse.Params{"hashes": missing, "cutoff": t.cutoff()})
	if err != nil {
		return nil, err
	}
	for _, body := range bodies {
		texts[body.Hash] = body.Text
		t.updateCache(body)
	}
	return texts, nil
}

// Personal returns, for those of the hashes whose bodies are stored as personal, when they were received.
func (t *Table) Personal(ctx context.Context, hashes []string) (map[string]time.Time, error) {
	if len(hashes) == 0 {
		return nil, nil
	}
	var rows []Body
	err := t.db.Select(ctx, &rows, `SELECT hash, received FROM bodies FINAL WHERE hash IN hashes AND personal`,
		clickhouse.Params{"hashes": clickhouse.Set[string](hashes)})
	if err != nil {
		return nil, fmt.Errorf("read bodies: %w", err)
	}
	received := make(map[string]time.Time, len(rows))
	for _, body := range rows {
		received[body.Hash] = body.Received
	}
	return received, nil
}

// Lasting returns a skill's bodies that are not personal.
func (t *Table) Lasting(ctx context.Context, skill string) ([]Body, error) {
	return t.read(ctx, `skill = {skill:String} AND NOT personal`, clickhouse.Params{"skill": skill})
}

func (t *Table) read(ctx context.Context, where string, params clickhouse.Params) ([]Body, error) {
	var bodies []Body
	err := t.db.Select(ctx, &bodies, `SELECT `+clickhouse.Columns[Body]()+` FROM bodies FINAL WHERE `+where, params)
	if err != nil {
		return nil, fmt.Errorf("read bodies: %w", err)
	}
	return bodies, nil
}
