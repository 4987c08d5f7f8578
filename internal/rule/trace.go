package rule

import (
	"bytes"
	"cmp"
	"math"
	"slices"
	"sort"
	"strings"

	"github.com/skilltriage/skilltriage/internal/run"
	"github.com/skilltriage/skilltriage/internal/shell"
)

// The steps of events that are not one command of a shell line: a call as a whole, and a load that follows it.
const (
	wholeCall = -1
	afterCall = math.MaxInt32
)

// Trace is a run and its session's earlier runs, as rules see them. It parses each line at most once,
// and only if a rule might match it. It is not safe for concurrent use.
type Trace struct {
	own     turn
	earlier []turn
}

// turn is one run of a trace.
type turn struct {
	run *run.Record
	// ago counts the turns from this one to the run being judged.
	ago int
	// text is the searchable form of all calls, and ends says where each call's part of it ends.
	text  []byte
	ends  []int
	lines map[int][]shell.Command
}

// NewTrace prepares a run for checking. The earlier runs come oldest first.
func NewTrace(r *run.Record, earlier []*run.Record) *Trace {
	t := &Trace{own: turn{run: r}, earlier: make([]turn, len(earlier))}
	for i, e := range earlier {
		t.earlier[i] = turn{run: e, ago: len(earlier) - i}
	}
	return t
}

func (t *Trace) turnAgo(ago int) *turn {
	if ago == 0 {
		return &t.own
	}
	return &t.earlier[len(t.earlier)-ago]
}

// index builds the searchable text: tool name, command, path and skill, in lower case, without quotes and backslashes.
func (t *turn) index() {
	size := 0
	for i := range t.run.Calls {
		call := &t.run.Calls[i]
		size += len(call.Name) + len(call.Command) + len(call.Path) + len(call.Skill) + 4
	}
	text, n := make([]byte, size), 0
	t.ends = make([]int, len(t.run.Calls))
	for i := range t.run.Calls {
		call := &t.run.Calls[i]
		for _, field := range [...]string{call.Name, call.Command, call.Path, call.Skill} {
			n += squeeze(text[n:], field) + 1
		}
		t.ends[i] = n
	}
	t.text = text[:n]
}

// squeezed maps a byte to its searchable form, or to 0 if it has none.
var squeezed = func() (table [256]byte) {
	for c := range table {
		table[c] = byte(c)
		if 'A' <= c && c <= 'Z' {
			table[c] += 'a' - 'A'
		}
	}
	table['"'], table['\''], table['\\'] = 0, 0, 0
	return table
}()

func squeeze(into []byte, field string) (n int) {
	for i := range len(field) {
		if c := squeezed[field[i]]; c != 0 {
			into[n] = c
			n++
		}
	}
	return n
}

// next returns the first call from place on whose searchable text has literal, or -1.
func (t *turn) next(literal string, place int) int {
	if place >= len(t.run.Calls) {
		return -1
	}
	if t.ends == nil {
		t.index()
	}
	from := 0
	if place > 0 {
		from = t.ends[place-1]
	}
	at := bytes.Index(t.text[from:], []byte(literal))
	if at < 0 {
		return -1
	}
	for t.ends[place] <= from+at {
		place++
	}
	return place
}

// commands returns the simple commands of the call at place.
func (t *turn) commands(place int) []shell.Command {
	commands, parsed := t.lines[place]
	if !parsed {
		if t.lines == nil {
			t.lines = map[int][]shell.Command{}
		}
		commands = Commands(&t.run.Calls[place])
		t.lines[place] = commands
	}
	return commands
}

// Commands returns the simple commands that a call ran, which are none unless it has a shell line.
func Commands(call *run.Call) []shell.Command {
	if call.Command == "" || isPatch(call) || skillOf(call) != "" {
		return nil
	}
	if strings.EqualFold(call.Name, "powershell") || strings.EqualFold(call.Name, "pwsh") || strings.EqualFold(call.Name, "cmd") {
		return shell.Parse(call.Command, shell.PowerShell)
	}
	return shell.Parse(call.Command, shell.Bash)
}

// skillOf returns the skill that a call asked for.
func skillOf(call *run.Call) string {
	if strings.EqualFold(call.Name, "skill") {
		return cmp.Or(call.Skill, call.Command, call.Path)
	}
	return call.Skill
}

// find returns, in order, the events of the turn that any of the matchers matches.
func (t *turn) find(matchers Matchers) []Event { return t.findFrom(matchers, 0) }

