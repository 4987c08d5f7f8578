package ingest

import (
	"bytes"
	"context"
	"maps"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/skilltriage/skilltriage/internal/run"
	"github.com/skilltriage/skilltriage/internal/store"
)

// batch is the runs that arrived together, laid over the stored runs of every thread that they touch.
type batch struct {
	stored map[string]store.Run
	// changed holds the arrivals that are news.
	changed map[string]store.Replacement
	bodies  map[string]store.Body
	// since holds, by session, the time of the earliest change. That turn and all later ones are judged.
	since map[string]time.Time
}

// storeArrivals returns the ids that it passed over because they are deleted.
func (w *Writer) storeArrivals(ctx context.Context, seq store.Seq, arrivals []arrival) (map[string]bool, error) {
	stored, deleted, err := w.readNeighbours(ctx, arrivals)
	if err != nil {
		return nil, err
	}
	b := batch{stored, make(map[string]store.Replacement, len(arrivals)), map[string]store.Body{}, map[string]time.Time{}}
	now := w.store.Now().Truncate(time.Second)
	for _, a := range arrivals {
		if !deleted[a.record.ID] {
			b.add(a, now)
		}
	}
	replacements := slices.Collect(maps.Values(b.changed))
	var runs []store.Run
	var replaced []*run.Record
	for _, r := range replacements {
		w.known.add(r.ID, store.ThreadOf(r.Record))
		if runs = append(runs, r.Run); r.Old != nil {
			replaced = append(replaced, r.Old)
		}
	}

	if learned, err := w.store.LearnTokenCounts(ctx, seq, runs); err != nil {
		return nil, err
	} else if learned {
		w.jobs.post(store.HintsJob, seq)
	}

	// A repair starts from the runs, so they are stored after what judging needs and before what derives from them.
	if err := w.store.PutRunBodies(ctx, seq, slices.Collect(maps.Values(b.bodies))); err != nil {
		return nil, err
	}
	var changes []store.VerdictRow
	var facts errgroup.Group
	facts.Go(func() error { return w.store.PutRuns(ctx, seq, replacements) })
	facts.Go(func() (err error) {
		cases := w.store.CasesOf(store.Sessions(b.runs()), b.affects)
		changes, err = w.judge(ctx, cases, b.storedScope(cases), b.bodies)
		w.touch(cases)
		return err
	})
	if err := facts.Wait(); err != nil {
		return nil, err
	}
	var derived errgroup.Group
	derived.Go(func() error { return w.store.PutVerdicts(ctx, seq, changes) })
	derived.Go(func() error { return w.store.PutDerived(ctx, seq, runs, store.ScopeOf(replaced)) })
	return deleted, derived.Wait()
}

// readNeighbours reads the stored runs that the arrivals replace, or share or used to share a session with.
func (w *Writer) readNeighbours(ctx context.Context, arrivals []arrival) (map[string]store.Run, map[string]bool, error) {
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
		return nil, nil, err
	}
	deleted := map[string]bool{}
	for _, key := range keys {
		deleted[key.ID] = key.Deleted
	}
	runs, err := w.store.Threads(ctx, append(threads, store.ThreadsOf(keys)...))
	stored := make(map[string]store.Run, len(runs))
	for _, r := range runs {
		stored[r.ID] = r
	}
	return stored, deleted, err
}

func (b *batch) add(a arrival, now time.Time) {
	r := a.record
	next := store.Replacement{Run: store.Run{Record: r, Received: now}}
	old, isStored := b.stored[r.ID]
	if isStored {
		next.Received, next.Old = old.Received, old.Record
	}
	earlier, isChanged := b.changed[r.ID]
	if isChanged && r.Revision < earlier.Revision || isStored && r.Revision < old.Revision {
		return
	}
	for _, body := range a.bodies {
		// Sending a run again must not bring back text that has expired.
		if body.Personal && isStored && old.TextExpired {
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
	b.changeSession(r)
	if isStored {
		b.changeSession(old.Record)
	}
}

// sameRecord spares the writes when a whole transcript is sent again for the sake of its last turn.
func sameRecord(stored, sent *run.Record) bool {
	return stored.RequestKey == sent.RequestKey && bytes.Equal(stored.AppendJSON(nil), sent.AppendJSON(nil))
}

func (b *batch) changeSession(r *run.Record) {
	if since, ok := b.since[r.SessionID]; r.SessionID != "" && (!ok || r.Time.Before(since)) {
		b.since[r.SessionID] = r.Time
	}
}

// runs returns the threads as they stand once the batch is stored.
func (b *batch) runs() []store.Run {
	runs := make([]store.Run, 0, len(b.changed)+len(b.stored))
	for _, r := range b.changed {
		runs = append(runs, r.Run)
	}
	for id, r := range b.stored {
		if _, replaced := b.changed[id]; !replaced {
			runs = append(runs, r)
		}
	}
	return runs
}

func (b *batch) affects(r store.Run) bool {
	_, changed := b.changed[r.ID]
	since, inSession := b.since[r.SessionID]
	return changed || inSession && !r.Time.Before(since)
}

// storedScope says where the cases' verdicts lie now, which for a replaced run is at its old time.
func (b *batch) storedScope(cases []store.Case) store.Scope {
	var records []*run.Record
	for _, c := range cases {
		if old, ok := b.stored[c.Run.ID]; ok {
			records = append(records, old.Record)
		}
	}
	return store.ScopeOf(records)
}
