// Package manifest lists the hashes of a release's skills, and checks a worker's skills against that list.
package manifest

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/skilltriage/skilltriage/internal/cli/skilldir"
	"github.com/skilltriage/skilltriage/internal/core/skill"
)

// format is the only version of the file so far.
const format = 1

// Manifest holds a release's skills by name. The same files always give the same manifest.
type Manifest struct {
	Format int              `json:"skilltriage_manifest"`
	Skills map[string]Skill `json:"skills"`
}

// Skill is one skill of a release.
type Skill struct {
	// BodySHA256 is the hash that a run of the skill records. It is there for people to look up, and is not verified.
	BodySHA256 string `json:"body_sha256"`
	// Files holds the hash of every file in the skill's folder, by path.
	Files map[string]string `json:"files"`
}

// Create lists the skills under dir.
func Create(dir string) (*Manifest, error) {
	skills, err := skilldir.Find(dir)
	if err != nil {
		return nil, err
	}
	if len(skills) == 0 {
		return nil, fmt.Errorf("no %s under %s", skilldir.SkillFile, skilldir.Printable(dir))
	}
	m := &Manifest{Format: format, Skills: map[string]Skill{}}
	for i, s := range skills {
		files, err := hashFiles(s.Dir())
		if err != nil {
			return nil, err
		}
		if twin, ok := m.Skills[s.Name]; ok && !maps.Equal(twin.Files, files) {
			return nil, skilldir.Clash(skills[i-1], s)
		}
		m.Skills[s.Name] = Skill{skill.CanonicalSum(s.Text), files}
	}
	return m, nil
}

// Read reads a manifest from a file.
func Read(path string) (*Manifest, error) {
	text, err := skilldir.ReadText(path)
	if err != nil {
		return nil, fmt.Errorf("read the manifest: %w", err)
	}
	var m Manifest
	err = json.Unmarshal([]byte(skilldir.Plain(text)), &m)
	if err == nil {
		err = m.check()
	}
	if err != nil {
		return nil, fmt.Errorf("%s is not a manifest from `skilltriage manifest create`: %w", skilldir.Printable(path), err)
	}
	return &m, nil
}

func (m *Manifest) check() error {
	switch {
	case m.Format != format:
		return fmt.Errorf("skilltriage_manifest is %d, and only %d is known", m.Format, format)
	case len(m.Skills) == 0:
		return errors.New("it lists no skills")
	}
	return nil
}

// Change is how a skill or file on a worker differs from the release.
type Change string

// The changes.
const (
	Changed Change = "changed"
	Missing Change = "missing"
	Extra   Change = "extra"
)

// Difference is a skill or file that is not as released.
type Difference struct {
	Name   string
	Change Change
	// Files holds the differences within a changed skill.
	Files []Difference
}

// Verify returns the skills under dir that are not as released, by name.
func (m *Manifest) Verify(dir string) ([]Difference, error) {
	skills, err := skilldir.Find(dir)
	if err != nil {
		return nil, err
	}
	var differences []Difference
	missing := maps.Clone(m.Skills)
	for _, s := range skills {
		delete(missing, s.Name)
		released, ok := m.Skills[s.Name]
		if !ok {
			differences = append(differences, Difference{Name: s.Name, Change: Extra})
			continue
		}
		files, err := hashFiles(s.Dir())
		if err != nil {
			return nil, err
		}
		if changed := compareFiles(released.Files, files); changed != nil {
			differences = append(differences, Difference{s.Name, Changed, changed})
		}
	}
	for name := range missing {
		differences = append(differences, Difference{Name: name, Change: Missing})
	}
	slices.SortStableFunc(differences, byName)
	return differences, nil
}

func compareFiles(released, found map[string]string) []Difference {
	var differences []Difference
	for path, want := range released {
		if got, ok := found[path]; !ok {
			differences = append(differences, Difference{Name: path, Change: Missing})
		} else if got != want {
			differences = append(differences, Difference{Name: path, Change: Changed})
		}
	}
	for path := range found {
		if _, ok := released[path]; !ok {
			differences = append(differences, Difference{Name: path, Change: Extra})
		}
	}
	slices.SortFunc(differences, byName)
	return differences
}

func byName(a, b Difference) int { return cmp.Compare(a.Name, b.Name) }
