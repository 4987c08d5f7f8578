// Package session puts run records together from what a runtime's log says happened: a prompt, a call, its result, a
// load, a compaction, a reply. A format only has to tell a Builder of those, in order.
package session

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/skilltriage/skilltriage/internal/core/run"
	"github.com/skilltriage/skilltriage/internal/source"
	"github.com/skilltriage/skilltriage/internal/source/project"
	"github.com/skilltriage/skilltriage/internal/source/skillfile"
)

// Runtime is what a Builder has to know of the runtime.
type Runtime struct {
	Name string
	// Tools says what its tools do. Any other tool's arguments are kept as they are.
	Tools map[string]Kind
	// SkillFolders are those, such as ".claude", from whose folder "skills" it loads skills.
	SkillFolders []string
	// NoResults says that its log has the calls, but not what came of them.
	NoResults bool
}

// Builder makes the runs of one session. The format keeps its exported fields up to date.
type Builder struct {
	// ID is the session's, Version the runtime's, and Model the one that the main agent last used.
	ID, Version, Model string
	// Line is where in the file the format is reading.
	Line int
	// IsRoot may know the working directory when it sees it, for a log that does not name it.
	IsRoot func(dir string) bool
	// Project stands in for the repository's name while the working directory is not known.
	Project string

	runtime Runtime
	path    string
	out     *source.Output

	cwd      string
	checkout project.Checkout
	listing  []source.Listed
	work     skillfile.Work
	// history has the latest loads of each skill into the main agent.
	history map[string][]*load
	// midway says that the session had calls that are in none of its runs, and that no run has said so yet.
	midway bool

	// turn is nil before the first prompt, and held are the turns before it that have not been emitted.
	turn *turn
	held []*turn
	// calls counts those of the session, and clock is when its last turn began.
	calls int
	clock time.Time
	err   error
}

// turn is a run being read.
type turn struct {
	Prompt
	record run.Record
	line   int
	phase  phase
	calls  []*Call
	loads  []*entry
	// events counts what has added to the turn, so that a copy which knows more has a higher revision.
	events                int
	outputSize, inputSize int
}

// phase is where the main agent stands in a turn.
type phase int

const (
	working phase = iota
	replied
	stopped
)

// New returns a Builder that emits to out. The file at path dates the runs that have no time.
func New(runtime Runtime, path string, out *source.Output) *Builder {
	return &Builder{runtime: runtime, path: path, out: out, work: skillfile.Work{}, history: map[string][]*load{}}
}

// Locate sets the working directory. The remote's URL may be empty.
func (b *Builder) Locate(cwd, remote string) {
	switch {
	case cwd == "":
		return
	case b.checkout.Root == "" || remote != "":
		b.checkout = project.Locate(cwd, remote)
	case !b.checkout.Holds(cwd):
		b.checkout = b.checkout.MovedTo(cwd)
	}
	b.cwd = cwd
}

// Prompt is a request from the person.
type Prompt struct {
	// RunID is the same in every copy of the turn, and in no other turn of any session.
	RunID string
	Time  time.Time
	Text  string
	// TurnID is an id by which the runtime's traces know the turn.
	TurnID string
	// Inherited marks a turn that a fork took over. It gives context, but is a run of the session that it came from.
	Inherited bool
}

// Prompt ends the turn under way, and begins the next.
func (b *Builder) Prompt(p Prompt) {
	b.endTurn(false)
	// A session's runs are ordered by time, so no two may share one.
	b.clock = slices.MaxFunc([]time.Time{b.timeOf(p), b.clock.Add(time.Millisecond)}, time.Time.Compare)
	b.turn = &turn{Prompt: p, line: max(1, b.Line), record: run.Record{ID: p.RunID, Time: b.clock, Request: strings.TrimSpace(p.Text)}}
	b.carry()
}

func (b *Builder) timeOf(p Prompt) time.Time {
	if !p.Time.IsZero() || !b.clock.IsZero() {
		return p.Time
	}
	if info, err := os.Stat(b.path); err == nil {
		return info.ModTime()
	}
	return time.Now()
}

// current returns the turn under way. Work that follows no prompt is a run with no request.
func (b *Builder) current(at time.Time) *turn {
	if b.turn == nil {
		b.midway = true
		b.Prompt(Prompt{RunID: cmp.Or(b.ID, b.runtime.Name) + ":start", Time: at})
	}
	b.turn.events++
	return b.turn
}

