package gitsync

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"time"

	"github.com/skilltriage/skilltriage/internal/api"
	"github.com/skilltriage/skilltriage/internal/cli/client"
	"github.com/skilltriage/skilltriage/internal/cli/skilldir"
	"github.com/skilltriage/skilltriage/internal/core/rule"
	"github.com/skilltriage/skilltriage/internal/core/skill"
	"github.com/skilltriage/skilltriage/internal/source/project"
)

// versionsPerRequest keeps a long history under the server's limit on a request's size.
const versionsPerRequest = 50

// Report is what Sync did.
type Report struct {
	Project string
	Skills  []Outcome
	// Notes say what is unknown or was left out.
	Notes []string
	// Problems are what could not be sent. None of them stops the rest.
	Problems []error
}

// Outcome is what Sync did for one skill.
type Outcome struct {
	Name string
	// Versions counts those that the folder knows, and Sent those of them that were news to the server.
	Versions, Sent int
	Deleted        bool
	Rules          RulesOutcome
}

// RulesOutcome says what became of a skill's triage.yaml.
type RulesOutcome string

// The outcomes for rules.
const (
	NoRules        RulesOutcome = "none"
	RulesSent      RulesOutcome = "sent"
	RulesUnchanged RulesOutcome = "unchanged"
	RulesRefused   RulesOutcome = "not sent"
)

// Options are the choices of a sync.
type Options struct {
	// Project is the project that the skills belong to, or empty for the repository that holds them.
	Project string
	// Force makes their rules replace any that were edited in the dashboard.
	Force bool
	// Within, if it is set, are the only folders that are searched. Their skills are sent as those of one project.
	Within []string
	// Unattended is for a folder that someone is working in. History comes from the default branch, so that a branch which is
	// never merged makes no later run stale, and git does not fetch what a partial clone lacks.
	Unattended bool
}

// ErrNoSkills says that a folder has nothing to send.
var ErrNoSkills = errors.New("no " + skilldir.SkillFile)

// Sync sends the skills under dir.
// An error stops it, and the report then holds what was done so far. Running it again is always safe.
func Sync(ctx context.Context, server *client.Client, dir string, options Options) (Report, error) {
	p, err := newPlan(ctx, dir, options)
	if err != nil {
		return Report{}, err
	}
	options.Project = cmp.Or(options.Project, projectOf(dir))
	s := sender{server, options, Report{Project: options.Project, Notes: append(p.notes, slices.Compact(p.faults)...)}}
	for _, h := range p.skills {
		if err := s.send(ctx, h); err != nil {
			return s.Report, fmt.Errorf("send %s: %w", skilldir.Printable(h.name), err)
		}
	}
	if len(s.Skills) == 0 && len(s.Problems) == 0 {
		return s.Report, fmt.Errorf("%w under %s", ErrNoSkills, skilldir.Printable(dir))
	}
	return s.Report, nil
}

// Personal is the project of the skills in a person's home folder.
const Personal = "~"

var runtimeFolder = regexp.MustCompile(`[/\\]\.(?:claude|agents|codex|github|gemini|cursor|copilot|pi|opencode|config)(?:[/\\].*)?$`)

// projectOf names the project that owns a folder of skills, as an importer names that of a run.
func projectOf(dir string) string {
	dir, _ = filepath.Abs(dir)
	owner := runtimeFolder.ReplaceAllString(dir, "")
	home, _ := os.UserHomeDir()
	switch repository := skilldir.Repository(dir); {
	case repository != "" && repository != home:
		return project.OfDir(dir)
	case owner == home:
		return Personal
	}
	return project.OfDir(owner)
}

type sender struct {
	server  *client.Client
	options Options
	Report
}

func (s *sender) send(ctx context.Context, h history) error {
	owner := path.Join(s.Project, h.place)
	known, ran, err := s.known(ctx, h.name, owner)
	if err != nil {
		return s.tolerate(h.name, err)
	}
	outcome := Outcome{Name: h.name, Versions: len(h.versions), Deleted: h.dirs == nil}
	// A skill that was deleted before the server heard of it is of no interest.
	if outcome.Deleted && len(known) == 0 && !ran {
		return nil
	}
	for i := range h.versions {
		h.versions[i].Project = owner
	}
	for batch := range slices.Chunk(news(h.versions, known, time.Now()), versionsPerRequest) {
		if err := s.server.Call(ctx, http.MethodPost, api.VersionsRoute.Path(h.name), batch, nil); err != nil {
			return s.tolerate(h.name, err)
		}
		outcome.Sent += len(batch)
	}
	outcome.Rules, err = s.sendRules(ctx, h, owner)
	s.Skills = append(s.Skills, outcome)
	return err
}

// tolerate notes a refusal that concerns one skill alone, and returns any other error.
func (s *sender) tolerate(subject string, err error) error {
	switch status(err) {
	case http.StatusBadRequest, http.StatusRequestEntityTooLarge, http.StatusUnprocessableEntity:
	case http.StatusConflict:
		err = errors.New("conflict: the rules were also edited in the dashboard. Merge those edits into this file, then sync with --force")
	default:
		return err
	}
	s.Problems = append(s.Problems, fmt.Errorf("%s: %w", skilldir.Printable(subject), err))
	return nil
}

