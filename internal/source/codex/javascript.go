package codex

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/skilltriage/skilltriage/internal/core/run"
)

var (
	// jsToken splits JavaScript well enough to tell code from strings and comments.
	jsToken = regexp.MustCompile(`//[^\n]*|/\*(?s:.*?)\*/|"(?:[^"\\\n]|\\(?s:.))*"|'(?:[^'\\\n]|\\(?s:.))*'|` +
		"`(?:[^`\\\\]|\\\\(?s:.))*`" + `|[\w$.]+|\S`)
	jsEscape = regexp.MustCompile(`\\(?:u[dD][89abAB][[:xdigit:]]{2}\\u[[:xdigit:]]{4}|u[[:xdigit:]]{4}|x[[:xdigit:]]{2}|(?s:.))`)
)

// scriptCall is a tool call as far as a script's source shows it.
type scriptCall struct {
	call    run.Call
	dir     string
	process identifier
}

// scanScript finds the tool calls in a script without running it. A command that is not a literal stays unknown.
func scanScript(code string) []scriptCall {
	tokens := slices.DeleteFunc(jsToken.FindAllString(code, -1), func(token string) bool {
		return strings.HasPrefix(token, "//") || strings.HasPrefix(token, "/*")
	})
	s := scriptScanner{early: map[string]bool{}}
	for i, token := range tokens {
		s.take(token, tokens[i+1:])
	}
	return s.calls
}

type scriptScanner struct {
	calls []scriptCall
	// early marks the tools whose literals were declared ahead of the call that uses them.
	early map[string]bool
	// open is the call whose arguments are being read, as its place in calls plus one.
	open int
	// dir is a working directory that came before its command.
	dir string
}

func (s *scriptScanner) take(token string, rest []string) {
	value, assigned := "", len(rest) >= 2 && (rest[0] == ":" || rest[0] == "=")
	if assigned {
		value = rest[1]
	}
	literal := isString(value) && (len(rest) == 2 || (rest[2] != "+" && rest[2] != "."))
	switch key := strings.Trim(token, `"'`); {
	case strings.HasPrefix(token, "tools.") && len(rest) > 0 && rest[0] == "(":
		s.begin(strings.TrimPrefix(token, "tools."))
	case token == "}" || token == ";":
		s.open, s.dir = 0, ""
	case literal && (key == "cmd" || (key == "command" && s.isOpen("shell_command"))):
		s.fill(run.Call{Name: execTool, Command: unquoteJS(value)})
	case literal && key == "workdir":
		s.dir = unquoteJS(value)
		if s.open > 0 {
			s.calls[s.open-1].dir = s.dir
		}
	case assigned && key == "session_id" && s.isOpen(pollTool):
		s.calls[s.open-1].process = identifier(strings.Trim(value, `"'`))
	case isString(token) && strings.Contains(token[:min(len(token), 24)], "*** Begin Patch"):
		s.fill(patchCall(unquoteJS(token)))
	}
}

func (s *scriptScanner) isOpen(tool string) bool {
	return s.open > 0 && s.calls[s.open-1].call.Name == tool
}

// begin notes a call, unless it is the one that uses the literals declared before it.
func (s *scriptScanner) begin(tool string) {
	s.open = 0
	if s.early[tool] {
		s.early[tool] = false
		return
	}
	s.calls = append(s.calls, scriptCall{call: run.Call{Name: strings.Clone(tool)}})
	s.open = len(s.calls)
}

// fill gives a literal to the call being read, or else makes it a call of its own.
func (s *scriptScanner) fill(literal run.Call) {
	tool := literal.Name
	if (!s.isOpen(tool) && !s.isOpen("shell_command")) || s.calls[s.open-1].call.Command != "" {
		s.calls = append(s.calls, scriptCall{call: run.Call{Name: tool}})
		s.open = len(s.calls)
		s.early[tool] = true
	}
	open := &s.calls[s.open-1]
	literal.Name = open.call.Name
	open.call, open.dir = literal, s.dir
}

func isString(token string) bool {
	return len(token) >= 2 && strings.ContainsRune("\"'`", rune(token[0]))
}

func unquoteJS(token string) string {
	return jsEscape.ReplaceAllStringFunc(token[1:len(token)-1], func(escape string) string {
		switch escape[1] {
		case 'u', 'n', 't', 'r':
			return decode[string]([]byte(`"` + escape + `"`))
		case 'x':
			if code, err := strconv.ParseUint(escape[2:], 16, 8); err == nil {
				return string(rune(code))
			}
		case '\n':
			return ""
		}
		return escape[1:]
	})
}
