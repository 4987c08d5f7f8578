// Package postmortem defines a frozen view of the dashboard: what it holds, and how it is stored. It does no I/O.
package postmortem

import (
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/skilltriage/skilltriage/internal/core/redact"
	"github.com/skilltriage/skilltriage/internal/store"
)

// format numbers the layout of a Snapshot's JSON. Fields may be added within a format. Any other change needs the next
// number, and Decode must go on reading the earlier ones.
const format = 1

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

// Encode returns p as it is stored.
func (p Postmortem) Encode() (store.Postmortem, error) {
	snapshot, err := json.Marshal(p.Snapshot)
	return store.Postmortem{
		PostmortemHead: store.PostmortemHead{ID: p.ID, SavedAt: p.SavedAt, Author: p.Author, Title: p.Title, View: p.View.String()},
		Notes:          p.Notes, Format: format, Snapshot: string(snapshot),
	}, err
}

// DecodeHead reads a stored postmortem but for its notes and snapshot.
func DecodeHead(head store.PostmortemHead) (Postmortem, error) {
	view, err := ParseView(head.View)
	if err != nil {
		return Postmortem{}, fmt.Errorf("read postmortem %s: %w", head.ID, err)
	}
	return Postmortem{ID: head.ID, Title: head.Title, Author: head.Author, SavedAt: head.SavedAt, View: view}, nil
}

// Decode reads a stored postmortem.
func Decode(stored store.Postmortem) (Postmortem, error) {
	if stored.Format != format {
		return Postmortem{}, fmt.Errorf("postmortem %s has format %d, and this release reads format %d", stored.ID, stored.Format, format)
	}
	p, err := DecodeHead(stored.PostmortemHead)
	if err != nil {
		return Postmortem{}, err
	}
	p.Notes = stored.Notes
	if err := json.Unmarshal([]byte(stored.Snapshot), &p.Snapshot); err != nil {
		return Postmortem{}, fmt.Errorf("read the snapshot of postmortem %s: %w", stored.ID, err)
	}
	return p, nil
}
