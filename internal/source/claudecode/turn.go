package claudecode

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/skilltriage/skilltriage/internal/core/run"
)

// These bounds keep memory flat however long a file or a run is, and a record within what the server takes.
const (
	// maxTurnSize bounds a run's commands, paths and skill texts. With more, it goes on in a further record.
	maxTurnSize = 24 << 20
	// callOverhead is what a call counts for besides its text.
	callOverhead = 100
	// maxOutputSize and maxInputSize bound the outputs and the inputs of a run's calls.
	maxOutputSize = 8 << 20
	maxInputSize  = 8 << 20
	// maxSeenLines is how far back a repeated line is sure to be noticed.
	maxSeenLines = 200_000
	// A run waits for its background tasks until this many runs, or runs of this size, have come after it.
	maxWaitingTurns = 200
	maxWaitingSize  = 8 << 20
)

// turn is a run being read.
type turn struct {
	// record has no id in a turn that is not a run.
	record run.Record
	line   int
	// promptID is shared by the lines of one message.
	promptID string
	version  string
	// cause is what would be the request if work began now in a turn that is not a run.
	cause string
	// cwd is the first working directory of the turn, and stayed says that one of them was in the session's checkout.
	cwd    string
	stayed bool
	// listingLost says that compaction had dropped the listing before the turn.
	listingLost bool
	// part counts the records that the run has filled before this one, which all have an id made from firstID.
	part    int
	firstID string

	calls []*call
	// open are the calls that had no outcome when the turn ended.
	open  []*call
	loads []*load
	// last is each agent's latest call, and cursor where the next one goes. entered counts them.
	last    map[string]*call
	cursor  place
	entered int
	replyID string

	// answered says that a model has spoken, and closed that a stream has ended the run.
	answered, closed bool
	phase            phase
	// copied marks the end of a turn whose run is made from an earlier file, which has all of it.
	copied bool
	// settled says that the turn's calls have their numbers.
	settled bool
	// progress counts the lines that added to the run.
	progress                    int
	size, outputSize, inputSize int
}

// place orders calls: the main agent's as they were written, and a subagent's between those by time.
type place struct {
	time  time.Time
	index int
}

func (t *turn) isRun() bool { return t.record.ID != "" }

func (t *turn) weight() int { return t.size + t.outputSize + t.inputSize }

func (t *turn) add(l *load) {
	if l.Name != "" {
		t.loads = append(t.loads, l)
	}
}

// command returns the first skill that the prompt invoked.
func (t *turn) command() *load {
	if i := slices.IndexFunc(t.loads, (*load).isTyped); i >= 0 {
		return t.loads[i]
	}
	return nil
}

// stacks reports whether a line is a further command of the message that began the turn.
func (t *turn) stacks(l *line) bool {
	return l.promptID != "" && l.promptID == t.promptID && !t.answered && t.command() != nil
}

// enter puts a call in its place. Timestamps do go backwards, so they never reorder one agent's calls.
func (t *turn) enter(c *call) {
	t.entered++
	if c.started.After(t.cursor.time) {
		t.cursor.time = c.started
	}
	c.place = place{t.cursor.time, cmp.Or(t.cursor.index, t.entered)}
	c.I = t.entered
	if t.last == nil {
		t.last = map[string]*call{}
	}
	t.last[c.Agent] = c
	if c.Agent == "" {
		// What the agent said before a call was not its final reply.
		t.record.Response = nil
	}
	for _, l := range t.loads {
		if l.dropped && l.LostAt == nil && l.Agent == c.Agent {
			l.LostAt = &c.I
		}
	}
}

// lastCall points at the number of an agent's latest call, and is nil before its first.
func (t *turn) lastCall(agent string) *int {
	if c := t.last[agent]; c != nil {
		return &c.I
	}
	return nil
}

func (t *turn) reply(messageID, text string) {
	if strings.TrimSpace(text) == "" {
		return
	}
	if earlier := t.record.Response; earlier != nil && messageID != "" && messageID == t.replyID && len(*earlier) < run.MaxTextBytes {
		text = *earlier + "\n\n" + text
	}
	t.record.Response, t.replyID = &text, messageID
}

// beginTurn starts a turn with what the last one left in the context. Without an id it is not a run.
func (s *session) beginTurn(id string, l *line) {
	before := s.turn
	t := &turn{record: run.Record{ID: id, SessionID: s.id, Time: l.time}, firstID: id}
	t.line, t.promptID, t.version = l.number, l.promptID, s.version
	t.listingLost = s.listing.lost
	for _, injection := range s.carried.Carried() {
		l := &load{Injection: injection, file: s.readFrom[injection.Name], filled: true, named: true, dropped: injection.LostAt != nil}
		// A skill that a hook added before the first prompt belongs to the first run.
		if !before.isRun() && !before.answered && !s.midway && !l.dropped {
			l.Via, l.named = run.ViaPreload, false
		}
		t.add(l)
	}
	t.progress = len(t.loads)
	s.turn = t
}

// endTurn finishes the turn before the line that begins the next, which is nil at the end of the file.
func (s *session) endTurn(next *line) {
	var until time.Time
	if next != nil {
		until = next.time
	}
	s.readSubagents(until)
	t := s.turn
	s.standInForForks(t)
	t.record.Ended = t.ending(next == nil)
	// A copy in which the next prompt has come knows that this turn is over.
	if t.record.Ended != t.ending(true) {
		t.progress++
	}
	s.settle()
}

// makeRoom starts a further record of the same run when this one is full, so that no call is lost.
func (s *session) makeRoom() {
	s.release(false)
	t := s.turn
	if len(t.calls) < run.MaxCalls && len(t.loads) < run.MaxListItems-1 && t.size < maxTurnSize {
		return
	}
	id, request := "", t.record.Request
	if t.isRun() {
		id = fmt.Sprintf("%s+%d", t.firstID, t.part+2)
	}
	// A session's runs are ordered by time, so the parts must not share one.
	start := slices.MaxFunc([]time.Time{t.cursor.time, t.record.Time.Add(time.Millisecond)}, time.Time.Compare)
	t.record.Response, t.record.Ended = nil, run.Open
	t.progress++
	s.settle()
	s.beginTurn(id, &line{number: t.line, time: start})
	next := s.turn
	next.phase, next.copied = t.phase, t.copied
	next.part, next.firstID, next.answered, next.record.Request = t.part+1, t.firstID, true, request
}

// release emits the waiting turns, in order, as far as the first that may yet learn how a call ended.
func (s *session) release(all bool) {
	for len(s.waiting) > 0 {
		t := s.waiting[0]
		for len(t.open) > 0 && !t.open[0].pending() {
			t.open = t.open[1:]
		}
		if !all && len(t.open) > 0 && s.canWait() {
			return
		}
		s.waiting[0] = nil
		s.waiting = s.waiting[1:]
		s.emit(t)
	}
}

func (s *session) canWait() bool {
	size := s.turn.weight()
	for _, t := range s.waiting[1:] {
		size += t.weight()
	}
	return size < maxWaitingSize && len(s.waiting) <= maxWaitingTurns
}
