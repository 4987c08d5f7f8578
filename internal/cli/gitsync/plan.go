// Package gitsync sends a folder's skills to the server: their versions from git history, and their rules.
package gitsync

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/skilltriage/skilltriage/internal/cli/skilldir"
	"github.com/skilltriage/skilltriage/internal/core/skill"
)

// labelDigits is fixed, whereas git's own abbreviation grows with the repository and would relabel every version.
const labelDigits = 7

func gitLabel(commit string) string { return "git:" + commit[:labelDigits] }

// plan is what a folder says about its skills.
type plan struct {
	skills []history
	// notes say what is unknown or was left out.
	notes []string
	// faults say what may keep a runtime from listing a skill.
	faults []string
}

// history is a skill's versions, oldest first.
type history struct {
	name string
	// place is empty for the project's own copy, and otherwise the folder of another one with the same name.
	place string
	// dirs are the folders that hold the skill. It has none if it was deleted.
	dirs     []string
	versions []version
}

// version is a version as the API takes it.
type version struct {
	Label       string       `json:"version"`
	PublishedAt time.Time    `json:"published_at"`
	WithdrawnAt time.Time    `json:"withdrawn_at,omitzero"`
	Body        string       `json:"body,omitzero"`
	Hash        string       `json:"body_sha256,omitzero"`
	Origin      skill.Origin `json:"origin,omitzero"`
	Project     string       `json:"project,omitzero"`
	Package     string       `json:"package_version,omitzero"`
	Aliases     []string     `json:"aliases,omitzero"`
	Notes       []string     `json:"notes,omitzero"`
	// undated says that the text was there at PublishedAt, and that nothing tells since when.
	undated bool
}

// repository is the history of a working tree's skill files.
type repository struct {
	git
	*lineages
	cut string
	// released holds the releases of each plugin, by the path of its manifest.
	released map[string][]release
}

type planner struct {
	plan
	root       string
	unattended bool
	// files holds the real path of each skill's file, by the path at which it was found.
	files        map[string]string
	repositories map[string]*repository
}

func newPlan(ctx context.Context, dir string, options Options) (*plan, error) {
	skills, err := skilldir.Find(dir, options.Within...)
	if err != nil {
		return nil, err
	}
	p := planner{root: dir, unattended: options.Unattended, files: map[string]string{}, repositories: map[string]*repository{}}
	for _, s := range skills {
		p.files[s.File], err = skilldir.RealPath(s.File)
		if err != nil {
			return nil, err
		}
	}
	for _, copies := range skilldir.Groups(skills) {
		if err := p.add(ctx, copies); err != nil {
			return nil, err
		}
	}
	if options.Within != nil {
		return &p.plan, nil
	}
	return &p.plan, p.addDeleted(ctx, dir, skills)
}

func (p *planner) note(format string, args ...any) {
	if note := fmt.Sprintf(format, args...); !slices.Contains(p.notes, note) {
		p.notes = append(p.notes, note)
	}
}

// add plans a skill from the folders of its name. Of equal copies, the one with the oldest history speaks for all.
// Copies that differ get separate histories, and the one where runtimes look is the project's own.
func (p *planner) add(ctx context.Context, copies []skilldir.Skill) error {
	copies = slices.Clone(copies)
	slices.SortStableFunc(copies, func(a, b skilldir.Skill) int { return precedence(a) - precedence(b) })
	var texts []string
	var histories []history
	for _, s := range copies {
		versions, err := p.versionsOf(ctx, s)
		if err != nil {
			return err
		}
		i := slices.Index(texts, skilldir.Plain(s.Text))
		if i < 0 {
			i, texts, histories = len(texts), append(texts, skilldir.Plain(s.Text)), append(histories, p.newHistory(s, copies[0]))
		}
		h := &histories[i]
		if h.versions == nil || versions[0].PublishedAt.Before(h.versions[0].PublishedAt) {
			h.versions = versions
			p.describe(&versions[len(versions)-1], s)
		}
		h.dirs = append(h.dirs, s.Dir())
	}
	p.skills = append(p.skills, histories...)
	return nil
}

// precedence is lowest for the copy that a runtime most likely loads.
func precedence(s skilldir.Skill) int {
	dir := "/" + filepath.ToSlash(s.Dir())
	depth := strings.Count(dir, "/")
	for i, folder := range []string{"/.claude/skills/", "/.agents/skills/", "/.codex/skills/", "/.github/skills/"} {
		if strings.Contains(dir, folder) {
			return 10*depth + i
		}
	}
	return 10*depth + 19
}

func (p *planner) newHistory(s, first skilldir.Skill) history {
	if s.File == first.File {
		return history{name: s.Name}
	}
	place, _ := filepath.Rel(p.root, s.Dir())
	p.note("%s and %s differ, but both load as %s. Each has a history of its own, and a run is judged by the one whose text it loaded.",
		skilldir.Printable(first.Dir()), skilldir.Printable(s.Dir()), skilldir.Printable(s.Name))
	return history{name: s.Name, place: filepath.ToSlash(place)}
}

// describe adds to a skill's latest version what its folder shows, and notes what may keep it from being listed.
func (p *planner) describe(v *version, s skilldir.Skill) {
	if folder := filepath.Base(s.Dir()); s.Name != folder && strings.Contains(s.Name, ":") && !strings.HasSuffix(s.Name, ":"+folder) {
		v.Aliases = append(v.Aliases, s.Name[:strings.LastIndexByte(s.Name, ':')+1]+folder)
	}
	v.Notes = append([]string{}, s.Notes()...)
	for _, note := range append(skill.FileNotes(s.Text), v.Notes...) {
		p.faults = append(p.faults, fmt.Sprintf("%s may not be listed or work: %s.", skilldir.Printable(s.Name), skilldir.Printable(note)))
	}
}

