package session

import (
	"cmp"
	"fmt"
	"path"
	"regexp"
	"strings"
	"time"

	"github.com/skilltriage/skilltriage/internal/core/run"
	"github.com/skilltriage/skilltriage/internal/core/shell"
	"github.com/skilltriage/skilltriage/internal/source"
	"github.com/skilltriage/skilltriage/internal/source/project"
	"github.com/skilltriage/skilltriage/internal/source/skillfile"
)

// Kind is what a tool does.
type Kind int

// The kinds of tool.
const (
	Other Kind = iota
	Shell
	// Read returns one file, and Search the names or lines of several.
	Read
	Search
	Write
	// Patch takes the text of an apply_patch.
	Patch
	// Skill loads a skill by name.
	Skill
	// Delegate starts a subagent.
	Delegate
	// Ask puts a question to the person.
	Ask
)

// Use is a model's use of a tool.
type Use struct {
	Tool string
	// Arguments are JSON.
	Arguments []byte
	Time      time.Time
	// Agent is empty for the main agent.
	Agent string
}

// Call is a tool call whose result may be yet to come.
type Call struct {
	run.Call
	// Offset is the line at which a read asked to start, if it said.
	Offset int

	b       *Builder
	turn    *turn
	kind    Kind
	started time.Time
	// number counts the session's calls.
	number int
	// limit is how many lines a read asked for, if it said.
	limit    int
	answered bool
}

// Kind returns what the call's tool does.
func (c *Call) Kind() Kind { return c.kind }

// maxTurnText bounds the outputs, and the inputs, of a run's calls.
const maxTurnText = 8 << 20

// Call adds a call to the turn. One that starts a subagent has CallsMissing, until the format finds those calls.
func (b *Builder) Call(use Use) *Call {
	t := b.current(use.Time)
	b.calls++
	c := &Call{b: b, turn: t, kind: b.runtime.Tools[use.Tool], started: use.Time, number: b.calls}
	c.I, c.Name, c.Agent = len(t.calls)+1, use.Tool, use.Agent
	// One call more than a record may have is kept, so that the run is refused and not cut short in silence.
	if len(t.calls) <= run.MaxCalls {
		t.calls = append(t.calls, c)
	}
	if c.Agent == "" {
		t.phase, t.record.Response = working, nil
	}
	c.readArguments(use.Arguments)
	t.inputSize += len(c.Input)
	if t.inputSize > maxTurnText && c.Input != "" {
		c.Input, c.InputCut = "", true
		b.Skip(pastLimit("tool inputs"))
	}
	b.seekRoot(c.Path, c.Dir)
	b.noteWork(c)
	t.markLost(c)
	if b.runtime.NoResults {
		b.assumeReads(c)
	}
	return c
}

func pastLimit(what string) string {
	return fmt.Sprintf("%s past the first %d MB of a run", what, maxTurnText>>20)
}

// seekRoot looks for the working directory above some paths.
func (b *Builder) seekRoot(paths ...string) {
	for _, dir := range paths {
		for b.cwd == "" && b.IsRoot != nil && dir != "" && len(dir) <= run.MaxValueBytes {
			if b.IsRoot(dir) {
				b.Locate(dir, "")
			}
			dir = dir[:max(0, strings.LastIndexAny(dir, `/\`))]
		}
	}
}

// noteWork remembers the skills' files that a call changes or compares.
func (b *Builder) noteWork(c *Call) {
	switch c.kind {
	case Write:
		b.work.Add(b.cwd, c.Path)
	case Patch:
		b.work.AddPatch(b.cwd, c.Command)
	case Shell:
		dialect := shell.Bash
		if skillfile.IsDrivePath(skillfile.Slashed(b.cwd)) {
			dialect = shell.PowerShell
		}
		b.work.AddShell(c.Command, cmp.Or(c.Dir, b.cwd), dialect)
	}
}

// Result is what came of a call.
type Result struct {
	Time time.Time
	// Text is what the tool returned, without the runtime's remarks. Of a read, it is the file's lines.
	Text string
	// Exit is a command's exit code, and Failed says that the tool returned an error.
	Exit   *int
	Failed bool
	Status run.Status
	// Cut says that the runtime left some of the text out. SideFile is where it may have kept all of it.
	Cut      bool
	SideFile string
	// From and To are the lines that a read returned, if not the whole file. To is EndOfFile if they go up to its end.
	From, To int
	// Message is the id by which SetContext knows this result.
	Message string
}

// EndOfFile is the last line of a read that reached the end.
const EndOfFile = skillfile.EndOfFile

// Finish gives the call its result. One that is still running may be given more, whose text follows the earlier.
func (c *Call) Finish(r Result) {
	c.turn.events++
	if c.kind == Shell && r.Failed && r.Exit == nil && r.Status == "" {
		r.Status = statusOfError(r.Text)
	}
	if c.Status == run.Running && r.Status != run.Running {
		c.Overlaps = c.b.calls - c.number
	}
	c.answered, c.Exit, c.Status = true, r.Exit, r.Status
	// Only commands have exit codes. Any other tool either works or fails, which is 0 or 1.
	if c.kind != Shell && r.Status == "" {
		c.Exit = new(0)
		if r.Failed {
			c.Exit = new(1)
		}
	}
	if !c.started.IsZero() && !r.Time.Before(c.started) && r.Status != run.Running {
		c.MS = new(int(r.Time.Sub(c.started).Milliseconds()))
	}
	c.keepOutput(r)
	if c.turn == c.b.turn {
		c.b.takeReads(c, r)
	}
}

var brokenOff = regexp.MustCompile(`(?i)\A[^\n]*\b(?:abort|cancel|interrupt|terminat|killed|timed out)`)

// statusOfError is for a shell tool that gave an error in place of an exit code. Unless the command was broken off, it
// never ran, as when its arguments are invalid or a plugin blocks it.
func statusOfError(text string) run.Status {
	if brokenOff.MatchString(text) {
		return run.Interrupted
	}
	return run.Denied
}

// keepOutput leaves out what is only the user's files, or an acknowledgement.
func (c *Call) keepOutput(r Result) {
	worked := !r.Failed && r.Status == ""
	switch {
	case worked && (c.kind == Read || c.kind == Search):
		c.OutputCut = true
	case worked && (c.kind == Write || c.kind == Patch || c.kind == Skill):
	case c.turn.outputSize > maxTurnText:
		c.OutputCut, c.FailuresKept = true, false
		c.b.Skip(pastLimit("tool outputs"))
	case r.SideFile != "" && c.Output == "" && source.ReadSideFile(&c.Call, r.SideFile):
		c.turn.events++
	default:
		if r.Cut {
			c.OutputCut, c.FailuresKept = true, false
		}
		c.SetOutput(c.Output + r.Text)
	}
	c.turn.outputSize += len(c.Output)
}

// finished returns the call as the record has it.
func (c *Call) finished(r *run.Record) run.Call {
	done := c.Call
	if !c.answered || done.Status == run.Running {
		done.OutputCut, done.FailuresKept = true, false
	}
	if !c.answered && c.kind == Shell && r.Ended == run.Stopped && !c.b.runtime.NoResults {
		done.Status = run.Interrupted
	}
	if isAbsolute := path.IsAbs(done.Dir) || skillfile.IsDrivePath(done.Dir); !isAbsolute || project.Same(done.Dir, r.Workdir) {
		done.Dir = ""
	}
	done.CallsMissing = done.CallsMissing && done.Status != run.Denied
	return done
}
