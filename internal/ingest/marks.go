package ingest

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/skilltriage/skilltriage/internal/core/redact"
	"github.com/skilltriage/skilltriage/internal/core/skill"
	"github.com/skilltriage/skilltriage/internal/core/triage"
	"github.com/skilltriage/skilltriage/internal/store"
)

// Limits on a mark, in bytes.
const (
	maxNameLength = 256
	maxNoteLength = 16 << 10
)

// AddMark stores a report, an unwanted load, a note or a dispute, and returns it with its id. If its run is stored, the run's
// verdicts show it on return. The same mark twice is one mark.
func (w *Writer) AddMark(ctx context.Context, m triage.Mark) (triage.Mark, error) {
	m.Note, m.At = redact.Text(strings.TrimSpace(m.Note)), w.store.Now().Truncate(time.Millisecond)
	m.Skill = strings.TrimSpace(m.Skill)
	if err := checkMark(m); err != nil {
		return m, err
	}
	err := w.write(ctx, func(ctx context.Context, seq store.Seq) (err error) {
		m.RunID, err = w.countedID(ctx, m.RunID)
		if err != nil {
			return err
		}
		m.ID = markID(m)
		if hasMark(w.store.Marks(m.RunID), m.ID) {
			return nil
		}
		return w.changeMarks(ctx, seq, m.RunID, func() error { return w.store.PutMark(ctx, seq, m) })
	})
	return m, err
}

// RemoveMark takes a mark back. The run's verdicts show that on return.
func (w *Writer) RemoveMark(ctx context.Context, runID, id string) error {
	return w.write(ctx, func(ctx context.Context, seq store.Seq) error {
		runID, err := w.countedID(ctx, runID)
		if err != nil {
			return err
		}
		if !hasMark(w.store.Marks(runID), id) {
			return nil
		}
		return w.changeMarks(ctx, seq, runID, func() error { return w.store.RemoveMark(ctx, seq, runID, id) })
	})
}

func (w *Writer) changeMarks(ctx context.Context, seq store.Seq, runID string, change func() error) error {
	keys, err := w.store.Keys(ctx, []string{runID})
	if err != nil {
		return err
	}
	if w.store.IsErasedRun(runID) {
		return refuse("run %q was deleted: %w", runID, store.ErrNotFound)
	}
	if err := change(); err != nil {
		return err
	}
	return w.updateSessions(ctx, seq, store.SessionsOf(keys), func(r store.Run) bool { return r.ID == runID })
}

func markID(m triage.Mark) string {
	return skill.Sum(fmt.Sprintf("%q %q %q %q", m.RunID, m.Kind, m.Skill, m.Note) + m.Verdict)[:16]
}

func hasMark(marks []triage.Mark, id string) bool {
	return slices.ContainsFunc(marks, func(m triage.Mark) bool { return m.ID == id })
}

func checkMark(m triage.Mark) error {
	switch {
	case m.RunID == "":
		return refuse("run_id is missing")
	case len(m.RunID) > maxNameLength || len(m.Skill) > maxNameLength:
		return refuse("run_id and skill may have up to %d bytes", maxNameLength)
	case len(m.Note) > maxNoteLength:
		return refuse("note may have up to %d bytes", maxNoteLength)
	case !slices.Contains([]triage.MarkKind{triage.MarkReport, triage.MarkUnwanted, triage.MarkNote, triage.MarkDispute}, m.Kind):
		return refuse("kind is %q: want report, unwanted, note or dispute", m.Kind)
	case m.Kind == triage.MarkUnwanted && m.Skill == "":
		return refuse("skill is missing: say which load was unwanted")
	case m.Kind == triage.MarkNote && m.Note == "":
		return refuse("the note is empty")
	}
	return nil
}
