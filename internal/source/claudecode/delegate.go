package claudecode

import (
	"cmp"
	"slices"
	"strings"

	"github.com/skilltriage/skilltriage/internal/core/run"
)

// delegation is what the result of a call says about the subagent that it set to work.
type delegation struct {
	// agent is nil if the result does not name one.
	agent    *subagent
	workflow string
	// calls is how many it made, if that is said.
	calls *int
	// none says that the result shows no subagent to have worked, and found that one was matched to the call by time.
	none, found bool
}

func (c *call) startsAgent() bool {
	return c.Name == "Task" || c.Name == "Agent" || c.Name == "Workflow"
}

func (s *session) delegate(c *call, r result) {
	d := &c.delegation
	d.workflow, d.calls = r.workflow, r.agentCalls
	d.none = c.failed && c.Status != run.Interrupted || r.present && r.agent == "" && r.workflow == "" && r.agentCalls == nil
	if r.agent != "" {
		c.starts(s.agents.link(r.agent, c.place))
	}
}

func (c *call) starts(agent *subagent) {
	kind, _, _ := strings.Cut(c.Input, "\n")
	c.delegation.agent, agent.named = agent, true
	agent.researches = agent.researches || kind == "Explore" || kind == "Plan"
}

// progress takes a subagent's line that its parent's file repeats, unless the subagent has a file of its own.
// Such lines are often written after the result of the call that they belong to.
func (s *session) progress(l *line) {
	data := l.raw.field("data")
	if kind := data.field("type").text(); kind != "agent_progress" && kind != "skill_progress" {
		return
	}
	inner, valid := parseLine(data.field("message"), l.number)
	callID, agentID := l.raw.field("parentToolUseID").text(), data.field("agentId").text()
	inner.agent, inner.relayed = cmp.Or(agentID, callID, unnamedAgent), true
	agent := s.agents.get(inner.agent)
	// A line that does not name its subagent may be in any of their files.
	inFile := s.hasFile(agent) || agentID == "" && slices.ContainsFunc(s.agents.list, s.hasFile)
	if !valid || inner.kind != "user" && inner.kind != "assistant" || inFile {
		return
	}
	t := s.turn
	resume := t.cursor
	if caller := s.calls[callID]; caller != nil && (caller.startsAgent() || caller.Skill != "") {
		caller.starts(agent)
		if caller.turn == t {
			t.cursor = cmp.Or(agent.cursor, caller.place)
		}
	}
	s.take(inner)
	if s.turn == t {
		agent.cursor, t.cursor = t.cursor, resume
	}
}

// matchStrays gives the subagents that worked in the turn, and that no result names, to the calls that name none.
func (s *session) matchStrays(t *turn) {
	strays, unnamed := 0, t.last[unnamedAgent] != nil
	for id := range t.last {
		if id != "" && s.calls[id] == nil && !s.agents.get(id).named {
			strays++
		}
	}
	for _, c := range t.calls {
		if d := &c.delegation; c.startsAgent() && d.agent == nil && d.workflow == "" && !d.none {
			d.found = strays > 0 || unnamed
			strays--
		}
	}
}

// callsMissing reports whether a call set a subagent to work whose calls are not all on record.
func (s *session) callsMissing(c *call) bool {
	d := c.delegation
	if d.none || d.found || !c.startsAgent() && d.agent == nil {
		return false
	}
	if d.workflow != "" {
		return !slices.ContainsFunc(s.agents.list, func(a *subagent) bool { return a.read && a.isIn(d.workflow) })
	}
	// A stream labels a subagent's lines with the id of the call.
	var seen int
	if labelled := s.agents.byID[c.id]; labelled != nil && labelled != d.agent {
		seen = labelled.calls
	}
	if d.agent != nil {
		seen += d.agent.calls
	}
	switch {
	case d.calls != nil:
		return seen < *d.calls
	case d.agent != nil && d.agent.read:
		return false
	}
	// The parent's file stops repeating the lines of a subagent that goes to the background.
	return seen == 0 || c.task != "" || !c.startsAgent() && c.Skill == ""
}

// standInForForks adds a call for each typed skill that went to a subagent whose calls are missing, to say so.
func (s *session) standInForForks(t *turn) {
	for _, l := range t.loads {
		if agent := s.agents.byID[l.Agent]; l.isTyped() && agent != nil && !agent.read && agent.calls == 0 {
			c := s.newCall("")
			c.Name, c.Skill, c.delegation.agent, c.declared, c.answered = "Skill", l.Name, agent, true, true
			reply := t.record.Response
			t.enter(c)
			t.record.Response = reply
		}
	}
}
