// Package gemini makes run records from the chat files of Gemini CLI, which are JSON Lines or, in older releases, one object.
package gemini

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/skilltriage/skilltriage/internal/core/run"
	"github.com/skilltriage/skilltriage/internal/source"
	"github.com/skilltriage/skilltriage/internal/source/session"
)

var runtime = session.Runtime{
	Name: "gemini-cli",
	Tools: map[string]session.Kind{
		"run_shell_command": session.Shell, "read_file": session.Read, "read_many_files": session.Search, "glob": session.Search,
		"grep_search": session.Search, "search_file_content": session.Search, "list_directory": session.Search,
		"write_file": session.Write, "replace": session.Write, "activate_skill": session.Skill, "ask_user": session.Ask,
		"invoke_agent": session.Delegate, "delegate_to_agent": session.Delegate, "generalist": session.Delegate,
	},
	SkillFolders: []string{".gemini", ".agents"},
}

// besideTheChats matches all that a project's folder holds, and the programs that Gemini CLI keeps among those folders.
var besideTheChats = regexp.MustCompile(`/\.gemini/tmp/[^/]+/[^/]+$`)

// Runtime describes Gemini CLI.
func Runtime() source.Runtime {
	return source.Runtime{
		Name:  runtime.Name,
		Title: "Gemini CLI",
		Formats: []source.Format{
			{Name: "Gemini CLI chat in JSON", Detect: isObject, Read: readObject},
			{Name: "Gemini CLI chat", Detect: isLog, Read: readLog, Parent: parentOf},
		},
		Logs: func(home source.Home) []string {
			return []string{filepath.Join(home.Folder("GEMINI_CLI_HOME"), ".gemini", "tmp")}
		},
		Skills: func(home source.Home) []string {
			return []string{filepath.Join(home.Folder("GEMINI_CLI_HOME"), ".gemini", "skills")}
		},
		Ignores:    func(file string) bool { return besideTheChats.MatchString(file) && !strings.HasSuffix(file, "/chats") },
		Recipe:     "Chats in either format, with their subagents.",
		Unrecorded: "its own version, skills' descriptions and frontmatter, or which skills were on offer until one is called",
		Advice: map[run.Field]string{
			run.FieldCandidates: "Gemini CLI records the names of its skills only when the model calls one, and has no setting for more.",
			run.FieldIdentity:   "The model read the file among other output, or not all of it. Its tool `activate_skill` records the text.",
			run.FieldExits:      "Gemini CLI records no exit code for a command that timed out, was cancelled or went to the background.",
		},
	}
}

func isObject(head []byte) bool {
	return source.StartsWithKeys(head, "sessionId", "projectHash", "messages")
}

func isLog(head []byte) bool { return source.HasKeys(head, "sessionId", "projectHash") }

// parentOf finds the chat of a subagent's, which lies in a folder named for its session's id.
func parentOf(path string, head []byte) string {
	if !source.HasKeys(head, "kind=subagent") {
		return ""
	}
	folder := filepath.Dir(path)
	id := filepath.Base(folder)
	entries, _ := os.ReadDir(filepath.Dir(folder))
	for _, entry := range entries {
		if strings.HasSuffix(entry.Name(), "-"+id[:min(len(id), 8)]+".jsonl") {
			return filepath.Join(filepath.Dir(folder), entry.Name())
		}
	}
	return ""
}
