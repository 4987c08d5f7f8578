package skillfile

import (
	"path"
	"slices"
	"strings"

	"github.com/skilltriage/skilltriage/internal/core/shell"
	"github.com/skilltriage/skilltriage/internal/source"
)

// Sweep is the number of skills' files from which on an agent that reads them all in one run is surveying them.
const Sweep = 6

// Work is the skills' files that a session has changed or compared. To read one is to work on it, not to follow it.
type Work map[string]bool

// key is the end of a resolved path, which is the same through a worktree, a variable or another spelling of a drive.
func key(file string) string {
	parts := strings.Split(strings.ToLower(file), "/")
	return strings.Join(parts[max(0, len(parts)-4):], "/")
}

// Has reports whether the file at a resolved path is being worked on.
func (w Work) Has(file string) bool { return w[key(file)] }

// Add notes a file that was written from dir, if it is a skill's.
func (w Work) Add(dir, file string) {
	if Is(file) {
		w[key(Resolve(dir, file))] = true
	}
}

// AddPatch notes the files that the headers of a patch name.
func (w Work) AddPatch(dir, patch string) {
	for header := range strings.Lines(source.PatchHeaders(patch)) {
		_, file, _ := strings.Cut(strings.TrimSpace(header), ": ")
		w.Add(dir, file)
	}
}

// AddShell notes the files that a command line, started in dir, writes or shows the changes of.
func (w Work) AddShell(line, dir string, dialect shell.Dialect) {
	if !mayName(line) {
		return
	}
	for _, command := range shell.Parse(line, dialect) {
		for _, written := range command.Writes {
			w.Add(dir, written.Path)
		}
		if len(command.Programs) > 0 && compares(command.Innermost()) {
			for _, word := range command.Innermost() {
				w.Add(dir, word)
			}
		}
	}
}

func compares(argv []string) bool {
	if len(argv) == 0 {
		return false
	}
	program := path.Base(argv[0])
	return program == "diff" || program == "git" && slices.ContainsFunc(argv[1:], func(word string) bool {
		return word == "diff" || word == "blame" || word == "add"
	})
}
