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
		w.touch(r.ID)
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
		changes, err = w.judgeBatch(ctx, seq, &b)
		return err
	})
	if err := facts.Wait(); err != nil {
		return err
	}
	var derived safe.Group
	derived.Go(func() error { return w.store.PutVerdicts(ctx, seq, changes) })
	derived.Go(func() error { return w.store.PutDerived(ctx, seq, runs, store.ScopeOf(replaced)) })
	w.sessions.keep(b.sessions, w.store.Now())
	return derived.Wait()
}

// learn adds to the catalog what the runs show about skills, and has the stored runs that this bears on judged again.
func (w *Writer) learn(ctx context.Context, seq store.Seq, runs []store.Run, records []*run.Record) error {
	learned, tokens, err := w.store.LearnTokenCounts(ctx, seq, records)
	if err != nil {
		return err
	}
	if learned {
		w.jobs.post(store.HintsJob, store.NewJob(seq, store.Reach{Tokens: tokens}))
	}
	if err := w.store.LearnDescriptions(ctx, w.store.WithNewListings(runs)); err != nil {
		return err
	}
	if err := w.store.LearnAttributes(ctx, seq, records); err != nil {
		return err
	}
	sightings, err := w.store.LearnSightings(ctx, seq, records)
	for _, s := range sightings {
		w.jobs.post(s.Skill, store.NewJob(seq, store.Reach{Since: s.At}))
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
	next := store.Replacement{Run: store.Run{Record: r, Received: now, Listing: a.listing}}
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

// judgeBatch returns the changes to the verdicts, and notes in the batch's sessions what those will be once they are stored.
func (w *Writer) judgeBatch(ctx context.Context, seq store.Seq, b *batch) ([]store.VerdictRow, error) {
	inputs := b.inputs(w.store)
	stored := store.Verdicts{}
	var uncached []*run.Record
	for _, r := range b.alreadyStored(inputs) {
		cached := b.session(r).verdicts
		if rows, ok := cached[r.ID]; ok {
			stored[r.ID] = rows
			delete(cached, r.ID)
		} else {
			uncached = append(uncached, r)
		}
	}
	read, err := w.store.Verdicts(ctx, store.ScopeOf(uncached))
	if err != nil {
		return nil, err
	}
	maps.Copy(stored, read)
	changes, err := w.judge(ctx, inputs, stored, b.bodies)
	if err != nil {
		return nil, err
	}
	stored.Apply(changes, seq)
	for _, input := range inputs {
		if input.Run.SessionID != "" {
			b.session(input.Run).noteVerdicts(input.Run.ID, stored[input.Run.ID])
		}
	}
	return changes, nil
}

// alreadyStored returns the runs whose verdicts may change, as they were stored before the batch: a replaced run's
// verdicts lie at its old time. They are those of the inputs, and those that no longer count.
func (b *batch) alreadyStored(inputs []store.RunInput) (records []*run.Record) {
	for _, r := range b.changed {
		if r.CopyOf != "" && r.Old != nil {
			records = append(records, r.Old)
		}
	}
	for _, input := range inputs {
		switch r, changed := b.changed[input.Run.ID]; {
		case !changed:
			records = append(records, input.Run)
		case r.Old != nil:
			records = append(records, r.Old)
		}
	}
	return records
}
