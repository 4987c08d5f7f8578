package ingest

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/skilltriage/skilltriage/internal/core/erasure"
	"github.com/skilltriage/skilltriage/internal/core/run"
	"github.com/skilltriage/skilltriage/internal/core/safe"
	"github.com/skilltriage/skilltriage/internal/source/otlp"
	"github.com/skilltriage/skilltriage/internal/store"
)

// maxTraceSpans leaves room for a model's span and one more beside each of the calls that a run may have.
const maxTraceSpans = 3 * run.MaxCalls

// Traces stages OTLP spans, and rebuilds a trace's runs whenever more of it arrives.
type Traces struct {
	writer  *Writer
	tracker traceTracker
	backlog traceBacklog
	// adding is read-locked by each Add, so that a restore can keep spans out and a purge can wait for them.
	adding sync.RWMutex
}

// TraceResult is what the sender of spans should be told.
type TraceResult struct {
	// RejectedSpans were not stored, for reasons among Rejections.
	RejectedSpans int
	Rejections    []Rejection
	Warnings      []string
}

// tracePlan is the writes that a request's spans lead to.
type tracePlan struct {
	TraceResult
	stage []store.StagedTrace
	runs  []run.Record
	// remove names the traces whose staged spans are not to be kept.
	remove []string
	// These name the traces that turn out to be of an erased session: those with staged spans, and those without.
	erase, forbid []string
}

// Add stores spans, which it redacts in place, and returns once they are on disk. Their runs are stored by the next Flush.
// Sending the same spans again changes nothing, so a request that failed can be repeated.
func (t *Traces) Add(ctx context.Context, traces []otlp.Trace) (TraceResult, error) {
	t.adding.RLock()
	defer t.adding.RUnlock()
	if t.writer.Restoring() {
		return TraceResult{}, ErrRestoring
	}
	if t.backlog.needsFlush() {
		if err := t.Flush(ctx); err != nil {
			return TraceResult{}, err
		}
	}
	ids := make([]string, len(traces))
	for i, trace := range traces {
		ids[i] = trace.ID
		for j := range trace.Spans {
			trace.Spans[j].Redact()
		}
	}
	if err := t.tracker.open(ctx, t.writer.store); err != nil {
		return TraceResult{}, fmt.Errorf("list staged traces: %w", err)
	}
	release, err := t.tracker.claim(ctx, ids)
	if err != nil {
		return TraceResult{}, err
	}
	defer release()

	staged, keys, err := t.recall(ctx, ids, t.tracker.mayBeStaged(ids))
	if err != nil {
		return TraceResult{}, err
	}
	var plan tracePlan
	for _, trace := range traces {
		t.plan(&plan, trace, staged[trace.ID], keys)
	}
	if err := t.stage(ctx, plan); err != nil {
		return TraceResult{}, err
	}
	return plan.TraceResult, errors.Join(t.forbid(ctx, plan.forbid), t.erase(ctx, plan.erase))
}

// awaitAdds returns once each Add that is under way has.
func (t *Traces) awaitAdds() {
	t.adding.Lock()
	defer t.adding.Unlock()
}

// erase erases traces with any run that their earlier spans have made, which did not name the session yet.
func (t *Traces) erase(ctx context.Context, ids []string) error {
	if len(ids) == 0 {
		return nil
	}
	return t.writer.Erase(ctx, erasure.Selection{Runs: ids, Sessions: sessionKeysOf(ids)})
}

// forbid keeps out the rest of traces of which nothing is stored, since a later span need not name its session.
func (t *Traces) forbid(ctx context.Context, ids []string) error {
	if len(ids) == 0 {
		return nil
	}
	return t.writer.write(ctx, func(ctx context.Context, seq store.Seq) error { return t.writer.store.ForbidTraces(ctx, seq, ids) })
}

func sessionKeysOf(ids []string) (sessions []run.SessionKey) {
	for _, id := range ids {
		sessions = append(sessions, run.SessionKeyOf(id))
	}
	return sessions
}

