package source

import (
	"cmp"
	"path/filepath"

	"github.com/skilltriage/skilltriage/internal/core/run"
)

// Runtime is all that is known of one program that runs agents. Its package returns it, and package runtimes lists it.
// Texts for people have code between backticks.
type Runtime struct {
	// Name is the attribute "runtime" of its runs, and Title what people call it.
	Name, Title string
	// Formats are the kinds of file that it writes.
	Formats []Format
	// Logs returns the files and folders in which it keeps its sessions, the main one first. They need not exist.
	// It is nil for a runtime that only sends traces.
	Logs func(home Home) []string
	// Skills is optional. It returns the folders from which it loads a person's own skills, which need not exist.
	Skills func(home Home) []string
	// Ignores is optional. It knows the files and folders among the logs that hold no runs, by a path with slashes.
	Ignores func(path string) bool

	// Recipe says what importing its logs gives.
	Recipe string
	// Unrecorded names what it never writes down, as a phrase that follows "does not record".
	Unrecorded string
	// Advice says how to make it report a field that some of its runs lack, or that nothing will.
	Advice map[run.Field]string
}

// UsualLogs returns the main place of the logs as one types it in a shell, such as "~/.claude/projects".
func (r Runtime) UsualLogs() string {
	if r.Logs == nil {
		return ""
	}
	return filepath.ToSlash(r.Logs(Home{Dir: "~"})[0])
}

// Home is a user's home folder, with the environment that may move a runtime's files out of it.
type Home struct {
	Dir string
	// Getenv is os.Getenv or its stand-in. With nil, no variable is set.
	Getenv func(name string) string
}

// Variable returns the value of an environment variable.
func (h Home) Variable(name string) string {
	if h.Getenv == nil {
		return ""
	}
	return h.Getenv(name)
}

// Folder returns the folder that a variable names or, if it is not set, the usual one below the home folder.
func (h Home) Folder(variable string, usual ...string) string {
	return cmp.Or(h.Variable(variable), filepath.Join(h.Dir, filepath.Join(usual...)))
}
