// Package skilldir finds the skills under a folder, and names them as a runtime would.
package skilldir

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// The files that make a skill. SkillFile is recognised in any letter case.
const (
	SkillFile = "SKILL.md"
	RulesFile = "triage.yaml"
)

// Skill is a folder with a SKILL.md.
type Skill struct {
	Name string
	// File is the path of the SKILL.md, beginning with the folder that was searched.
	File string
	// Text is its content.
	Text string
}

// Dir is the skill's folder.
func (s Skill) Dir() string { return filepath.Dir(s.File) }

// Find returns the skills under root, by name. Two folders can give one name, but one folder gives it only once,
// however many links lead to it. If any folders are named as within, only those are searched.
func Find(root string, within ...string) ([]Skill, error) {
	if info, err := os.Stat(root); err != nil || !info.IsDir() {
		return nil, fmt.Errorf("%s is not a folder", Printable(root))
	}
	s := search{seen: map[string]bool{}}
	if len(within) == 0 {
		within = []string{root}
	}
	for _, dir := range within {
		if err := s.visit(filepath.Clean(dir)); err != nil {
			return nil, err
		}
	}
	qualifyNested(root, s.skills)
	slices.SortStableFunc(s.skills, func(a, b Skill) int { return strings.Compare(a.Name, b.Name) })
	return s.skills, nil
}

// RuntimeFolders returns the folders of dir, such as .claude/skills, from which a runtime may load skills. It is never nil.
func RuntimeFolders(dir string) []string {
	// The pattern is well formed, and a folder that cannot be read has no matches.
	names, _ := fs.Glob(os.DirFS(dir), ".*/skills")
	folders := []string{}
	for _, name := range names {
		folders = append(folders, filepath.Join(dir, name))
	}
	return folders
}

// Groups splits what Find returned into the skills of each name.
func Groups(skills []Skill) [][]Skill {
	var groups [][]Skill
	for i, s := range skills {
		if i == 0 || s.Name != skills[i-1].Name {
			groups = append(groups, nil)
		}
		groups[len(groups)-1] = append(groups[len(groups)-1], s)
	}
	return groups
}

// Clash is the error for two skills of one name that are not copies of each other.
func Clash(a, b Skill) error {
	return fmt.Errorf("%s and %s differ, but both load as %s: rename one, or give a folder that holds only one",
		Printable(a.Dir()), Printable(b.Dir()), Printable(a.Name))
}

type search struct {
	skills []Skill
	// seen holds each folder's real path with the name under which it was reached. It ends cycles of links.
	seen map[string]bool
}

func (s *search) visit(dir string) error {
	resolved, err := RealPath(dir)
	if err != nil {
		return err
	}
	key := resolved + "\x00" + filepath.Base(dir)
	if s.seen[key] {
		return nil
	}
	s.seen[key] = true
	entries, err := os.ReadDir(dir)
	if err != nil {
		return err
	}
	if i := slices.IndexFunc(entries, isSkillFile); i >= 0 {
		if err := s.add(filepath.Join(dir, entries[i].Name())); err != nil {
			return err
		}
	}
	for _, entry := range entries {
		if path := filepath.Join(dir, entry.Name()); searchable(path, entry) {
			if err := s.visit(path); err != nil && !isClosed(path, err) {
				return err
			}
		}
	}
	return nil
}

// isClosed reports whether err says that the user may not look into dir, as into a container's volume. Neither can a runtime.
func isClosed(dir string, err error) bool {
	refusal, ok := errors.AsType[*fs.PathError](err)
	return ok && refusal.Path == dir && errors.Is(err, fs.ErrPermission)
}

func (s *search) add(file string) error {
	text, err := ReadText(file)
	if err != nil {
		return err
	}
	name, err := Name(filepath.Dir(file), text)
	s.skills = append(s.skills, Skill{name, file, text})
	return err
}

func isSkillFile(entry fs.DirEntry) bool {
	return !entry.IsDir() && strings.EqualFold(entry.Name(), SkillFile)
}

// searchable leaves out dependencies and other checkouts. It follows a link only to a skill, a plugin or a folder of
// skills, since any other may lead to the whole disk.
func searchable(path string, entry fs.DirEntry) bool {
	name := entry.Name()
	switch {
	case name == ".git" || name == "node_modules" || name == ".venv":
		return false
	case name == "worktrees" && filepath.Base(filepath.Dir(path)) == ".claude":
		return false
	case entry.Type() != fs.ModeSymlink:
		return entry.IsDir()
	}
	entries, err := os.ReadDir(path)
	return err == nil && (name == "skills" || slices.ContainsFunc(entries, func(e fs.DirEntry) bool {
		return isSkillFile(e) || e.Name() == claudePluginDir
	}))
}

// RealPath returns the absolute path of a file with every link resolved.
func RealPath(path string) (string, error) {
	absolute, err := filepath.Abs(path)
	if err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(absolute)
}

// Repository returns the root of the git working tree that holds the absolute path dir, or "" if there is none.
func Repository(dir string) string {
	for !isRepository(dir) {
		if dir == filepath.Dir(dir) {
			return ""
		}
		dir = filepath.Dir(dir)
	}
	return dir
}

func isRepository(dir string) bool {
	_, err := os.Lstat(filepath.Join(dir, ".git"))
	return err == nil
}
