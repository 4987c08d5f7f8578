package ingest

import (
	"context"
	"math"
	"strings"

	"github.com/skilltriage/skilltriage/internal/core/redact"
	"github.com/skilltriage/skilltriage/internal/core/run"
	"github.com/skilltriage/skilltriage/internal/core/safe"
	"github.com/skilltriage/skilltriage/internal/store"
	"github.com/skilltriage/skilltriage/internal/store/bodies"
)

// Result names the runs that were, on purpose, not stored.
type Result struct {
	// Deleted runs stay deleted.
	Deleted    []string
	SampledOut []string
	Outdated   []Outdated
	// Failed holds the places of the records that a bug kept from being made ready to store.
	Failed []int
}

// FailedReason is what the sender of a record among Result.Failed is told.
const FailedReason = "a bug in skilltriage kept it from reading this; the server's log has the error"

// Outdated is a copy of a run that was dropped for one with a higher revision.
type Outdated struct {
	// Place is its index among the records that were given.
	Place          int
	ID             string
	Revision, Kept int64
}

// arrival is a run in the form in which it is stored, with the bodies that came in it.
type arrival struct {
	record  *run.Record
	bodies  []bodies.Body
	listing *store.Listing
	// place is its index among the records of its request, and replaces says that it outranks any revision.
	place    int
	replaces bool

	// The batch fills these in: the run is deleted, or a copy with this higher revision is kept.
	deleted    bool
	outdatedBy int64
}

// AddRuns stores normalized records with their verdicts. It changes the records, and may keep them.
// A run replaces the stored one of its id unless its revision is lower.
func (w *Writer) AddRuns(ctx context.Context, records []run.Record) (Result, error) {
	return w.addRuns(ctx, records, false)
}

// ReplaceRuns is AddRuns for records that replace the stored runs whatever revisions those have.
func (w *Writer) ReplaceRuns(ctx context.Context, records []run.Record) (Result, error) {
	return w.addRuns(ctx, records, true)
}

func (w *Writer) addRuns(ctx context.Context, records []run.Record, replace bool) (Result, error) {
	var result Result
	arrivals := make([]*arrival, 0, len(records))
	for i := range records {
		r := &records[i]
		if !w.Samples(r) {
			result.SampledOut = append(result.SampledOut, r.ID)
			continue
		}
		a := &arrival{record: r, place: i, replaces: replace}
		err := safe.Call(func() error {
			a.prepare(w.store)
			return nil
		})
		if err != nil {
			w.config.Log.Error("preparing a run panicked, so it is rejected", "run", r.ID, "error", err)
			result.Failed = append(result.Failed, i)
			continue
		}
		arrivals = append(arrivals, a)
	}
	err := w.queue.submit(ctx, arrivals)
	if err != nil {
		return Result{}, err
	}
	w.metrics.accepted.Add(float64(len(records) - len(result.Failed)))
	for _, a := range arrivals {
		if a.deleted {
			result.Deleted = append(result.Deleted, a.record.ID)
		} else if a.outdatedBy > 0 {
			result.Outdated = append(result.Outdated, Outdated{a.place, a.record.ID, a.record.Revision, a.outdatedBy})
		}
	}
	return result, nil
}

// Samples reports whether r is one of the runs to keep. It goes by the session's key, so a session is kept or dropped whole.
func (w *Writer) Samples(r *run.Record) bool {
	return r.Source == run.Eval || float64(r.SessionKey()) <= w.config.Sample*math.MaxUint64
}

// prepare does the work that needs no order, so that it runs in the sender's goroutine.
func (a *arrival) prepare(s *store.Store) {
	r, catalog := a.record, s.Catalog()
	// The known bodies are redacted, so the prompt must be too for them to be found in it.
	r.Redact()
	catalog.RecoverFromPrompt(r)

	// How the turn ended must outlive the reply that shows it.
	bare := run.Record{Calls: r.Calls}
	if ending := r.Ending(); ending != bare.Ending() {
		r.Ended = ending
	}

	a.listing = s.ShareListing(r)
	if a.listing != nil {
		a.bodies = append(a.bodies, a.listing.Body)
	}
	for i := range r.Injected {
		in := &r.Injected[i]
		if in.Body == "" {
			continue
		}
		personal := in.HasArguments || quotesRequest(in.Body, r.Request) || catalog.FilledIn(in.Name, in.Body)
		a.bodies = append(a.bodies, bodies.Body{Hash: in.BodySHA256, Skill: in.Name, Text: in.Body, Personal: personal})
		in.Body = ""
	}
}

// minQuotedRequest keeps a request such as "deploy" from making a skill's own text look like the user's.
const minQuotedRequest = 20

// quotesRequest reports whether body holds the request or, for a typed command, its arguments.
func quotesRequest(body, request string) bool {
	request = strings.TrimSpace(request)
	if strings.HasPrefix(request, "/") {
		_, request, _ = strings.Cut(request, " ")
	}
	return len(request) >= minQuotedRequest && strings.Contains(body, request) || strings.Contains(body, "\n\nARGUMENTS: ")
}

// Rejection is why a record from a runtime was turned away.
type Rejection struct{ Runtime, Reason string }

const maxReasonLength = 300

// Reject keeps count of records that were turned away, for the sources page.
func (w *Writer) Reject(ctx context.Context, rejections []Rejection) error {
	w.metrics.rejected.Add(float64(len(rejections)))
	var rows []store.Rejection
	place := map[Rejection]int{}
	for _, r := range rejections {
		r.Reason = redact.Text(r.Reason)
		r.Reason = strings.ToValidUTF8(r.Reason[:min(len(r.Reason), maxReasonLength)], "")
		if _, seen := place[r]; !seen {
			place[r] = len(rows)
			rows = append(rows, store.Rejection{Received: w.store.Now(), Runtime: r.Runtime, Reason: r.Reason})
		}
		rows[place[r]].N++
	}
	return w.store.PutRejections(ctx, rows)
}
