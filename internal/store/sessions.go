package store

import (
	"cmp"
	"slices"
	"time"

	"github.com/skilltriage/skilltriage/internal/core/run"
	"github.com/skilltriage/skilltriage/internal/core/triage"
)

// Session is the turns of one conversation, oldest first, or one run that has no session. It is not safe for concurrent use.
type Session struct {
	Runs []Run

	// id is the session's or, for a run that is alone, the run's.
	id     string
	alone  bool
	judged *triage.Session
	// lacksText says that the text of some turn has expired.
	lacksText bool
	// firstText is when the first turn arrived that still has its text.
	firstText time.Time
}

func byTime(a, b Run) int { return cmp.Or(a.Time.Compare(b.Time), cmp.Compare(a.ID, b.ID)) }

// Sessions groups runs into sessions, without the lesser copies of a turn.
func Sessions(runs []Run) []*Session {
	runs = slices.DeleteFunc(slices.Clone(runs), isLesserCopy)
	slices.SortFunc(runs, func(a, b Run) int {
		if c := cmp.Compare(a.SessionID, b.SessionID); c != 0 {
			return c
		}
		return byTime(a, b)
	})
	var sessions []*Session
	for start, end := 0, 1; start < len(runs); end++ {
		if end == len(runs) || runs[end].SessionID != runs[start].SessionID || runs[end].SessionID == "" {
			session := NewSession(runs[start].Record)
			session.replace(0, runs[start:end:end])
			sessions, start = append(sessions, session), end
		}
	}
	return sessions
}

// NewSession returns the session to which r belongs, with no turn in it yet.
func NewSession(r *run.Record) *Session {
	return &Session{id: cmp.Or(r.SessionID, r.ID), alone: r.SessionID == "", judged: triage.NewSession()}
}

// IsAlone reports whether this is a run that has no session.
func (s *Session) IsAlone() bool { return s.alone }

// Holds reports whether r belongs to the session.
func (s *Session) Holds(r *run.Record) bool {
	return s.id == cmp.Or(r.SessionID, r.ID) && s.alone == (r.SessionID == "")
}

func (s *Session) replace(from int, runs []Run) {
	records := make([]*run.Record, len(runs))
	for i, r := range runs {
		records[i], s.lacksText = r.Record, s.lacksText || r.TextExpired
		if !r.TextExpired && (s.firstText.IsZero() || r.Received.Before(s.firstText)) {
			s.firstText = r.Received
		}
	}
	s.Runs = append(s.Runs[:from], runs...)
	s.judged.Replace(from, records)
}

// Change takes turns out and puts others in. It returns the indexes of the turns whose verdicts that may alter,
// and costs no more for the turns that lie before all of them.
func (s *Session) Change(out, in []Run, catalog *triage.Catalog) (turns []int) {
	from := len(s.Runs)
	gone := make(map[string]bool, len(out))
	for _, r := range out {
		gone[r.ID] = true
	}
	for _, r := range slices.Concat(out, in) {
		i, _ := slices.BinarySearchFunc(s.Runs, r, byTime)
		from = min(from, i)
	}
	rest := append(slices.DeleteFunc(slices.Clone(s.Runs[from:]), func(r Run) bool { return gone[r.ID] }), in...)
	rest = slices.DeleteFunc(rest, isLesserCopy)
	slices.SortFunc(rest, byTime)
	s.replace(from, rest)
	if from > 0 {
		turns = s.judged.StillOpen(from, catalog)
	}
	for i := from; i < len(s.Runs); i++ {
		turns = append(turns, i)
	}
	return turns
}

// RunInput is a stored run with all that the judge needs of it.
type RunInput struct {
	triage.Input
	Received time.Time
	// FirstText is when the oldest text of its session arrived, or zero if all has expired.
	FirstText time.Time

	sessionLacksText bool
}

// InputAt returns the input for a session's turn. Complete must see it before it is judged.
func (s *Store) InputAt(session *Session, turn int) RunInput {
	r := session.Runs[turn]
	return RunInput{
		Input:    triage.Input{Run: r.Record, Session: session.judged, Turn: turn, Marks: s.Marks(r.ID)},
		Received: r.Received, FirstText: session.firstText, sessionLacksText: session.lacksText,
	}
}

// InputsOf returns an input for each wanted run of sessions.
func (s *Store) InputsOf(sessions []*Session, wanted func(Run) bool) []RunInput {
	var inputs []RunInput
	for _, session := range sessions {
		for i, r := range session.Runs {
			if wanted(r) {
				inputs = append(inputs, s.InputAt(session, i))
			}
		}
	}
	return inputs
}

// SplitInputs cuts inputs into parts of about size. A session stays in one part, since it cannot be judged by two goroutines.
func SplitInputs(inputs []RunInput, size int) [][]RunInput {
	return splitBySession(inputs, size, func(c *RunInput) *triage.Session { return c.Session })
}

// splitBySession cuts runs into parts of about size, and only between sessions. The runs of a session must lie together.
func splitBySession[R any, S comparable](runs []R, size int, sessionOf func(*R) S) (parts [][]R) {
	for len(runs) > 0 {
		end := min(size, len(runs))
		for end < len(runs) && sessionOf(&runs[end]) == sessionOf(&runs[end-1]) {
			end++
		}
		parts, runs = append(parts, runs[:end]), runs[end:]
	}
	return parts
}
