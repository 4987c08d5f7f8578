package ingest

import (
	"bytes"
	"context"
	"maps"
	"slices"
	"time"

	"github.com/skilltriage/skilltriage/internal/core/run"
	"github.com/skilltriage/skilltriage/internal/core/safe"
	"github.com/skilltriage/skilltriage/internal/store"
	"github.com/skilltriage/skilltriage/internal/store/bodies"
)

// batch is the runs that arrived together, with the stored runs of every session that they touch.
type batch struct {
	sessions map[run.SessionKey]*storedSession
	// sessionOf holds, for each arrival that is stored already, the session that it is stored in.
	sessionOf map[string]run.SessionKey
	// changed holds the arrivals that are new or differ from the stored run.
	changed map[string]store.Replacement
	bodies  map[string]bodies.Body
	// replaced holds the runs that were replaced whatever their revision. Among further copies, revisions count again.
	replaced   map[string]bool
	textCutoff time.Time
}

// storeArrivals notes in each arrival why it was passed over, if it was.
func (w *Writer) storeArrivals(ctx context.Context, seq store.Seq, arrivals []*arrival) error {
	b := batch{
		changed: make(map[string]store.Replacement, len(arrivals)), bodies: map[string]bodies.Body{}, replaced: map[string]bool{},
		textCutoff: w.store.TextCutoff(),
	}
	if err := w.readStored(ctx, &b, arrivals); err != nil {
		return err
	}
	now := w.store.Now().Truncate(time.Second)
	for _, a := range arrivals {
		a.deleted, a.outdatedBy = w.store.IsErased(a.record), 0
		if !a.deleted {
			b.add(a, now)
		}
	}
	b.countOnce()
	if err := w.handOverMarks(ctx, seq, &b); err != nil {
		return err
	}
	replacements := slices.Collect(maps.Values(b.changed))
	var runs []store.Run
	var records, replaced []*run.Record
	for _, r := range replacements {
		w.known.add(r.ID, r.SessionKey())
		runs, records = append(runs, r.Run), append(records, r.Record)
		if r.Old != nil {
			replaced = append(replaced, r.Old)
		}
	}
	if err := w.learn(ctx, seq, runs, records); err != nil {
		return err
	}

	// A repair starts from the runs, so they are stored after what judging needs and before what derives from them.
	if err := w.store.PutRunBodies(ctx, seq, slices.Collect(maps.Values(b.bodies))); err != nil {
		return err
	}
	var changes []store.VerdictRow
	var facts safe.Group
	facts.Go(func() error { return w.store.PutRuns(ctx, seq, replacements) })
	facts.Go(func() (err error) {
		inputs := b.inputs(w.store)
		changes, err = w.judge(ctx, inputs, b.storedScope(inputs), b.bodies)
		return err
	})
	if err := facts.Wait(); err != nil {
		return err
	}
	var derived safe.Group
	derived.Go(func() error { return w.store.PutVerdicts(ctx, seq, changes) })
	derived.Go(func() error { return w.store.PutDerived(ctx, seq, runs, store.ScopeOf(replaced)) })
	w.sessions.keep(b.sessions, now)
	return derived.Wait()
}

// learn adds to the catalog what the runs show about skills, and has the stored runs that this bears on judged again.
func (w *Writer) learn(ctx context.Context, seq store.Seq, runs []store.Run, records []*run.Record) error {
	learned, err := w.store.LearnTokenCounts(ctx, seq, records)
	if err != nil {
		return err
	}
	if learned {
		w.jobs.post(store.HintsJob, store.NewJob(seq))
	}
	if err := w.store.LearnDescriptions(ctx, w.store.WithNewListings(runs)); err != nil {
		return err
	}
	if err := w.store.LearnAttributes(ctx, seq, records); err != nil {
		return err
	}
	skills, err := w.store.LearnSightings(ctx, seq, records)
	for _, name := range skills {
		w.jobs.post(name, store.NewJob(seq))
	}
	return err
}

