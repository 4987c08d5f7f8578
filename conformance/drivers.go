package main

import (
	_ "embed"
	"fmt"
	"slices"
	"strings"
)

// driver is how to install one runtime, point it at the scripted model and make it work.
// In its texts, {model} is the model's address, {shop} the repository and {skill} the path of the installed SKILL.md.
type driver struct {
	// name is the runtime attribute of its runs.
	name string
	// npm is the makers' package, and pinned the release that the docs name.
	npm, pinned string
	// command is what people type, and program is the file behind it, as a pattern below node_modules.
	command, program string
	// library says that the runtime is no program, and so plays only its own recipes. Its program is its folder.
	library bool
	// skills is where a project keeps its skills.
	skills string
	env    []string
	// files are its settings, by their path below the home folder. The project is "shop" there.
	files map[string]string

	// start returns the arguments for a turn.
	start func(prompt string, resume bool) []string
	// typed returns those for a first turn that invokes the skill.
	typed func(prompt string) []string
	// typedInTerminal says that only its terminal interface can do that. If ready is set, the command is typed at the
	// keyboard once the screen shows that text.
	typedInTerminal bool
	ready           string
	// summaryRequest is part of its request for a summary, if that offers tools.
	summaryRequest string

	load            toolCall
	run, write      func(string) toolCall
	delegate, await toolCall
	// finish is how a subagent gives its answer, if not by saying it.
	finish func(answer string) toolCall
}

var drivers = []driver{claudeCode, codex, copilot, gemini, openCode, pi, adk}

// link is the path below the home folder by which the runtime is found.
func (d driver) link() string {
	if d.library {
		return "node_modules"
	}
	return "bin/" + d.command
}

func chooseDrivers(names []string) (chosen []driver, err error) {
	var known []string
	for _, d := range drivers {
		known = append(known, d.name)
		if names == nil || slices.Contains(names, d.name) {
			chosen = append(chosen, d)
		}
	}
	if len(chosen) < len(names) {
		return nil, fmt.Errorf("--runtime takes %s", strings.Join(known, ", "))
	}
	return chosen, nil
}

func call(name string, pairs ...any) toolCall {
	args := object{}
	for pair := range slices.Chunk(pairs, 2) {
		args[pair[0].(string)] = pair[1]
	}
	return toolCall{name: name, args: args}
}

// resuming returns the arguments, after those that resume the last session if that is wanted.
func resuming(resume bool, resumeArgs string, args ...string) []string {
	if resume {
		return append(strings.Fields(resumeArgs), args...)
	}
	return args
}

const writtenText = "Spring sale\n"

var claudeCode = driver{
	name: "claude-code", npm: "@anthropic-ai/claude-code", pinned: "2.1.358",
	command: "claude", program: "@anthropic-ai/claude-code-linux-*/claude", skills: ".claude/skills",
	env: []string{"ANTHROPIC_BASE_URL={model}", "ANTHROPIC_API_KEY=made-up", "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1", "DISABLE_AUTOUPDATER=1"},
	files: map[string]string{
		".claude/settings.json": `{"permissions": {"defaultMode": "default", "allow": ["Bash", "Skill", "Agent", "Read", "Write"]}}`,
	},
	start:          func(prompt string, resume bool) []string { return resuming(resume, "-c", "-p", prompt) },
	typed:          func(prompt string) []string { return []string{"-p", "/release " + prompt} },
	summaryRequest: "a detailed summary of the conversation so far",
	load:           call("Skill", "skill", "release"),
	run:            func(line string) toolCall { return call("Bash", "command", line) },
	write:          func(file string) toolCall { return call("Write", "file_path", file, "content", writtenText) },
	delegate:       call("Agent", "subagent_type", "general-purpose", "description", "Help", "prompt", subagentTask, "run_in_background", false),
}

var codex = driver{
	name: "codex", npm: "@openai/codex", pinned: "0.177.3",
	command: "codex", program: ".bin/codex", skills: ".agents/skills",
	files: map[string]string{".codex/config.toml": `
model = "scripted"
model_provider = "scripted"
model_auto_compact_token_limit = 200000
sandbox_mode = "danger-full-access"
approval_policy = "never"
check_for_update_on_startup = false
analytics.enabled = false
features.multi_agent_v2 = true
features.skill_catalog_deltas = true
features.omit_skill_descriptions = false

[model_providers.scripted]
name = "scripted"
base_url = "{model}/v1"
wire_api = "responses"
`},
	start: func(prompt string, resume bool) []string {
		return append([]string{"exec"}, resuming(resume, "resume --last", prompt)...)
	},
	typed: func(prompt string) []string { return []string{"exec", "$release " + prompt} },
	load:  call("exec_command", "cmd", "cat {skill}"),
	run:   func(line string) toolCall { return call("exec_command", "cmd", line) },
	write: func(file string) toolCall {
		return call("exec_command", "cmd", "apply_patch <<'EOF'\n*** Begin Patch\n*** Add File: "+file+"\n+"+writtenText+"*** End Patch\nEOF")
	},
	delegate: toolCall{"spawn_agent", object{"task_name": "help", "message": subagentTask, "fork_turns": "none"}, "collaboration"},
	await:    toolCall{"wait_agent", object{"timeout_ms": 60_000}, "collaboration"},
}

