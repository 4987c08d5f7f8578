package otlp

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"sort"
	"time"

	"github.com/skilltriage/skilltriage/internal/core/run"
	"github.com/skilltriage/skilltriage/internal/source/skillfile"
)

// turn is the spans of one run, in the order of their starts. It is never empty.
type turn []*node

func (t turn) record() *run.Record {
	main := t.mainAgent()
	r := &run.Record{CarriesLoads: true}
	t.tag(r)
	t.identify(r, main)
	t.converse(r, main)
	t.joinOutcomes()
	t.act(r, main)
	t.locate(r, main)
	r.Ended = t.ending(r)
	if slices.ContainsFunc(t, isClaudeCode) {
		t.finishClaudeRun(r)
	}
	return r
}

// maxTurnIDs is enough for the model's first reply, by which a log names the turn, behind some that are not the agent's.
const maxTurnIDs = 12

// identify notes the ids by which the server tells that the runtime's own log has the same turn.
func (t turn) identify(r *run.Record, main *node) {
	for _, n := range t {
		for _, id := range n.TurnIDs {
			if len(r.TurnIDs) < maxTurnIDs && n.agentName(main) == "" {
				r.NoteTurnID(run.FromTraces, id)
			}
		}
	}
}

// ending tells a run whose agent failed, and one whose agent's span, which is sent last, has yet to come.
func (t turn) ending(r *run.Record) run.Ending {
	switch outermost := slices.IndexFunc(t, func(n *node) bool { return n.top == n }); {
	case outermost >= 0 && t[outermost].Failed && r.Response == nil:
		return run.Stopped
	case outermost < 0 && !slices.ContainsFunc(t, func(n *node) bool { return n.rooted || n.entered }):
		return run.Open
	}
	return ""
}

// delegated reports whether any of the run's spans is a subagent's.
func (t turn) delegated(main *node) bool {
	return slices.ContainsFunc(t, func(n *node) bool { return n.agentName(main) != "" })
}

// worksOn reports whether the read of a SKILL.md was that of source: one that the run changes, or that was not on offer.
func worksOn(n *node, written skillfile.Work, offered []run.Candidate) bool {
	return n.Load.Via == run.ViaRead && (written.Has(skillfile.Resolve("", n.Call.Path)) ||
		offered != nil && !slices.ContainsFunc(offered, func(c run.Candidate) bool { return c.Name == n.Load.Name }))
}

func (t turn) mainAgent() *node {
	if i := slices.IndexFunc(t, func(n *node) bool { return n.Kind == Agent }); i >= 0 {
		return t[i]
	}
	return nil
}

// agentName names the agent in which n took place, and is empty for the main one.
func (n *node) agentName(main *node) string {
	a := n.agent
	if n.Subagent != "" {
		return n.Subagent
	}
	if a == nil || a == main || (a.AgentName == main.AgentName && a.depth <= main.depth) {
		return ""
	}
	return cmp.Or(a.AgentName, fmt.Sprintf("%016x", a.ID))
}

// tag fills in the fields that describe the run as a whole. The earliest span that has one decides.
func (t turn) tag(r *run.Record) {
	first := t[max(0, slices.IndexFunc(t, func(n *node) bool { return n.Kind != "" }))]
	tags := Tags{Attributes: map[string]string{}}
	var model string
	for _, n := range t {
		tags.fill(n.Tags)
		r.SessionID, model = cmp.Or(r.SessionID, n.Session), cmp.Or(model, n.ModelName)
	}
	r.Time = time.Unix(0, first.Start).UTC()
	r.Attributes = map[string]string{"runtime": first.Runtime}
	if model != "" {
		r.Attributes["model"] = model
	}
	maps.Copy(r.Attributes, tags.Attributes)
	r.Source, r.Registry = tags.Source, tags.Registry
	r.Expected, r.Unwanted = slices.Clone(tags.Expected), slices.Clone(tags.Unwanted)
}

// converse takes the request from the first span that has one, and the reply from the outermost agent or else from
// the last call of a model.
func (t turn) converse(r *run.Record, main *node) {
	var outer, inner string
	for _, n := range t {
		if r.Request == "" && n.agentName(main) == "" {
			r.Request, r.RequestKey = n.Request, n.RequestKey
		}
		switch {
		case n.top == n:
			outer = cmp.Or(n.Response, outer)
		case n.Kind != Workflow:
			inner = cmp.Or(n.Response, inner)
		}
	}
	if reply := cmp.Or(outer, inner); reply != "" {
		r.Response = &reply
	}
}

