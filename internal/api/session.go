package api

import (
	"strconv"
	"time"

	"github.com/skilltriage/skilltriage/internal/core/run"
)

// Session is some of the turns of one conversation.
type Session struct {
	ID string
	// Turns begins with the one at the index First, of Total in all.
	Turns        []SessionTurn
	First, Total int
}

// SessionTurn is a turn with the skills that were in the agent's context during it.
type SessionTurn struct {
	JudgedRun
	Loads []run.Injection
}

// SessionURL links to a run's place in the timeline of its session.
func SessionURL(r JudgedRun, zone *time.Location) string {
	q := Filter{Zone: zone}.Values()
	if first := r.Turn / TurnsPerPage * TurnsPerPage; first > 0 {
		q.Set("first", strconv.Itoa(first))
	}
	return SessionPage.URL(q, r.Run.SessionID) + "#turn-" + strconv.Itoa(r.Turn+1)
}

// TurnsPerPage is how many turns a session's page shows at once.
const TurnsPerPage = 200