// findFrom is find that may leave out the calls before the one at start.
func (t *turn) findFrom(matchers Matchers, start int) []Event {
	var events []Event
	for i := range matchers {
		m := &matchers[i]
		if m.Kind == Reply {
			continue
		}
		for place := t.next(m.literal, max(start, 0)); place >= 0; place = t.next(m.literal, place+1) {
			events = t.appendMatches(events, m, place)
		}
		if m.Kind == Skill {
			events = t.appendLoads(events, m)
		}
	}
	if len(events) > 1 {
		slices.SortStableFunc(events, Event.compare)
	}
	return events
}

func (t *turn) event(m *Matcher, call *run.Call, place, step int, subject string) Event {
	e := Event{Call: call, matcher: m, subject: subject, turn: t, place: place, step: step}
	if t.ago > 0 {
		e.EarlierRun = t.run.ID
	}
	return e
}

func (t *turn) appendMatches(events []Event, m *Matcher, place int) []Event {
	call := &t.run.Calls[place]
	switch {
	case m.Kind == Tool && m.words[0].matches(call.Name, true), m.Kind == Skill && m.matchesSkill(skillOf(call)):
		return append(events, t.event(m, call, place, wholeCall, ""))
	case m.glob != "" && fileAccess(call) == m.Kind && m.matchesPath(call.Path):
		return append(events, t.event(m, call, place, wholeCall, call.Path))
	case m.Kind == Write && isPatch(call):
		if file, ok := m.patchedFile(call.Command); ok {
			return append(events, t.event(m, call, place, wholeCall, file))
		}
	case m.Kind == Command, m.Kind == Regex, m.Kind == Write && mayPatch(call.Command):
		commands := t.commands(place)
		for step := range commands {
			if subject, ok := m.matchesStep(&commands[step]); ok {
				events = append(events, t.event(m, call, place, step, subject))
			}
		}
	}
	return events
}

func mayPatch(line string) bool {
	return strings.Contains(line, "*** ") || strings.Contains(line, "+++ ")
}

func (m *Matcher) matchesStep(c *shell.Command) (subject string, ok bool) {
	switch {
	case m.Kind == Write:
		return m.patchedFile(patchOf(c))
	case m.Kind == Command:
		return "", m.matchesCommand(c)
	case m.matchesRegex(c):
		return strings.Join(c.Innermost(), " "), true
	}
	return "", false
}

// appendLoads adds the loads of a skill, since one that the user typed or the runtime preloaded has no call.
func (t *turn) appendLoads(events []Event, m *Matcher) []Event {
	loads := t.run.Injected
	if loads == nil && t.run.Selection != nil {
		for _, name := range t.run.Selection.Selected {
			loads = append(loads, run.Injection{Name: name})
		}
	}
	for _, load := range loads {
		if !m.matchesSkill(load.Name) {
			continue
		}
		call, place := &run.Call{Skill: load.Name, Agent: load.Agent, Exit: new(0)}, -1
		if load.At != nil {
			call.I = *load.At
			place = sort.Search(len(t.run.Calls), func(i int) bool { return t.run.Calls[i].I > call.I }) - 1
		}
		e := t.event(m, call, place, afterCall, "")
		e.carried = load.Via == run.ViaCarried
		events = append(events, e)
	}
	return events
}

// compare orders events by time.
func (e Event) compare(other Event) int {
	return cmp.Or(other.turn.ago-e.turn.ago, e.place-other.place, e.step-other.step)
}

// idle reports whether nothing was done in the event: its call was denied, or it is a load from an earlier turn.
func (e Event) idle() bool { return e.Call.Status == run.Denied || e.carried }

// done returns the events of the turn in which the agent did what the matchers match.
func (t *turn) done(matchers Matchers) []Event {
	return slices.DeleteFunc(t.find(matchers), Event.idle)
}

// inLine reports whether the event is one command of a shell line.
func (e Event) inLine() bool { return e.step != wholeCall && e.step != afterCall }

var shellTools = []string{"bash", "shell", "powershell", "exec", "exec_command", "shell_command", "run_skill_script"}

// Blind reports whether a run used a shell but recorded no command, as a trace without content does.
func Blind(calls []run.Call) bool {
	return !slices.ContainsFunc(calls, func(c run.Call) bool { return c.Command != "" }) &&
		slices.ContainsFunc(calls, func(c run.Call) bool { return slices.Contains(shellTools, strings.ToLower(c.Name)) })
}

// Matches reports whether the matcher matches any call of the run being judged, or its reply.
func (t *Trace) Matches(m Matcher) bool {
	if m.Kind == Reply {
		return t.own.run.Response != nil && m.regexp.MatchString(*t.own.run.Response)
	}
	return len(t.own.find(Matchers{m})) > 0
}
