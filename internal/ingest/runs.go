package ingest

import (
	"context"
	"math"
	"strings"

	"github.com/skilltriage/skilltriage/internal/redact"
	"github.com/skilltriage/skilltriage/internal/run"
	"github.com/skilltriage/skilltriage/internal/store"
)

// Result names the runs that were acknowledged and, on purpose, not stored.
type Result struct {
	// Deleted runs stay deleted.
	Deleted    []string
	SampledOut []string
}

// arrival is a run in the form in which it is stored, with the bodies that came in it.
type arrival struct {
	record *run.Record
	bodies []store.Body
	// descriptions is the hash of the body that holds those of its candidates.
	descriptions string
}

// AddRuns stores normalized records with their verdicts. It changes the records, and may keep them.
// A run replaces the stored one of its id unless its revision is lower.
func (w *Writer) AddRuns(ctx context.Context, records []run.Record) (Result, error) {
	var result Result
	arrivals := make([]arrival, 0, len(records))
	for i := range records {
		if r := &records[i]; w.Samples(r) {
			arrivals = append(arrivals, w.prepare(r))
		} else {
			result.SampledOut = append(result.SampledOut, r.ID)
		}
	}
	deleted, err := w.queue.submit(ctx, arrivals)
	if err != nil {
		return Result{}, err
	}
	w.Accepted.Add(int64(len(records)))
	for _, a := range arrivals {
		if deleted[a.record.ID] {
			result.Deleted = append(result.Deleted, a.record.ID)
		}
	}
	return result, nil
}

// Samples reports whether r is one of the runs to keep. The turns of a session share a thread, and so a fate.
func (w *Writer) Samples(r *run.Record) bool {
	return r.Source == run.Eval || float64(store.ThreadOf(r)) <= w.config.Sample*math.MaxUint64
}

// prepare does the work that needs no order, so that it runs in the sender's goroutine.
func (w *Writer) prepare(r *run.Record) arrival {
	catalog := w.store.Catalog()
	// The known bodies are redacted, so the prompt must be too for them to be found in it.
	r.Redact()
	catalog.RecoverFromPrompt(r)

	// How the turn ended must outlive the reply that shows it.
	bare := run.Record{Calls: r.Calls}
	if ending := r.Ending(); ending != bare.Ending() {
		r.Ended = ending
	}

	a := arrival{record: r}
	if descriptions := store.Descriptions(r); descriptions.Hash != "" {
		a.bodies, a.descriptions = append(a.bodies, descriptions), descriptions.Hash
	}
	for i := range r.Injected {
		in := &r.Injected[i]
		if in.Body == "" {
			continue
		}
		personal := in.HasArguments || quotesRequest(in.Body, r.Request) || catalog.FilledIn(in.Name, in.Body)
		a.bodies = append(a.bodies, store.Body{Hash: in.BodySHA256, Skill: in.Name, Text: in.Body, Personal: personal})
		in.Body = ""
	}
	return a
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
	w.Rejected.Add(int64(len(rejections)))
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
