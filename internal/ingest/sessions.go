package ingest

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/skilltriage/skilltriage/internal/core/run"
	"github.com/skilltriage/skilltriage/internal/store"
)

// cacheLimit bounds the sessions of one kind that stay in memory: their size together, and the time since each was used.
type cacheLimit struct {
	bytes int
	idle  time.Duration
}

// A long session is slow to read and judge again, so it is kept while someone may still be working in it. A short one
// matters only in bulk, as in an import, where the next turns of hundreds are in the next few batches.
var (
	longSessions  = cacheLimit{256 << 20, 30 * time.Minute}
	shortSessions = cacheLimit{96 << 20, 5 * time.Second}
)

const (
	// longTurns is the number of turns from which a session is long.
	longTurns = 16
	// These are about what a run takes besides its calls, and a call besides its text.
	runBytes  = 4 << 10
	callBytes = 400
)

// storedSession is the stored runs under one run.SessionKey. They are one session, unless two ids have the same hash or
// a run without a session has the id of one.
type storedSession struct {
	runs     map[string]store.Run
	sessions []*store.Session
	// verdicts has the stored verdicts of some of the runs. A run that is known to have none has an empty entry.
	verdicts store.Verdicts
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
	t.bytes += runBytes
	for i := range r.Calls {
		c := &r.Calls[i]
		t.bytes += callBytes + 2*len(c.Command) + len(c.Input) + len(c.Output)
	}
}

func (t *storedSession) noteVerdicts(id string, rows []store.VerdictRow) {
	if t.verdicts == nil {
		t.verdicts = store.Verdicts{}
	}
	t.verdicts[id] = rows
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

// sessionCache keeps the sessions in use ready to be judged, so that a new turn does not have all the earlier ones read and
// searched again. Only writes use it, and any write that changes runs behind its back drops them.
type sessionCache struct {
	byKey map[run.SessionKey]*storedSession
}

func (c *sessionCache) clear() { c.byKey = nil }

func (c *sessionCache) forgetVerdicts() {
	for _, t := range c.byKey {
		t.verdicts = nil
	}
}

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

// keep takes a batch's sessions, and lets go of those that were used longest ago.
func (c *sessionCache) keep(byKey map[run.SessionKey]*storedSession, now time.Time) {
	if c.byKey == nil {
		c.byKey = map[run.SessionKey]*storedSession{}
	}
	for key, t := range byKey {
		// For a run without a session, the other runs under its key were not read.
		if slices.ContainsFunc(t.sessions, (*store.Session).IsAlone) {
			delete(c.byKey, key)
		} else {
			c.byKey[key], t.used = t, now
		}
	}
	c.trim(now)
}

func (c *sessionCache) trim(now time.Time) {
	latestFirst := func(a, b run.SessionKey) int { return c.byKey[b].used.Compare(c.byKey[a].used) }
	taken := map[cacheLimit]int{}
	for _, key := range slices.SortedFunc(maps.Keys(c.byKey), latestFirst) {
		t, limit := c.byKey[key], shortSessions
		if len(t.runs) >= longTurns {
			limit = longSessions
		}
		// The latest session stays whatever its size.
		if taken[limit] > 0 && taken[limit]+t.bytes > limit.bytes || now.Sub(t.used) > limit.idle {
			delete(c.byKey, key)
		}
		taken[limit] += t.bytes
	}
}
