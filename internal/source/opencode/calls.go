package opencode

import (
	"cmp"
	"path"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"

	"github.com/skilltriage/skilltriage/internal/core/run"
	"github.com/skilltriage/skilltriage/internal/source"
	"github.com/skilltriage/skilltriage/internal/source/session"
	"github.com/skilltriage/skilltriage/internal/source/skillfile"
)

func (c *conversation) call(p *part, message, agent string) {
	state := &p.State
	if state.Status == "pending" {
		// The model is still writing the call.
		return
	}
	call := c.Call(session.Use{Tool: p.Tool, Arguments: state.Input, Time: state.Time.Start.Time, Agent: agent})
	if call.Kind() == session.Delegate && state.Metadata.SessionID != "" {
		c.delegations[state.Metadata.SessionID] = call
	}
	if state.Status == "running" {
		return
	}
	r := c.outcome(state, call.Kind())
	r.Message = message
	call.Finish(r)
	if call.Kind() == session.Skill && !r.Failed {
		load := run.Injection{Name: call.Skill, Via: run.ViaModel, Dir: state.Metadata.Dir, Partial: state.Metadata.Truncated}
		if body := skillContent.FindStringSubmatch(state.Output); body != nil && !load.Partial {
			load.Body = body[1]
		}
		c.Load(session.Load{Injection: load, Call: call, Message: message})
	}
}

var (
	skillContent = regexp.MustCompile(`(?s)\A<skill_content [^\n]*\n# Skill: [^\n]*\n\n(.*)\n\nBase directory for this skill: `)
	denial       = regexp.MustCompile(`rejected permission to use|prevents you from using this specific tool call`)
	outputCut    = regexp.MustCompile(`\A\.\.\.output truncated\.\.\.\n\n[^\n]*\n\n`)
	shellRemarks = regexp.MustCompile(`(?s)\n\n<(?:shell|bash)_metadata>\n(.*)</(?:shell|bash)_metadata>\z`)
	numberedLine = regexp.MustCompile(`(?m)^0*(\d+)[:|] (.*)$`)
	endOfFile    = regexp.MustCompile(`(?m)^\(End of file - total \d+ lines\)$`)
)

func (c *conversation) outcome(state *toolState, kind session.Kind) session.Result {
	r := session.Result{Time: state.Time.End.Time, Text: cmp.Or(state.Output, state.Error), Failed: state.Status == "error"}
	switch {
	case r.Failed && denial.MatchString(r.Text):
		r.Status = run.Denied
	case r.Failed && strings.Contains(r.Text, "Tool execution aborted"):
		r.Status = run.Interrupted
	case r.Failed:
	case kind == session.Read:
		return fileLines(r)
	case kind == session.Shell:
		r = commandOutcome(r, state.Metadata.Exit.Value)
	}
	r.Cut = state.Metadata.Truncated
	if r.Cut && c.outputs != "" && state.Metadata.OutputPath != "" {
		r.SideFile = filepath.Join(c.outputs, path.Base(skillfile.Slashed(state.Metadata.OutputPath)))
	}
	return r
}

func commandOutcome(r session.Result, exit *int) session.Result {
	r.Exit, r.Text = exit, r.Text[len(outputCut.FindString(r.Text)):]
	if remarks := shellRemarks.FindStringSubmatch(r.Text); remarks != nil && exit == nil {
		r.Text, r.Status = strings.TrimSuffix(r.Text, remarks[0]), run.Interrupted
		if strings.Contains(remarks[1], "exceeding timeout") {
			r.Status = run.Timeout
		}
	}
	// Older releases keep the start of a long output, and say so after it.
	if start, _, found := strings.Cut(r.Text, " truncated...\n\nThe tool call succeeded but the output was truncated"); found {
		r.Text = start + source.UnseenEnd
	}
	return r
}

// fileLines takes the numbers off the lines that a read returned. What follows the file may have numbered lines of its own.
func fileLines(r session.Result) session.Result {
	content, _, _ := strings.Cut(r.Text, "\n</content>")
	var text strings.Builder
	for _, line := range numberedLine.FindAllStringSubmatch(content, -1) {
		r.To, _ = strconv.Atoi(line[1])
		r.From = cmp.Or(r.From, r.To)
		text.WriteString(line[2] + "\n")
	}
	if endOfFile.MatchString(content) {
		r.To = session.EndOfFile
	}
	r.Text, r.Cut = text.String(), r.From == 0 || strings.Contains(content, "... (line truncated to ")
	return r
}