// readStored reads the stored runs that the arrivals replace, or share or used to share a session with.
func (w *Writer) readStored(ctx context.Context, b *batch, arrivals []*arrival) error {
	var ids []string
	var sessions []run.SessionKey
	for _, a := range arrivals {
		if w.known.mayHaveRun(a.record.ID) {
			ids = append(ids, a.record.ID)
		}
		if session := a.record.SessionKey(); a.record.SessionID != "" && w.known.mayHaveSession(session) {
			sessions = append(sessions, session)
		}
	}
	keys, err := w.store.Keys(ctx, ids)
	if err != nil {
		return err
	}
	b.sessionOf = make(map[string]run.SessionKey, len(keys))
	for _, key := range keys {
		b.sessionOf[key.ID] = key.Session
	}
	b.sessions, err = w.sessions.read(ctx, w.store, append(sessions, store.SessionsOf(keys)...))
	return err
}

func (b *batch) stored(id string) (r store.Run, ok bool) {
	if t := b.sessions[b.sessionOf[id]]; t != nil {
		r, ok = t.runs[id]
	}
	return r, ok
}

func (b *batch) add(a *arrival, now time.Time) {
	r := a.record
	next := store.Replacement{Run: store.Run{Record: r, Received: now, Descriptions: a.descriptions}}
	old, isStored := b.stored(r.ID)
	if isStored {
		next.Received, next.Old = old.Received, old.Record
	}
	earlier, isChanged := b.changed[r.ID]
	switch {
	case a.replaces && !b.replaced[r.ID]:
		b.replaced[r.ID] = true
	case isChanged && r.Revision < earlier.Revision:
		a.outdatedBy = earlier.Revision
		return
	case !isChanged && isStored && r.Revision < old.Revision:
		a.outdatedBy = old.Revision
		return
	}
	if isStored && !a.replaces {
		keepInstalls(old.Record, r)
	}
	for _, body := range a.bodies {
		// Sending a run again must not bring back text that has expired.
		if body.Personal && next.Received.Before(b.textCutoff) {
			continue
		}
		if seen := b.bodies[body.Hash]; !next.Received.Before(seen.Received) {
			body.Received, body.Personal = next.Received, body.Personal || seen.Personal
			b.bodies[body.Hash] = body
		}
	}
	if isStored && !isChanged && sameRecord(old.Record, r) {
		return
	}
	b.changed[r.ID] = next
}

// sameRecord spares the writes when a whole transcript is sent again for the sake of its last turn.
func sameRecord(stored, sent *run.Record) bool {
	return stored.RequestKey == sent.RequestKey && bytes.Equal(stored.AppendJSON(nil), sent.AppendJSON(nil))
}

// inputs applies the batch to its sessions, and returns the turns whose verdicts that may alter.
func (b *batch) inputs(s *store.Store) []store.RunInput {
	type change struct{ out, in []store.Run }
	changes := map[*store.Session]*change{}
	changeOf := func(r *run.Record) *change {
		session := b.session(r).holding(r)
		if changes[session] == nil {
			changes[session] = &change{}
		}
		return changes[session]
	}
	for id, r := range b.changed {
		if r.Old != nil {
			c := changeOf(r.Old)
			c.out = append(c.out, store.Run{Record: r.Old})
			delete(b.session(r.Old).runs, id)
		}
		c := changeOf(r.Record)
		c.in = append(c.in, r.Run)
		b.session(r.Record).add(r.Run)
	}
	inputs := make([]store.RunInput, 0, len(b.changed))
	for session, c := range changes {
		for _, turn := range session.Change(c.out, c.in, s.Catalog()) {
			inputs = append(inputs, s.InputAt(session, turn))
		}
	}
	return inputs
}

func (b *batch) session(r *run.Record) *storedSession {
	key := r.SessionKey()
	if b.sessions[key] == nil {
		b.sessions[key] = newStoredSession(nil)
	}
	return b.sessions[key]
}

// storedScope says where the inputs' verdicts lie now, which for a replaced run is at its old time. It also has the
// runs that no longer count.
func (b *batch) storedScope(inputs []store.RunInput) store.Scope {
	var records []*run.Record
	for _, r := range b.changed {
		if r.CopyOf != "" && r.Old != nil {
			records = append(records, r.Old)
		}
	}
	for _, c := range inputs {
		switch r, changed := b.changed[c.Run.ID]; {
		case !changed:
			records = append(records, c.Run)
		case r.Old != nil:
			records = append(records, r.Old)
		}
	}
	return store.ScopeOf(records)
}
