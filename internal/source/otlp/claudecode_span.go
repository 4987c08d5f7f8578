package otlp

import (
	"encoding/json"
	"regexp"
	"slices"
	"strings"

	"go.opentelemetry.io/collector/pdata/ptrace"

	"github.com/skilltriage/skilltriage/internal/core/run"
	"github.com/skilltriage/skilltriage/internal/source"
)

const (
	claudeRuntime = "claude-code"
	claudeScope   = "com.anthropic.claude_code.tracing"
	// claudeOutputBytes is a little under the length at which Claude Code keeps only an output's start, with no mark.
	claudeOutputBytes = 29_900
)

// excusedFailure matches a line with a program whose exit code 1 Claude Code reports as a success.
var excusedFailure = regexp.MustCompile(`(?:\A|[;&|(\n])\s*(?:\w+=\S*\s+)*(?:git\s[^;&|\n]*?)?(?:[ef]?grep|rg|find|diff|test|\[\[?)(?:\s|\z)`)

// readClaudeSpan fills in a span of Claude Code, which has attributes of its own for all that matters here.
func readClaudeSpan(s *Span, raw ptrace.Span) {
	attrs := attributes{raw.Attributes()}
	s.Kind, s.Subagent = "", attrs.text("agent_id")
	switch attrs.text("span.type") {
	case "interaction":
		s.Kind, s.Failed = Agent, raw.Status().Code() == ptrace.StatusCodeError
		if prompt := attrs.text("user_prompt"); prompt != "<REDACTED>" {
			s.Request = strings.TrimSpace(prompt)
		}
	case "llm_request":
		readClaudeModel(s, attrs)
	case "tool":
		readClaudeTool(s, raw)
	case "tool.execution":
		s.Kind, s.Call = Outcome, claudeOutcome(attrs)
	case "tool.blocked_on_user":
		if attrs.text("decision") == "reject" {
			s.Kind, s.Call = Outcome, &run.Call{Status: run.Denied}
		}
	}
}

// readClaudeModel leaves out the requests that are no part of the conversation, such as for a title or a summary.
func readClaudeModel(s *Span, attrs attributes) {
	from := attrs.text("query_source_safe")
	s.AtTerminal = strings.HasPrefix(from, "repl_main_thread")
	if from != "" && from != "sdk" && !s.AtTerminal && s.Subagent == "" {
		return
	}
	s.Kind, s.ModelName = Model, attrs.text("gen_ai.response.model", "gen_ai.request.model", "model")
	s.Unfinished = attrs.text("stop_reason") == "tool_use" || attrs.text("success") == "false"
	// Older versions name only the request, and some providers give a request no id.
	s.TurnIDs = slices.DeleteFunc([]string{attrs.text("gen_ai.response.id"), attrs.text("request_id")}, func(id string) bool { return id == "" })
}

// readClaudeTool gives the call the exit code that it has if its outcome, on a span below, is a success.
func readClaudeTool(s *Span, raw ptrace.Span) {
	attrs, content := attributes{raw.Attributes()}, eventAttributes(raw.Events(), "tool.output")
	call := &run.Call{
		Name: attrs.text("tool_name", "gen_ai.tool.name"), Command: attrs.text("full_command"), Path: attrs.text("file_path"),
		Exit: new(0), OutputCut: true,
	}
	s.Kind, s.Call = Tool, call
	switch call.Name {
	case "Bash", "PowerShell":
		readClaudeCommand(call, content)
	case "Skill":
		call.Skill = strings.TrimPrefix(attrs.text("skill_name"), "/")
		if call.Skill != "" {
			s.Load = &run.Injection{Name: call.Skill, Via: run.ViaModel}
		}
		call.InputCut = true
	case "Agent", "Task":
		// The description is not recorded.
		s.Delegates, call.Input, call.InputCut = true, attrs.text("subagent_type"), true
	case "Write", "Edit", "MultiEdit", "NotebookEdit":
		s.Writes = true
		readClaudeEdit(call, content)
	default:
		call.InputCut = true
	}
}

func readClaudeCommand(call *run.Call, content attributes) {
	output := content.text("output")
	// A command that was only started, in the background, is a success that printed nothing.
	if output == "" || excusedFailure.MatchString(call.Command) {
		call.Exit = nil
	}
	lacksEnd := len(output) >= claudeOutputBytes || content.text("output_truncated") == "true"
	if lacksEnd {
		output += "\n…"
	}
	call.OutputCut = output == "" || lacksEnd
	call.SetOutput(output)
}

// readClaudeEdit keeps the text that a call wrote: the whole file, or the lines that its diff adds.
func readClaudeEdit(call *run.Call, content attributes) {
	var hunks []struct{ Lines []string }
	if _, whole := content.Get("content"); whole {
		call.InputCut = content.text("content_truncated") == "true"
		call.SetInput(source.WrittenText(content.text("content")))
		return
	}
	if json.Unmarshal([]byte(content.text("diff")), &hunks) != nil {
		call.InputCut = true
		return
	}
	var added []string
	for _, hunk := range hunks {
		for _, line := range hunk.Lines {
			if text, adds := strings.CutPrefix(line, "+"); adds {
				added = append(added, text)
			}
		}
	}
	call.SetInput(source.WrittenText(added...))
}

// claudeOutcome says how a call ended. No exit code is recorded, so any failure is 1.
func claudeOutcome(attrs attributes) *run.Call {
	switch attrs.text("success") {
	case "true":
		return &run.Call{Exit: new(0)}
	case "false":
		outcome := &run.Call{Status: statusOf(attrs.text("error.type") + attrs.text("error_class"))}
		if outcome.Status == "" {
			outcome.Exit = new(1)
		}
		outcome.SetOutput(attrs.text("error"))
		return outcome
	}
	return &run.Call{}
}