var copilot = driver{
	name: "github-copilot", npm: "@github/copilot", pinned: "1.0.102",
	command: "copilot", program: "@github/copilot-linux-*/copilot", skills: ".github/skills",
	env:   []string{"COPILOT_OFFLINE=true", "COPILOT_AUTO_UPDATE=false", "COPILOT_PROVIDER_BASE_URL={model}/v1", "COPILOT_MODEL=gpt-4.1"},
	files: map[string]string{".copilot/config.json": `{"trustedFolders": ["{shop}"]}`},
	start: func(prompt string, resume bool) []string {
		return resuming(resume, "--continue", "--allow-all-tools", "-p", prompt)
	},
	summaryRequest:  "a detailed summary of the conversation so far",
	typed:           func(prompt string) []string { return []string{"--allow-all-tools", "-i", "/release " + prompt} },
	typedInTerminal: true,
	load:            call("skill", "skill", "release"),
	run:             func(line string) toolCall { return call("bash", "command", line, "description", "Run it") },
	write:           func(file string) toolCall { return call("create", "path", file, "file_text", writtenText) },
	delegate:        call("task", "agent_type", "general-purpose", "name", "help", "description", "Help", "prompt", subagentTask),
}

var gemini = driver{
	name: "gemini-cli", npm: "@google/gemini-cli", pinned: "0.72.0",
	command: "gemini", program: ".bin/gemini", skills: ".gemini/skills",
	env: []string{"GEMINI_API_KEY=made-up", "GOOGLE_GEMINI_BASE_URL={model}"},
	files: map[string]string{".gemini/settings.json": `{
		"security": {"auth": {"selectedType": "gemini-api-key"}, "folderTrust": {"enabled": false}},
		"privacy": {"usageStatisticsEnabled": false},
		"general": {"enableAutoUpdate": false, "enableAutoUpdateNotification": false}}`},
	start: func(prompt string, resume bool) []string {
		return resuming(resume, "--resume latest", "-y", "-m", "gemini-2.5-pro", "-p", prompt)
	},
	typed:           func(string) []string { return []string{"-y", "-m", "gemini-2.5-pro"} },
	ready:           "Type your message",
	typedInTerminal: true,
	load:            call("activate_skill", "name", "release"),
	run:             func(line string) toolCall { return call("run_shell_command", "command", line) },
	write:           func(file string) toolCall { return call("write_file", "file_path", file, "content", writtenText) },
	delegate:        call("invoke_agent", "agent_name", "generalist", "prompt", subagentTask),
	finish:          func(answer string) toolCall { return call("complete_task", "result", object{"response": answer}) },
}

var openCode = driver{
	name: "opencode", npm: "opencode-ai", pinned: "1.19.5",
	command: "opencode", program: "opencode-linux-*/bin/opencode", skills: ".opencode/skills",
	env: []string{
		"OPENCODE_DISABLE_MODELS_FETCH=1", "OPENCODE_DISABLE_AUTOUPDATE=1", "OPENCODE_DISABLE_DEFAULT_PLUGINS=1", "OPENCODE_DISABLE_LSP_DOWNLOAD=1",
	},
	files: map[string]string{".config/opencode/opencode.json": `{"model": "scripted/scripted", "compaction": {"tail_turns": 0},
		"provider": {"scripted": {"npm": "@ai-sdk/openai-compatible", "options": {"baseURL": "{model}/v1", "apiKey": "made-up"},
			"models": {"scripted": {"limit": {"context": 200000, "output": 8000}}}}}}`},
	start: func(prompt string, resume bool) []string {
		return append([]string{"run"}, resuming(resume, "-c", prompt)...)
	},
	typed:    func(prompt string) []string { return []string{"run", "--command", "release", prompt} },
	load:     call("skill", "name", "release"),
	run:      func(line string) toolCall { return call("bash", "command", line, "description", "Run it") },
	write:    func(file string) toolCall { return call("write", "filePath", file, "content", writtenText) },
	delegate: call("task", "subagent_type", "general", "description", "Help", "prompt", subagentTask),
}

var pi = driver{
	name: "pi", npm: "@earendil-works/pi-coding-agent", pinned: "1.11.0",
	command: "pi", program: ".bin/pi", skills: ".pi/skills",
	env: []string{"PI_OFFLINE=1", "PI_TELEMETRY=0"},
	files: map[string]string{
		".pi/agent/settings.json": `{"defaultProvider": "scripted", "defaultModel": "scripted", "compaction": {"keepRecentTokens": 1}}`,
		".pi/agent/models.json": `{"providers": {"scripted": {"baseUrl": "{model}/v1", "api": "openai-completions", "apiKey": "made-up",
			"models": [{"id": "scripted", "contextWindow": 1000000}]}}}`,
	},
	start: func(prompt string, resume bool) []string { return resuming(resume, "-c", "--approve", "-p", prompt) },
	typed: func(prompt string) []string { return []string{"--approve", "-p", "/skill:release " + prompt} },
	load:  call("read", "path", "{skill}"),
	run:   func(line string) toolCall { return call("bash", "command", line) },
	write: func(file string) toolCall { return call("write", "path", file, "content", writtenText) },
}

//go:embed agent.mjs
var adkAgent string

var adk = driver{
	name: "google-adk", npm: "@google/adk", pinned: "2.0.0",
	command: "node ../agent.mjs", library: true, skills: "skills",
	env:   []string{"GEMINI_API_KEY=made-up", "GOOGLE_GEMINI_BASE_URL={model}"},
	files: map[string]string{"agent.mjs": adkAgent},
	start: func(prompt string, _ bool) []string { return []string{prompt} },
	load:  call("load_skill", "name", "release"),
}
