package summary

import (
	"path"
	"slices"
	"strings"

	"github.com/skilltriage/skilltriage/internal/core/shell"
)

var subcommands = []string{"check", "format", "lint", "ci"}

// GivenFiles returns the files that a linter was given, if it looks at each file by itself and was given nothing wider,
// such as a folder or a glob with **. Otherwise it returns nil.
func GivenFiles(c *shell.Command) (files []string) {
	if t := toolOf(c); t == nil || !t.PerFile {
		return nil
	}
	for i, arg := range c.Innermost()[1:] {
		switch {
		case strings.HasPrefix(arg, "-"), i == 0 && slices.Contains(subcommands, arg):
		case strings.ContainsAny(arg, "${") || strings.Contains(arg, "**") || len(path.Ext(arg)) < 2:
			return nil
		default:
			files = append(files, arg)
		}
	}
	return files
}
