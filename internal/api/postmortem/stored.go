package postmortem

import (
	"encoding/json"
	"fmt"
	"time"
)

// format numbers the layout of a Snapshot's JSON. Fields may be added within a format. Any other change needs the next
// number, and Decode must go on reading the earlier ones.
const format = 1

// Head is what a list shows of a postmortem.
type Head struct {
	ID      string    `ch:"id"`
	SavedAt time.Time `ch:"saved_at"`
	Author  string    `ch:"author"`
	Title   string    `ch:"title"`
	// View is the path and query of the live view.
	View string `ch:"view"`
}

// Stored is a postmortem as it is stored.
type Stored struct {
	Head
	Notes    string `ch:"notes"`
	Format   uint16 `ch:"format"`
	Snapshot string `ch:"snapshot"`
}

// Encode returns p as it is stored.
func (p Postmortem) Encode() (Stored, error) {
	snapshot, err := json.Marshal(p.Snapshot)
	return Stored{
		Head:  Head{ID: p.ID, SavedAt: p.SavedAt, Author: p.Author, Title: p.Title, View: p.View.String()},
		Notes: p.Notes, Format: format, Snapshot: string(snapshot),
	}, err
}

// DecodeHead reads a stored postmortem but for its notes and snapshot.
func DecodeHead(head Head) (Postmortem, error) {
	view, err := ParseView(head.View)
	if err != nil {
		return Postmortem{}, fmt.Errorf("read postmortem %s: %w", head.ID, err)
	}
	return Postmortem{ID: head.ID, Title: head.Title, Author: head.Author, SavedAt: head.SavedAt, View: view}, nil
}

// Decode reads a stored postmortem.
func Decode(stored Stored) (Postmortem, error) {
	if stored.Format != format {
		return Postmortem{}, fmt.Errorf("postmortem %s has format %d, and this release reads format %d", stored.ID, stored.Format, format)
	}
	p, err := DecodeHead(stored.Head)
	if err != nil {
		return Postmortem{}, err
	}
	p.Notes = stored.Notes
	if err := json.Unmarshal([]byte(stored.Snapshot), &p.Snapshot); err != nil {
		return Postmortem{}, fmt.Errorf("read the snapshot of postmortem %s: %w", stored.ID, err)
	}
	return p, nil
}