func status(err error) int {
	if refusal, ok := errors.AsType[*client.Error](err); ok {
		return refusal.Status
	}
	return 0
}

// known returns the server's versions of a project's skill, newest first, and whether it knows of the skill in any other way.
func (s *sender) known(ctx context.Context, name, owner string) (versions []api.VersionInfo, ran bool, err error) {
	var reply api.VersionHistory
	err = s.server.Call(ctx, http.MethodGet, api.VersionsRoute.Path(name), nil, &reply)
	if status(err) == http.StatusNotFound {
		return nil, false, nil
	}
	ran = len(reply.Observed) > 0 || slices.ContainsFunc(reply.Published, func(v api.VersionInfo) bool { return v.Project == "" })
	return slices.DeleteFunc(reply.Published, func(v api.VersionInfo) bool { return v.Project != owner }), ran, err
}

// news returns the versions that the server lacks, or has with other dates.
func news(versions []version, known []api.VersionInfo, now time.Time) []version {
	var out []version
	for _, v := range versions {
		current := currentAt(known, v.PublishedAt)
		if v.Origin != skill.FromGit {
			current = currentAt(known, now)
		}
		// Without this, every shallow clone would add the same text again under the label of its first commit.
		if v.undated && v.WithdrawnAt.IsZero() && v.isText(current.FileHash) && v.Package == current.Package {
			v.Label, v.PublishedAt, v.WithdrawnAt = current.Label, current.PublishedAt, current.WithdrawnAt
		} else if v.Origin != skill.FromGit {
			v = afterKnown(v, known, now)
		}
		if slices.ContainsFunc(known, v.isStored) {
			continue
		}
		if v.Body == "" {
			v.Hash = skill.Sum("")
		}
		out = append(out, v)
	}
	return out
}

func (v version) isStored(k api.VersionInfo) bool {
	return k.Label == v.Label && k.PublishedAt.Equal(v.PublishedAt) && k.WithdrawnAt.Equal(v.WithdrawnAt) && k.Package == v.Package &&
		(v.Aliases == nil || slices.Equal(k.Aliases, v.Aliases)) && (v.Notes == nil || slices.Equal(k.Notes, v.Notes))
}

// afterKnown makes a version from a bare file the latest, under a label of its own. A file's date survives copying,
// and an edit that was taken back has the hash of an earlier version.
func afterKnown(v version, known []api.VersionInfo, now time.Time) version {
	if v.PublishedAt.After(now) || (len(known) > 0 && !v.PublishedAt.After(known[0].PublishedAt)) {
		v.PublishedAt = now.UTC().Truncate(time.Millisecond)
	}
	for base, n := v.Label, 2; slices.ContainsFunc(known, func(k api.VersionInfo) bool { return k.Label == v.Label }); n++ {
		v.Label = fmt.Sprintf("%s-%d", base, n)
	}
	return v
}

func currentAt(known []api.VersionInfo, t time.Time) api.VersionInfo {
	for _, k := range known {
		if !k.PublishedAt.After(t) && (k.WithdrawnAt.IsZero() || k.WithdrawnAt.After(t)) {
			return k
		}
	}
	return api.VersionInfo{}
}

func (v version) isText(fileHash string) bool {
	return fileHash == skill.Sum(v.Body) || fileHash == skill.Sum(skilldir.Plain(v.Body))
}

// sendRules sends the first triage.yaml in the skill's folders. The server knows whether that text was sent before.
func (s *sender) sendRules(ctx context.Context, h history, owner string) (RulesOutcome, error) {
	for _, dir := range h.dirs {
		file := filepath.Join(dir, skilldir.RulesFile)
		text, err := skilldir.ReadText(file)
		if errors.Is(err, fs.ErrNotExist) {
			continue
		}
		if err != nil {
			s.Problems = append(s.Problems, err)
			return RulesRefused, nil
		}
		return s.putRules(ctx, h.name, owner, file, []byte(skilldir.Plain(text)))
	}
	return NoRules, nil
}

func (s *sender) putRules(ctx context.Context, name, owner, file string, source []byte) (RulesOutcome, error) {
	_, err := rule.Parse(source)
	if mistakes, ok := errors.AsType[rule.Mistakes](err); ok {
		for _, mistake := range mistakes {
			s.Problems = append(s.Problems, fmt.Errorf("%s:%s", skilldir.Printable(file), mistake))
		}
		return RulesRefused, nil
	}
	var reply struct{ Changed bool }
	target := api.RulesRoute.URL(url.Values{"origin": {api.RulesFromSync}, "force": {strconv.FormatBool(s.options.Force)}, "project": {owner}}, name)
	switch err := s.server.Call(ctx, http.MethodPut, target, client.Raw{ContentType: "application/yaml", Data: source}, &reply); {
	case err != nil:
		return RulesRefused, s.tolerate(file, err)
	case reply.Changed:
		return RulesSent, nil
	}
	return RulesUnchanged, nil
}
