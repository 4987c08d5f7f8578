package ingest

import (
	"context"
	"slices"

	"github.com/skilltriage/skilltriage/internal/core/run"
	"github.com/skilltriage/skilltriage/internal/store"
)

// A turn can arrive as a transcript, a stream and traces. All its copies are stored, in one session, but only the fullest
// has verdicts and a place in the lists. The others have CopyOf set, and count again if they become the fullest.

// countOnce marks the lesser copies in each session that the batch changes, which may change stored runs too.
func (b *batch) countOnce() {
	b.keepCopiesTogether()
	arrived := map[run.SessionKey][]*run.Record{}
	for _, r := range b.changed {
		if r.HasTurnIDs() {
			arrived[r.SessionKey()] = append(arrived[r.SessionKey()], r.Record)
		}
	}
	for key, records := range arrived {
		stored := b.storedCopies(key, records)
		for _, r := range stored {
			records = append(records, b.amend(r))
		}
		run.CountOnce(records)
		for _, r := range records {
			if old := b.changed[r.ID].Old; old != nil && sameRecord(old, r) {
				delete(b.changed, r.ID)
			}
		}
	}
}

// storedCopies returns the session's stored runs that have turn ids and no replacement. There are none to weigh if they and the
// arrivals all have one origin, as in most sessions.
func (b *batch) storedCopies(key run.SessionKey, arrivals []*run.Record) (stored []store.Run) {
	origin := arrivals[0].Origin
	mixed := slices.ContainsFunc(arrivals, func(r *run.Record) bool { return r.Origin != origin })
	if t := b.sessions[key]; t != nil {
		for id, r := range t.runs {
			if _, replaced := b.changed[id]; !replaced && r.HasTurnIDs() {
				stored, mixed = append(stored, r), mixed || r.Origin != origin
			}
		}
	}
	if !mixed {
		return nil
	}
	return stored
}

// amend adds to the batch a copy of a stored run, and returns that to be changed.
func (b *batch) amend(stored store.Run) *run.Record {
	next := store.Replacement{Run: stored, Old: stored.Record}
	next.Record = new(*stored.Record)
	b.changed[stored.ID] = next
	return next.Record
}

// keepCopiesTogether has the lesser copies follow a run into another session, as when that is forked from its first.
func (b *batch) keepCopiesTogether() {
	movedTo, left := map[string]string{}, map[run.SessionKey]*storedSession{}
	for id, r := range b.changed {
		switch {
		case r.Old == nil || r.Old.SessionID == r.SessionID || !r.HasTurnIDs():
		case r.Old.CopyOf != "":
			r.SessionID = r.Old.SessionID
		default:
			movedTo[id], left[r.Old.SessionKey()] = r.SessionID, b.session(r.Old)
		}
	}
	for _, t := range left {
		for id, r := range t.runs {
			session, moved := movedTo[r.CopyOf]
			if _, replaced := b.changed[id]; moved && !replaced {
				b.amend(r)
			}
			if moved {
				b.changed[id].SessionID = session
			}
		}
	}
}

// handOverMarks gives the marks of each run that has just become a lesser copy to the run that counts.
func (w *Writer) handOverMarks(ctx context.Context, seq store.Seq, b *batch) error {
	for id, r := range b.changed {
		if r.CopyOf == "" || r.Old != nil && r.Old.CopyOf == r.CopyOf {
			continue
		}
		for _, m := range w.store.Marks(id) {
			m.RunID = r.CopyOf
			m.ID = markID(m)
			if hasMark(w.store.Marks(m.RunID), m.ID) {
				continue
			}
			err := w.store.PutMark(ctx, seq, m)
			if err != nil {
				return err
			}
			if _, judged := b.changed[m.RunID]; !judged {
				b.amend(b.session(r.Record).runs[m.RunID])
			}
		}
	}
	return nil
}

// countedID returns the id of the run that counts in place of the one with the id, which is nearly always that one.
func (w *Writer) countedID(ctx context.Context, id string) (string, error) {
	copies, err := w.store.CopiesOf(ctx, id)
	if len(copies) > 0 {
		id = copies[0].ID
	}
	return id, err
}
