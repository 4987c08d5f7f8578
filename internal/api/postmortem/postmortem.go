// Package postmortem defines a frozen view of the dashboard: what it holds, and how it is stored. It does no I/O.
package postmortem

import (
	"crypto/rand"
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

// New returns a postmortem with a new id and an empty snapshot. Its error is a mistake in the title or the notes.
func New(view View, title, notes, author string, now time.Time) (Postmortem, error) {
	title = strings.Join(strings.Fields(strings.ToValidUTF8(title, "\ufffd")), " ")
	notes = strings.TrimSpace(strings.ReplaceAll(strings.ToValidUTF8(notes, "\ufffd"), "\r\n", "\n"))
	switch {
	case title == "":
		return Postmortem{}, errors.New("give the postmortem a title")
	case utf8.RuneCountInString(title) > MaxTitle:
		return Postmortem{}, fmt.Errorf("the title may have up to %d characters", MaxTitle)
	case utf8.RuneCountInString(notes) > MaxNotes:
		return Postmortem{}, fmt.Errorf("the notes may have up to %d characters", MaxNotes)
	}
	return Postmortem{
		ID: strings.ToLower(rand.Text()[:12]), Title: redact.Text(title), Notes: redact.Text(notes), Author: author, SavedAt: now,
		View: view.frozen(), Snapshot: Snapshot{Searched: view.Filter.Search != ""},
	}, nil
}
