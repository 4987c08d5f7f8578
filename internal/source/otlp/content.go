package otlp

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/go-faster/jx"

	"github.com/skilltriage/skilltriage/internal/source"
)

var (
	resultKeys = []string{"gen_ai.tool.call.result", "gcp.vertex.agent.tool_response", "output.value"}
	// writtenKeys are the arguments in which runtimes' file tools take their new text.
	writtenKeys = []string{"content", "file_text", "new_string", "new_str", "newString", "insert_text"}
	cutMark     = regexp.MustCompile(`(?i)[\[<(…][^\n\]>)]{0,40}truncated[^\n\]>)]{0,60}[\]>)…]|\AOutput too large`)
)

// outputCut reports whether the span lacks any of what the call printed, as all do with content capture off.
func (t toolSpan) outputCut() bool {
	if t.output == "" {
		return !slices.ContainsFunc(resultKeys, func(key string) bool {
			value, sent := t.Get(key)
			return sent && value.AsString() != hidden
		})
	}
	return isCutJSON(t.output) || hasCutMark(t.printed())
}

// hasCutMark looks for the words first, which is many times faster than the regexp.
func hasCutMark(text string) bool {
	lower := strings.ToLower(text)
	return (strings.Contains(lower, "truncated") || strings.HasPrefix(lower, "output too large")) && cutMark.MatchString(text)
}

// isCutJSON reports whether text is an object that a limit on the length of attributes broke off.
func isCutJSON(text string) bool {
	return strings.HasPrefix(text, `{"`) && !strings.HasSuffix(strings.TrimSpace(text), "}")
}

// hasAnyKey reports whether text is a whole JSON object with one of the keys, whatever its value.
func hasAnyKey(text string, keys []string) (found bool) {
	err := jx.DecodeStr(text).ObjBytes(func(d *jx.Decoder, key []byte) error {
		found = found || slices.Contains(keys, string(key))
		return d.Skip()
	})
	return found && err == nil
}

// keepInput keeps what the call was given besides its command and its path.
func (t toolSpan) keepInput(s *Span) {
	call := s.Call
	s.Delegates = slices.Contains([]string{"task", "agent", "spawn_agent"}, strings.ToLower(t.name))
	switch {
	case t.name == "apply_patch":
		call.SetInput(source.PatchText(cmp.Or(t.args.text("input", "patch"), t.input)))
	case t.runsCommand() || call.Command != "":
		call.Dir = cmp.Or(t.text(workingDirectoryKey), t.args.text("workdir", "cwd", "dir_path"))
		return
	case t.path != "" && hasAnyKey(t.input, writtenKeys):
		s.Writes = true
		call.SetInput(source.WrittenText(t.args.text(writtenKeys...)))
	case s.Delegates && t.args.text("subagent_type", "agent_type") != "":
		call.SetInput(source.SubagentInput(t.args.text("subagent_type", "agent_type"), t.args.text("description", "task_name")))
	default:
		call.SetInput(source.CompactJSON([]byte(t.input)))
	}
	call.InputCut = call.InputCut || isCutJSON(t.input)
}
