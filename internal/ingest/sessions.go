package ingest

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"github.com/skilltriage/skilltriage/internal/core/run"
	"github.com/skilltriage/skilltriage/internal/store"
)

const (
	// A session of cachedTurns or more stays in memory while it is in use, up to cachedBytes for all of them.
	cachedTurns = 16
	cachedBytes = 256 << 20
	cachedFor   = 30 * time.Minute
	// callBytes is about what a call takes besides its text.
	callBytes = 400
)

// thread is the stored runs that share a key: nearly always one session.
type thread struct {
	runs     map[string]store.Run
	sessions []*store.Session
	// firstText is when the first of its runs arrived that still has its text.
	firstText time.Time
	bytes     int
	used      time.Time
}

func newThread(runs []store.Run) *thread {
	t := &thread{runs: make(map[string]store.Run, len(runs)), sessions: store.Sessions(runs)}
	for _, r := range runs {
		t.add(r)
	}
	return t
}

func (t *thread) add(r store.Run) {
	t.runs[r.ID] = r
	if !r.TextExpired && (t.firstText.IsZero() || r.Received.Before(t.firstText)) {
		t.firstText = r.Received
	}
	for i := range r.Calls {
		c := &r.Calls[i]
		t.bytes += callBytes + 2*len(c.Command) + len(c.Input) + len(c.Output)
	}
}

// session returns the session to which r belongs, which may be a new one.
func (t *thread) session(r *run.Record) *store.Session {
	for _, s := range t.sessions {
		if s.Holds(r) {
			return s
		}
	}
	t.sessions = append(t.sessions, store.NewSession(r))
	return t.sessions[len(t.sessions)-1]
}

// sessionCache keeps long sessions ready to be judged, so that a new turn does not have all the earlier ones read and
// searched again. Only writes use it, and any write that changes runs behind its back drops them.
type sessionCache struct{ threads map[store.Thread]*thread }

func (c *sessionCache) clear() { c.threads = nil }

func (c *sessionCache) drop(keys []store.Thread) {
	for _, key := range keys {
		delete(c.threads, key)
	}
}

// read returns those of the threads that have runs.
func (c *sessionCache) read(ctx context.Context, s *store.Store, keys []store.Thread) (map[store.Thread]*thread, error) {
	threads, cutoff := map[store.Thread]*thread{}, s.TextCutoff()
	var missing []store.Thread
	for _, key := range keys {
		if t := c.threads[key]; t != nil && (t.firstText.IsZero() || !t.firstText.Before(cutoff)) {
			threads[key] = t
		} else {
			missing = append(missing, key)
		}
	}
	runs, err := s.Threads(ctx, missing)
	byKey := map[store.Thread][]store.Run{}
	for _, r := range runs {
		key := store.ThreadOf(r.Record)
		byKey[key] = append(byKey[key], r)
	}
	for key, runs := range byKey {
		threads[key] = newThread(runs)
	}
	return threads, err
}

// keep takes the long ones among a batch's threads, and lets go of those that were used longest ago.
func (c *sessionCache) keep(threads map[store.Thread]*thread, now time.Time) {
	for key, t := range threads {
		delete(c.threads, key)
		if len(t.runs) < cachedTurns {
			continue
		}
		if c.threads == nil {
			c.threads = map[store.Thread]*thread{}
		}
		c.threads[key], t.used = t, now
	}
	c.trim(now)
}

func (c *sessionCache) trim(now time.Time) {
	lastUsed := func(a, b store.Thread) int { return cmp.Compare(c.threads[b].used.Unix(), c.threads[a].used.Unix()) }
	bytes := 0
	for i, key := range slices.SortedFunc(maps.Keys(c.threads), lastUsed) {
		t := c.threads[key]
		if bytes += t.bytes; i > 0 && bytes > cachedBytes || now.Sub(t.used) > cachedFor {
			delete(c.threads, key)
		}
	}
}