// AddToRequest takes what the person said while the agent was at work.
func (b *Builder) AddToRequest(text string, at time.Time) {
	t := b.current(at)
	t.record.Request, t.phase = strings.TrimSpace(t.record.Request+"\n\n"+text), working
}

// Reply takes the main agent's last word, unless it goes on to make a call.
func (b *Builder) Reply(text string) {
	if b.reach(replied) && strings.TrimSpace(text) != "" {
		b.turn.record.Response = &text
	}
}

// Stop notes that the person, an error or a limit has stopped the main agent.
func (b *Builder) Stop() { b.reach(stopped) }

// Continue notes that the main agent has more to do.
func (b *Builder) Continue() { b.reach(working) }

func (b *Builder) reach(p phase) (inTurn bool) {
	if b.turn != nil {
		b.turn.phase = p
		b.turn.events++
	}
	return b.turn != nil
}

// Skip tallies something on the current line that was left out.
func (b *Builder) Skip(reason string) { b.out.Skip(reason, b.Line) }

// SkipUnknown tallies a line of a type that the format does not know, which may be the sign of a new release.
func (b *Builder) SkipUnknown(kind string) {
	b.Skip(fmt.Sprintf("lines of the unknown type %.40q", kind))
}

// Err returns the first error of the output, after which there is no point in going on.
func (b *Builder) Err() error { return b.err }

// Close emits the runs that are left.
func (b *Builder) Close() error {
	b.endTurn(true)
	b.release(0)
	return b.err
}

const (
	// maxHeld is for how many turns a run waits to learn how a command ended, or where the session took place.
	maxHeld = 50
	// overRank is what a copy gains by knowing that the next prompt has come, after which only outcomes are added.
	overRank = 1 << 30
)

// endTurn fills in all of the turn's record but its calls. With last, the log ends in this turn.
func (b *Builder) endTurn(last bool) {
	t := b.turn
	if t == nil {
		return
	}
	b.turn = nil
	b.settleLoads(t)
	if t.Inherited {
		b.midway = b.midway || len(t.calls) > 0
		return
	}
	r := &t.record
	r.SessionID, r.Ended, r.StartsMidway, b.midway = b.ID, b.ending(t, last), b.midway, false
	r.Workdir = b.checkout.Root
	r.Attributes = map[string]string{"runtime": b.runtime.Name, "runtime_version": b.Version, "model": b.Model, "project": b.checkout.Name}
	r.NoteTurnID(run.FromTranscript, t.TurnID)
	if !last {
		t.events += overRank
	}
	b.held = append(b.held, t)
	b.release(maxHeld)
}

// ending is empty for a turn that the model brought to its end, since only the reply tells whether that is a question.
func (b *Builder) ending(t *turn, last bool) run.Ending {
	var latest Call
	if len(t.calls) > 0 {
		latest = *t.calls[len(t.calls)-1]
	}
	switch {
	case t.phase == stopped:
		return run.Stopped
	case latest.kind == Ask && !latest.answered && t.record.Response == nil:
		return run.Waiting
	case t.phase == replied:
		return ""
	case last && latest.Status != run.Denied && latest.Status != run.Interrupted:
		return run.Open
	}
	return run.Stopped
}

// release emits the held turns in order. Up to limit of them stay behind one that may yet learn something.
func (b *Builder) release(limit int) {
	for len(b.held) > 0 {
		t := b.held[0]
		waits := b.cwd == "" && b.IsRoot != nil || slices.ContainsFunc(t.calls, func(c *Call) bool { return c.Status == run.Running })
		if waits && len(b.held) <= limit {
			return
		}
		b.held[0], b.held = nil, b.held[1:]
		if b.err == nil {
			b.err = b.out.Emit(b.finish(t), t.line)
		}
	}
}

func (b *Builder) finish(t *turn) *run.Record {
	r := t.record
	if r.Workdir == "" {
		r.Workdir, r.Attributes["project"] = b.checkout.Root, cmp.Or(b.checkout.Name, b.Project)
	}
	maps.DeleteFunc(r.Attributes, func(_, value string) bool { return value == "" })
	r.Revision, r.Calls = source.Revision(int64(t.events)), make([]run.Call, len(t.calls))
	for i, c := range t.calls {
		r.Calls[i] = c.finished(&r)
	}
	t.calls, t.loads = nil, nil
	return &r
}
