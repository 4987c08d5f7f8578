package skilldir

import (
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/text"

	"github.com/skilltriage/skilltriage/internal/core/skill"
)

// maxMissingLinks is how many missing files a note names.
const maxMissingLinks = 5

var nested = regexp.MustCompile(`/\.claude/skills/[^/]+/.+$`)

// Notes says what in a skill's folder may keep a runtime from listing or using it. Each is a clause like those of skill.FileNotes.
func (s Skill) Notes() (notes []string) {
	dir, _ := filepath.Abs(s.Dir())
	if nested.MatchString(filepath.ToSlash(dir)) && !strings.Contains(s.Name, ":") {
		notes = append(notes, "its folder is nested too deep: Claude Code looks only at the folders directly in .claude/skills")
	}
	if name := filepath.Base(s.File); name != SkillFile {
		notes = append(notes, fmt.Sprintf("its file is named %s, and most systems find only %s", name, SkillFile))
	}
	if missing := s.missingLinks(); missing != nil {
		notes = append(notes, "it links to files that its package lacks: "+strings.Join(missing[:min(len(missing), maxMissingLinks)], ", "))
	}
	return notes
}

// fileLink is a relative path with an extension and no placeholder.
var fileLink = regexp.MustCompile(`^[\w.][\w./ -]{0,150}\.\w+$`)

// missingLinks returns the files that the text links to and that lie neither in the skill's folder nor from the repository's root.
func (s Skill) missingLinks() (missing []string) {
	dir, _ := filepath.Abs(s.Dir())
	lacks := func(root, file string) bool {
		_, err := os.Stat(filepath.Join(root, file))
		return root == "" || errors.Is(err, fs.ErrNotExist)
	}
	document := goldmark.DefaultParser().Parse(text.NewReader([]byte(skill.Canonical(s.Text))))
	_ = ast.Walk(document, func(node ast.Node, entering bool) (ast.WalkStatus, error) {
		if link, ok := node.(*ast.Link); ok && entering {
			target, _, _ := strings.Cut(string(link.Destination), "#")
			file, _ := url.PathUnescape(target)
			if fileLink.MatchString(file) && lacks(dir, file) && lacks(Repository(dir), file) && !slices.Contains(missing, file) {
				missing = append(missing, file)
			}
		}
		return ast.WalkContinue, nil
	})
	return missing
}
