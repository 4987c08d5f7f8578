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
)

// batch is the runs that arrived together, laid over the stored runs of every thread that they touch.
type batch struct {
	threads map[store.Thread]*thread
	// threadOf says where each of the arrivals that are stored lies now.
	threadOf map[string]store.Thread
	// changed holds the arrivals that are news.
	changed map[string]store.Replacement
	bodies  map[string]store.Body
	// replaced holds the runs that were replaced whatever their revision. Among further copies, revisions count again.
	replaced   map[string]bool
	textCutoff time.Time
}

// storeArrivals notes in each arrival why it was passed over, if it was.
func (w *Writer) storeArrivals(ctx context.Context, seq store.Seq, arrivals []*arrival) error {
	b := batch{
		changed: make(map[string]store.Replacement, len(arrivals)), bodies: map[string]store.Body{}, replaced: map[string]bool{},
		textCutoff: w.store.TextCutoff(),
	}
	if err := w.readNeighbours(ctx, &b, arrivals); err != nil {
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
		w.known.add(r.ID, store.ThreadOf(r.Record))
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
		cases := b.cases(w.store)
		changes, err = w.judge(ctx, cases, b.storedScope(cases), b.bodies)
		return err
	})
	if err := facts.Wait(); err != nil {
		return err
	}
	var derived safe.Group
	derived.Go(func() error { return w.store.PutVerdicts(ctx, seq, changes) })
	derived.Go(func() error { return w.store.PutDerived(ctx, seq, runs, store.ScopeOf(replaced)) })
	w.sessions.keep(b.threads, now)
	return derived.Wait()
}

// learn adds to the catalog what the runs show about skills, and has the stored runs that this bears on judged again.
func (w *Writer) learn(ctx context.Context, seq store.Seq, runs []store.Run, records []*run.Record) error {
	learned, err := w.store.LearnTokenCounts(ctx, seq, runs)
	if err != nil {
		return err
	}
	if learned {
		w.jobs.post(store.HintsJob, store.NewJob(seq))
	}
	if err := w.store.LearnDescriptions(ctx, runs); err != nil {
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

// readNeighbours reads the stored runs that the arrivals replace, or share or used to share a session with.
func (w *Writer) readNeighbours(ctx context.Context, b *batch, arrivals []*arrival) error {
	var ids []string
	var threads []store.Thread
	for _, a := range arrivals {
		if w.known.mayHaveRun(a.record.ID) {
			ids = append(ids, a.record.ID)
		}
		if thread := store.ThreadOf(a.record); a.record.SessionID != "" && w.known.mayHaveThread(thread) {
			threads = append(threads, thread)
		}
	}
	keys, err := w.store.Keys(ctx, ids)
	if err != nil {
		return err
	}
	b.threadOf = make(map[string]store.Thread, len(keys))
	for _, key := range keys {
		b.threadOf[key.ID] = key.Thread
	}
	b.threads, err = w.sessions.read(ctx, w.store, append(threads, store.ThreadsOf(keys)...))
	return err
}

func (b *batch) stored(id string) (r store.Run, ok bool) {
	if t := b.threads[b.threadOf[id]]; t != nil {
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

// cases applies the batch to its sessions, and returns the turns whose verdicts that may alter.
func (b *batch) cases(s *store.Store) []store.Case {
	type change struct{ out, in []store.Run }
	changes := map[*store.Session]*change{}
	changeOf := func(r *run.Record) *change {
		session := b.thread(r).session(r)
		if changes[session] == nil {
			changes[session] = &change{}
		}
		return changes[session]
	}
	for id, r := range b.changed {
		if r.Old != nil {
			c := changeOf(r.Old)
			c.out = append(c.out, store.Run{Record: r.Old})
			delete(b.thread(r.Old).runs, id)
		}
		c := changeOf(r.Record)
		c.in = append(c.in, r.Run)
		b.thread(r.Record).add(r.Run)
	}
	cases := make([]store.Case, 0, len(b.changed))
	for session, c := range changes {
		for _, turn := range session.Change(c.out, c.in, s.Catalog()) {
			cases = append(cases, s.CaseAt(session, turn))
		}
	}
	return cases
}

func (b *batch) thread(r *run.Record) *thread {
	key := store.ThreadOf(r)
	if b.threads[key] == nil {
		b.threads[key] = newThread(nil)
	}
	return b.threads[key]
}

// storedScope says where the cases' verdicts lie now, which for a replaced run is at its old time. It also has the
// runs that no longer count.
func (b *batch) storedScope(cases []store.Case) store.Scope {
	var records []*run.Record
	for _, r := range b.changed {
		if r.CopyOf != "" && r.Old != nil {
			records = append(records, r.Old)
		}
	}
	for _, c := range cases {
		switch r, changed := b.changed[c.Run.ID]; {
		case !changed:
			records = append(records, c.Run)
		case r.Old != nil:
			records = append(records, r.Old)
		}
	}
	return store.ScopeOf(records)
}
