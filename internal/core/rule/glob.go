package rule

import (
	"errors"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/skilltriage/skilltriage/internal/core/run"
	"github.com/skilltriage/skilltriage/internal/core/shell"
)

// maxAlternatives bounds the {a,b} groups of a glob, each of which multiplies the work of matching it.
const maxAlternatives = 4

const homeFolder = `(?:~|\$\{?home\}?|/root|/home/[^/]+|/users/[^/]+|[a-z]:/users/[^/]+)`

var (
	globSyntax = regexp.MustCompile(`\{.*\}|\[.*\]|[*?]`)
	expansion  = regexp.MustCompile(`\$\{[^}]*\}|\$\([^)]*\)|\$[\w:]+`)
	home       = regexp.MustCompile(`(?i)^` + homeFolder + `/`)
	// runtimeFolder is where a runtime keeps its memory, plans and settings.
	runtimeFolder = regexp.MustCompile(`(?i)^` + homeFolder + `/\.(?:claude|codex|cursor|gemini|copilot|pi|agents|config/opencode)/|/\.claude[^/]*/(?:projects|plans|todos)/`)
	tempFolder    = regexp.MustCompile(`(?i)^(?:/private)?/(?:tmp|var/tmp|var/folders|dev|proc)/|^\$\{?(?:env:)?te?mp|/appdata/local/temp/`)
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
	pieces := globSyntax.Split(strings.TrimPrefix(m.glob, "~"), -1)
	m.literal, m.loose = longestLiteral(pieces), len(pieces) == 1
	if !m.fromRoot() && !strings.HasPrefix(m.glob, "**/") {
		m.glob = "**/" + m.glob
	}
	return nil
}

func (m *Matcher) fromRoot() bool {
	return strings.HasPrefix(m.glob, "/") || strings.HasPrefix(m.glob, "~/")
}

// fitsFile matches the end of a file's path, for a call that started in dir. A Windows path is matched in any letter case.
func (m *Matcher) fitsFile(f *shell.File, r *run.Record, dir string) shell.Certainty {
	glob, file := m.glob, slashed(f.Path)
	if !isAbsolute(file) && dir != "" {
		file = slashed(dir) + "/" + file
	}
	file = path.Clean(file)
	switch {
	case strings.HasPrefix(glob, "~/"):
		file = home.ReplaceAllLiteralString(file, "~/")
	case m.fromRoot():
	case m.Kind == Read && strings.Contains(file, "/skills/"):
		// A skill's references lie wherever it was installed.
	default:
		inside, ok := inProject(file, r)
		if !ok {
			return shell.No
		}
		file = inside
	}
	if strings.Contains(f.Path, `\`) || hasDrive(f.Path) || hasDrive(r.Workdir) {
		glob, file = strings.ToLower(glob), strings.ToLower(file)
	}
	unknown := !f.Whole && strings.Contains(f.Path, "$")
	switch matches := doublestar.MatchUnvalidated(glob, file); {
	case matches && unknown && m.Kind == Write && f.Path[0] == '$':
		return shell.Maybe
	case matches:
		return shell.Yes
	case f.Whole || !m.loose || !covers(expansion.ReplaceAllString(file, "*"), strings.TrimPrefix(glob, "**/")):
		return shell.No
	case unknown:
		return shell.Maybe
	}
	return shell.Yes
}

// covers reports whether a path with wildcards, which says something of its own, takes in the end of a plain one.
func covers(wild, plain string) bool {
	patterns, names, specific := strings.Split(wild, "/"), strings.Split(plain, "/"), false
	if len(patterns) < len(names) && !strings.HasPrefix(wild, "*") {
		return false
	}
	for back := 1; back <= min(len(patterns), len(names)); back++ {
		pattern := patterns[len(patterns)-back]
		if !doublestar.MatchUnvalidated(pattern, names[len(names)-back]) {
			return false
		}
		specific = specific || strings.Trim(pattern, "*") != ""
	}
	return specific
}

// inProject returns a clean path from the checkout's own folder on, where that is known. It reports false for the runtime's
// own folders, temporary folders and what is known to lie elsewhere.
func inProject(file string, r *run.Record) (string, bool) {
	root := path.Clean(slashed(r.Workdir))
	if r.Workdir != "" && strings.HasPrefix(file, "../") {
		file = path.Join(root, file)
	}
	switch {
	case strings.HasPrefix(file, ".git/") || strings.Contains(file, "/.git/"):
		return "", false
	case !isAbsolute(file):
		return file, true
	case runtimeFolder.MatchString(file) && !strings.Contains(file, "/worktrees/"):
		return "", false
	case len(file) > len(root) && file[len(root)] == '/' && strings.EqualFold(file[:len(root)], root):
		return path.Base(root) + file[len(root):], true
	case tempFolder.MatchString(file):
		return "", false
	}
	// Another worktree of the project usually has the project's name in one of its folders.
	named := func(name string) bool {
		return name != "" && strings.Contains(strings.ToLower(path.Dir(file)), strings.ToLower(name))
	}
	return file, r.Workdir == "" || file[0] == '$' || slices.ContainsFunc([]string{path.Base(root), r.Project(), "worktree"}, named)
}

func slashed(file string) string { return strings.ReplaceAll(file, `\`, "/") }

func hasDrive(file string) bool { return len(file) > 1 && file[1] == ':' }

// isAbsolute also holds for a path that starts with a variable, since the working directory says nothing of it.
func isAbsolute(file string) bool {
	return file != "" && strings.ContainsAny(file[:1], "/~$") || hasDrive(file)
}
