package rule

import (
	"cmp"
	"math"

	"github.com/skilltriage/skilltriage/internal/core/cause"
	"github.com/skilltriage/skilltriage/internal/core/run"
	"github.com/skilltriage/skilltriage/internal/core/shell"
)

// The steps of events that are not one command of a shell line: a call as a whole, and a load that follows it.
const (
	wholeCall = -1
	afterCall = math.MaxInt32
)

// position orders all that happens in a session.
type position struct {
	// turn is the run's index in its session, place the call's in its run, and step the simple command's in its line.
	turn, place, step int
}

func startOf(turn int) position { return position{turn, math.MinInt32, 0} }
func endOf(turn int) position   { return position{turn, math.MaxInt32, 0} }

func (p position) compare(other position) int {
	return cmp.Or(cmp.Compare(p.turn, other.turn), cmp.Compare(p.place, other.place), cmp.Compare(p.step, other.step))
}

// Event is a place in a session where a matcher matched.
type Event struct {
	// Call is the tool call. For a skill that loaded without one it is a stand-in, numbered 0 if it was from the start.
	// It is nil for the end of a turn, and in the zero Event, which did not take place.
	Call *run.Call

	position
	in      *turn
	matcher *Matcher
	// subject is the command or path that matched, where the matcher's own pattern does not name it.
	subject string
	file    *shell.File
	// uncertainty says why the record leaves open whether the event took place, and is empty if it did.
	uncertainty cause.Cause
	// textUncertainty is the part of the uncertainty that comes from text which expires. Once that has, the event is unread.
	textUncertainty cause.Cause
	unread          bool
	// carried marks a load from an earlier turn.
	carried bool
	// excused marks a guarded action that may not be the rule's business. It can meet the rule, but not break it.
	excused bool
}

// Turn returns the index in its session of the run in which the event lies.
func (e Event) Turn() int { return e.turn }

// Run returns the run in which the event lies, which is nil for the zero Event.
func (e Event) Run() *run.Record {
	if e.in == nil {
		return nil
	}
	return e.in.run
}

// Sure reports whether the event is known to have taken place.
func (e Event) Sure() bool { return e.Call != nil && e.uncertainty == "" }

// Words returns the words of the event's command, if it is one.
func (e Event) Words() []string {
	if !e.inLine() {
		return nil
	}
	return e.command().Words
}

// inLine reports whether the event is one command of a shell line.
func (e Event) inLine() bool { return e.Call != nil && e.step != wholeCall && e.step != afterCall }

func (e Event) command() *shell.Command { return &e.in.commands(e.place)[e.step] }

// idle reports whether nothing was done in the event: its call was denied, it is a load from an earlier turn,
// or it is a file tool that failed.
func (e Event) idle() bool {
	return e.Call.Status == run.Denied || e.carried || e.file != nil && !e.inLine() && e.Call.Exit != nil && *e.Call.Exit != 0
}

// Gates reports whether the action is in the attempt's own line, and runs only if the attempt passed.
func (e Event) Gates(action Event) bool {
	return e.Call == action.Call && e.inLine() && e.command().Gates(action.step)
}

// ExitIsOwn reports whether the call's exit code, which was recorded or not, speaks for the event.
func (e Event) ExitIsOwn() bool {
	if !e.inLine() {
		return true
	}
	exit := e.command().Exit
	return exit == shell.Own || exit == shell.IfZero && e.Call.Status == "" && (e.Call.Exit == nil || *e.Call.Exit == 0)
}

// runningAt reports whether the event's call was still running in the background when a later one began.
func (e Event) runningAt(later Event) bool {
	if later.Call == nil || later.Call == e.Call || e.Call.Overlaps == 0 {
		return false
	}
	return later.in.callsBefore+later.place <= e.in.callsBefore+e.place+e.Call.Overlaps
}
