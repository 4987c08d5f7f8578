package rule

import (
	"errors"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/skilltriage/skilltriage/internal/run"
	"github.com/skilltriage/skilltriage/internal/shell"
)

// maxAlternatives bounds the {a,b} groups of a glob, each of which multiplies the work of matching it.
const maxAlternatives = 4

var (
	globSyntax  = regexp.MustCompile(`\{.*\}|\[.*\]|[*?]`)
	patchHeader = regexp.MustCompile(`(?m)^(?:\*\*\* (?:(?:Add|Update|Delete) File|Move to): |\+\+\+ b/|--- a/)([^\t\r\n]+)`)
)

// Runtimes name their file tools as they like (Edit, MultiEdit, write_file, view), so a tool is known by its verb.
var (
	writeVerbs = []string{"write", "edit", "patch", "create", "replace", "insert", "append", "update", "delete", "move", "save"}
	readVerbs  = []string{"read", "view", "open", "get_file"}
)

func (m *Matcher) compileGlob() error {
	m.glob = strings.TrimPrefix(strings.ReplaceAll(m.Pattern, `\`, "/"), "./")
	if strings.HasSuffix(m.glob, "/") {
		m.glob += "**"
	}
	if !doublestar.ValidatePattern(m.glob) {
		return errors.New("is not a path glob: a [ or { is not closed")
	}
	if strings.Count(m.glob, "{") > maxAlternatives {
		return errors.New("has too many {…} groups: use a list of matchers")
	}
	m.literal = longestLiteral(globSyntax.Split(m.glob, -1))
	if !strings.HasPrefix(m.glob, "/") && !strings.HasPrefix(m.glob, "**/") {
		m.glob = "**/" + m.glob
	}
	return nil
}

// matchesPath matches the end of a path. A Windows path is matched whatever its letter case.
func (m *Matcher) matchesPath(file string) bool {
	glob := m.glob
	if strings.Contains(file, `\`) || len(file) > 1 && file[1] == ':' {
		glob, file = strings.ToLower(glob), strings.ToLower(strings.ReplaceAll(file, `\`, "/"))
	}
	return doublestar.MatchUnvalidated(glob, path.Clean(file))
}

// fileAccess returns Write or Read for a call to a file tool.
func fileAccess(call *run.Call) Kind {
	name := strings.ToLower(call.Name)
	named := func(verb string) bool { return strings.Contains(name, verb) }
	switch {
	case call.Path == "":
	case slices.ContainsFunc(writeVerbs, named):
		return Write
	case slices.ContainsFunc(readVerbs, named):
		return Read
	}
	return ""
}

// isPatch reports whether a call's command is a patch, and so no shell line.
func isPatch(call *run.Call) bool {
	text := strings.TrimSpace(call.Command)
	return strings.HasPrefix(text, "*** ") || strings.HasPrefix(text, "--- ") || strings.HasPrefix(text, "diff --git ")
}

// patchOf returns the patch that a shell command applies, if it is one that does.
func patchOf(c *shell.Command) string {
	words := c.Innermost()
	switch program := shell.BaseName(words[0]); {
	case program == "apply_patch" || program == "applypatch":
		return c.Input + "\n" + strings.Join(words[1:], "\n")
	case program == "patch", program == "git" && slices.Contains(words, "apply") && !slices.Contains(words, "--check"):
		return c.Input
	}
	return ""
}

// patchedFile returns the first file of a patch that the matcher matches.
func (m *Matcher) patchedFile(patch string) (string, bool) {
	for _, header := range patchHeader.FindAllStringSubmatch(patch, -1) {
		if file := strings.TrimSpace(header[1]); m.matchesPath(file) {
			return file, true
		}
	}
	return "", false
}