func (p *planner) versionsOf(ctx context.Context, s skilldir.Skill) ([]version, error) {
	const unknown = "so earlier versions are unknown, and the present one is dated by its file."
	file := p.files[s.File]
	repo, err := p.repositoryOf(ctx, filepath.Dir(file))
	switch {
	case errors.Is(err, exec.ErrNotFound):
		p.note("The git program is not installed, " + unknown)
		return fromFile(s)
	case err != nil:
		return nil, err
	case repo == nil:
		p.note("A skill outside git has no history, " + unknown)
		return fromFile(s)
	}
	l := repo.live[repo.relative(file)]
	if l == nil {
		p.note("%s was never committed, "+unknown, skilldir.Printable(s.File))
		return fromFile(s)
	}
	versions, err := repo.versions(ctx, l)
	if err != nil {
		return nil, err
	}
	if skilldir.Plain(versions[len(versions)-1].Body) != skilldir.Plain(s.Text) {
		p.note("%s has edits that are not committed. They are not sent.", skilldir.Printable(s.File))
	}
	if manifest := skilldir.Manifest(filepath.Dir(file)); manifest != "" {
		releases, err := repo.releases(ctx, manifest)
		if err != nil {
			return nil, err
		}
		versions = withReleases(versions, releases)
	}
	plugin := s.Name[:strings.LastIndexByte(s.Name, ':')+1]
	for _, folder := range l.folders {
		last := &versions[len(versions)-1]
		last.Aliases = append(last.Aliases, plugin+folder)
	}
	return versions, nil
}

func fromFile(s skilldir.Skill) ([]version, error) {
	info, err := os.Stat(s.File)
	if err != nil {
		return nil, err
	}
	label := "file:" + skill.Sum(skilldir.Plain(s.Text))[:labelDigits]
	v := version{Label: label, PublishedAt: info.ModTime().UTC().Truncate(time.Millisecond), Body: s.Text, undated: true}
	if dir, err := filepath.Abs(s.Dir()); err == nil && skilldir.Manifest(dir) != "" {
		manifest, _ := skilldir.ReadText(skilldir.Manifest(dir))
		v.Package = skilldir.PluginVersion(manifest)
	}
	return []version{v}, nil
}

// addDeleted plans the skills that once lay under dir, and whose names are free now.
func (p *planner) addDeleted(ctx context.Context, dir string, present []skilldir.Skill) error {
	dir, err := skilldir.RealPath(dir)
	if err != nil {
		return err
	}
	repo, err := p.repositoryOf(ctx, dir)
	if errors.Is(err, exec.ErrNotFound) {
		return nil
	} else if repo == nil {
		return err
	}
	taken := map[string]bool{}
	for _, s := range present {
		taken[s.Name] = true
	}
	for _, l := range slices.Backward(repo.gone) {
		was := filepath.Dir(filepath.Join(repo.root, l.path))
		if !skilldir.Within(dir, was) {
			continue
		}
		versions, err := repo.versions(ctx, l)
		if err != nil {
			return err
		}
		name, err := skilldir.Name(was, versions[len(versions)-1].Body)
		if err != nil {
			return err
		}
		if !taken[name] {
			taken[name] = true
			p.skills = append(p.skills, history{name: name, versions: versions})
		}
	}
	return nil
}

// repositoryOf returns the repository that holds the real path dir, or nil. Links and submodules can lead to several.
func (p *planner) repositoryOf(ctx context.Context, dir string) (*repository, error) {
	root := skilldir.Repository(dir)
	if repo := p.repositories[root]; repo != nil || root == "" {
		return repo, nil
	}
	repo := &repository{git: git{root: root, branch: "HEAD", offline: p.unattended}, released: map[string][]release{}}
	if p.unattended {
		repo.branch = repo.defaultBranch(ctx)
	}
	pathspecs := []string{":(glob,icase)**/" + skilldir.SkillFile}
	for _, file := range p.files {
		if skilldir.Within(root, file) && !strings.EqualFold(filepath.Base(file), skilldir.SkillFile) {
			pathspecs = append(pathspecs, ":(literal)"+repo.relative(file))
		}
	}
	commits, err := repo.log(ctx, pathspecs...)
	if err != nil {
		return nil, err
	}
	repo.cut, err = repo.cutAt(ctx)
	if err != nil {
		return nil, err
	}
	if repo.cut != "" {
		p.note("This is a shallow clone, so versions from before commit %s are unknown. Run `git fetch --unshallow` first to send them.",
			repo.cut[:labelDigits])
	}
	repo.lineages = trace(commits)
	p.repositories[root] = repo
	return repo, nil
}

func (r *repository) relative(file string) string {
	relative, _ := filepath.Rel(r.root, file)
	return filepath.ToSlash(relative)
}

func (r *repository) versions(ctx context.Context, l *lineage) ([]version, error) {
	blobs := make([]string, len(l.revisions))
	for i, revision := range l.revisions {
		blobs[i] = revision.blob
	}
	texts, err := r.texts(ctx, blobs)
	if err != nil {
		return nil, err
	}
	versions := make([]version, len(texts))
	for i, revision := range l.revisions {
		versions[i] = version{
			Label: gitLabel(revision.commit), PublishedAt: revision.at, WithdrawnAt: revision.withdrawn,
			Body: texts[i], Origin: skill.FromGit, undated: revision.commit == r.cut,
		}
	}
	return versions, nil
}
