package views

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/skilltriage/skilltriage/internal/api"
	"github.com/skilltriage/skilltriage/internal/core/format"
	"github.com/skilltriage/skilltriage/internal/core/run"
	"github.com/skilltriage/skilltriage/internal/core/triage"
)

// sessionLane is what became of one skill in one turn.
type sessionLane struct {
	// held says that the agent had the skill's text in the turn, and goesOn that it still had in the next.
	held, carried, goesOn bool
	// events are its loads and losses, in words.
	events  []string
	verdict *triage.Verdict
}

// sessionSkills returns the skills that a session loaded or has a verdict on, in the order in which they first appear.
func sessionSkills(s api.Session) (names []string) {
	for _, turn := range s.Turns {
		var here []string
		for _, in := range turn.Loads {
			here = append(here, in.Name)
		}
		for _, v := range turn.Verdicts {
			here = append(here, v.Skill)
		}
		for _, name := range here {
			if !slices.Contains(names, name) {
				names = append(names, name)
			}
		}
	}
	return names
}

func laneOf(s api.Session, turn int, name string) sessionLane {
	lane := sessionLane{verdict: s.Turns[turn].Verdict(name)}
	for _, in := range s.Turns[turn].Loads {
		if in.Name != name || lostBeforeTurn(&in) {
			continue
		}
		lane.held, lane.carried = true, lane.carried || in.Via == run.ViaCarried
		if in.Via != run.ViaCarried {
			lane.events = append(lane.events, strings.TrimSuffix("Loaded: "+howLoaded(&in), ": "))
		}
		if in.LostAt != nil {
			lane.events = append(lane.events, fmt.Sprintf("Dropped by compaction before call %d", *in.LostAt))
		}
	}
	if !lane.held && lane.verdict != nil && lane.verdict.BeginsUse {
		lane.held, lane.events = true, []string{"Selected"}
	}
	lane.goesOn = turn+1 < len(s.Turns) && slices.ContainsFunc(s.Turns[turn+1].Loads, func(in run.Injection) bool {
		return in.Name == name && in.Via == run.ViaCarried && !lostBeforeTurn(&in)
	})
	return lane
}

// lostBeforeTurn reports whether a carried load is one whose text compaction had already dropped.
func lostBeforeTurn(in *run.Injection) bool {
	return in.Via == run.ViaCarried && in.LostAt != nil && *in.LostAt <= 1
}

func sessionSubtitle(s api.Session, zone *time.Location) string {
	first, last := s.Turns[0].Run, s.Turns[len(s.Turns)-1].Run
	parts := []string{format.CountOf(s.Total, "turn"), format.Dates(first.Time, last.Time, zone), first.Attributes["project"], first.Attributes["runtime"]}
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), " · ")
}

func sessionPageURL(s api.Session, zone *time.Location, first int) string {
	q := api.Filter{Zone: zone}.Values()
	if first > 0 {
		q.Set("first", strconv.Itoa(first))
	}
	return api.SessionPage.URL(q, s.ID)
}
