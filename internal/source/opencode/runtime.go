// Package opencode makes run records from OpenCode's database, and from what `opencode export` prints.
package opencode

import (
	"cmp"
	"path/filepath"
	"regexp"

	"github.com/skilltriage/skilltriage/internal/core/run"
	"github.com/skilltriage/skilltriage/internal/source"
	"github.com/skilltriage/skilltriage/internal/source/session"
)

var runtime = session.Runtime{
	Name: "opencode",
	Tools: map[string]session.Kind{
		"bash": session.Shell, "shell": session.Shell, "read": session.Read, "grep": session.Search, "glob": session.Search,
		"list": session.Search, "write": session.Write, "edit": session.Write, "multiedit": session.Write,
		"apply_patch": session.Patch, "patch": session.Patch, "skill": session.Skill, "task": session.Delegate, "question": session.Ask,
	},
	SkillFolders: []string{".opencode", ".config/opencode", ".claude", ".agents"},
}

// besideTheDatabase matches the other things in OpenCode's data folder, such as its credentials.
var besideTheDatabase = regexp.MustCompile(`/share/opencode/[^/]+$`)

// Runtime describes OpenCode.
func Runtime() source.Runtime {
	return source.Runtime{
		Name:  runtime.Name,
		Title: "OpenCode",
		Formats: []source.Format{
			{Name: "OpenCode database", Detect: isSQLite, Read: readDatabase},
			{Name: "OpenCode export", Detect: isExport, Read: readExport},
		},
		Logs: func(home source.Home) []string {
			database := cmp.Or(home.Variable("OPENCODE_DB"), "opencode.db")
			if !filepath.IsAbs(database) {
				database = filepath.Join(home.Folder("XDG_DATA_HOME", ".local", "share"), "opencode", database)
			}
			return []string{database}
		},
		Skills: func(home source.Home) []string {
			return []string{filepath.Join(home.Folder("XDG_CONFIG_HOME", ".config"), "opencode", "skills")}
		},
		Ignores:    func(file string) bool { return besideTheDatabase.MatchString(file) && filepath.Ext(file) != ".db" },
		Recipe:     "Its database, which is only read and may be in use. What `opencode export` prints imports too, without subagents.",
		Unrecorded: "which skills were on offer, or a skill's frontmatter",
		Advice: map[run.Field]string{
			run.FieldCandidates: "OpenCode does not record which skills were on offer, and has no setting for that.",
			run.FieldIdentity:   "The model read the file among other output, or not all of it. Its tool `skill` records the text.",
			run.FieldExits:      "OpenCode records no exit code for a command that timed out or was stopped.",
		},
	}
}
