package rollup

import (
	"sync"
	"time"
)

// Revision numbers the changes to what the rollups count. It starts anew with the process.
type Revision uint64

// changeLog says when each day's counts last changed, so that a reader can keep those of the days that have not.
type changeLog struct {
	mu     sync.RWMutex
	latest Revision
	// all is the last change that may have reached any day, and days holds the later ones by day since 1970, in UTC.
	all  Revision
	days map[int64]Revision
}

func dayOf(t time.Time) int64 { return t.Unix() / (24 * 60 * 60) }

// NoteChanges says that rows with these times were written to verdicts or run_index. Call it once the insert has ended,
// also if it failed: a reader that saw part of it then holds an earlier revision.
func NoteChanges[Row any](t *Tables, rows []Row, timeOf func(*Row) time.Time) {
	log := &t.changes
	log.mu.Lock()
	defer log.mu.Unlock()
	if len(rows) > 0 {
		log.latest++
	}
	for i := range rows {
		log.days[dayOf(timeOf(&rows[i]))] = log.latest
	}
}

// NoteChangeToAll is NoteChanges for a write that may have reached any day.
func (t *Tables) NoteChangeToAll() {
	t.changes.mu.Lock()
	defer t.changes.mu.Unlock()
	t.changes.latest++
	t.changes.all = t.changes.latest
	clear(t.changes.days)
}

// Revision returns the latest change. A read that begins now sees all up to it.
func (t *Tables) Revision() Revision {
	t.changes.mu.RLock()
	defer t.changes.mu.RUnlock()
	return t.changes.latest
}

// LastChange returns the latest change that may have reached [from, to). A zero bound is open.
func (t *Tables) LastChange(from, to time.Time) Revision {
	t.changes.mu.RLock()
	defer t.changes.mu.RUnlock()
	if from.IsZero() || to.IsZero() {
		return t.changes.latest
	}
	last := t.changes.all
	for day := dayOf(from); day <= dayOf(to.Add(-time.Millisecond)); day++ {
		last = max(last, t.changes.days[day])
	}
	return last
}
