// Package postmortem defines a frozen view of the dashboard: what it holds, and how it is stored. It does no I/O.
package postmortem

import (
	"crypto/sha256"
	"encoding/base32"
	"errors"
	"fmt"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/skilltriage/skilltriage/internal/core/redact"
)

// Limits on what a person puts into a postmortem. Title and notes are counted in characters.
const (
	MaxTitle = 200
	MaxNotes = 50_000
	MaxRuns  = 100
)

// Postmortem is a view as it was when someone saved it.
type Postmortem struct {
	ID, Title, Notes, Author string
	SavedAt                  time.Time
	// View has an absolute time range and no search text.
	View View
	Snapshot
}

// New returns a postmortem with an empty snapshot. Its id is made from form, which tells one sending of a form from any
// other, so that a form which is sent twice is saved once. Its error is a mistake in the title or the notes.
func New(view View, title, notes, author string, now time.Time, form string) (Postmortem, error) {
	sum := sha256.Sum256([]byte(form))
	p := Postmortem{
		ID: strings.ToLower(base32.StdEncoding.EncodeToString(sum[:])[:12]), Author: author, SavedAt: now,
		View: view.frozen(), Snapshot: Snapshot{Searched: view.Filter.Search != ""},
	}
	err := p.SetText(title, notes)
	return p, err
}

// SetText sets the title and the notes, unless there is a mistake in them.
func (p *Postmortem) SetText(title, notes string) error {
	title = strings.Join(strings.Fields(strings.ToValidUTF8(title, "\ufffd")), " ")
	notes = strings.TrimSpace(strings.ReplaceAll(strings.ToValidUTF8(notes, "\ufffd"), "\r\n", "\n"))
	switch {
	case title == "":
		return errors.New("give the postmortem a title")
	case utf8.RuneCountInString(title) > MaxTitle:
		return fmt.Errorf("the title may have up to %d characters", MaxTitle)
	case utf8.RuneCountInString(notes) > MaxNotes:
		return fmt.Errorf("the notes may have up to %d characters", MaxNotes)
	}
	p.Title, p.Notes = redact.Text(title), redact.Text(notes)
	return nil
}
