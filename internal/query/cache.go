package query

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"github.com/hashicorp/golang-lru/v2/simplelru"
	"golang.org/x/sync/semaphore"

	"github.com/skilltriage/skilltriage/internal/api"
	"github.com/skilltriage/skilltriage/internal/store"
)

// The bounds of a cache. A count takes 16 bytes.
const (
	maxCacheEntries = 512
	maxCachedCounts = 1 << 20
)

// cache holds what was read from the tables that count verdicts and runs. Once a write has reached the days that something
// is about, that is brought up to date or read again, so it never shows an old figure as current.
type cache struct {
	mu      sync.Mutex
	entries *simplelru.LRU[string, *entry]
}

// entry is the answer to one query, or to one query day by day.
type entry struct {
	// turn admits one reader at a time, so that panels which need the same rows read them once.
	turn   *semaphore.Weighted
	value  any
	counts atomic.Int64
}

func newCache() *cache {
	// The size is valid.
	entries, _ := simplelru.NewLRU[string, *entry](maxCacheEntries, nil)
	return &cache{entries: entries}
}

// entry returns the entry with the key, and drops the least used ones if there is too much in all.
func (c *cache) entry(key string) *entry {
	c.mu.Lock()
	defer c.mu.Unlock()
	e, found := c.entries.Get(key)
	if found {
		return e
	}
	var total int64
	for _, other := range c.entries.Values() {
		total += other.counts.Load()
	}
	for total > maxCachedCounts && c.entries.Len() > 0 {
		_, oldest, _ := c.entries.RemoveOldest()
		total -= oldest.counts.Load()
	}
	e = &entry{turn: semaphore.NewWeighted(1)}
	c.entries.Add(key, e)
	return e
}

// page is what the reads of one page share.
type page struct {
	// began is the revision that the page must show. It need not chase the writes that come while it is read.
	began store.Revision
	// cache is for the filters that rest on more than the counted tables, such as a search.
	cache *cache
}

type pageKey struct{}

// ForPage returns a context under which questions that need the same rows read them once.
func (s *Service) ForPage(ctx context.Context) context.Context {
	return context.WithValue(ctx, pageKey{}, s.pageOf(ctx))
}

func (s *Service) pageOf(ctx context.Context) *page {
	if p, ok := ctx.Value(pageKey{}).(*page); ok {
		return p
	}
	return &page{s.store.Changes.Revision(), newCache()}
}

// withEntry calls use with the cache's value for a question about f, which starts out as the zero T. Use may change it.
// It is told whether something that was read at a revision still holds for a period.
func withEntry[T any](ctx context.Context, s *Service, f api.Filter, question string, use func(*entry, *T, holds) error) error {
	p, from := s.pageOf(ctx), s.cache
	if f.NarrowsRuns() {
		from = p.cache
	}
	e := from.entry(question + " " + f.Values().Encode())
	if err := e.turn.Acquire(ctx, 1); err != nil {
		return err
	}
	defer e.turn.Release(1)
	if e.value == nil {
		e.value = new(T)
	}
	return use(e, e.value.(*T), func(read store.Revision, from, to time.Time) bool {
		return read >= p.began || !s.store.Changes.HasChanged(read, from, to)
	})
}

type holds func(read store.Revision, from, to time.Time) bool

// remember returns what read gives, or gave if no write has reached f's range since. No caller may change it.
// The question must name all but f that the answer depends on.
func remember[T any](ctx context.Context, s *Service, f api.Filter, question string, read func() (T, error)) (answer T, err error) {
	type kept struct {
		answer *T
		read   store.Revision
	}
	err = withEntry(ctx, s, f.Between(f.From, f.To), question, func(_ *entry, k *kept, holds holds) error {
		if k.answer == nil || !holds(k.read, f.From, f.To) {
			revision := s.store.Changes.Revision()
			fresh, err := read()
			if err != nil {
				return err
			}
			*k = kept{&fresh, revision}
		}
		answer = *k.answer
		return nil
	})
	return answer, err
}