// act fills in the calls and the skills.
func (t turn) act(r *run.Record, main *node) {
	var (
		lists  [][]run.Candidate
		tools  []*node
		starts []int64
		known  bool
	)
	selected, loads, written := []string{}, newLoadList(), skillfile.Work{}
	if main != nil {
		r.Calls = []run.Call{}
	}
	for _, n := range t {
		if n.Candidates != nil {
			lists = append(lists, n.Candidates)
		}
		known = known || n.TellsLoads || n.Candidates != nil
		if n.Writes {
			written.Add("", n.Call.Path)
		}
	}
	offered, delegated := union(lists...), t.delegated(main)
	for _, n := range t {
		if n.Kind != Tool {
			continue
		}
		call := *n.Call
		call.I, call.Agent = len(r.Calls)+1, n.agentName(main)
		if n.End >= n.Start {
			call.MS = new(int(time.Duration(n.End - n.Start).Milliseconds()))
		}
		// Claude Code puts each subagent's spans below the call that started it.
		seen := n.inner != nil || delegated && !isClaudeCode(n)
		call.CallsMissing = n.Delegates && !seen && call.Status != run.Denied && (call.Exit == nil || *call.Exit == 0)
		r.Calls, tools, starts = append(r.Calls, call), append(tools, n), append(starts, n.Start)
		if call.Skill != "" {
			selected = append(selected, call.Skill)
		}
		if n.Load != nil && !worksOn(n, written, offered) {
			load := *n.Load
			load.At, load.Agent = new(call.I), call.Agent
			if n.inner != nil && n.inner.Subagent != "" {
				// The skill was run as a subagent, which alone got its text.
				load.Agent = n.inner.Subagent
			}
			loads.add(load, n.Start)
		}
	}
	countOverlaps(r.Calls, tools)
	for _, n := range t {
		for _, m := range n.Mentions {
			loads.mention(m, n.agentName(main), starts, selected)
		}
	}
	for _, load := range loads.all {
		selected = append(selected, load.Name)
	}
	if known || len(selected) > 0 {
		r.Selection = &run.Selection{Candidates: offered, Selected: distinct(selected)}
		r.Injected = loads.all
	}
}

// clockSlack is how far a span may seem to reach into the next one, since SDKs round their clocks.
const clockSlack = 10 * time.Millisecond

// countOverlaps gives each call the number of the next ones that began before it ended. The calls of a subagent are its
// starter's own work, so that one has none.
func countOverlaps(calls []run.Call, tools []*node) {
	// The calls are in order, so none counts as having begun before the one ahead of it.
	began := make([]int64, len(tools))
	for i, n := range tools {
		began[i] = max(n.began, began[max(0, i-1)])
	}
	for i, n := range tools {
		if n.inner == nil && !n.Delegates {
			calls[i].Overlaps, _ = slices.BinarySearch(began[i+1:], n.End-int64(clockSlack))
		}
	}
}

// loadList is a run's loads with the times at which they began.
type loadList struct {
	all    []run.Injection
	times  []int64
	byName map[string][]int
}

func newLoadList() *loadList { return &loadList{all: []run.Injection{}, byName: map[string][]int{}} }

func (l *loadList) add(load run.Injection, at int64) {
	l.byName[load.Name] = append(l.byName[load.Name], len(l.all))
	l.all, l.times = append(l.all, load), append(l.times, at)
}

// mention adds what m says to the skill's latest load by then, or else to its first. With no such load it may be one:
// starts are those of the run's calls, and asked are the skills that a call tried to load.
func (l *loadList) mention(m Mention, agent string, starts []int64, asked []string) {
	if places := l.byName[m.Name]; len(places) > 0 {
		after := sort.Search(len(places), func(i int) bool { return l.times[places[i]] > m.Time })
		describe(&l.all[places[max(0, after-1)]], m.Injection)
		return
	}
	if m.Via == "" || (m.Via == run.ViaPreload && slices.Contains(asked, m.Name)) {
		return
	}
	m.Agent = agent
	if before, _ := slices.BinarySearch(starts, m.Time); before > 0 {
		m.At = new(before)
	}
	l.add(m.Injection, m.Time)
}

func distinct(names []string) []string {
	seen := make(map[string]bool, len(names))
	return slices.DeleteFunc(names, func(name string) bool {
		repeated := seen[name]
		seen[name] = true
		return repeated
	})
}
