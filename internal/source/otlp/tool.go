package otlp

import (
	"cmp"
	"path"
	"regexp"
	"strings"

	"go.opentelemetry.io/collector/pdata/ptrace"

	"github.com/skilltriage/skilltriage/internal/core/run"
	"github.com/skilltriage/skilltriage/internal/source"
	"github.com/skilltriage/skilltriage/internal/source/skillfile"
)

var (
	// Strands reports a missing skill as a successful result.
	notFound = regexp.MustCompile(`\ASkill '[^\n]*' not found`)
	// A receipt is the result of a loader whose runtime sends the body to the model in another way.
	receipt = regexp.MustCompile(`\A(?:Skill [^\n]* (?:loaded|activated)|Launching skill|Loaded skill[^\n]*\z|(?i:ok|done|loaded|success)\.?\z)`)
	// The wrappers that Gemini CLI and OpenCode put around a body.
	wrapped = regexp.MustCompile(`(?s)\A(?:<activated_skill [^\n]*\s*<instructions>(.*)</instructions>` +
		`|<skill_content [^\n]*\n# Skill: [^\n]*\n\n(.*)\n\nBase directory for this skill:)`)
)

// toolSpan is a tool's span with its content taken apart.
type toolSpan struct {
	attributes
	name            string
	input, output   string
	args, result    fields
	status          ptrace.Status
	errorType, path string
}

// readTool fills in the call and, if it loaded one, the skill. about is what the span's attributes say of a skill.
func readTool(s *Span, raw ptrace.Span, about run.Injection) {
	t := newToolSpan(raw)
	s.Call = &run.Call{Name: t.name, Command: t.command(), Path: t.path, Status: statusOf(t.errorType)}
	s.Call.OutputCut = t.outputCut()
	s.Call.SetOutput(t.printed())
	t.keepInput(s)
	if t.name == "list_skills" {
		s.Candidates = listing(t.printed())
	}
	s.Call.Skill = t.asksFor(about)
	s.Call.Exit = t.exit(s.Call)
	if t.failed() {
		return
	}
	switch {
	case s.Call.Skill != "":
		about.Name, about.Via = s.Call.Skill, run.ViaModel
		setBody(&about, t.body())
		s.Call.Output, s.Call.OutputCut, s.Call.FailuresKept = "", false, false
	case t.readsSkillFile():
		// File tools number or cut the lines, so the result is not the body.
		about.Name, about.Via = cmp.Or(about.Name, skillfile.Folder(t.path)), run.ViaRead
		about.Dir = skillfile.Dir(t.path)
	default:
		return
	}
	s.Load = &about
}

func newToolSpan(raw ptrace.Span) toolSpan {
	t := toolSpan{attributes: attributes{raw.Attributes()}, status: raw.Status()}
	t.name = t.text("gen_ai.tool.name", "tool.name")
	t.input = unquote(t.text("gen_ai.tool.call.arguments", "gcp.vertex.agent.tool_call_args", "input.value"))
	t.output = unquote(t.text(resultKeys...))
	t.args, t.result = readFields(t.input), readFields(t.output)
	t.errorType = t.text("error.type")
	t.path = cmp.Or(t.resource(), t.args.text("path", "file_path", "filePath", "absolute_path"))
	if t.name == "run_skill_script" {
		t.path = ""
	}
	return t
}

func (t toolSpan) resource() string {
	return t.text("gen_ai.skill.resource.name", "gen_ai.skill.resource.path", "adk.experimental.skill.resource.path")
}

func (t toolSpan) script() string {
	return t.text("gen_ai.skill.script.path", "adk.experimental.skill.script.path")
}

// runsCommand reports whether the call started a process, even if the trace does not say which.
func (t toolSpan) runsCommand() bool {
	switch strings.ToLower(t.name) {
	case "bash", "shell", "powershell", "execute", "exec_command", "shell_command", "run_shell_command", "run_skill_script":
		return true
	}
	return t.hasPrefix("process.") || t.script() != ""
}

