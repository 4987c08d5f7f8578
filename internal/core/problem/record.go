package problem

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/skilltriage/skilltriage/internal/core/redact"
	"github.com/skilltriage/skilltriage/internal/core/run"
	"github.com/skilltriage/skilltriage/internal/core/skill"
	"github.com/skilltriage/skilltriage/internal/core/stats"
)

// Limits on what people write about a problem.
const (
	maxNameBytes = 256
	maxNoteBytes = 16 << 10
	maxNotes     = 500
)

// NextVersion stands, in place of a label, for the next version that a skill gets.
const NextVersion = "next"

// Record is what people have said about a problem. It is stored as JSON, to which fields may only be added.
type Record struct {
	Key
	State State  `json:"state"`
	Owner string `json:"owner"`
	// Resolution is set while the state is Resolved or Regressed.
	Resolution *Resolution `json:"resolution,omitzero"`
	Notes      []Note      `json:"notes,omitempty"`
}

// SharedCopy stands for the versions of a skill that belong to no project.
const SharedCopy = "*"

// Resolution is someone's word that a problem is fixed: in a version, in the next one, or from that moment on.
type Resolution struct {
	At time.Time `json:"at"`
	By string    `json:"by,omitzero"`
	// Version is a label, NextVersion, or empty for a fix that holds as of At.
	Version string `json:"version,omitzero"`
	// After is, for NextVersion, the date of the newest version or the last failure that was known then, whichever is later.
	After time.Time `json:"after,omitzero"`
	// Source is that of the runs which test the fix: production, unless only evals have shown the problem.
	Source run.Source `json:"source"`
	// Ahead is the runs that were stored by At and dated later, by a clock that is ahead. They cannot test a fix as of At.
	Ahead stats.Rate `json:"ahead,omitzero"`
	// Copy is the project that the fix was taken to be in, or SharedCopy, so that later imports do not move it. It is
	// empty if there was no choice to make, and in older records.
	Copy string `json:"copy,omitzero"`
	// AheadInCopy is the part of Ahead that ran in that project.
	AheadInCopy stats.Rate `json:"ahead_in_copy,omitzero"`
	// Regression is set once the server has found that the fix does not hold. It stays if that is taken back, which may be undone.
	Regression Regression `json:"regression,omitzero"`
}

// Regression records when a fix was found not to hold, and after how many failures. Later runs do not take that back, but
// disputes or a change of rules do, if they leave too few of the failures until then.
type Regression struct {
	At       time.Time `json:"at"`
	Failures int64     `json:"failures"`
	// Until ends the runs that showed it. It is zero in older records, where At does that.
	Until time.Time `json:"until,omitzero"`
}

// Note is a remark on a problem.
type Note struct {
	ID     string    `json:"id"`
	Text   string    `json:"text"`
	Author string    `json:"author,omitzero"`
	At     time.Time `json:"at"`
}

// Mistake is something wrong with one field of an Edit.
type Mistake struct{ Field, Message string }

func (m *Mistake) Error() string { return m.Field + ": " + m.Message }

// Edit is a change to a record. A field that is left out stays as it is.
type Edit struct {
	State State `json:"state"`
	// Version goes with the state Resolved: see Resolution.
	Version string  `json:"version"`
	Owner   *string `json:"owner"`
	// Note is added, and the note with the id RemoveNote is taken away.
	Note       *string `json:"note"`
	RemoveNote string  `json:"remove_note"`
}

// Apply makes the edit. It takes the time, the author and what else a fix needs from now. Its error is a *Mistake.
func (r *Record) Apply(e Edit, now Resolution) error {
	now.Version = strings.TrimSpace(e.Version)
	if now.Version != "" {
		e.State = cmp.Or(e.State, Resolved)
	}
	switch {
	case len(now.Version) > maxNameBytes:
		return &Mistake{"version", fmt.Sprintf("may have up to %d bytes", maxNameBytes)}
	case now.Version != "" && e.State != Resolved:
		return &Mistake{"version", "goes only with the state resolved"}
	case e.State == Regressed:
		return &Mistake{"state", "only the runs since a fix make a problem regressed; set it to open instead"}
	case e.State != "" && !slices.Contains(States(), e.State):
		return &Mistake{"state", fmt.Sprintf("%.64q is not one of open, resolved, ignored", e.State)}
	case e.Owner != nil && len(*e.Owner) > maxNameBytes:
		return &Mistake{"owner", fmt.Sprintf("may have up to %d bytes", maxNameBytes)}
	}
	if e.Owner != nil {
		r.Owner = strings.Join(strings.Fields(strings.ToValidUTF8(*e.Owner, "\ufffd")), " ")
	}
	r.setState(e.State, now)
	r.Notes = slices.DeleteFunc(slices.Clone(r.Notes), func(n Note) bool { return n.ID == e.RemoveNote })
	if e.Note == nil {
		return nil
	}
	return r.addNote(*e.Note, now)
}

// setState leaves a fix as it is when it is sent again, so that its runs go on counting.
func (r *Record) setState(state State, now Resolution) {
	if now.Version != NextVersion {
		now.After = time.Time{}
	}
	switch {
	case state == "":
	case state != Resolved:
		r.State, r.Resolution = state, nil
	case r.State != Resolved || r.Resolution.Version != now.Version || !r.Resolution.After.Equal(now.After):
		r.State, r.Resolution = state, &now
	}
}

// addNote takes the same note twice in a row for one.
func (r *Record) addNote(text string, now Resolution) error {
	text = strings.TrimSpace(strings.ReplaceAll(strings.ToValidUTF8(text, "\ufffd"), "\r\n", "\n"))
	switch {
	case text == "":
		return &Mistake{"note", "is empty"}
	case len(text) > maxNoteBytes:
		return &Mistake{"note", fmt.Sprintf("may have up to %d bytes", maxNoteBytes)}
	case len(r.Notes) == maxNotes:
		return &Mistake{"note", fmt.Sprintf("a problem may have up to %d", maxNotes)}
	}
	note := Note{Text: redact.Text(text), Author: now.By, At: now.At}
	note.ID = skill.Sum(fmt.Sprint(len(r.Notes), note))[:12]
	if last := len(r.Notes) - 1; last < 0 || r.Notes[last].Text != note.Text || r.Notes[last].Author != note.Author {
		r.Notes = append(r.Notes, note)
	}
	return nil
}