// recall reads the spans of the traces that may be staged, and the traces' keys. New traces cost no read.
func (t *Traces) recall(ctx context.Context, ids, mayBeStaged []string) (staged map[string][]otlp.Span, keys map[string]store.Key, err error) {
	var reads safe.Group
	staged = map[string][]otlp.Span{}
	reads.Go(func() error {
		stored, err := t.writer.store.Spans(ctx, mayBeStaged)
		for id, spans := range stored {
			staged[id] = spansFromStore(spans)
		}
		return err
	})
	keys = map[string]store.Key{}
	reads.Go(func() error {
		var known []string
		for _, id := range ids {
			if t.writer.known.mayHaveRun(id) {
				known = append(known, id)
			}
		}
		found, err := t.writer.store.Keys(ctx, known)
		for _, key := range found {
			keys[key.ID] = key
		}
		return err
	})
	err = reads.Wait()
	return staged, keys, err
}

// plan decides what becomes of the spans sent for one trace.
func (t *Traces) plan(p *tracePlan, sent otlp.Trace, staged []otlp.Span, keys map[string]store.Key) {
	received := t.writer.store.Now()
	if key, ok := keys[sent.ID]; ok {
		received = key.Received
	}
	// Sending a trace again must not bring back a deleted run's text, or text that has expired.
	if t.writer.store.IsErasedTrace(sent.ID) || received.Before(t.writer.store.TextCutoff()) || t.tracker.wasDropped(sent.ID) {
		return
	}
	fresh := unseen(sent.Spans, staged)
	whole := otlp.Trace{ID: sent.ID, Spans: slices.Concat(staged, fresh)}
	if slices.ContainsFunc(whole.Spans, func(s otlp.Span) bool { return t.writer.store.IsErasedSession(s.Session) }) {
		if len(staged) > 0 {
			p.erase = append(p.erase, sent.ID)
		} else {
			p.forbid = append(p.forbid, sent.ID)
		}
		return
	}
	var runs []run.Record
	var warnings []string
	err := safe.Call(func() (err error) {
		runs, warnings, err = build(whole)
		return err
	})
	if _, panicked := errors.AsType[*safe.PanicError](err); panicked {
		t.writer.config.Log.Error("assembling a trace panicked, so its spans are rejected", "trace", sent.ID, "error", err)
		err = errors.New(FailedReason)
	}
	if err != nil {
		p.RejectedSpans += len(sent.Spans)
		p.Rejections = append(p.Rejections, Rejection{sent.Spans[0].Runtime, err.Error()})
		return
	}
	if root := (otlp.Trace{Spans: fresh}).Root(); root != nil && len(runs) == 0 && !root.MayLackRun() {
		p.Rejections = append(p.Rejections, Rejection{root.Runtime, otlp.NoRun})
	}
	switch {
	case len(runs) == 0 || t.writer.config.Sample == 1:
	case runs[0].SessionID == "" && runs[0].Source != run.Eval && !whole.HasEnded():
		// Sampling goes by session, and a span that names this one may yet come.
		runs = nil
	case !slices.ContainsFunc(runs, func(r run.Record) bool { return t.writer.Samples(&r) }):
		t.tracker.drop(sent.ID)
		if len(staged) > 0 {
			p.remove = append(p.remove, sent.ID)
		}
		return
	}
	if len(fresh) > 0 {
		p.stage = append(p.stage, store.StagedTrace{ID: sent.ID, Spans: spansToStore(fresh), Received: received})
	}
	p.runs, p.Warnings = append(p.runs, runs...), append(p.Warnings, warnings...)
}

// unseen returns the spans that are not among those staged.
func unseen(sent, staged []otlp.Span) []otlp.Span {
	if len(staged) == 0 {
		return sent
	}
	seen := make(map[uint64]bool, len(staged))
	for i := range staged {
		seen[staged[i].ID] = true
	}
	return slices.DeleteFunc(slices.Clone(sent), func(s otlp.Span) bool { return seen[s.ID] })
}

func build(trace otlp.Trace) (runs []run.Record, warnings []string, err error) {
	if len(trace.Spans) > maxTraceSpans {
		return nil, nil, fmt.Errorf("a trace has more than %d spans", maxTraceSpans)
	}
	for _, r := range otlp.Assemble(trace) {
		unredacted := r.RequestKey
		more, err := r.Normalize()
		if err != nil {
			return nil, nil, err
		}
		if unredacted != 0 {
			r.RequestKey = unredacted
		}
		runs, warnings = append(runs, *r), append(warnings, more...)
	}
	return runs, warnings, nil
}
