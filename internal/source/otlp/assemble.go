package otlp

import (
	"cmp"
	"fmt"
	"slices"
	"sort"

	"github.com/skilltriage/skilltriage/internal/core/run"
	"github.com/skilltriage/skilltriage/internal/source"
)

// NoRun is why a whole trace gives no run.
const NoRun = "a trace has no invoke_agent or execute_tool span (attribute gen_ai.operation.name)"

// Assemble builds the runs of a trace, not yet normalized. They are the same for any order or repetition of the spans.
//
// The first run has the trace's id, and later ones have "-2", "-3" and so on after it. More spans never give fewer
// runs, and always give a higher revision, so the runs of a part of a trace are all replaced by those of the whole.
func Assemble(trace Trace) []*run.Record {
	t := newTree(trace.Spans)
	if !slices.ContainsFunc(t.nodes, makesRun) || t.isClaudeNotice() {
		return nil
	}
	turns := t.turns()
	records := make([]*run.Record, len(turns))
	for i, turn := range turns {
		r := turn.record()
		r.ID, r.TraceID, r.Revision = trace.ID, trace.ID, source.Revision(int64(len(t.nodes)))
		if i > 0 {
			r.ID = fmt.Sprintf("%s-%d", trace.ID, i+1)
		}
		if len(turns) > 1 {
			r.SessionID = cmp.Or(r.SessionID, trace.ID)
		}
		records[i] = r
	}
	return records
}

// Root returns the span with no parent, which is sent last, or nil if it is not among the spans.
func (t Trace) Root() *Span {
	if i := slices.IndexFunc(t.Spans, func(s Span) bool { return s.Parent == 0 }); i >= 0 {
		return &t.Spans[i]
	}
	return nil
}

// HasEnded reports whether the last span to expect has arrived: the root, or the one by which an agent's process was entered.
func (t Trace) HasEnded() bool {
	return slices.ContainsFunc(newTree(t.Spans).nodes, func(n *node) bool { return n.Parent == 0 || n.entered && n.Kind == Agent })
}

// MayLackRun reports whether the span is a root that is sent also where no run is, or before the agent below it.
func (s *Span) MayLackRun() bool {
	return s.Kind == Workflow || s.Runtime == adkRuntime || s.Runtime == claudeRuntime
}

func makesRun(n *node) bool { return n.Kind == Agent || n.Kind == Tool || n.Candidates != nil }

// node is a span in its place.
type node struct {
	*Span
	// agent is the nearest agent at or above the span, and top the outermost agent or workflow.
	agent, top *node
	// call is the nearest tool above the span. Of a tool, outcome is the span that says how it ended, and inner the
	// first call or model's span that was made within it.
	call, outcome, inner *node
	// began is when a tool set to work, which is its start unless its outcome tells better.
	began int64
	depth int
	// rooted says that all of the span's ancestors have arrived, and entered that all in its process have.
	rooted, entered, visited bool
}

// tree holds each span once, in the order of their starts with parents first.
type tree struct{ nodes []*node }

func newTree(spans []Span) tree {
	byID := make(map[uint64]*node, len(spans))
	var t tree
	for i := range spans {
		if s := &spans[i]; byID[s.ID] == nil {
			byID[s.ID] = &node{Span: s, began: s.Start}
			t.nodes = append(t.nodes, byID[s.ID])
		}
	}
	// Where parents form a loop, the place at which it is entered decides how it is cut.
	slices.SortFunc(t.nodes, func(a, b *node) int { return cmp.Compare(a.ID, b.ID) })
	var path []*node
	for _, n := range t.nodes {
		for path = path[:0]; n != nil && !n.visited; n = byID[n.Parent] {
			n.visited = true
			path = append(path, n)
		}
		for _, child := range slices.Backward(path) {
			child.descend(n)
			n = child
		}
	}
	slices.SortStableFunc(t.nodes, func(a, b *node) int { return cmp.Or(cmp.Compare(a.Start, b.Start), a.depth-b.depth) })
	for _, n := range t.nodes {
		switch {
		case n.call == nil:
		case n.Kind == Outcome:
			n.call.outcome = n
		case n.Kind == Tool || n.Kind == Model:
			n.call.inner = cmp.Or(n.call.inner, n)
		}
	}
	return t
}

// descend places n below parent, which is nil if n has none or it has not arrived.
func (n *node) descend(parent *node) {
	if parent == nil {
		n.rooted = n.Parent == 0
	} else {
		n.agent, n.top, n.depth, n.rooted = parent.agent, parent.top, parent.depth+1, parent.rooted
		n.call = parent.call
		if parent.Kind == Tool {
			n.call = parent
		}
	}
	n.entered = n.Remote || parent != nil && parent.entered
	if n.Kind == Agent {
		n.agent = n
	}
	if n.top == nil && (n.Kind == Agent || n.Kind == Workflow) {
		n.top = n
	}
}

// turns divides the spans among the runs. A span goes with its outermost agent, or else by its time.
func (t tree) turns() []turn {
	starts := t.laterStarts()
	turns := make([]turn, len(starts)+1)
	places := make(map[*node]int, len(starts))
	for i, start := range starts {
		places[start] = i + 1
	}
	begun := 0
	for _, n := range t.nodes {
		if n.top == n && n.rooted {
			begun = max(begun, places[n])
			places[n] = begun
		}
	}
	for _, n := range t.nodes {
		place, placed := places[n.top]
		if !placed {
			place = sort.Search(len(starts), func(i int) bool { return starts[i].Start >= n.Start })
		}
		turns[place] = append(turns[place], n)
	}
	return turns
}

// laterStarts returns the spans that begin a second or later run: the outermost agents, except one that takes over
// the request of the agent before it. An agent whose ancestors are missing may yet prove to be a subagent.
func (t tree) laterStarts() []*node {
	type task struct{ request, agent string }
	var starts []*node
	var previous *node
	seen := map[task]bool{}
	for _, n := range t.nodes {
		if n.top != n || !n.rooted {
			continue
		}
		key := task{n.Request, n.AgentName}
		if previous != nil && (n.Request != previous.Request || seen[key]) {
			starts = append(starts, n)
		}
		previous, seen[key] = n, true
	}
	return starts
}
