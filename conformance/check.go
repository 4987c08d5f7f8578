package main

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/skilltriage/skilltriage/internal/core/run"
)

// check compares the server's runs with the scenario, and with what the model was really sent.
func (p *session) check(runs []judgedRun) error {
	// A runtime that keeps a subagent's work apart makes further runs of it.
	var delegated []run.Call
	runs = slices.DeleteFunc(runs, func(r judgedRun) bool {
		if r.Run.Attributes["subagent"] != "" {
			delegated = append(delegated, r.Run.Calls...)
		}
		return r.Run.Attributes["subagent"] != ""
	})
	if len(runs) != len(p.Turns) {
		return fmt.Errorf("the server has %d runs, want %d", len(runs), len(p.Turns))
	}
	var faults []error
	for i, r := range runs {
		c := &comparison{}
		p.checkTurn(c, p.Turns[i], r)
		c.equal("session", r.Run.SessionID, runs[0].Run.SessionID)
		checkCommands(c, &r.Run, delegated, p.commands[i])
		for _, fault := range c.faults {
			faults = append(faults, fmt.Errorf("turn %d: %s", i+1, fault))
		}
	}
	return errors.Join(faults...)
}

type comparison struct{ faults []string }

func (c *comparison) equal(what string, got, want any) {
	if fmt.Sprint(got) != fmt.Sprint(want) {
		c.faults = append(c.faults, fmt.Sprintf("%s is %q, want %q", what, fmt.Sprint(got), fmt.Sprint(want)))
	}
}

func (p *session) checkTurn(c *comparison, t turn, judged judgedRun) {
	r := &judged.Run
	var verdicts []string
	for _, v := range judged.Verdicts {
		c.equal("the verdict's skill", v.Skill, "release")
		c.equal("stale", v.Stale, p.Skill == "outdated")
		verdicts = append(verdicts, strings.TrimSuffix(v.Bucket+": "+v.Cause, ": "))
	}
	c.equal("the verdict", strings.Join(verdicts, ", "), t.wantIn(p.driver))
	c.equal("the runtime", r.Attributes["runtime"], p.driver.name)
	if !slices.Contains(p.Recipe.Lacks, "project") {
		c.equal("the project", r.Project(), p.project())
	}
	c.equal("whether the model is named", r.Attributes["model"] != "", true)
	c.equal("the ending", r.Ending(), cmp.Or(t.endedIn(p.driver), run.Finished))
	if !t.Typed || !strings.HasSuffix(r.Request, " "+t.Prompt) {
		c.equal("the request", r.Request, t.Prompt)
	}
	if say := t.Model[len(t.Model)-1].Say; say != "" && !slices.Contains(p.Recipe.Lacks, "reply") {
		c.equal("the reply", *cmp.Or(r.Response, new("")), say)
	}
	if r.Selection != nil && r.Selection.Candidates != nil {
		listed := slices.ContainsFunc(r.Selection.Candidates, func(c run.Candidate) bool { return c.Name == "release" })
		c.equal("whether the skill is a candidate", listed, p.Skill != "missing")
	}
	for _, load := range r.Injected {
		if load.Via != run.ViaCarried {
			c.equal("whether the person asked for the skill", load.Via == run.ViaUser, t.Typed)
			c.equal("whether the skill's text is known", load.BodySHA256 != "" && !load.Partial, !slices.Contains(p.Recipe.Lacks, "text"))
		}
	}
}

// checkCommands finds each command in the run, with its exit code, and has the run agree with the model on whether the
// skill's text was in the context then.
func checkCommands(c *comparison, r *run.Record, delegated []run.Call, commands []command) {
	rest := r.Calls
	for _, want := range commands {
		is := func(call run.Call) bool { return call.Command == want.line }
		at := slices.IndexFunc(rest, is)
		if at < 0 {
			c.equal("whether `"+want.Run+"` is on record, in its place", want.bySubagent && slices.ContainsFunc(delegated, is), true)
			continue
		}
		got := rest[at]
		rest = rest[at+1:]
		exit, wantExit := "unknown", fmt.Sprint(want.Exit)
		if got.Exit != nil {
			exit = fmt.Sprint(*got.Exit)
		}
		if want.Interrupt || want.Malformed {
			wantExit = "unknown"
		}
		c.equal("the exit code of `"+want.Run+"`", exit, wantExit)
		c.equal("whether a subagent ran `"+want.Run+"`", got.Agent != "", want.bySubagent)
		c.equal("whether the agent had the skill at `"+want.Run+"`", hadSkill(r, got), want.hadSkill)
	}
}

func hadSkill(r *run.Record, call run.Call) bool {
	return slices.ContainsFunc(r.Injected, func(load run.Injection) bool {
		return load.Agent == call.Agent && (load.At == nil || *load.At < call.I) && (load.LostAt == nil || *load.LostAt > call.I)
	})
}
