package rule

import (
	"bytes"
	"cmp"
	"slices"
	"sort"
	"strings"

	"github.com/skilltriage/skilltriage/internal/core/run"
	"github.com/skilltriage/skilltriage/internal/core/shell"
)

// turn is one run of a trace. It parses each line at most once, and only if a matcher might match it.
type turn struct {
	run   *run.Record
	loads []run.Injection
	// index is the turn's place in its session, and callsBefore counts the calls of the turns before it.
	index, callsBefore int

	// text is the searchable form of all calls, and ends says where each call's part of it ends.
	text []byte
	ends []int
	// open holds the places of the shell lines that have a variable or a wildcard.
	open  []int
	lines map[int][]shell.Command
	// removed is nil until it is asked for.
	removed []removal
}

// prepare builds the searchable text: tool name, command, path, skill and folder, in lower case, without quotes and backslashes.
func (t *turn) prepare() {
	size := 0
	for i := range t.run.Calls {
		call := &t.run.Calls[i]
		size += len(call.Name) + len(call.Command) + len(call.Path) + len(call.Skill) + len(call.Dir) + 5
	}
	text, n := make([]byte, size), 0
	t.ends = make([]int, len(t.run.Calls))
	for i := range t.run.Calls {
		call := &t.run.Calls[i]
		for _, field := range [...]string{call.Name, call.Command, call.Path, call.Skill, call.Dir} {
			n += squeeze(text[n:], field) + 1
		}
		t.ends[i] = n
		if strings.IndexByte(call.Command, '$') >= 0 || strings.IndexByte(call.Command, '*') >= 0 {
			t.open = append(t.open, i)
		}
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

func (t *turn) textStart(place int) int {
	if place == 0 {
		return 0
	}
	return t.ends[place-1]
}

// next returns the first call from place on whose searchable text has literal, or -1.
func (t *turn) next(literal string, place int) int {
	if place >= len(t.run.Calls) {
		return -1
	}
	from := t.textStart(place)
	at := bytes.Index(t.text[from:], []byte(literal))
	if at < 0 {
		return -1
	}
	for t.ends[place] <= from+at {
		place++
	}
	return place
}

// appendEvents adds, in order, the events of the turn that any of the matchers matches or may match.
func (t *turn) appendEvents(events []Event, matchers Matchers) []Event {
	if t.ends == nil {
		t.prepare()
	}
	start := len(events)
	for i := range matchers {
		m := &matchers[i]
		if m.kind.match == nil {
			continue
		}
		for place := t.next(m.literal, 0); place >= 0; place = t.next(m.literal, place+1) {
			events = m.kind.match(m, events, t, place)
		}
		if m.loose {
			events = t.appendLoose(events, m)
		}
		if m.Kind == Skill {
			events = t.appendLoads(events, m)
		}
	}
	own := narrow(events[start:])
	// Of two events at one position, the last one counts, so that is the sure one.
	slices.SortStableFunc(own, func(a, b Event) int { return cmp.Or(a.compare(b.position), cmp.Compare(b.uncertainty, a.uncertainty)) })
	return events[:start+len(own)]
}

// appendLoose adds the events of the lines in which a variable or a wildcard may stand for the matcher's literal.
func (t *turn) appendLoose(events []Event, m *Matcher) []Event {
	for _, place := range t.open {
		text := t.text[t.textStart(place):t.ends[place]]
		if bytes.Contains(text, []byte(m.looseLiteral)) && !bytes.Contains(text, []byte(m.literal)) {
			events = m.kind.match(m, events, t, place)
		}
	}
	return events
}

// appendLoads adds the loads of a skill, since one that the user typed or the runtime preloaded has no call.
func (t *turn) appendLoads(events []Event, m *Matcher) []Event {
	loads := t.loads
	if t.run.Injected == nil && t.run.Selection != nil {
		for _, name := range t.run.Selection.Selected {
			loads = append(slices.Clip(loads), run.Injection{Name: name})
		}
	}
	for _, load := range loads {
		if !m.namesSkill(load.Name) {
			continue
		}
		e := Event{
			Call: &run.Call{Skill: load.Name, Agent: load.Agent, Exit: new(0)}, in: t, matcher: m,
			position: position{t.index, -1, afterCall}, carried: load.Via == run.ViaCarried,
		}
		if load.At != nil {
			e.Call.I, e.place = *load.At, t.placeAfter(*load.At)-1
		}
		events = append(events, e)
	}
	return events
}

// placeAfter returns the place of the first call with a higher number.
func (t *turn) placeAfter(number int) int {
	return sort.Search(len(t.run.Calls), func(i int) bool { return t.run.Calls[i].I > number })
}

// lost reports whether compaction had dropped, by the call with that number, every load of the skill that m names.
func (t *turn) lost(m *Matcher, number int) (lost bool) {
	for _, load := range t.loads {
		if !m.namesSkill(load.Name) || load.At != nil && *load.At >= number {
			continue
		}
		if load.LostAt == nil || *load.LostAt > number {
			return false
		}
		lost = true
	}
	return lost
}

func (t *turn) event(m *Matcher, place, step int) Event {
	return Event{Call: &t.run.Calls[place], in: t, matcher: m, position: position{t.index, place, step}}
}

// commands returns the simple commands of the call at place.
func (t *turn) commands(place int) []shell.Command {
	if t.run.Calls[place].Command == "" {
		return nil
	}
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
// No caller may change them.
func Commands(call *run.Call) []shell.Command {
	if call.Command == "" || isPatch(call) || skillOf(call) != "" {
		return nil
	}
	if strings.EqualFold(call.Name, "powershell") || strings.EqualFold(call.Name, "pwsh") || strings.EqualFold(call.Name, "cmd") {
		return shell.Parse(call.Command, shell.PowerShell)
	}
	return shell.Repeated(call.Command)
}

// skillOf returns the skill that a call asked for.
func skillOf(call *run.Call) string {
	if strings.EqualFold(call.Name, "skill") {
		return cmp.Or(call.Skill, call.Command, call.Path)
	}
	return call.Skill
}

var shellTools = []string{"bash", "shell", "powershell", "exec", "exec_command", "shell_command", "run_skill_script"}

// Blind reports whether a run used a shell but recorded no command, as a trace without content does.
func Blind(calls []run.Call) bool {
	return !slices.ContainsFunc(calls, func(c run.Call) bool { return c.Command != "" }) &&
		slices.ContainsFunc(calls, func(c run.Call) bool { return slices.Contains(shellTools, strings.ToLower(c.Name)) })
}
