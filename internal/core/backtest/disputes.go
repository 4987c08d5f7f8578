package backtest

import "github.com/skilltriage/skilltriage/internal/core/triage"

// Dispute is a verdict that someone has called wrong, with what the draft makes of it.
type Dispute struct {
	// Example has the disputed verdict's words.
	Example
	Was   Ending `json:"was"`
	Draft Ending `json:"draft"`
	// Settled says that the draft agrees with the person: a failure is none under it, or another verdict has changed.
	Settled bool `json:"settled"`
}

// TryDispute judges a run whose verdict may be disputed. The run counts in no other part of the report.
func (t *Test) TryDispute(c triage.Input) {
	both := t.judge(c)
	if both.before == nil || both.before.Disputed == nil {
		return
	}
	was, draft := both.before.Disputed, both.after
	d := Dispute{Example: Example{c.Run.ID, c.Run.Time, was.Finding()}, Was: endingOf(was), Draft: endingOf(draft)}
	if draft != nil && draft.Disputed != nil {
		d.Draft = d.Was
	}
	d.Settled = d.Draft.Bucket != d.Was.Bucket && (!d.Was.Bucket.Failed() || !d.Draft.Bucket.Failed())
	t.disputes = append(t.disputes, d)
}

// Settled counts the disputes that the draft would settle.
func (r *Report) Settled() (n int) {
	for _, d := range r.Disputes {
		if d.Settled {
			n++
		}
	}
	return n
}
