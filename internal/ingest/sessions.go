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

// storedSession is the stored runs under one run.SessionKey. They are one session, unless two ids have the same hash or
// a run without a session has the id of one.
type storedSession struct {
	runs     map[string]store.Run
	sessions []*store.Session
	// firstText is when the first of its runs arrived that still has its text.
	firstText time.Time
	bytes     int
	used      time.Time
}

func newStoredSession(runs []store.Run) *storedSession {
	t := &storedSession{runs: make(map[string]store.Run, len(runs)), sessions: store.Sessions(runs)}
	for _, r := range runs {
		t.add(r)
	}
	return t
}

func (t *storedSession) add(r store.Run) {
	t.runs[r.ID] = r
	if !r.TextExpired && (t.firstText.IsZero() || r.Received.Before(t.firstText)) {
		t.firstText = r.Received
	}
	for i := range r.Calls {
		c := &r.Calls[i]
		t.bytes += callBytes + 2*len(c.Command) + len(c.Input) + len(c.Output)
	}
}

// holding returns the session to which r belongs, which may be a new one.
func (t *storedSession) holding(r *run.Record) *store.Session {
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
type sessionCache struct {
	byKey map[run.SessionKey]*storedSession
}

func (c *sessionCache) clear() { c.byKey = nil }

func (c *sessionCache) drop(keys []run.SessionKey) {
	for _, key := range keys {
		delete(c.byKey, key)
	}
}

// read returns those of the sessions that have runs.
func (c *sessionCache) read(ctx context.Context, s *store.Store, keys []run.SessionKey) (map[run.SessionKey]*storedSession, error) {
	byKey, cutoff := map[run.SessionKey]*storedSession{}, s.TextCutoff()
	var missing []run.SessionKey
	for _, key := range keys {
		if t := c.byKey[key]; t != nil && (t.firstText.IsZero() || !t.firstText.Before(cutoff)) {
			byKey[key] = t
		} else {
			missing = append(missing, key)
		}
	}
	runs, err := s.SessionRuns(ctx, missing)
	runsOf := map[run.SessionKey][]store.Run{}
	for _, r := range runs {
		key := r.SessionKey()
		runsOf[key] = append(runsOf[key], r)
	}
	for key, runs := range runsOf {
		byKey[key] = newStoredSession(runs)
	}
	return byKey, err
}

// keep takes the long ones among a batch's sessions, and lets go of those that were used longest ago.
func (c *sessionCache) keep(byKey map[run.SessionKey]*storedSession, now time.Time) {
	for key, t := range byKey {
		delete(c.byKey, key)
		if len(t.runs) < cachedTurns {
			continue
		}
		if c.byKey == nil {
			c.byKey = map[run.SessionKey]*storedSession{}
		}
		c.byKey[key], t.used = t, now
	}
	c.trim(now)
}

func (c *sessionCache) trim(now time.Time) {
	lastUsed := func(a, b run.SessionKey) int { return cmp.Compare(c.byKey[b].used.Unix(), c.byKey[a].used.Unix()) }
	bytes := 0
	for i, key := range slices.SortedFunc(maps.Keys(c.byKey), lastUsed) {
		t := c.byKey[key]
		bytes += t.bytes
		if i > 0 && bytes > cachedBytes || now.Sub(t.used) > cachedFor {
			delete(c.byKey, key)
		}
	}
}
