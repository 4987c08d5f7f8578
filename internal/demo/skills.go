package demo

import (
	"cmp"
	"embed"
	"fmt"
	"io/fs"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"

	"github.com/skilltriage/skilltriage/internal/core/hub"
	"github.com/skilltriage/skilltriage/internal/core/run"
	"github.com/skilltriage/skilltriage/internal/core/skill"
)

//go:embed skills plugins.yaml unused.yaml words.yaml
var files embed.FS

// script is one of the team's skills, and how agents behave round it. Its texts are templates; see words.yaml.
type script struct {
	Name string
	// Share is the percentage of sessions that are about the skill.
	Share float64
	// Activation and Compliance are the chances that it loads when needed, and is then followed.
	Activation, Compliance float64
	// Rival is chosen in its place at times, and Companion along with it.
	Rival, Companion string

	// Check is the command that its rule requires before Action. Steps come between the two.
	Check, Passed, Failed string
	Steps                 []string
	Action, Done          string
	// Edits is a file that the work changes before the check. Habits are what an agent that has the skill may do then.
	Edits  string
	Habits []habit
	// Forbidden is the command that its rule forbids.
	Forbidden         string
	Requests, Replies []string
	Evals             struct{ Wanted, Unwanted []string }

	Rules, Body, Sentinel string
	History               []edit
	// Controls are declared by a skill that comes from the registry.
	Controls []hub.Control

	versions []version
}

// habit is a read or a command that comes up by Chance. With the chance Fails, a command ends in Exit and Output.
type habit struct {
	Read, Command string
	Chance, Fails float64
	Exit          int
	// Mended is how many days ago the edit was made after which the command no longer fails, or 0.
	Mended int
	Output string
}

// edit makes a version out of the one before it.
type edit struct {
	DaysAgo               int `yaml:"days_ago"`
	Label                 string
	Tokens                int
	Remove, Replace, With string
}

type version struct {
	label, body, hash string
	published         time.Time
	tokens            int
	pin               run.Registry
}

func readYAML(name string, into any) error {
	file, err := files.Open(name)
	if err != nil {
		return err
	}
	defer file.Close()
	decoder := yaml.NewDecoder(file)
	decoder.KnownFields(true)
	if err := decoder.Decode(into); err != nil {
		return fmt.Errorf("read %s: %w", name, err)
	}
	return nil
}

// readScripts dates each edit with published, which is given its age in days.
func readScripts(published func(daysAgo int) time.Time) ([]*script, error) {
	names, err := fs.Glob(files, "skills/*.yaml")
	if err != nil {
		return nil, err
	}
	var scripts []*script
	for _, name := range names {
		s := new(script)
		if err := readYAML(name, s); err != nil {
			return nil, err
		}
		if err := s.applyHistory(published); err != nil {
			return nil, err
		}
		scripts = append(scripts, s)
	}
	return scripts, nil
}

func (s *script) applyHistory(published func(daysAgo int) time.Time) error {
	// The runtime wraps each body in instructions of its own, which count towards its tokens.
	const wrapperTokens, bytesPerToken = 1580, 4
	body := s.Body
	for _, e := range s.History {
		if !strings.Contains(body, e.Remove) || !strings.Contains(body, e.Replace) {
			return fmt.Errorf("the edit of %s from %d days ago does not apply", s.Name, e.DaysAgo)
		}
		body = strings.Replace(strings.Replace(body, e.Remove, "", 1), e.Replace, e.With, 1)
		hash := skill.Sum(body)
		s.versions = append(s.versions, version{
			label: cmp.Or(e.Label, "git:"+hash[:7]), body: body, hash: hash, published: published(e.DaysAgo),
			tokens: cmp.Or(e.Tokens, wrapperTokens+len(body)/bytesPerToken),
		})
	}
	return nil
}

// versionAt returns the version that a checkout made at t has.
func (s *script) versionAt(t time.Time) *version {
	i := len(s.versions) - 1
	for i > 0 && s.versions[i].published.After(t) {
		i--
	}
	return &s.versions[i]
}

func (s *script) inRegistry() bool { return s.Controls != nil }
