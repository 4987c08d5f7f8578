package otlp

import (
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/skilltriage/skilltriage/internal/core/run"
)

var typedCommand = regexp.MustCompile(`(?s)\A/([\pL\pN_:.-]+)(?:\s+(.*))?\z`)

func isClaudeCode(n *node) bool { return n.Runtime == claudeRuntime }

func isMainModel(n *node) bool { return n.Kind == Model && n.Subagent == "" }

// isClaudeNotice reports whether the spans are of an interaction that asked nothing of the agent, and in which it made no
// call: a built-in command, or the news that a background task has ended.
func (t tree) isClaudeNotice() bool {
	main := turn(t.nodes).mainAgent()
	if main == nil || !isClaudeCode(main) || slices.ContainsFunc(t.nodes, func(n *node) bool { return n.Kind == Tool }) {
		return false
	}
	return main.Request == "/compact" || strings.HasPrefix(main.Request, "<task-notification>") || !slices.ContainsFunc(t.nodes, isMainModel)
}

// joinOutcomes completes the calls of Claude Code with what the spans below them say. The nodes get spans of their own.
func (t turn) joinOutcomes() {
	lastModel := t.lastMainModel()
	for _, n := range t {
		if n.Kind != Tool || !isClaudeCode(n) {
			continue
		}
		span, call := *n.Span, *n.Call
		n.Span, span.Call = &span, &call
		outcome := n.outcome
		switch {
		case outcome == nil:
			call.Exit, span.Load = nil, nil
		case outcome.Call.Exit == nil || *outcome.Call.Exit != 0:
			call.Exit, call.Status, span.Load = outcome.Call.Exit, outcome.Call.Status, nil
			if call.Command == "" {
				call.Output = outcome.Call.Output
			}
			// An interrupt is recorded as a failure, but the model is never told of it.
			if call.Status == "" && n.Subagent == "" && (lastModel == nil || lastModel.Start <= n.Start) {
				call.Exit = nil
			}
		case call.Command != "" && mayBeTimeout(time.Duration(outcome.End-outcome.Start)):
			call.Exit, call.OutputCut = nil, true
		}
		if outcome != nil && outcome.Call.Status != run.Denied {
			// The tool's own span includes the wait for permission.
			n.began = outcome.Start
		}
	}
}

// mayBeTimeout reports whether a command ended just after a round number of seconds, which is what timeouts are set to.
// At its timeout Claude Code moves a command to the background, and records a success with what it has printed so far.
func mayBeTimeout(took time.Duration) bool {
	step := 5 * time.Second
	if took < 2*step {
		step = time.Second
	}
	return took >= 2*time.Second && took%step < step/10
}

func (t turn) lastMainModel() *node {
	for _, n := range slices.Backward(t) {
		if isMainModel(n) {
			return n
		}
	}
	return nil
}

// finishClaudeRun adds to a run of Claude Code what only the whole turn shows.
func (t turn) finishClaudeRun(r *run.Record) {
	// No span tells of a skill that came from a hook, with a subagent, or with the history of a session that was forked.
	r.LoadsMissing = true
	last := t.lastMainModel()
	if load, typed := typedSkill(r.Request); typed && last != nil && last.AtTerminal {
		r.Injected = slices.Insert(r.Injected, 0, load)
		if r.Selection == nil {
			r.Selection = &run.Selection{}
		}
		r.Selection.Selected = distinct(slices.Insert(r.Selection.Selected, 0, load.Name))
	}
	if len(r.Injected) == 0 {
		r.Selection, r.Injected = nil, nil
	}
	switch {
	case r.Ended != "":
	case last != nil && last.Unfinished:
		r.Ended = run.Stopped
	case t.awaitsSubagent():
		r.Ended = run.Open
	}
}

// typedSkill returns the load that a prompt stands for if it reached the model. That holds only at a terminal: with
// `claude -p` and the SDK, the name of a skill that is not installed reaches the model too.
func typedSkill(prompt string) (load run.Injection, typed bool) {
	match := typedCommand.FindStringSubmatch(prompt)
	if match == nil || match[1] == "goal" || match[1] == "plan" {
		return run.Injection{}, false
	}
	return run.Injection{Name: match[1], Via: run.ViaUser, Arguments: match[2]}, true
}

// awaitsSubagent reports whether a subagent that outlives the call which started it has yet to give its last reply.
func (t turn) awaitsSubagent() bool {
	working := map[string]bool{}
	for _, n := range t {
		switch {
		case n.Kind != Model || n.Subagent == "":
		case n.Unfinished && (n.call == nil || n.End > n.call.End):
			working[n.Subagent] = true
		default:
			delete(working, n.Subagent)
		}
	}
	return len(working) > 0
}