func (t toolSpan) command() string {
	switch {
	case t.name == "apply_patch":
		return source.PatchHeaders(cmp.Or(t.args.text("input", "patch"), t.input))
	case t.name == "run_skill_script" || t.script() != "":
		script := cmp.Or(t.script(), t.args.text("script_path", "file_path", "script_name"), t.resource())
		if script == "" {
			return ""
		}
		return strings.TrimSpace(source.ShellLine([]string{script}) + " " + t.args.text("args"))
	case t.path != "" && !t.runsCommand():
		// An editor's "command" argument is a verb such as "view".
		return ""
	case t.args == nil && t.runsCommand() && t.input != "" && !strings.HasPrefix(t.input, "{"):
		return t.input
	}
	return cmp.Or(t.args.text("command", "cmd"), t.text("github.copilot.tool.parameters.command", "process.command_line"))
}

// asksFor returns the skill that the call tried to load, if it did.
func (t toolSpan) asksFor(about run.Injection) string {
	switch t.name {
	case "skill", "Skill", "skills", "load_skill", "activate_skill", "invoke_skill", "skill_view", "get_skill_instructions":
		if t.path != "" && path.Base(t.path) != "SKILL.md" {
			return ""
		}
		return cmp.Or(t.text("gen_ai.skill.name"), t.args.text("skill", "skill_name", "name"), about.Name)
	case "load_skill_resource", "read_skill_resource", "get_skill_reference":
		return ""
	}
	if t.resource() != "" || t.runsCommand() || t.command() != "" {
		return ""
	}
	return t.text("gen_ai.skill.name", "adk.experimental.skill.name")
}

func (t toolSpan) readsSkillFile() bool {
	switch strings.ToLower(t.name) {
	case "read", "view", "read_file", "file_read":
		return skillfile.Is(t.path) && skillfile.Folder(skillfile.Dir(t.path)) == "skills"
	}
	return false
}

func (t toolSpan) failed() bool {
	return t.status.Code() == ptrace.StatusCodeError || t.errorType != "" ||
		t.result.text("error_code") != "" || t.result.text("success") == "false" ||
		(t.result.text("error") != "" && t.result.text("error") != "false") || notFound.MatchString(t.output)
}

// exit returns a process's exit code only if the span states it: the tool succeeds whatever the code.
// Any other tool has 0 or 1, provided that the span shows it not to be a process.
func (t toolSpan) exit(call *run.Call) *int {
	code := t.number("process.exit.code", "process.exit_code", "gen_ai.skill.script.exit_code", "adk.experimental.skill.script.exit_code")
	switch {
	case code != nil:
		return code
	case call.Status != "":
		return nil
	case t.runsCommand() || (call.Command != "" && t.name != "apply_patch"):
		return t.result.number("exit_code", "exitCode", "returncode")
	case t.failed():
		return new(1)
	case t.input != "" || call.Skill != "" || t.status.Code() == ptrace.StatusCodeOk:
		return new(0)
	}
	return nil
}

// statusOf returns the status that the type of a call's error stands for, if any.
func statusOf(errorType string) run.Status {
	switch kind := strings.ToLower(errorType); {
	case strings.Contains(kind, "timeout"):
		return run.Timeout
	case strings.Contains(kind, "denied"), strings.Contains(kind, "rejected"):
		return run.Denied
	case strings.Contains(kind, "cancel"), strings.Contains(kind, "abort"):
		return run.Interrupted
	}
	return ""
}

func (t toolSpan) printed() string {
	streams := t.result.text("stdout") + t.result.text("stderr")
	return cmp.Or(streams, t.result.text("output", "result", "error"), t.output, t.status.Message())
}

// body returns the skill's text if the loader's result is known to be just that.
func (t toolSpan) body() string {
	if match := wrapped.FindStringSubmatch(t.output); match != nil {
		return match[1] + match[2]
	}
	switch {
	case strings.HasPrefix(t.output, "{"):
		return t.result.text("instructions", "content", "body")
	case t.name == "skills" || receipt.MatchString(t.output) || strings.HasPrefix(t.output, "[{"):
		return ""
	}
	return t.output
}
