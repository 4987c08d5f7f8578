package store

import (
	"slices"
	"sync"
	"time"
)

// Revision numbers the changes to the verdicts and the run index. It starts anew with the process.
type Revision uint64

// Write is the rows that one insert added to the verdicts or to the run index. No reader may change them.
type Write struct {
	Verdicts []VerdictRow
	Runs     []IndexRow
}

func (w Write) rows() int { return len(w.Verdicts) + len(w.Runs) }

func (w Write) times(yield func(time.Time) bool) {
	for i := range w.Verdicts {
		if !yield(w.Verdicts[i].Time) {
			return
		}
	}
	for i := range w.Runs {
		if !yield(w.Runs[i].Time) {
			return
		}
	}
}

// maxLoggedRows bounds the writes that the log holds. A reader that is further behind is quicker with a query.
// A row's strings can keep up to 16 KiB of its record in memory.
const maxLoggedRows = 1024

// ChangeLog lets a reader keep what it has read: it says which days have changed since, and has the latest writes.
type ChangeLog struct {
	mu     sync.RWMutex
	latest Revision
	// all is the last change that may have reached any day, and days holds the later ones by day since 1970, in UTC.
	all  Revision
	days map[int64]Revision
	// writes has one entry for each revision up to the latest, and rows counts theirs.
	writes   []Write
	rows     int
	underWay int
}

func dayOf(t time.Time) int64 { return t.Unix() / (24 * 60 * 60) }

// record runs the insert of w. Its revision begins once that has ended, so a reader that saw part of it holds an earlier one.
func (log *ChangeLog) record(w Write, insert func() error) error {
	if w.rows() == 0 {
		return insert()
	}
	log.mu.Lock()
	log.underWay++
	log.mu.Unlock()
	stored := false
	defer func() { log.end(w, stored) }()
	err := insert()
	stored = err == nil
	return err
}

func (log *ChangeLog) end(w Write, stored bool) {
	log.mu.Lock()
	defer log.mu.Unlock()
	log.underWay--
	log.latest++
	for t := range w.times {
		log.days[dayOf(t)] = log.latest
	}
	log.writes, log.rows = append(log.writes, w), log.rows+w.rows()
	if !stored {
		// Any part of it may be on disk.
		log.writes, log.rows = nil, 0
	}
	for log.rows > maxLoggedRows {
		log.rows -= log.writes[0].rows()
		log.writes = slices.Delete(log.writes, 0, 1)
	}
}

// recordAll says that a write has ended which may have reached any day.
func (log *ChangeLog) recordAll() {
	log.mu.Lock()
	defer log.mu.Unlock()
	log.latest++
	log.all, log.writes, log.rows = log.latest, nil, 0
	clear(log.days)
}

// Revision returns the latest change. A read that begins now sees all up to it, and may see later ones.
func (log *ChangeLog) Revision() Revision {
	log.mu.RLock()
	defer log.mu.RUnlock()
	return log.latest
}

// IsStill reports whether no write has begun or ended since the revision. A read that began at it has then seen no later one.
func (log *ChangeLog) IsStill(revision Revision) bool {
	log.mu.RLock()
	defer log.mu.RUnlock()
	return log.latest == revision && log.underWay == 0
}

// Since returns the writes after a revision, and the revision that they lead to. It reports false unless it has them all.
func (log *ChangeLog) Since(revision Revision) (writes []Write, latest Revision, ok bool) {
	log.mu.RLock()
	defer log.mu.RUnlock()
	first := len(log.writes) - int(log.latest-revision)
	if first < 0 {
		return nil, log.latest, false
	}
	return slices.Clone(log.writes[first:]), log.latest, true
}

// HasChanged reports whether a write since the revision may have reached [from, to). A zero bound is open.
func (log *ChangeLog) HasChanged(revision Revision, from, to time.Time) bool {
	if log.lastChange(from, to) <= revision {
		return false
	}
	// A range in another zone shares its first and its last day with what lies outside it.
	writes, _, logged := log.Since(revision)
	for _, w := range writes {
		for t := range w.times {
			if !t.Before(from) && (to.IsZero() || t.Before(to)) {
				return true
			}
		}
	}
	return !logged
}

// lastChange returns the latest change to one of the days that [from, to) touches.
func (log *ChangeLog) lastChange(from, to time.Time) Revision {
	log.mu.RLock()
	defer log.mu.RUnlock()
	if from.IsZero() || to.IsZero() {
		return log.latest
	}
	last := log.all
	for day := dayOf(from); day <= dayOf(to.Add(-time.Millisecond)); day++ {
		last = max(last, log.days[day])
	}
	return last
}
